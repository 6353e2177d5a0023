import { describe, expect, test } from 'vitest';
import { mixedDistance } from '../../../src/dissimilarity/mixture.ts';
import { Contest } from '../../../src/learn/mixture/cost.ts';
import { Descent } from '../../../src/learn/mixture/descent.ts';
import { fitMixture, poseProblem } from '../../../src/learn/mixture/fit.ts';
import { MedianPlacer } from '../../../src/learn/mixture/median.ts';
import { columnNorms, diagonalMixing, stepMixing } from '../../../src/learn/mixture/mixing.ts';
import { RelationalPlacer } from '../../../src/learn/mixture/relational.ts';
import { below, createRandom } from '../../../src/learn/random.ts';
import { normals } from '../../kernel/fixtures.ts';
import { clusters } from '../clusters.ts';
import { filled } from './support.ts';

const draw = normals(3);
const examples = clusters({ perClass: 10, featureCount: 4 }).map((example) => ({
  ...example,
  values: draw(4).map((noise, at) => 5 + noise + +(at === example.id % 3)),
}));
const dissimilarities = ['euclidean', 'sobolev@f1..f3', 'gamma:0.25'];
const problem = poseProblem(filled('median', examples, { dissimilarities, prototypesPerClass: 2 }).snapshot());
const all = [0, 1, 2];
const mixing = new Float64Array(draw(9));
const medians = new MedianPlacer(problem, 1);
const relational = new RelationalPlacer(problem, medians);
const blends = Array.from(problem.owners, () => {
  const weights = new Float64Array(draw(problem.candidates.length)).map((value) => Math.exp(value));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
});

function slopeOf(costAt: (step: number) => number, step = 1e-6): number {
  return (costAt(step) - costAt(-step)) / (2 * step);
}

describe('finite differences of the cost match its gradient', () => {
  const distances = relational.distances(blends);
  const contest = new Contest(problem, distances, mixing);

  test('by Ω', () => {
    for (const [at, slope] of contest.byMixing(all, false).entries()) {
      const costAt = (step: number) => new Contest(problem, distances, mixing.with(at, mixing[at] + step)).cost;
      expect(slope).toBeCloseTo(slopeOf(costAt), 6);
    }
  });

  test('by a relational prototype’s coefficients', () => {
    for (const [at, slope] of relational.gradients(blends, contest, distances, all)[2].entries()) {
      const moved = (step: number) => blends.with(2, blends[2].with(at, blends[2][at] + step));
      const costAt = (step: number) => new Contest(problem, relational.distances(moved(step)), mixing).cost;
      expect(slope).toBeCloseTo(slopeOf(costAt), 5);
    }
  });

  test('by a vector prototype', () => {
    const context = { ...problem, deviations: new Float32Array(4) };
    const vectors = Array.from(problem.owners, () => draw(4).map((noise) => 5 + noise));
    const positive = mixing.map(Math.abs);
    const x = problem.distanceFns.map((distanceFn) => distanceFn.sample(problem.samples[0]));
    const field = { labels: Int32Array.of(0), owners: problem.owners };
    const contestOf = (placed: Float32Array[]) =>
      new Contest(field, new Descent(context, placed).distances([x]), positive);
    const before = contestOf(vectors);
    for (const [side, prototype] of before.pairs.entries()) {
      const pulls = before.byDistances().map((column) => column[side]);
      const own = vectors[prototype];
      for (const [at, slope] of new Descent(context, vectors).gradient(x, prototype, pulls).entries()) {
        const costAt = (step: number) => contestOf(vectors.with(prototype, own.with(at, own[at] + step))).cost;
        expect(slope / slopeOf(costAt, 2 ** -11)).toBeCloseTo(1, 2);
      }
    }
  });
});

test('on Euclidean data, a relational prototype is as far as the vector that it stands for', () => {
  const mixture = fitMixture(filled('relational', examples, { dissimilarities: ['euclidean'] }).snapshot());
  const { supports, prototypes, components } = mixture;
  const x = draw(4);
  const squaredTo = (w: ArrayLike<number>): number => x.reduce((sum, value, at) => sum + (value - w[at]) ** 2, 0);
  expect(prototypes.some(({ terms }) => terms.length > 1)).toBe(true);
  for (const prototype of prototypes) {
    const explicit = Array.from(x, (_, at) =>
      prototype.terms.reduce((sum, { support, weight }) => sum + weight * supports[support][at], 0),
    );
    const relationally = Math.sqrt(mixedDistance(mixture, prototype, [supports.map(squaredTo)])) / components[0].gain;
    expect(relationally).toBeCloseTo(squaredTo(explicit), 4);
  }
});

test.each([10, 110])('median steps never raise the cost, with %i examples a class', (perClass) => {
  const posed = poseProblem(filled('median', clusters({ perClass, separation: 1 })).snapshot());
  const random = createRandom(2);
  const placer = new MedianPlacer(posed, 1);
  const size = posed.candidates.length / 3;
  let placement: readonly number[] = Array.from(posed.owners, (owner) => owner * size + below(random, size));
  for (let turn = 0; turn < 3; turn++) {
    const anyMixing = new Float64Array(draw(9));
    const cost = (): number => new Contest(posed, placer.distances(placement), anyMixing).cost;
    for (let again = 0; again < 2; again++) {
      const before = cost();
      placement = placer.improve(placement, anyMixing);
      expect(cost()).toBeLessThanOrEqual(before + 1e-12);
    }
  }
});

test('the proximal step makes a short column exactly zero, but never the last one', () => {
  const start = diagonalMixing([1, 0.01]);
  expect(columnNorms(stepMixing(start, new Float64Array(4), 1, 0.02))).toEqual([1, 0]);
  expect(stepMixing(start, new Float64Array(4), 1, 2)).toEqual(start);
});
