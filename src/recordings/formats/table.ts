import type { DecimalMark } from '../numbers.ts';

/** One row as it was written. */
export interface Entry {
  /** From 1, after the header. Blank rows do not count. */
  number: number;
  /** One for each name. An empty one is missing. */
  cells: string[];
  /** How many runs of blank lines lie between the first row and this one. */
  block?: number;
}

/** What the lines of a text file turned out to be. The header does not count. */
export interface LineCounts {
  rowCount: number;
  /** Titles, comments and repeated headers, which need no warning. */
  expected: number;
  /** Anything else among or after the rows. */
  stray: number;
  firstStray?: { text: string; afterRow: number };
  /** The first row that lacked its last cells. */
  firstShort?: { row: number; cellCount: number };
  /** Runs of blank lines after the first row. */
  blankRuns: number;
}

/** The column for the times that a serial monitor puts before each line. */
export const MONITOR_COLUMN = 'time received';

/** What every format comes down to: named columns of text. */
export interface Table {
  path: string;
  /** Set when the file holds a table for each sensor. */
  sensor?: string;
  names: string[];
  /** Set when the names are made up. In a sparse file, a column beyond the last is all zeros. */
  nameless?: 'dense' | 'sparse';
  /** The decimal mark to assume when no number shows one. */
  decimal?: DecimalMark;
  /** Whether blank lines stand among its first rows. */
  hasBlankLines?: boolean;
  /** Set once the file has been read to its end. */
  lines?: LineCounts;
  /** Reads the file from its start, a batch at a time. */
  entries(): AsyncIterable<Entry[]>;
}
