import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import {
  type Batch,
  contestsOf,
  costOf,
  createBatch,
  type Fit,
  noiseOf,
  refit,
  startFit,
} from '../../src/compact/batch.ts';
import { scoreStatisticsOf } from '../../src/compact/score-statistics.ts';
import { swaps } from '../../src/compact/swap.ts';
import { createRandom } from '../../src/learn/random.ts';
import { normals } from '../kernel/fixtures.ts';

const SHAPE = { rank: 2, metric: 'class', prototypesPerClass: 1 } as const;
const ALL = [0, 1, 2, 3, 4, 5];

/** Feature 0 is the class plus a disturbance. Feature 4 is that disturbance, and says nothing on its own. */
function disturbedBatch(): Batch {
  const draw = normals(1);
  const vectorOf = (side: number): Float32Array => {
    const values = draw(ALL.length);
    values[0] = side + 0.2 * values[0] + 2 * values[4];
    return values;
  };
  return createBatch([-1, 1].map((side) => Array.from({ length: 200 }, () => vectorOf(side))));
}

function fitOn(batch: Batch, features: number[]): Fit {
  const random = createRandom(1);
  return refit(batch, startFit(batch, features, SHAPE, random), { epochs: 5, sparsity: 0 }, random);
}

test('score statistics are those of a weighted regression', () => {
  const batch = disturbedBatch();
  const fit = fitOn(batch, [0, 1]);
  const { workspace, rows, rowCount } = batch.table;
  const data = Matrix.from1DArray(rowCount, ALL.length, [...workspace.read(rows, ALL.length, rowCount)]);
  const losses = Array.from(contestsOf(batch, fit).margins, (margin) => 1 / (1 + Math.exp(-4 * margin)));
  const errors = Matrix.columnVector(losses.map((loss, row) => (row < 200 ? -loss : loss)));
  const weights = Matrix.diag(losses.map((loss) => loss * (1 - loss)));
  const known = data.subMatrixColumn(fit.features).addColumn(losses.map(() => 1));
  const weighted = known.transpose().mmul(weights);

  const statistics = scoreStatisticsOf(batch, fit);
  for (const feature of [2, 3, 4, 5]) {
    const column = data.getColumnVector(feature);
    const rest = Matrix.sub(column, known.mmul(solve(weighted.mmul(known), weighted.mmul(column))));
    const expected = rest.dot(errors) ** 2 / (rest.dot(weights.mmul(rest)) + weights.trace() * noiseOf(batch, 2));
    expect(statistics[feature] / expected).toBeCloseTo(1, 2);
  }
  expect(statistics.indexOf(Math.max(...statistics))).toBe(4);
});

test('an idle feature is swapped for one that only helps in company, and the cost never rises', () => {
  const batch = disturbedBatch();
  const start = fitOn(batch, [0, 1]);
  const fits = [...swaps(batch, start, ALL, createRandom(2))];
  const costs = [start, ...fits].map((fit) => costOf(batch, fit));
  expect(fits.at(-1)?.features.toSorted()).toEqual([0, 4]);
  expect(costs).toEqual(costs.toSorted((a, b) => b - a));
  expect(costs.at(-1)).toBeLessThan(costs[0] / 2);
});

test('noise is not tried on a fit that lacks nothing', () => {
  const batch = disturbedBatch();
  expect([...swaps(batch, fitOn(batch, [0, 4]), ALL, createRandom(2))]).toEqual([]);
});

test('a useful feature that is no candidate is left out', () => {
  const batch = disturbedBatch();
  const fits = [...swaps(batch, fitOn(batch, [0, 1]), [0, 1, 2, 3, 5], createRandom(2))];
  expect(fits.flatMap(({ features }) => features)).not.toContain(4);
});
