// Sketches that record gestures print a fixed number of rows for each, and then a blank line.
import { mode } from 'd3-array';
import type { Table } from './formats/table.ts';

export interface Captures {
  count: number;
  length: number;
}

/** Blank lines between fewer rows only space the text. */
const LENGTH_MIN = 16;
/** The first and the last may be cut, and one may have lost a line. */
const SAME_LENGTH_SHARE = 0.75;

/** Undefined unless blank lines part the rows into runs of one length. A single blank line may be in the middle by chance. */
export async function findCaptures(table: Table): Promise<Captures | undefined> {
  if (!table.hasBlankLines) return undefined;
  const lengths: number[] = [];
  for await (const entries of table.entries()) {
    for (const { block = 0 } of entries) lengths[block] = (lengths[block] ?? 0) + 1;
    if (lengths.length > LENGTH_MIN && mode(lengths) < LENGTH_MIN) return undefined;
  }
  const length = mode(lengths);
  const inner = lengths.filter((own, at) => own >= length || (at > 0 && at < lengths.length - 1));
  const sameCount = inner.filter((own) => own === length).length;
  const isRegular = sameCount >= Math.max(2, SAME_LENGTH_SHARE * inner.length) && (table.lines?.blankRuns ?? 0) >= 2;
  return isRegular && length >= LENGTH_MIN ? { count: lengths.length, length } : undefined;
}
