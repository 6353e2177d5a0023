import { SCORE_MAX, type Scaling } from '../kernel/parameters.ts';
import { measureSpreads, type Spread } from '../kernel/spreads.ts';

/** Enough for a mean and a deviation within a few percent, at a cost that does not grow with the data. */
export const VECTORS_MEASURED = 2048;
/** Values this far out are left out, if without them the deviation is this many times smaller. */
const OUTLIER_DEVIATIONS = 4;
const OUTLIER_INFLATION = 10;
/** If one row in 8 keeps this share of the deviation without them, all rows keep about share / √8, which is over a tenth. */
const SUBSAMPLE = { oneRowIn: 8, share: 0.4 };
/** A deviation below this share of the mean is float32 rounding. */
const RELATIVE_DEVIATION_MIN = 2e-7;
const DEVIATION_MIN = 1e-30;

/**
 * Measures each feature over the raw vectors of each class. Every class weighs the same, however long it lasted, so
 * an hour of stillness does not shrink the deviations. Missing values and extreme outliers are left out.
 */
export function measureScaling(vectors: readonly Float32Array[][], countMax = VECTORS_MEASURED): Scaling {
  const rows: Float32Array[] = [];
  const weights: number[] = [];
  for (const members of vectors) {
    const sample = spaced(members, Math.ceil(countMax / vectors.length));
    rows.push(...sample);
    weights.push(...sample.map(() => 1 / sample.length));
  }
  const spreads = robustSpreads(rows, weights);
  return {
    offsets: new Float32Array(spreads.map(({ mean }) => mean)),
    gains: new Float32Array(spreads.map((spread) => (varies(spread) ? 1 / spread.deviation : 0))),
  };
}

/** A missing value scores 0, as in the kernel. */
export function standardScore({ offsets, gains, limits }: Scaling, feature: number, value: number): number {
  const limit = limits ? limits[feature] : SCORE_MAX;
  return Math.max(-limit, Math.min(limit, (value - offsets[feature]) * gains[feature])) || 0;
}

/** Expresses standardised points under another scaling, so that they stay where they were in raw units. */
export function rescale(points: Float32Array, from: Scaling, to: Scaling): Float32Array {
  return points.map((score, at) => {
    const feature = at % from.gains.length;
    const gain = from.gains[feature];
    return standardScore(to, feature, from.offsets[feature] + (gain > 0 ? score / gain : 0));
  });
}

/** At most `count` items, evenly spaced. */
export function spaced<T>(items: readonly T[], count: number): T[] {
  const length = Math.min(items.length, count);
  return items.slice(0, length).map((_, index) => items[Math.floor((index * items.length) / length)]);
}

function varies({ mean, deviation }: Spread): boolean {
  return deviation > Math.max(DEVIATION_MIN, RELATIVE_DEVIATION_MIN * Math.abs(mean));
}

function robustSpreads(rows: readonly Float32Array[], weights: readonly number[]): Spread[] {
  const all = [...rows[0].keys()];
  const spreads = spreadsNear(rows, weights, new Array(all.length).fill({ mean: 0, deviation: Infinity }), all);
  // A subsample of the rows shows that most features have no such outliers.
  const isSubsampled = (_: unknown, row: number): boolean => row % SUBSAMPLE.oneRowIn === 0;
  const subsampled = spreadsNear(rows.filter(isSubsampled), weights.filter(isSubsampled), spreads, all);
  let suspects = all.filter(
    (feature) => !(subsampled[feature].deviation > SUBSAMPLE.share * spreads[feature].deviation),
  );
  // One outlier can hide a smaller one, so trimming repeats while it makes a large difference.
  while (suspects.length > 0) {
    const trimmed = spreadsNear(rows, weights, spreads, suspects);
    suspects = suspects.filter((feature, at) => {
      // A rare event is all that a mostly constant feature has to say.
      const isInflated = varies(trimmed[at]) && trimmed[at].deviation <= spreads[feature].deviation / OUTLIER_INFLATION;
      if (isInflated) spreads[feature] = trimmed[at];
      return isInflated;
    });
  }
  return spreads;
}

/** For some features, the spread of the values that are no outliers of the given one. The mean of no values is NaN. */
function spreadsNear(
  rows: readonly Float32Array[],
  weights: readonly number[],
  given: readonly Spread[],
  features: readonly number[],
): Spread[] {
  const ranges = features.map((column) => {
    const { mean, deviation } = given[column];
    return { column, centre: mean, reach: OUTLIER_DEVIATIONS * deviation };
  });
  return measureSpreads(rows, weights, ranges);
}
