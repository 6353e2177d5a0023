import { describe, expect, test } from 'vitest';
import { createLearner, type LearnerSettings, restoreLearner } from '../../src/learn/create.ts';
import { checkLearner } from './battery.ts';
import { accuracyOf, clusters, namesOf, taught } from './clusters.ts';

describe.each<LearnerSettings>([
  {},
  { metric: 'global', rank: 255 },
  { metric: 'prototype', prototypesPerClass: 2, rank: 2, examplesPerClass: 100 },
])('the sparse learner with %j', (settings) => {
  checkLearner((options) => createLearner({ ...options, ...settings }));
});

test('two prototypes a class learn exclusive or', () => {
  const corners = clusters({ classCount: 4, featureCount: 2, separation: 0 }).map((example) => {
    const [x, y] = [example.id & 1, (example.id >> 1) & 1];
    const values = Float32Array.of(example.values[0] + 0.06 * x, example.values[1] + 6 * y);
    return { ...example, values, label: x === y ? 'same' : 'different' };
  });
  const learner = createLearner({ features: ['x', 'y'], metric: 'global', prototypesPerClass: 2 });
  expect(accuracyOf(taught(learner, corners), corners)).toBeGreaterThan(0.95);
});

test('insisting follows a class that has moved, and keeps the others', () => {
  const examples = clusters();
  // It now looks like c1, but for a feature that was noise.
  const moved = clusters({ perClass: 60, seed: 2 })
    .filter(({ label }) => label === 'c1')
    .map((example) => ({ ...example, label: 'c0', values: example.values.with(4, example.values[4] + 6) }));
  const [plain, insistent] = [0, 1].map(() => taught(createLearner({ features: namesOf(10) }), examples));
  for (const { values, label } of moved.slice(0, 10)) {
    for (const learner of [plain, insistent]) learner.learn(values, label);
    insistent.insist(values, label);
  }
  expect(accuracyOf(insistent, moved.slice(10))).toBeGreaterThan(accuracyOf(plain, moved.slice(10)) + 0.05);
  expect(accuracyOf(insistent, examples)).toBeGreaterThan(0.95);
  expect(() => insistent.insist(moved[0].values, 'c9')).toThrow('no class "c9"');
});

test('replay is brief while every class keeps coming, and whole when one stays away, across a snapshot too', () => {
  // No class can be told from another, so every step is an update.
  const examples = clusters({ classCount: 3, perClass: 400, separation: 0 }).sort((a, b) => a.values[9] - b.values[9]);
  let learner = createLearner({ features: namesOf(10), metric: 'class' });
  function updatesEach(some) {
    const before = learner.snapshot().pace.updates;
    learner = restoreLearner(taught(learner, some).snapshot());
    return (learner.snapshot().pace.updates - before) / some.length;
  }
  const twoClasses = examples.filter(({ label }) => label !== 'c2');
  expect(updatesEach(examples.slice(0, 512))).toBeCloseTo(9, 0);
  expect(updatesEach(examples.slice(512))).toBeCloseTo(4, 0);
  expect(updatesEach(twoClasses.slice(0, 240))).toBeCloseTo(4, 0);
  expect(updatesEach(twoClasses.slice(240, 440))).toBeCloseTo(9, 0);
  learner.forget(({ label }) => label === 'c2');
  expect(updatesEach(twoClasses.slice(440))).toBeCloseTo(4, 0);
});

test('a snapshot holds the resolved settings and where each example came from', () => {
  const learner = createLearner({ features: ['x', 'y'], rank: 9, replay: undefined });
  const origin = { id: 7, device: 'watch', firstMs: 10, lastMs: 20 };
  learner.learn([1, 2], 'a', origin);
  const { kind, settings, reservoir } = learner.snapshot();
  expect(kind).toBe('sparse');
  expect(settings).toMatchObject({ rank: 2, metric: 'class', replay: 8 });
  expect(reservoir.classes[0].examples).toEqual([{ ...origin, label: 'a', values: Float32Array.of(1, 2) }]);
});

test('a snapshot of another kind, or one that went through JSON, is refused', () => {
  const snapshot = createLearner({ features: ['x'] }).snapshot();
  expect(() => restoreLearner({ ...snapshot, kind: 'other' as never })).toThrow('kind other');
  expect(() => restoreLearner(JSON.parse(JSON.stringify(snapshot)))).toThrow('typed arrays');
});

test('a class that would outgrow the memory limit is refused', () => {
  const learner = createLearner({ features: namesOf(8200), rank: 255, metric: 'prototype', prototypesPerClass: 16 });
  expect(() => learner.learn(new Float32Array(8200), 'a')).toThrow('lower the rank');
  expect(learner.classes).toEqual([]);
});

test.each([
  [{ features: [] }, 'from 1 to 16384 features'],
  [{ features: 3 }, 'a list of names'],
  [{ rank: 0 }, 'rank must be a whole number from 1 to 255, not 0'],
  [{ replay: 1.5 }, 'replay must be a whole number'],
  [{ sparsity: Number.NaN }, 'sparsity must be a number'],
  [{ metric: 'local' }, 'global, class, prototype'],
  [{ seed: 'one' }, 'seed must be a number'],
  [{ ranks: 3 }, 'there is no setting "ranks"'],
])('the options %j are refused', (options, message) => {
  expect(() => createLearner({ features: ['x'], ...(options as object) })).toThrow(message);
});
