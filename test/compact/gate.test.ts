import { describe, expect, test } from 'vitest';
import { evaluateCandidate, type Job, needsRelease, type Verdict } from '../../src/compact/gate.ts';
import { createLearner } from '../../src/learn/create.ts';
import { createHoldOut, heldExamples, trainOrHoldOut } from '../../src/learn/hold-out.ts';
import type { Example } from '../../src/learn/learner.ts';
import { type CompactModel, decodeModel, encodeModel } from '../../src/model/format.ts';
import { featureNames, signalSpace } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';
import { computeFeatures } from '../../src/signal/features.ts';
import { normals } from '../kernel/fixtures.ts';
import { accuracyOf, clusters, namesOf } from '../learn/clusters.ts';

const envelope = { task: 'test', audience: 'default', number: 1 };
const stream = clusters({ perClass: 400, separation: 3 });

function jobOf(examples: Example[], changes: Partial<Job> = {}): Job {
  const space = changes.space ?? { names: namesOf(10) };
  const [learner, holdOut] = [createLearner({ features: space.names }), createHoldOut({ seed: 1 })];
  for (const example of examples) trainOrHoldOut(learner, holdOut, example);
  const heldOut = heldExamples(holdOut);
  return {
    learner: learner.snapshot(),
    heldOut,
    space,
    budget: { features: 3 },
    envelope,
    current: null,
    seed: 1,
    ...changes,
  };
}

function bytesOf({ release, reason }: Verdict): Uint8Array {
  if (!release) throw new Error(`nothing was released: ${reason}`);
  return encodeModel(release);
}

function featuresOf(verdict: Verdict): string[] {
  return featureNames(decodeModel(bytesOf(verdict)).inputs);
}

const without = (label: string): Example[] => stream.filter((example) => example.label !== label);
const job = jobOf(stream);
const first = evaluateCandidate(job);
const current = bytesOf(first);

test('the first model is released, with the mean recall of its bytes on held-out examples', () => {
  const recalls = ['c0', 'c1', 'c2'].map((label) =>
    accuracyOf(
      loadModel(current),
      job.heldOut.filter((held) => held.label === label),
    ),
  );
  expect(first).toMatchObject({ reason: 'first model', currentScore: null, unvalidated: [], release: { envelope } });
  expect(first.score).toBeCloseTo((recalls[0] + recalls[1] + recalls[2]) / 3, 10);
  expect(first.score).toBeGreaterThan(0.9);
});

test('a job and its verdict cross threads unchanged, and the job is only read', () => {
  const copy = structuredClone(job);
  expect(structuredClone(evaluateCandidate(copy))).toEqual(first);
  expect(copy).toEqual(job);
});

test('held-out examples are never trained on', () => {
  expect(evaluateCandidate({ ...job, heldOut: [] }).release).toEqual(first.release);
});

test('it waits for two classes of five examples, and lists classes that it could not validate', () => {
  const two = without('c2');
  expect(evaluateCandidate(jobOf([]))).toMatchObject({ release: null, score: null });
  expect(evaluateCandidate(jobOf(two.slice(0, 9))).reason).toBe('waiting for two classes with 5 examples each');
  expect(evaluateCandidate(jobOf(two.slice(0, 10)))).toMatchObject({
    reason: 'first model',
    unvalidated: ['c0', 'c1'],
  });
});

test('evaluating again with nothing new never releases', () => {
  let latest: Uint8Array | null = null;
  for (const count of [15, 40, 100, 200, 400, 800, 1200]) {
    const growing = jobOf(stream.slice(0, count), { budget: { features: 4 } });
    const verdict = evaluateCandidate({ ...growing, current: latest });
    if (verdict.release) latest = bytesOf(verdict);
    expect(evaluateCandidate({ ...growing, current: latest })).toMatchObject({ release: null, reason: 'no real gain' });
  }
});

test('a few more examples of the same are no real gain', () => {
  expect(
    evaluateCandidate(jobOf(stream, { current: bytesOf(evaluateCandidate(jobOf(stream.slice(0, -30)))) })).release,
  ).toBeNull();
});

test('a real gain is released, on the same features if they serve as well', () => {
  const budget = { features: 5 };
  // It was taught the labels in another order, and when f8 and f9 still told a class apart.
  const swapped = clusters({ perClass: 300, separation: 3 }).map((example) => ({
    ...example,
    label: `c${(example.id + 1) % 3}`,
    values: example.values.map((value, at) => value + (at - 8 === example.id % 3 ? 3 * 100 ** ((at % 3) - 1) : 0)),
  }));
  const wrong = evaluateCandidate(jobOf(swapped, { budget }));
  expect(featuresOf(wrong)).toEqual(['f0', 'f1', 'f2', 'f8', 'f9']);
  const verdict = evaluateCandidate({ ...job, budget, current: bytesOf(wrong) });
  expect(verdict.reason).toBe('better on held-out examples');
  expect(verdict.currentScore).toBeLessThan(0.1);
  expect(featuresOf(verdict)).toEqual(featuresOf(wrong));
  expect(featuresOf(evaluateCandidate({ ...job, budget }))).not.toEqual(featuresOf(wrong));

  // With nothing held out, nothing speaks for the old features.
  const untested = { ...job, budget, heldOut: [] };
  expect(featuresOf(evaluateCandidate({ ...untested, current: bytesOf(wrong) }))).toEqual(
    featuresOf(evaluateCandidate(untested)),
  );
});

