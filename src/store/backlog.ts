import { type Blocks, type Heading, type Horizon, isExpired, type Unlabelled } from './blocks.ts';
import { type Reach, WindowIndex } from './window-index.ts';

export type { Horizon, Unlabelled };

/** Keeps a task's unlabelled windows for the labels that come late. A restart finds it as it was at the last `save`. */
export class Backlog {
  readonly #blocks: Blocks;
  #index = new WindowIndex();
  /** The last sample, and the windows since that are likely to be in the next, which then reads nothing from the disk. */
  #sampled = { windows: new Map<number, Unlabelled>(), levels: 0, room: 0 };

  constructor(blocks: Blocks) {
    this.#blocks = blocks;
    for (const heading of this.#blocks.headings()) this.#index.add(heading);
  }

  get changedBytes(): number {
    return this.#blocks.changedBytes;
  }

  keep(window: Unlabelled): void {
    this.#blocks.put(window);
    this.#index.add(window);
    const { windows, levels, room } = this.#sampled;
    if (windows.size < room && choiceAround(window.serial, levels) === window.serial)
      windows.set(window.serial, window);
  }

  /** Removes and returns, oldest first, the windows that start within `reach` and that `wanted` accepts. */
  take(reach: Reach, horizon: Horizon, wanted: (heading: Heading) => boolean): Unlabelled[] {
    const taken: Unlabelled[] = [];
    this.#index.offer(reach, (serial) => {
      const heading = this.#blocks.heading(serial);
      if (!heading || isExpired(heading, horizon) || !wanted(heading)) return false;
      taken.push({ values: this.#blocks.values(serial), ...heading });
      this.#blocks.remove(serial);
      return true;
    });
    return taken.reverse();
  }

  /** Removes a device's windows on all of its clocks. */
  drop(device: string): void {
    for (const clock of this.#index.clocksOf(device)) {
      this.#index.offer({ device, clock, fromMs: -Infinity, toMs: Infinity }, (serial) => {
        this.#blocks.remove(serial);
        return true;
      });
    }
  }

  /** Up to `count` of the windows that wait, latest first, spread evenly over the serials below `end`. */
  sample(count: number, horizon: Horizon, end: number): Unlabelled[] {
    const first = Math.max(horizon.serial, this.#blocks.floor);
    if (first >= end) return [];
    const levels = Math.max(0, Math.ceil(Math.log2((end - first) / count)));
    const serials = new Set([end - 1]);
    for (let at = end - 1; at > first - 2 ** levels && at >= 0; at -= 2 ** levels)
      serials.add(choiceAround(at, levels));
    const windows = [...serials]
      .filter((serial) => serial >= first && this.#index.has(serial))
      .slice(0, count)
      .flatMap((serial) => this.#sampled.windows.get(serial) ?? this.#read(serial) ?? []);
    this.#sampled = { windows: new Map(windows.map((window) => [window.serial, window])), levels, room: 2 * count };
    return windows.filter((window) => !isExpired(window, horizon));
  }

  /** Writes every change, and deletes what has expired. Belongs inside a checkpoint. */
  save(horizon: Horizon): void {
    this.#blocks.save(horizon);
    this.#index.forgetBelow(this.#blocks.floor);
  }

  /** Gives each window other values, or with null deletes them all. */
  convert(convert: ((values: Float32Array) => Float32Array) | null): void {
    this.#blocks.convert(convert);
    this.#sampled.windows.clear();
    if (!convert) this.#index = new WindowIndex();
  }

  #read(serial: number): Unlabelled | undefined {
    const heading = this.#blocks.heading(serial);
    return heading && { values: this.#blocks.values(serial), ...heading };
  }
}

/**
 * The serial that stands for the stretch of 2^levels around this one. A stretch takes the choice of one of its halves, so
 * the same are chosen as the backlog grows. A hash says which half, since a fixed step could meet one device each time.
 */
function choiceAround(serial: number, levels: number): number {
  let choice = Math.floor(serial / 2 ** levels);
  for (let level = levels; level > 0; level--) choice = 2 * choice + (Math.imul(choice + level, 0x9e3779b1) >>> 31);
  return choice;
}
