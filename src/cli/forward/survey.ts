// A board's first lines, which are held back until there are enough to tell their layout and their rate.
import type { PrintedLine } from '../../recordings/formats/line.ts';

export interface Arrival {
  text: string;
  line: PrintedLine;
  arrivedMs: number;
  /** The one that held when the line came. */
  label: string | null;
}

const MEASURING_MS = 2000;
const SAMPLES_MIN = 8;
const SAMPLES_WITHOUT_MEASURING = 64;
const LINES_MAX = 10_000;
const CHARACTERS_MAX = 2 ** 22;

export class Survey {
  readonly arrivals: Arrival[] = [];
  readonly #measuresRate: boolean;
  #sampleCount = 0;
  #firstSampleMs = 0;
  #characters = 0;

  constructor(measuresRate: boolean) {
    this.#measuresRate = measuresRate;
  }

  add(arrival: Arrival): void {
    this.arrivals.push(arrival);
    this.#characters += arrival.text.length;
    if (arrival.line.kind === 'sample' && this.#sampleCount++ === 0) this.#firstSampleMs = arrival.arrivedMs;
  }

  isComplete(nowMs: number): boolean {
    if (this.arrivals.length >= LINES_MAX || this.#characters >= CHARACTERS_MAX) return true;
    if (!this.#measuresRate && this.#sampleCount >= SAMPLES_WITHOUT_MEASURING) return true;
    return this.#sampleCount >= SAMPLES_MIN && nowMs - this.#firstSampleMs >= MEASURING_MS;
  }
}
