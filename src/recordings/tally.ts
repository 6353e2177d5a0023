// Counts what becomes of the rows of each class while they are read.
import type { Row } from './rows.ts';
import type { RecordedSegment } from './segments.ts';
import type { RecordedWindow } from './windows.ts';

export interface ClassTally {
  rows: number;
  /** Rows, windows or events, whichever are read. Those without any value do not count. */
  examples: number;
  /** The rows that lie in a window of the class. */
  rowsInWindows: number;
  /** Its longest run without a gap. */
  longestMs: number;
}

/** The rows of one class in one group of one recording. */
interface Part {
  group: string | undefined;
  label: string;
  total: ClassTally;
  firstMs: number;
  lastMs: number;
  hasWindow: boolean;
}

/** Beyond these, a column of labels or of groups is a mistake, and the rest are not told apart. */
const CLASSES_MAX = 1024;
const PARTS_MAX = 65_536;

export class Tally {
  readonly classes = new Map<string, ClassTally>();
  rows = 0;
  unlabelledRows = 0;
  /** Labelled rows or windows in which every value is missing. */
  empty = 0;
  readonly #parts = new Map<string, Part>();
  #latest: Part | undefined;

  /** Makes a class known that may turn out to have no rows. */
  expect(label: string): ClassTally {
    const total = this.classes.get(label) ?? { rows: 0, examples: 0, rowsInWindows: 0, longestMs: 0 };
    if (this.classes.size < CLASSES_MAX) this.classes.set(label, total);
    return total;
  }

  /** A step of more than `gapMs` ends a run. */
  addRows(rows: readonly Row[], periodMs: number, gapMs: number): void {
    this.rows += rows.length;
    for (const { label, group, timeMs } of rows) {
      if (label === undefined) {
        this.unlabelledRows++;
        continue;
      }
      const part = this.#partOf(label, group);
      if (!(Math.abs(timeMs - part.lastMs) <= gapMs)) part.firstMs = timeMs;
      part.lastMs = timeMs;
      part.total.rows++;
      if (timeMs - part.firstMs + periodMs > part.total.longestMs)
        part.total.longestMs = timeMs - part.firstMs + periodMs;
    }
  }

  addExampleRows(rows: readonly Row[]): void {
    for (const { label, values } of rows) {
      if (label === undefined) continue;
      if (values.every(Number.isNaN)) this.empty++;
      else this.expect(label).examples++;
    }
  }

  addWindows(windows: readonly RecordedWindow[]): void {
    for (const { label, group, channels, newRowCount } of windows) {
      if (label === undefined) continue;
      const part = this.#partOf(label, group);
      part.hasWindow = true;
      part.total.rowsInWindows += newRowCount;
      if (channels.every((samples) => samples.every(Number.isNaN))) this.empty++;
      else part.total.examples++;
    }
  }

  addEvents(segments: readonly RecordedSegment[]): void {
    for (const { label } of segments.flatMap(({ spans }) => spans)) this.expect(label).examples++;
  }

  /** Of the recording that is being read. */
  groupsWithoutWindows(): string[] {
    const parts = [...this.#parts.values()];
    const groups = new Set(parts.flatMap(({ group }) => group ?? []));
    for (const { group, hasWindow } of parts) if (hasWindow) groups.delete(group as string);
    return [...groups];
  }

  endRecording(): void {
    this.#parts.clear();
    this.#latest = undefined;
  }

  #partOf(label: string, group: string | undefined): Part {
    if (this.#latest?.label === label && this.#latest.group === group) return this.#latest;
    const key = `${label}\n${group}`;
    const part = this.#parts.get(key) ?? {
      group,
      label,
      total: this.expect(label),
      firstMs: Number.NaN,
      lastMs: Number.NaN,
      hasWindow: false,
    };
    if (this.#parts.size < PARTS_MAX) this.#parts.set(key, part);
    this.#latest = part;
    return part;
  }
}
