// Weighted sums for the mean and the deviation of each column, in float64, two columns at a time.
import { add, both, mul, plusProduct, sub } from './pairs';
import { FLOAT } from './vectors';

/** The sums of two columns. ../spreads.ts writes and reads them, in this order. */
@unmanaged
class Sums {
  /** Only values within `reach` of `centre` count. */
  centre: v128;
  reach: v128;
  /** The first value that counted. Measuring from it keeps a large mean from swamping a small variance. */
  origin: v128;
  weight: v128;
  differences: v128;
  squares: v128;
}

/** Adds the listed columns of some rows, each with its float64 weight. The list is padded to an even length. */
export function accumulateSpreads(
  sums: usize,
  columns: usize,
  columnCount: usize,
  rows: usize,
  rowCount: usize,
  size: usize,
  weights: usize,
): void {
  for (let at: usize = 0; at < columnCount; at += 2, sums += offsetof<Sums>()) {
    const left = rows + load<usize>(columns + at * 4) * FLOAT;
    const right = rows + load<usize>(columns + at * 4, 4) * FLOAT;
    accumulatePair(changetype<Sums>(sums), left, right, rowCount, size, weights);
  }
}

function accumulatePair(sums: Sums, left: usize, right: usize, rowCount: usize, size: usize, weights: usize): void {
  const centre = sums.centre;
  const reach = sums.reach;
  let origin = sums.origin;
  let total = sums.weight;
  let differences = sums.differences;
  let squares = sums.squares;
  let unstarted = f64x2.eq(total, both(0));
  const end = weights + rowCount * 8;
  do {
    const weight = v128.load64_splat(weights);
    const value = f64x2.promote_low_f32x4(v128.load32_lane(right, v128.load32_zero(left), 1));
    const counts = f64x2.le(f64x2.pmax(sub(value, centre), sub(centre, value)), reach);
    if (v128.any_true(unstarted)) {
      origin = v128.bitselect(value, origin, v128.and(counts, unstarted));
      unstarted = v128.andnot(unstarted, counts);
    }
    const difference = v128.and(sub(value, origin), counts);
    const weighted = mul(weight, difference);
    total = add(total, v128.and(weight, counts));
    differences = add(differences, weighted);
    squares = plusProduct(squares, weighted, difference);
    left += size;
    right += size;
    weights += 8;
  } while (weights < end);
  sums.origin = origin;
  sums.weight = total;
  sums.differences = differences;
  sums.squares = squares;
}
