import { createRandom, type Random } from '../random.ts';

/** The chance of each fault at each message. */
const CHANCES = { drops: 0.004, duplicates: 0.03, reordering: 0.03, clocks: 0.004, reboots: 0.002 };

export type Fault = keyof typeof CHANCES;

export const FAULTS = Object.keys(CHANCES) as Fault[];

/** Decides one device's faults. Each kind has a stream of its own, so leaving one out moves none of the others. */
export class FaultInjector {
  /** How often each has struck. */
  readonly counts = Object.fromEntries(FAULTS.map((fault) => [fault, 0])) as Record<Fault, number>;
  readonly faults: Set<Fault>;
  readonly #streams: Record<Fault, Random>;

  constructor(faults: Iterable<Fault>, seed: number, device: number) {
    this.faults = new Set(faults);
    // Negative indexes are no subject's.
    const streams = FAULTS.map((fault, at) => [fault, createRandom(seed, -1 - device * FAULTS.length - at)]);
    this.#streams = Object.fromEntries(streams);
  }

  strikes(fault: Fault, chance = CHANCES[fault]): boolean {
    const strikes = this.faults.has(fault) && this.draw(fault) < chance;
    if (strikes) this.counts[fault]++;
    return strikes;
  }

  /** From 0 to 1, for how hard a fault strikes. */
  draw(fault: Fault): number {
    return this.#streams[fault].uniform();
  }
}