test('the features change when that pays', () => {
  const poor = evaluateCandidate({ ...job, budget: { channels: ['f0', 'f5', 'f6'] } });
  expect(featuresOf(evaluateCandidate({ ...job, current: bytesOf(poor) }))).toEqual(['f0', 'f1', 'f2']);
});

test('a new class brings a fresh selection, even where the old features would serve', () => {
  const budget = { features: 5 };
  const two = evaluateCandidate(jobOf(without('c2'), { budget: { channels: ['f0', 'f1', 'f2', 'f8', 'f9'] } }));
  const features = featuresOf(evaluateCandidate({ ...job, budget, current: bytesOf(two) }));
  expect(features).toEqual(featuresOf(evaluateCandidate({ ...job, budget })));
  expect(features).not.toEqual(featuresOf(two));
});

test('a new class is released once it has five examples', () => {
  const late = stream.filter(({ label }) => label === 'c2');
  const two = bytesOf(evaluateCandidate(jobOf(without('c2'))));
  const after = (count: number): Verdict =>
    evaluateCandidate(jobOf([...without('c2'), ...late.slice(0, count)], { current: two }));
  expect(after(4).release).toBeNull();
  expect(after(5)).toMatchObject({
    reason: 'new class: c2',
    unvalidated: ['c2'],
    release: { classes: ['c0', 'c1', 'c2'] },
  });
});

describe('a release is replaced even by a worse one', () => {
  test.each([{ features: 1 }, { channels: ['f0', 'f9'] }, { features: 3, maxBytes: current.length - 20 }])(
    'when the budget becomes %j',
    (budget) => {
      const verdict = evaluateCandidate({ ...job, budget, current });
      expect(verdict.reason).toBe('the last release is over budget');
      expect(
        needsRelease(
          verdict.release,
          new Map([
            ['c0', 9],
            ['c1', 9],
            ['c2', 9],
          ]),
          budget,
        ),
      ).toBe(false);
    },
  );

  test('when a class is gone', () => {
    expect(evaluateCandidate(jobOf(without('c1'), { current }))).toMatchObject({
      reason: 'a class is gone',
      release: { classes: ['c0', 'c2'] },
    });
  });

  test('when the vector is laid out differently', () => {
    const verdict = evaluateCandidate(jobOf(stream, { space: { names: namesOf(10).reverse() }, current }));
    expect(verdict).toMatchObject({ reason: "the task's inputs changed", currentScore: null });
  });
});

test('when nothing fits, the current release stays and the reason says why', () => {
  expect(evaluateCandidate({ ...job, budget: { maxBytes: 50 }, current })).toMatchObject({
    release: null,
    reason: 'no model of 3 classes fits in 50 bytes',
    score: null,
    currentScore: first.score,
  });
});

describe('ten seconds of each of two gestures', () => {
  const spec = {
    rate: 50,
    window: 128,
    hop: 64,
    channels: [{ name: 'ax', scale: 0.001 }, { name: 'ay' }, { name: 'az' }],
  };
  const space = signalSpace(spec);
  const draw = normals(1);
  const perform = (id: number): Float32Array[] =>
    [0, 1, 2].map((axis) => draw(128, 0.3).map((noise, at) => noise + Math.sin(id + axis + at * (id % 2 ? 0.2 : 0.4))));
  const examples = stream.slice(0, 12).map((example) => ({
    ...example,
    label: example.id % 2 ? 'wave' : 'shake',
    values: computeFeatures(space.bank as never, perform(example.id)),
  }));
  const gestures = jobOf(examples, { space, budget: {} });
  const bytes = bytesOf(evaluateCandidate(gestures));

  test('give a release that works on new windows', () => {
    const model = loadModel(bytes);
    for (let id = 100; id < 140; id++) {
      const channels = perform(id).filter((_, axis) => model.columns.includes(spec.channels[axis].name));
      expect(model.predictWindow(channels).label).toBe(id % 2 ? 'wave' : 'shake');
    }
  });

  test('which stays until the windows are cut differently', () => {
    expect(evaluateCandidate({ ...gestures, current: bytes }).reason).toBe('no real gain');
    const recut = signalSpace({ ...spec, hop: 32 });
    expect(evaluateCandidate({ ...gestures, space: recut, current: bytes }).reason).toBe("the task's inputs changed");
  });
});

test.each<[string, CompactModel | null, Record<string, number>, number, boolean]>([
  ['one class', null, { c0: 900 }, 3, false],
  ['a second class with too few examples', null, { c0: 900, c1: 4 }, 3, false],
  ['two classes and no release', null, { c0: 5, c1: 5 }, 3, true],
  ['the same classes', first.release, { c0: 900, c1: 900, c2: 1 }, 3, false],
  ['a new class with too few examples', first.release, { c0: 9, c1: 9, c2: 9, c3: 4 }, 3, false],
  ['a new class', first.release, { c0: 9, c1: 9, c2: 9, c3: 5 }, 3, true],
  ['a class that is gone', first.release, { c0: 9, c1: 9 }, 3, true],
  ['a smaller budget', first.release, { c0: 9, c1: 9, c2: 9 }, 2, true],
])('needsRelease with %s', (_, release, counts, features, due) => {
  expect(needsRelease(release, new Map(Object.entries(counts)), { features })).toBe(due);
});
