import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { inverse, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { selectForwards } from '../../src/compact/forward.ts';
import { leadingRows, solveDiscriminant } from '../../src/learn/discriminant.ts';
import { measureMeans, measureScatter, momentsOf, rescaleScatter } from '../../src/learn/moments.ts';
import { dot } from '../../src/learn/vectors.ts';

const RIDGE = 0.05;
const problems = fc.record({
  width: fc.integer({ min: 1, max: 21 }),
  classCount: fc.integer({ min: 2, max: 7 }),
  seed: fc.integer({ min: 1, max: 1e6 }),
});
const forAnyProblem = (property) => fc.assert(fc.property(problems, property), { seed: 1, numRuns: 40 });
const range = (length) => [...Array(length).keys()];
const pairsOf = (items) => items.flatMap((a, at) => items.slice(0, at).map((b) => [a, b]));

function randomMoments({ width, classCount, seed }) {
  const normal = randomNormal.source(randomLcg(seed / 1000003))();
  const mixing = new Matrix(range(width).map(() => range(width + 3).map(() => normal() / Math.sqrt(width))));
  return {
    normal,
    means: range(classCount).map(() => Float32Array.from(range(width), () => normal())),
    covariance: Float32Array.from(mixing.mmul(mixing.transpose()).to1DArray()),
  };
}

/** By an explicit inverse, in doubles. */
function mahalanobis({ covariance }, features) {
  const width = Math.sqrt(covariance.length);
  const precision = inverse(
    features.map((i) => features.map((j) => covariance[i * width + j] + (i === j ? RIDGE : 0))),
  );
  return (a, b) => {
    const difference = Matrix.columnVector(features.map((feature) => a[feature] - b[feature]));
    return difference.dot(precision.mmul(difference));
  };
}

const under = (rows) => (a, b) => rows.reduce((sum, row) => sum + (dot(row, a) - dot(row, b)) ** 2, 0);

test('the discriminant compares classes as Mahalanobis’s distance does', () =>
  forAnyProblem((problem) => {
    const moments = randomMoments(problem);
    const [exact, solved] = [mahalanobis(moments, range(problem.width)), under(solveDiscriminant(moments, RIDGE))];
    const point = moments.means[0].map(() => moments.normal());
    for (const [a, b] of pairsOf(moments.means)) {
      const error = solved(point, a) - solved(point, b) - (exact(point, a) - exact(point, b));
      expect(Math.abs(error)).toBeLessThan(1e-3 * (exact(point, a) + exact(point, b)));
    }
  }));

test('one row is spent on close classes rather than on a distant one', () => {
  const means = [
    [0, 0],
    [1, 0],
    [2, 0],
    [3, 0],
    [1.5, 1000],
  ].map((mean) => Float32Array.from(mean));
  const [[along, across]] = leadingRows([Float32Array.of(1, 0), Float32Array.of(0, 1)], means, 1);
  expect([Math.abs(along), Math.abs(across)]).toEqual([expect.closeTo(1), expect.closeTo(0)]);
});

test('each turn of forward selection takes the feature that brute force would', () =>
  forAnyProblem((problem) => {
    const moments = randomMoments(problem);
    const candidates = range(problem.width);
    const costOf = (features) => {
      const square = mahalanobis(moments, features);
      return pairsOf(moments.means).reduce((sum, [a, b]) => sum + 1 / (1 + square(a, b) / 5), 0);
    };
    const sizes = moments.means.map(() => 1e12);
    const chosen = selectForwards(moments, { candidates, countMax: 5, ridge: RIDGE, sizes });
    expect(chosen).toHaveLength(Math.min(5, problem.width));
    for (const [turn, feature] of chosen.entries()) {
      const before = chosen.slice(0, turn);
      const costs = candidates.filter((other) => !before.includes(other)).map((other) => costOf([...before, other]));
      expect(costOf([...before, feature])).toBeCloseTo(Math.min(...costs), 5);
    }
  }));

test('forward selection stops where only chance tells the classes apart', () => {
  const normal = randomNormal.source(randomLcg(0.5))();
  const width = 200;
  const meanOf = (shift) => Float32Array.from(range(width), (at) => normal() / 3 + (at === 17 ? shift : 0));
  const covariance = Float32Array.from(Matrix.eye(width).to1DArray());
  const forward = { candidates: range(width), countMax: 16, ridge: RIDGE, sizes: [9, 9] };
  const choices = range(100).map(() => selectForwards({ means: [0, 6].map(meanOf), covariance }, forward));
  expect(choices.map(([first]) => first)).toEqual(range(100).fill(17));
  expect(choices.filter(({ length }) => length === 1).length).toBeGreaterThanOrEqual(85);
});

test('the moments are those of the textbook, also when carried to another scaling', () =>
  forAnyProblem((problem) => {
    const { width } = problem;
    const { means: centres, normal } = randomMoments(problem);
    const vectors = centres.map((centre) => range(37).map(() => centre.map((value) => value + normal())));
    const [from, to] = [0.25, 0.5].map((gain) => ({
      offsets: centres[0].map(() => 0),
      gains: centres[0].map(() => gain),
    }));
    const scatter = rescaleScatter(measureScatter(vectors, from, measureMeans(vectors, from)), from, to);
    const { means, covariance } = momentsOf(measureMeans(vectors, to), scatter);

    const tables = vectors.map((members) => new Matrix(members.map((values) => [...values])).mul(0.5));
    expect(means.map((mean) => [...mean])).toEqual(
      tables.map((table) => table.mean('column').map((mean) => expect.closeTo(mean, 4))),
    );
    const deviations = new Matrix(tables.flatMap((table) => table.center('column').to2DArray()));
    const exact = deviations.transpose().mmul(deviations).div(deviations.rows);
    for (const i of range(width)) {
      for (const j of range(width).slice(i)) expect(covariance[i * width + j]).toBeCloseTo(exact.get(i, j), 3);
    }
  }));
