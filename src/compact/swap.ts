// Stages only ever drop features, and rank them by what Ω does everywhere. Swaps bring back those that borders need.
import { inverse, Matrix } from 'ml-matrix';
import type { Random } from '../learn/random.ts';
import { splitRows } from '../learn/vectors.ts';
import { type Batch, cellMeans, cheapest, costOf, type Fit, keepColumns, refit } from './batch.ts';
import { gramOf } from './gram.ts';
import { scoreStatisticsOf } from './score-statistics.ts';

const SWAP_ROUNDS = 12;
/** In a larger fit no one feature matters enough to pay for the search. */
export const SWAP_FEATURES_MAX = 40;

/** The search ends sooner when this many exchanges in a row have not paid. */
const FAILURES_MAX = 3;
const SCHEDULE = { epochs: 2, sparsity: 0 };
/** Of the features that are easiest to replace, this many are each tried without. */
const SHORTLIST = 4;

/**
 * Each round adds the most promising candidate that has not been tried, drops the feature that is then missed least,
 * and keeps the exchange if the cost has fallen. Yields the best fit so far after each round.
 */
export function* swaps(batch: Batch, start: Fit, candidates: readonly number[], random: Random): Generator<Fit> {
  const untried = new Set(candidates.filter((feature) => !start.features.includes(feature)));
  // The best of n useless features has a score statistic of the order of ln n, and swapping it in would only fit noise.
  const chance = Math.log(candidates.length);
  let best = { fit: start, cost: costOf(batch, start) };
  let statistics: Float64Array | undefined;
  for (let round = 0, failures = 0; round < SWAP_ROUNDS && failures < FAILURES_MAX && untried.size > 0; round++) {
    statistics ??= scoreStatisticsOf(batch, best.fit);
    const newcomer = mostPromising(untried, statistics);
    if (statistics[newcomer] <= chance) return;
    untried.delete(newcomer);

    const wider = refit(batch, addFeature(batch, best.fit, newcomer), SCHEDULE, random);
    const fit = refit(batch, dropOlderFeature(batch, wider), SCHEDULE, random);
    const cost = costOf(batch, fit);
    failures = cost < best.cost ? 0 : failures + 1;
    if (cost < best.cost) [best, statistics] = [{ fit, cost }, undefined];
    yield best.fit;
  }
}

function mostPromising(features: Set<number>, statistics: Float64Array): number {
  return [...features].reduce((best, other) => (statistics[other] > statistics[best] ? other : best));
}

/** The new column of Ω is zero, so every distance stays as it was. */
function addFeature(batch: Batch, fit: Fit, feature: number): Fit {
  const { prototypes, matrices, featureCount } = fit.parameters;
  const means = cellMeans(batch, fit, [feature]);
  return {
    features: [...fit.features, feature],
    parameters: {
      ...fit.parameters,
      featureCount: featureCount + 1,
      prototypes: appendColumn(prototypes, featureCount, (prototype) => means[prototype]?.[0] ?? 0),
      matrices: appendColumn(matrices, featureCount, () => 0),
    },
  };
}

function appendColumn(values: Float32Array, width: number, entryOf: (row: number) => number): Float32Array {
  return Float32Array.from(splitRows(values, width).flatMap((row, at) => [...row, entryOf(at)]));
}

/**
 * Drops any column but the last. With H the inverse of the Gram matrix, the least-squares substitute of a row ω without
 * column j is ω − ωⱼHⱼ / Hⱼⱼ, and its error is ωⱼ² / Hⱼⱼ.
 */
function dropOlderFeature(batch: Batch, fit: Fit): Fit {
  const { matrices, featureCount: width } = fit.parameters;
  const precision = inverse(Matrix.from1DArray(width, width, gramOf(batch, fit)));
  const errors = new Float64Array(width);
  for (const [at, entry] of matrices.entries())
    errors[at % width] += entry ** 2 / precision.get(at % width, at % width);

  const columns = [...fit.features.keys()];
  const without = (dropped: number): Fit => {
    const shares = precision.getRow(dropped).map((entry) => entry / precision.get(dropped, dropped));
    const substitutes = matrices.map((entry, at) => entry - matrices[at - (at % width) + dropped] * shares[at % width]);
    return keepColumns(
      { ...fit, parameters: { ...fit.parameters, matrices: substitutes } },
      columns.toSpliced(dropped, 1),
    );
  };
  const shortlist = columns
    .slice(0, -1)
    .sort((a, b) => errors[a] - errors[b])
    .slice(0, SHORTLIST);
  return cheapest(batch, shortlist.map(without));
}
