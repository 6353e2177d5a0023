import { randomLcg, randomNormal } from 'd3-random';
import { expect, test } from 'vitest';
import { compact, createLearner } from '../../src/index.ts';
import { decodeModel } from '../../src/model/format.ts';
import { loadModel } from '../../src/model/model.ts';
import { shareRight } from '../support/easy-tasks.ts';

const FEATURES = ['x', 'y', ...Array.from({ length: 18 }, (_, at) => `noise${at}`)];

/** Where each of two classes lies in the plane of x and y, given a turn between 0 and 1. */
const LAYOUTS = {
  clouds: (side) => [4 * side, -4 * side],
  'exclusive or': (side, turn) => [turn < 0.5 ? 4 : -4, turn < 0.5 === Boolean(side) ? 4 : -4],
  rings: (side, turn) => [Math.cos, Math.sin].map((wave) => 8 * side * wave(2 * Math.PI * turn)),
};

function simulate(layout, count, seed) {
  const uniform = randomLcg(seed / 100);
  const normal = randomNormal.source(uniform)();
  return Array.from({ length: count }, (_, index) => {
    const centre = layout(index % 2, uniform());
    return { label: `class-${index % 2}`, values: FEATURES.map((_, at) => (centre[at] ?? 0) + normal()) };
  });
}

function modelOf(examples, budget = {}, settings = {}) {
  const learner = createLearner({ features: FEATURES, ...settings });
  for (const { values, label } of examples) learner.learn(values, label);
  return loadModel(compact(learner, budget));
}

test.for(Object.keys(LAYOUTS))('with no settings, %s are learned from their two features', (name) => {
  const model = modelOf(simulate(LAYOUTS[name], 800, 1));
  expect(shareRight(simulate(LAYOUTS[name], 1000, 2), ({ values }) => model.predict(values).label)).toBeGreaterThan(
    0.96,
  );
  expect(model.features.map(({ name }) => name).sort()).toEqual(['x', 'y']);
});

test('two clouds get one row of Ω, the distance floor, and one prototype each, unless the user asks for more', () => {
  const shapeOf = (settings) => {
    const { classifier } = decodeModel(modelOf(simulate(LAYOUTS.clouds, 400, 1), {}, settings).bytes);
    return [classifier.rank, new Set(classifier.prototypeMatrices).size, classifier.prototypeClasses.length];
  };
  expect(shapeOf({})).toEqual([2, 1, 2]);
  expect(shapeOf({ rank: 2, metric: 'class', prototypesPerClass: 3 })).toEqual([2, 2, 6]);
});

test('confidence is modest while examples are few', () => {
  const centre = FEATURES.map(() => 0);
  const [few, some, many] = [6, 30, 600].map(
    (count) => modelOf(simulate((side) => [20 * side], count, 1)).predict(centre).confidence,
  );
  expect(few).toBeLessThan(0.9);
  expect(some).toBeGreaterThan(few);
  expect(many).toBeGreaterThan(0.99);
});

test('a variety of a class that resembles nothing else is learned, and not taken for a wrong label', () => {
  const learner = createLearner({ features: FEATURES });
  const odd = (side) => (side ? [4, -4] : [4, -4, 30, 30]);
  for (const machine of [1, 2, 3, 4, 5, 6]) {
    for (const [id, { values, label }] of simulate(machine === 6 ? odd : LAYOUTS.clouds, 120, machine).entries()) {
      learner.learn(values, label, { id: 1000 * machine + id, device: `machine-${machine}` });
    }
  }
  const model = loadModel(compact(learner, {}));
  expect(shareRight(simulate(odd, 200, 7), ({ values }) => model.predict(values).label)).toBeGreaterThan(0.96);
});

test('with few examples, every real feature is kept and no noise', () => {
  const model = modelOf(simulate((side) => Array(5).fill(12 * side), 20, 1));
  expect(model.features.map(({ name }) => name).sort()).toEqual(FEATURES.slice(0, 5).sort());
});
