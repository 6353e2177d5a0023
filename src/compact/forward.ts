// Forward selection for the pairs of classes that are hardest to tell apart. It reads only the moments.
import { sum } from 'd3-array';
import { covarianceBetween, type Moments } from '../learn/moments.ts';
import { addScaled } from '../learn/vectors.ts';

export interface Forward {
  candidates: readonly number[];
  countMax: number;
  ridge: number;
  /** How many examples each class has. */
  sizes: readonly number[];
  /** Where several means make up one class, the class of each. Means of one class need not be told apart. */
  classes?: readonly number[];
  /** Also takes the features that add nothing to those chosen, as long as they tell some pair apart by themselves. */
  keepsRedundant?: boolean;
}

interface Pair {
  /** What the chosen features do not explain of each mean. */
  first: Float64Array;
  second: Float64Array;
  /** The squared Mahalanobis distance on the chosen features. */
  square: number;
  /** Of the difference of their means in a useless feature, which is what that adds to the square on average. */
  variance: number;
}

/** A pair's cost is halved at this squared distance. */
const HALVING_SQUARE = 5;
/** What a feature adds to a pair is discounted by this many times what a useless one would. */
const CHANCE = 2;
/** A few overlapping windows differ by chance far more than as many independent ones, and no validation follows. */
const REDUNDANT_CHANCE = 3;
const PAIRS_COMPARED = 256;

/**
 * The features in the order of their choice, until none adds more than chance would. Each turn takes the one that most
 * lowers Σ 1 / (1 + D² / 5) over the pairs. That falls far more slowly than an error rate, so a pair that is apart on a few
 * examples still gains a second reason to be.
 *
 * This is orthogonal least squares on the pairs' discriminants: a pivoted Cholesky factorisation of the covariance, of which
 * each turn updates every candidate.
 */
export function selectForwards(
  moments: Moments,
  { candidates, countMax, ridge, sizes, classes, keepsRedundant }: Forward,
): number[] {
  const rests = moments.means.map((mean) => Float64Array.from(candidates, (feature) => mean[feature]));
  const variances = Float64Array.from(candidates, (feature) => covarianceBetween(moments, feature, feature) + ridge);
  const pairs = rests.flatMap((first, a) =>
    rests
      .slice(0, a)
      .map((second, b): Pair => ({ first, second, square: 0, variance: 1 / sizes[a] + 1 / sizes[b] }))
      .filter((_, b) => !classes || classes[a] !== classes[b]),
  );
  // The largest of n squares of normal values is near 2 ln n.
  const chanceMax = 2 * Math.log(candidates.length * pairs.length) + CHANCE;
  const exampleCount = sum(sizes);
  const beatsChance = (at: number, factor: number, correlated = 0): boolean =>
    pairs.some(
      ({ first, second, variance }) =>
        (first[at] - second[at]) ** 2 > factor * chanceMax * (variance + correlated) * variances[at],
    );
  const useless = keepsRedundant ? [...candidates.keys()].filter((at) => !beatsChance(at, REDUNDANT_CHANCE)) : [];
  const chosen: number[] = [];
  const factors: Float64Array[] = [];

  while (chosen.length < Math.min(countMax, candidates.length)) {
    pairs.sort((a, b) => a.square - b.square);
    const gains = gainsOf(pairs.slice(0, PAIRS_COMPARED), variances);
    for (const at of chosen.length > 0 ? [...chosen, ...useless] : []) gains[at] = -1;
    const best = gains.indexOf(gains.reduce((most, gain) => Math.max(most, gain)));
    // Chance correlations with the chosen features add D² / n to the variance (Rao's test of additional information).
    // Taking the closest pair's D² lets validation decide for as long as it still finds errors.
    const isReal = keepsRedundant ? gains[best] >= 0 : beatsChance(best, 1, pairs[0].square / exampleCount);
    if (chosen.length > 0 && !isReal) break;
    chosen.push(best);

    const norm = Math.sqrt(variances[best]);
    const factor = new Float64Array(candidates.length);
    for (let at = 0; at < factor.length; at++)
      factor[at] = covarianceBetween(moments, candidates[best], candidates[at]);
    for (const earlier of factors) addScaled(factor, earlier, -earlier[best]);
    for (let at = 0; at < factor.length; at++) {
      factor[at] /= norm;
      variances[at] = Math.max(ridge, variances[at] - factor[at] ** 2);
    }
    factors.push(factor);
    for (const pair of pairs) pair.square += ((pair.first[best] - pair.second[best]) / norm) ** 2;
    for (const rest of rests) addScaled(rest, factor, -rest[best] / norm);
  }
  return chosen.map((place) => candidates[place]);
}

/** How far each candidate would lower the cost. */
function gainsOf(pairs: readonly Pair[], variances: Float64Array): Float64Array {
  const gains = new Float64Array(variances.length);
  for (const { first, second, square, variance } of pairs) {
    const base = HALVING_SQUARE + square;
    for (let at = 0; at < gains.length; at++) {
      const added = (first[at] - second[at]) ** 2 / variances[at] - CHANCE * variance;
      if (added > 0) gains[at] += added / (base * (base + added));
    }
  }
  return gains;
}
