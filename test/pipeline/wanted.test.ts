import { randomLcg, randomNormal } from 'd3-random';
import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../../src/model/model.ts';
import { WANTED_MAX } from '../../src/pipeline/ingest/wanted.ts';
import { unevaluated } from '../../src/pipeline/release/candidates.ts';
import { openTask } from '../support/folded-task.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames, labelsOf } from '../support/gestures.ts';
import { wantedLabels } from '../support/wanted.ts';

function open(config: object) {
  const folded = openTask(config);
  onTestFinished(folded.close);
  return folded;
}

test('the gateway asks about the border between classes, before and after a checkpoint', async () => {
  const folded = open({ vector: { size: 4 } });
  const { task, send } = folded;
  for (const vector of blobVectors(100)) send('samples', 'teacher', vector);
  const [a, b] = blobVectors(2).map(({ features }) => features);
  for (let t = 0; t < 400; t++) send('samples', 'd', { t, features: a.map((x, at) => x + ((b[at] - x) * t) / 400) });
  const wanted = wantedLabels(task.ingest, task.time.nowMs);
  expect(wanted.windows).toHaveLength(WANTED_MAX);
  for (const { from } of wanted.windows) expect(Math.abs(from - 200)).toBeLessThan(100);
  await folded.restart();
  expect(wantedLabels(folded.task.ingest, task.time.nowMs)).toEqual(wanted);
});

test('it asks for no window that is labelled, expired, or on a clock that is gone', () => {
  const { task, send } = open({ vector: { size: 1 }, unlabelled: { hours: 1 } });
  const asked = (laterMs = 0) => wantedLabels(task.ingest, task.time.nowMs + laterMs).windows.map(({ from }) => from);
  for (const t of [10, 20]) send('samples', 'd', { t, boot: 1, features: [t] });
  send('labels', 'd', { label: 'a', from: 10, to: 11 });
  expect(asked()).toEqual([20]);
  expect(asked(3_600_001)).toEqual([]);
  send('samples', 'd', { t: 5, boot: 2, features: [5] });
  expect(asked()).toEqual([5]);
});

test('with guesses, a release finds the feature that a few labels cannot single out, and claims no score', async () => {
  const noise = randomNormal.source(randomLcg(3))(0, 1);
  const vector = (sign: number, spread: number) => [
    3 * sign + noise(),
    ...Array.from({ length: 9 }, () => 3 * sign + spread * noise()),
  ];
  const choose = async (guess: boolean) => {
    const { send, release, status } = open({
      vector: { size: 10 },
      profiles: { default: { features: 1 } },
      unlabelled: { guess },
    });
    for (let t = 0; t < 600; t++) send('samples', 'd', { t, features: vector(t % 2 ? 1 : -1, 3) });
    // In the labelled vectors, every other feature happens to look better than the first.
    for (let t = 0; t < 20; t++)
      send('samples', 'teacher', { t, features: vector(t % 2 ? 1 : -1, 0.3), label: t % 2 ? 'a' : 'b' });
    await release();
    return status().profiles.default;
  };
  expect(await choose(true)).toMatchObject({ features: ['f1'], score: null, unvalidated: ['b', 'a'] });
  expect((await choose(false)).features).not.toEqual(['f1']);
});

test("vectors of a release's features teach its profile a class, and leave the rest of the task alone", async () => {
  const { task, send, release } = open({ signal: GESTURE_SIGNAL, profiles: { default: { features: 4 } } });
  for (const [at, label] of ['wave', 'shake'].entries())
    for (const frame of gestureFrames(label, { fromSecond: 30 * at, seconds: 30 }))
      send('samples', 'd', { ...frame, label });
  const first = loadModel(await release());
  const before = task.trainer.learner.snapshot();

  // Another task measures the taps, as a device would with the release's features.
  const meter = open({ signal: GESTURE_SIGNAL });
  for (const frame of gestureFrames('tap', { seconds: 30 })) meter.send('samples', 'd', { ...frame, label: 'tap' });
  for (const { values } of meter.remembered()[0].filter(({ isCopy }) => !isCopy)) {
    const features = first.features.map(({ name }) => [name, values[task.plan.space.names.indexOf(name)]]);
    send('samples', 'small', { features: Object.fromEntries(features), label: 'tap' });
  }
  send('samples', 'small', { features: { nonsense: 1 }, label: 'tap' });
  expect(task.ingest.counters.rejected).toBe(1);
  expect(unevaluated(task.manager, task.plan.profiles[0])).toBe(22);

  const second = loadModel(await release());
  for (const label of ['wave', 'shake', 'tap'])
    expect(new Set(labelsOf(second, gestureFrames(label, { fromSecond: 500 })))).toEqual(new Set([label]));
  expect(task.trainer.learner.snapshot()).toEqual(before);
});

test('a median task releases a class that only such vectors know', async () => {
  const learner = { kind: 'median', dissimilarities: ['scaled'] };
  const { task, send, release } = open({ signal: GESTURE_SIGNAL, learner, profiles: { default: { maxBytes: 8192 } } });
  for (const [at, label] of ['wave', 'shake'].entries())
    for (const frame of gestureFrames(label, { fromSecond: 10 * at })) send('samples', 'd', { ...frame, label });
  const { features } = loadModel(await release());
  for (let turn = 0; turn < 8; turn++)
    send('samples', 'small', { features: Object.fromEntries(features.map(({ name }) => [name, turn])), label: 'tap' });
  expect(loadModel(await release()).classes).toEqual(['wave', 'shake', 'tap']);
  expect(task.trainer.learner.classes).toEqual(['wave', 'shake']);
});
