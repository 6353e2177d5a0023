import { describe, expect, test } from 'vitest';
import { createStandardiser, Lvq } from '../../src/kernel/lvq.ts';
import { type Parameters, SCORE_MAX } from '../../src/kernel/parameters.ts';
import { loadTable } from '../../src/kernel/table.ts';
import { Workspace } from '../../src/kernel/workspace.ts';
import { METRICS } from '../../src/learn/settings.ts';
import { DESCENT, largestGap, normals, randomParameters, unitScaling } from './fixtures.ts';
import { Twin } from './twin.ts';

const SIZES = [
  { featureCount: 1, rank: 1, classCount: 2, prototypesPerClass: 1 },
  { featureCount: 3, rank: 2, classCount: 3, prototypesPerClass: 2 },
  { featureCount: 7, rank: 7, classCount: 2, prototypesPerClass: 3 },
  { featureCount: 8, rank: 3, classCount: 4, prototypesPerClass: 1 },
  { featureCount: 13, rank: 1, classCount: 5, prototypesPerClass: 2 },
  { featureCount: 37, rank: 5, classCount: 6, prototypesPerClass: 1 },
  { featureCount: 12, rank: 12, classCount: 2, prototypesPerClass: 1 },
];
const CASES = METRICS.flatMap((metric) => SIZES.map((size) => ({ ...size, metric })));

describe.each(CASES)('$metric metric, $featureCount features, rank $rank', (dimensions) => {
  const { featureCount, classCount } = dimensions;

  test("the twin's gradient matches finite differences", () => {
    const draw = normals(1);
    const twin = new Twin(randomParameters(dimensions, draw), DESCENT);
    const x = draw(featureCount);
    const exact = { prototypes: twin.prototypes.map(() => 0), matrices: twin.matrices.map(() => 0) };
    for (const { prototypeStart, matrixStart, weight, pull, projection, difference } of twin.gradient(x, 1).terms) {
      for (let at = 0; at < featureCount; at++) {
        exact.prototypes[prototypeStart + at] -= weight * pull[at];
        for (const [row, coordinate] of projection.entries()) {
          exact.matrices[matrixStart + row * featureCount + at] += weight * coordinate * difference[at];
        }
      }
    }

    for (const part of ['prototypes', 'matrices'] as const) {
      const values = twin[part];
      const numeric = values.map((value, at) => {
        const [above, below] = [1e-6, -1e-6].map((nudge) => {
          values[at] = value + nudge;
          return twin.cost(x, 1);
        });
        values[at] = value;
        return (above - below) / 2e-6;
      });
      expect(largestGap(exact[part], numeric)).toBeLessThan(1e-7);
      expect(numeric.some((slope) => Math.abs(slope) > 1e-5)).toBe(true);
    }
  });

  test('a long run ends at the cost that the same steps reach one by one', () => {
    const draw = normals(3);
    const start = randomParameters(dimensions, draw);
    const vectors = Array.from({ length: classCount }, () => [0, 1, 2].map(() => draw(featureCount)));
    const order = Uint32Array.from({ length: 600 }, (_, turn) => (turn * 7) % (3 * classCount));
    const workspace = new Workspace();
    const table = loadTable(workspace, vectors, unitScaling(featureCount));
    const [whole, singly] = [0, 1].map(() => new Lvq(workspace, start, DESCENT));
    const before = whole.cost(table);
    whole.train(table, order, 1, 0);
    for (const turn of order.keys()) singly.train(table, order.subarray(turn, turn + 1), 1 - turn / 600, 0);
    expect(Math.abs(whole.cost(table) - singly.cost(table))).toBeLessThan((before - singly.cost(table)) / 10);
  });

  test('the kernel follows the twin through 60 updates', () => {
    const draw = normals(2);
    const start = randomParameters(dimensions, draw);
    const vectors = Array.from({ length: classCount }, () => [0, 1, 2].map(() => draw(featureCount)));
    const rows = vectors.flat();
    const order = Uint32Array.from({ length: 60 }, (_, turn) => (turn * 7) % rows.length);
    const workspace = new Workspace();
    const table = loadTable(workspace, vectors, unitScaling(featureCount));
    const [kernel, twin] = [new Lvq(workspace, start, DESCENT), new Twin(start, DESCENT)];

    // Row by row, since a longer run finds the winners under a shared Ω by places that are a few steps old.
    for (const turn of order.keys()) kernel.train(table, order.subarray(turn, turn + 1), 1 - turn / 120, 0);
    for (const [turn, row] of order.entries()) twin.step(rows[row], Math.floor(row / 3), 1 - turn / 120);

    expect(largestGap(kernel.parameters().prototypes, twin.prototypes)).toBeLessThan(1e-4);
    expect(largestGap(kernel.parameters().matrices, twin.matrices)).toBeLessThan(1e-4);
    expect(largestGap(start.prototypes, twin.prototypes)).toBeGreaterThan(1e-2);
    expect(kernel.pace().updates).toBe(twin.pace.updates);
    expect(largestGap(kernel.distances(table.rows), twin.distances(rows[0]))).toBeLessThan(1e-3);
    const costs = rows.map((x, row) => twin.cost(x, Math.floor(row / 3)));
    expect(kernel.cost(table)).toBeCloseTo(costs.reduce((sum, cost) => sum + cost) / costs.length, 4);

    const { margins, owns, rivals } = kernel.contests(table);
    expect(
      largestGap(
        margins,
        rows.map((x, row) => twin.gradient(x, Math.floor(row / 3)).margin),
      ),
    ).toBeLessThan(1e-3);
    for (const [row, x] of rows.entries()) {
      const distances = twin.distances(x);
      const nearestFirst = [...distances.keys()].sort((a, b) => distances[a] - distances[b]);
      const isOwn = (prototype: number): boolean =>
        Math.floor(prototype / dimensions.prototypesPerClass) === Math.floor(row / 3);
      expect([owns[row], rivals[row]]).toEqual([nearestFirst.find(isOwn), nearestFirst.find((other) => !isOwn(other))]);
    }
  });
});

