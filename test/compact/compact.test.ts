import { describe, expect, test } from 'vitest';
import { type Budget, CompactionError, compact } from '../../src/compact/compact.ts';
import { createLearner, type LearnerSettings } from '../../src/learn/create.ts';
import type { Learner } from '../../src/learn/learner.ts';
import { budgetedBytes, decodeModel } from '../../src/model/format.ts';
import { signalSpace } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';
import { accuracyOf, type ClusterOptions, clusters, namesOf, taught } from '../learn/clusters.ts';

function learnerOf(data: ClusterOptions, settings: LearnerSettings = {}): Learner {
  return taught(createLearner({ features: namesOf(data.featureCount ?? 10), ...settings }), clusters(data));
}

describe('three classes among 40 features', () => {
  const learner = learnerOf({ featureCount: 40 });
  const unseen = clusters({ featureCount: 40, seed: 2 });

  test('the features that matter are found', () => {
    const model = loadModel(compact(learner, { features: 3 }));
    expect(model.columns).toEqual(['f0', 'f1', 'f2']);
    expect(accuracyOf(model, unseen)).toBeGreaterThan(0.98);
  });

  test('a seed repeats, and the learner stays as it was', () => {
    const before = learner.snapshot();
    const [first, again] = [1, 1].map((seed) => compact(learner, { features: 5 }, { seed }));
    expect(again).toEqual(first);
    expect(learner.snapshot()).toEqual(before);
  });

  test.each<[Budget, number]>([
    [{}, 3],
    [{ features: 1 }, 1],
    [{ features: 1000 }, 3],
    [{ channels: ['f1', 'f7'] }, 1],
  ])('the budget %j gives %i features, and none that adds nothing', (budget, count) => {
    expect(loadModel(compact(learner, budget)).features).toHaveLength(count);
  });

  test('progress rises to 1', () => {
    const shares: number[] = [];
    compact(learner, { features: 3 }, { onProgress: (share) => shares.push(share) });
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect(shares[0]).toBeLessThan(0.2);
    expect(shares.at(-1)).toBe(1);
  });

  test('bytes alone buy only features that are useful', () => {
    const model = loadModel(compact(learner, { maxBytes: 100_000 }));
    expect(model.features.length).toBeLessThan(16);
    expect(accuracyOf(model, unseen)).toBeGreaterThan(0.97);
  });

  test.each<[Budget, string]>([
    [{ maxBytes: 100 }, 'no model of 3 classes fits in 100 bytes'],
    [{ features: 0 }, 'features must be a whole number above 0'],
    [{ channels: ['f99'] }, '"f99", which the task does not have'],
    [{ channels: [] }, 'no feature that the budget allows'],
    [{ bytes: 500 } as Budget, 'a budget has no "bytes"'],
  ])('the budget %j is refused', (budget, message) => {
    expect(() => compact(learner, budget)).toThrow(message);
  });
});

test("under a shrinking budget the user's shape holds and features go, until nothing fits that shape", () => {
  const learner = learnerOf({ classCount: 8, featureCount: 12, perClass: 30 }, { rank: 3, metric: 'class' });
  const shapes = [800, 420, 220].map((maxBytes) => {
    const model = decodeModel(compact(learner, { features: 12, maxBytes }));
    expect(budgetedBytes(model)).toBeLessThanOrEqual(maxBytes);
    const { rank, rowScales, gains } = model.classifier;
    return { rank, matrices: rowScales.length / rank, features: gains.length };
  });
  expect(shapes).toMatchObject([{ rank: 3, matrices: 8 }, { rank: 3, matrices: 8 }, { features: 1 }]);
  expect(shapes[1].features).toBeLessThan(shapes[0].features);
});

test('long feature names count against the bytes', () => {
  const features = namesOf(10).map((name, at) => name.padEnd(at % 2 ? 2 : 60, '_'));
  const learner = taught(createLearner({ features }), clusters({ perClass: 40 }));
  for (let maxBytes = 300; maxBytes < 700; maxBytes += 37) {
    expect(budgetedBytes(decodeModel(compact(learner, { features: 6, maxBytes })))).toBeLessThanOrEqual(maxBytes);
  }
});

test('more matrices than a model can hold give way, and the prototypes stay', () => {
  const learner = learnerOf(
    { classCount: 17, featureCount: 17, perClass: 4 },
    { metric: 'prototype', prototypesPerClass: 16 },
  );
  const { rank, rowScales, prototypeClasses } = decodeModel(compact(learner, { features: 17 })).classifier;
  expect([1, 17]).toContain(rowScales.length / rank);
  expect(prototypeClasses).toHaveLength(17 * 16);
});

test('2,000 features are whittled to the two that matter', () => {
  const data = { classCount: 2, featureCount: 2000, perClass: 100 };
  expect(loadModel(compact(learnerOf(data), { features: 2 })).columns).toEqual(['f0', 'f1']);
});

test('features that are constant or always missing are never chosen', () => {
  const learner = createLearner({ features: ['useful', 'constant', 'missing'] });
  for (const { values, label } of clusters({ classCount: 2 })) learner.learn([values[0], 1, Number.NaN], label);
  expect(loadModel(compact(learner)).columns).toEqual(['useful']);
});

test('one class is not enough', () => {
  expect(() => compact(learnerOf({ classCount: 1 }))).toThrow(CompactionError);
});

describe('six activities on two three-axis sensors', () => {
  const channels = ['ax', 'ay', 'az', 'gx', 'gy', 'gz'].map((name) => ({ name }));
  const space = signalSpace({ rate: 50, window: 128, hop: 64, channels });
  const labels = ['WALKING', 'WALKING_UPSTAIRS', 'WALKING_DOWNSTAIRS', 'SITTING', 'STANDING', 'LAYING'];
  const examples = clusters({ classCount: 6, featureCount: space.names.length, perClass: 20 });
  const learner = taught(
    createLearner({ features: space.names }),
    examples.map((example) => ({ ...example, label: labels[example.id % 6] })),
  );
  const envelope = { task: 'activity', audience: 'default', number: 3 };

  test('16 features take less than a kilobyte', () => {
    const model = decodeModel(compact(learner, { features: 16 }, { space, envelope }));
    expect(model).toMatchObject({ envelope, classes: labels });
    expect(budgetedBytes(model)).toBeLessThanOrEqual(1024);
  });

  test('a watch gets up to 8 features of its accelerometer in 640 bytes', () => {
    const budget = { features: 8, maxBytes: 640, channels: ['ax', 'ay', 'az'] };
    const model = decodeModel(compact(learner, budget, { space, envelope }));
    expect(model.classifier.gains.length).toBeGreaterThanOrEqual(5);
    expect(model.classifier.gains.length).toBeLessThanOrEqual(8);
    expect(budget.channels).toEqual(expect.arrayContaining(model.inputs.columns.map(({ name }) => name)));
    expect(budgetedBytes(model)).toBeLessThanOrEqual(640);
  });

  test('a space of another size is refused', () => {
    expect(() => compact(learner, {}, { space: { names: ['x'] } })).toThrow('but the task has 1');
  });
});
