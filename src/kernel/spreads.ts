import { scratchWorkspace, vectorBytes } from './workspace.ts';

export interface Spread {
  mean: number;
  deviation: number;
}

/** Which values of a column count: those within `reach` of `centre`. */
export interface Range {
  column: number;
  centre: number;
  reach: number;
}

/** Where each pair of float64 values starts in the `Sums` of assembly/spreads.ts, and how many values it has in all. */
const [CENTRE, REACH, ORIGIN, WEIGHT, DIFFERENCES, SQUARES, SUMS_LENGTH] = [0, 2, 4, 6, 8, 10, 12];

/** Rows go into the kernel this many at a time, and stay in the cache while each column is summed. */
const BATCH_ROWS = 16;

/** The weighted spread in each range. The mean of no values is NaN. */
export function measureSpreads(
  rows: readonly Float32Array[],
  weights: readonly number[],
  ranges: readonly Range[],
): Spread[] {
  const workspace = scratchWorkspace();
  return workspace.scoped(() => {
    const length = Math.ceil(ranges.length / 2) * SUMS_LENGTH;
    const address = workspace.allocate(2 * length);
    const columns = workspace.storeIndexes(ranges.map(({ column }) => column));
    const batch = workspace.allocate(rows[0].length, BATCH_ROWS);
    const size = vectorBytes(rows[0].length);
    const weightList = workspace.allocate(2 * rows.length);
    new Float64Array(workspace.buffer, weightList).set(weights);
    const sums = new Float64Array(workspace.buffer, address, length);
    const placeOf = (index: number): number => (index >> 1) * SUMS_LENGTH + (index & 1);
    ranges.forEach(({ centre, reach }, index) => {
      sums[placeOf(index) + CENTRE] = centre;
      sums[placeOf(index) + REACH] = reach;
    });
    for (let first = 0; first < rows.length; first += BATCH_ROWS) {
      const count = Math.min(BATCH_ROWS, rows.length - first);
      for (let row = 0; row < count; row++) workspace.write(batch + row * size, rows[first + row]);
      workspace.routines.accumulateSpreads(address, columns, ranges.length, batch, count, size, weightList + 8 * first);
    }
    return ranges.map((_, index) => {
      const at = placeOf(index);
      const shift = sums[at + DIFFERENCES] / sums[at + WEIGHT];
      const variance = sums[at + SQUARES] / sums[at + WEIGHT] - shift ** 2;
      return { mean: sums[at + ORIGIN] + shift, deviation: Math.sqrt(Math.max(0, variance)) };
    });
  });
}
