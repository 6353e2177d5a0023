// Puts printed lines together into rows of the task's channels.
import type { PrintedLine } from '../../recordings/formats/line.ts';
import { keysOf, type Layout } from './layout.ts';

export interface Row {
  /** In the order of the layout's channels. NaN is missing. */
  values: number[];
  /** The sketch's own clock, if it prints one. */
  clock: number | undefined;
  /** How many lines it was made of. */
  lineCount: number;
}

export class RowReader {
  readonly #layout: Layout;
  readonly #printed = new Map<string, number>();
  readonly #known: Set<string>;
  #lineCount = 0;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#known = new Set([...layout.keys, ...layout.channels.map(({ key }) => key)]);
  }

  /** Gives a row when this line completes one. A line that never becomes part of a row was chatter, or was cut. */
  read(line: PrintedLine): Row | undefined {
    const { keys, isNamed, channels, clock } = this.#layout;
    if (line.kind !== 'sample' || isNamed !== (line.names !== undefined)) return undefined;
    if (!isNamed && line.values.length !== keys.length) return undefined;
    const own = keysOf(line);
    if (!own.some((key) => this.#known.has(key))) return undefined;

    if (own.includes(keys[0]) && keys.some((key) => this.#printed.has(key))) this.#startAgain();
    for (const [at, key] of own.entries()) if (this.#known.has(key)) this.#printed.set(key, line.values[at]);
    this.#lineCount++;
    if (!keys.every((key) => this.#printed.has(key))) return undefined;
    const values = channels.map(({ key }) => this.#printed.get(key) ?? Number.NaN);
    const row = { values, clock: clock && this.#printed.get(clock.key), lineCount: this.#lineCount };
    this.#startAgain();
    return row;
  }

  #startAgain(): void {
    this.#printed.clear();
    this.#lineCount = 0;
  }
}