describe('group lasso', () => {
  const dimensions = { featureCount: 6, rank: 2, classCount: 2, prototypesPerClass: 1, metric: 'class' } as const;

  /** Only one feature tells the classes apart. */
  function trainOn(feature: number, start: Parameters, sparsity: number): Parameters {
    const draw = normals(3);
    const workspace = new Workspace();
    const kernel = new Lvq(workspace, start, { ...DESCENT, sparsity });
    const standardise = createStandardiser(workspace, unitScaling(6));
    // The last update is one that shrinks.
    for (let turn = 0; kernel.pace().updates < 4000; turn++) {
      const x = draw(6, 0.5);
      x[feature] += turn % 2 ? 1 : -1;
      kernel.step(standardise(x), turn % 2);
    }
    return kernel.parameters();
  }

  function usedFeatures({ matrices }: Parameters): number[] {
    return [0, 1, 2, 3, 4, 5].filter((feature) => matrices.some((entry, at) => at % 6 === feature && entry !== 0));
  }

  const start = {
    ...randomParameters(dimensions, normals(4)),
    prototypes: Float32Array.of(0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0),
  };

  test('sets idle columns to exactly zero, and keeps the mean ‖Ω‖² at 1', () => {
    const sparse = trainOn(2, start, 0.5);
    expect(usedFeatures(sparse)).toEqual([2]);
    expect(sparse.matrices.reduce((sum, entry) => sum + entry ** 2, 0)).toBeCloseTo(2, 4);
    expect(usedFeatures(trainOn(2, start, 0))).toHaveLength(6);
  });

  test('lets a zeroed feature come back when it starts to matter', () => {
    const { matrices } = trainOn(4, trainOn(2, start, 0.5), 0.02);
    const share = matrices.reduce((sum, entry, at) => sum + (at % 6 === 4 ? entry ** 2 / 2 : 0), 0);
    expect(share).toBeGreaterThan(0.8);
  });

  test('never zeroes every column', () => {
    expect(usedFeatures(trainOn(2, start, 1000))).not.toEqual([]);
  });
});

test('a sample that lies on both prototypes changes nothing', () => {
  const dimensions = { featureCount: 2, rank: 1, classCount: 2, prototypesPerClass: 1, metric: 'global' } as const;
  const start = { ...dimensions, prototypes: new Float32Array(4), matrices: Float32Array.of(1, 0) };
  const workspace = new Workspace();
  const kernel = new Lvq(workspace, start, DESCENT);
  kernel.step(createStandardiser(workspace, unitScaling(2))([0, 0]), 0);
  expect(kernel.parameters()).toEqual(start);
});

test('standardising clips outliers and gives missing values the mean', () => {
  const workspace = new Workspace();
  const scaling = { offsets: Float32Array.of(1, 1, 1, 1, Number.NaN), gains: Float32Array.of(2, 2, 2, 2, 0) };
  const address = createStandardiser(workspace, scaling)([2, 3e38, -3e38, Number.NaN, 7]);
  expect([...workspace.read(address, 5)]).toEqual([2, SCORE_MAX, -SCORE_MAX, 0, 0]);
});
