import type { Sheet } from './survey.ts';

/** The latest time in a sheet, in the unit of its clock, or without one its last row. Reading stops once that is beyond `enough`. */
export async function lastTimeOf({ table, time }: Sheet, enough = Number.POSITIVE_INFINITY): Promise<number> {
  let last = Number.NEGATIVE_INFINITY;
  for await (const entries of table.entries()) {
    for (const { number, cells } of entries) last = Math.max(last, (time ? time.read(cells) : number) || 0);
    if (last > enough) break;
  }
  return last;
}
