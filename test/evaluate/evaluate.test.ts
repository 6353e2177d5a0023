import { expect, test } from 'vitest';
import { compact } from '../../src/compact/compact.ts';
import { costLevels, defaultSweep } from '../../src/evaluate/budgets.ts';
import { smallestNear } from '../../src/evaluate/evaluate.ts';
import type { Measured } from '../../src/evaluate/evaluation.ts';
import { capacityFor, sampleExamples } from '../../src/evaluate/sample.ts';
import { splitExamples } from '../../src/evaluate/splits.ts';
import { describeOff } from '../../src/evaluate/wording.ts';
import { createLearner } from '../../src/learn/create.ts';
import { signalSpace } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';
import { normals } from '../kernel/fixtures.ts';
import { accuracyOf, clusters, namesOf, taught } from '../learn/clusters.ts';
import { evaluated } from './support.ts';

test("a fold's score is that of the bytes that a device would load", () => {
  const examples = clusters({ separation: 1.5 });
  const models = splitExamples(examples, { folds: 3, by: 'example', seed: 1 }).splits.map(({ train, test }) => {
    const model = loadModel(compact(taught(createLearner({ features: namesOf(10) }), train), { features: 3 }));
    return { bytes: model.bytes.length, accuracy: accuracyOf(model, test) };
  });
  const { chosen, confusion } = evaluated(examples, { budget: { features: 3 } });
  expect(chosen).toMatchObject({
    features: 3,
    bytes: Math.max(...models.map(({ bytes }) => bytes)),
    foldAccuracies: models.map(({ accuracy }) => accuracy),
  });
  expect(confusion.map((row) => row.reduce((sum, count) => sum + count))).toEqual([150, 150, 150]);
});

test('two Gaussians score what the Bayes rule allows', () => {
  // Their means are √2 · √2 = 2 deviations apart, so the best accuracy is Φ(1).
  const examples = clusters({ classCount: 2, perClass: 1000, featureCount: 4, separation: Math.SQRT2 });
  expect(Math.abs(evaluated(examples).accuracy - 0.8413)).toBeLessThan(0.025);
});

test('selecting among 200 features of noise stays at chance, since no fold selects on its test', () => {
  const examples = clusters({ classCount: 2, perClass: 40, featureCount: 200, separation: 0 });
  expect(evaluated(examples, { budget: { features: 10 } }).accuracy).toBeLessThan(0.65);
});

test('what only tells groups apart scores well when shuffled, and not on unseen groups', () => {
  const draw = normals(2);
  const quirks = Array.from({ length: 24 }, () => draw(30));
  const examples = clusters({ classCount: 2, perClass: 120 }).map((example) => {
    const group = example.id % quirks.length;
    return { ...example, device: `g${group}`, values: draw(30).map((noise, at) => quirks[group][at] + noise / 10) };
  });
  expect(evaluated(examples.map((example) => ({ ...example, device: '' }))).accuracy).toBeGreaterThan(0.95);
  expect(evaluated(examples, { by: 'device' }).accuracy).toBeLessThan(0.75);
});

test('the sweep finds the features that matter, and a budget that nothing fits says so', () => {
  const sweep = [{ maxBytes: 40 }, { features: 1 }, { features: 2 }, { features: 6 }];
  const evaluation = evaluated(clusters({ classCount: 4, separation: 4, perClass: 100 }), {
    sweep,
    budget: { features: 4 },
  });
  expect(evaluation.sweep[0]).toMatchObject({ problem: 'no model of 4 classes fits in 40 bytes' });
  expect(evaluation.smallest?.features).toBe(4);
  expect(evaluation.model.features.map(({ name }) => name).sort()).toEqual(['f0', 'f1', 'f2', 'f3']);
});

test('when nothing fits the chosen budget, the scores are of the full model', () => {
  const { chosen, accuracy, full } = evaluated(clusters({ separation: 2 }), { budget: { maxBytes: 40 } });
  expect([chosen, accuracy]).toMatchObject([{ problem: expect.any(String) }, full.accuracy]);
});

test('exactly one point below is within one point', () => {
  const result = (accuracy: number, bytes: number) => ({ accuracy, bytes }) as Measured;
  expect(smallestNear(result(0.96, 900), [result(0.949, 1), result(0.97, 3), result(0.95, 2)])?.bytes).toBe(2);
  expect(smallestNear(result(0.96, 900), [result(0.9, 1)])).toBeNull();
});

test('switching off the sensor that carries the classes costs accuracy, and the other nothing', () => {
  const examples = clusters({ classCount: 2, featureCount: 5 });
  const { costs } = evaluated(examples, { budget: { costs: { 'f0,f1': 2, 'f2,f3': 5 } } });
  const [blind, thrifty] = costs.without.map(({ result }) => result as Measured);
  expect([describeOff(blind), blind.spending.cost]).toEqual([expect.stringMatching(/^f0,f1/), 5]);
  expect(blind.accuracy).toBeLessThan(0.6);
  expect([describeOff(thrifty), thrifty.spending.cost]).toEqual(['f2,f3', 2]);
  expect(thrifty.accuracy).toBeGreaterThan(0.99);
  // The sensor that adds nothing is off at any cost, so only the other is left to save.
  expect(describeOff(costs.unlimited as Measured)).toBe('f2,f3');
  expect(costs.levels.map((level) => [level.budget.maxCost, describeOff(level as Measured)])).toEqual([
    [0, 'f0,f1; f2,f3'],
  ]);
});

test('levels of cost are sums of prices, down to the cheapest feature', () => {
  const space = signalSpace({ rate: 50, window: 32, hop: 16, channels: [{ name: 'a' }, { name: 'b' }] });
  expect(costLevels(space, { a: 0.1, b: 0.2 }, 0.3)).toEqual([0.2, 0.1]);
  expect(costLevels(space, { spectrum: 3 }, 6)).toEqual([3, 0]);
  expect(costLevels(space, { 'a,b': 4, spectrum: 1 }, 6)).toEqual([5, 4]);
  expect(costLevels(space, { spectrum: 3 }, 0)).toEqual([]);
});

test('the default sweep stays below the full model', () => {
  expect(defaultSweep(4)).toEqual([{ features: 1 }, { features: 2 }]);
  expect(defaultSweep(561).map(({ features }) => features)).toEqual([2, 4, 8, 16, 32, 64]);
});

test('past its capacity a sample is even, in order, and owned up to', async () => {
  const examples = clusters({ perClass: 2000, featureCount: 3 });
  const sample = await sampleExamples([examples.slice(0, 100), examples.slice(100)], { capacity: 600, seed: 1 });
  const ids = sample.examples.map(({ id }) => id);
  expect([sample.seen, ids.length, ids]).toEqual([6000, 600, ids.toSorted((a, b) => a - b)]);
  expect(Math.abs(ids.filter((id) => id < 3000).length - 300)).toBeLessThan(40);
  expect(evaluated(sample.examples, {}, sample.seen).warnings).toEqual([expect.stringContaining('600 of 6000')]);
  expect([capacityFor(4), capacityFor(561)]).toEqual([200_000, 59_811]);
});
