import type { Heading } from './blocks.ts';

/** A span of one device's clock. */
export interface Reach {
  device: string;
  clock: number;
  fromMs: number;
  toMs: number;
}

/** For each window: the serial before it on its chain, its start, and the latest start up to it on the chain. */
const [PREVIOUS, FIRST_MS, LATEST_MS, FIELDS] = [0, 1, 2, 3];
const PAGE_WINDOWS = 4096;
const NONE = -1;

/**
 * Finds a device's windows among all of a task's. Each is linked to the one before it on the same clock, in 24 bytes.
 * It is not stored, but built again from the headings.
 */
export class WindowIndex {
  readonly #pages = new Map<number, Float64Array>();
  /** The latest serial, by device and clock. */
  readonly #heads = new Map<string, number>();
  #floor = 0;

  /** Serials come in rising order. */
  add({ serial, device, clock, firstMs }: Heading): void {
    const chain = chainOf(device, clock);
    const previous = this.#heads.get(chain) ?? NONE;
    this.#heads.set(chain, serial);
    if (!this.#pages.has(pageOf(serial))) {
      this.#pages.set(pageOf(serial), new Float64Array(FIELDS * PAGE_WINDOWS).fill(Number.NaN));
    }
    this.#set(serial, PREVIOUS, previous);
    this.#set(serial, FIRST_MS, firstMs);
    this.#set(serial, LATEST_MS, previous < this.#floor ? firstMs : Math.max(firstMs, this.#get(previous, LATEST_MS)));
  }

  has(serial: number): boolean {
    return serial >= this.#floor && !Number.isNaN(this.#get(serial, FIRST_MS));
  }

  /** Offers the windows that start within `reach`, latest first, and removes those that `takes` accepts. */
  offer({ device, clock, fromMs, toMs }: Reach, takes: (serial: number) => boolean): void {
    const chain = chainOf(device, clock);
    let later = NONE;
    let serial = this.#heads.get(chain) ?? NONE;
    while (serial >= this.#floor && this.#get(serial, LATEST_MS) >= fromMs) {
      const [previous, firstMs] = [this.#get(serial, PREVIOUS), this.#get(serial, FIRST_MS)];
      if (firstMs >= fromMs && firstMs < toMs && takes(serial)) {
        this.#set(serial, FIRST_MS, Number.NaN);
        if (later === NONE) this.#heads.set(chain, previous);
        else this.#set(later, PREVIOUS, previous);
      } else later = serial;
      serial = previous;
    }
  }

  clocksOf(device: string): number[] {
    const start = chainOf(device, '');
    return [...this.#heads.keys()].flatMap((chain) =>
      chain.startsWith(start) ? Number(chain.slice(start.length)) : [],
    );
  }

  forgetBelow(floor: number): void {
    this.#floor = floor;
    for (const page of this.#pages.keys()) if (page < pageOf(floor)) this.#pages.delete(page);
    for (const [chain, head] of this.#heads) if (head < floor) this.#heads.delete(chain);
  }

  #get(serial: number, field: number): number {
    return this.#pages.get(pageOf(serial))?.[FIELDS * (serial % PAGE_WINDOWS) + field] ?? Number.NaN;
  }

  #set(serial: number, field: number, value: number): void {
    (this.#pages.get(pageOf(serial)) as Float64Array)[FIELDS * (serial % PAGE_WINDOWS) + field] = value;
  }
}

function chainOf(device: string, clock: number | ''): string {
  return `${device}/${clock}`;
}

function pageOf(serial: number): number {
  return Math.floor(serial / PAGE_WINDOWS);
}
