import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restoreBackup } from '../../src/gateway/state/restore.ts';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames } from '../support/gestures.ts';
import { blobs, examplesOf, openFolder } from './support.ts';

/** Without recordings, as with the examples of state format 1, only the features can be carried over. */
const gestures = (signal = {}) => ({ t: { signal: { ...GESTURE_SIGNAL, ...signal }, recordings: false } });
const framesOf = (label, fromSecond) => gestureFrames(label, { fromSecond }).map((frame) => ({ ...frame, label }));

/** Leaves a folder whose messages are all still in the log. */
async function killedAfter(tasks, messages) {
  const folder = scratchFolder();
  const before = await openFolder(tasks, folder);
  await before.send(messages);
  await before.close();
  return folder;
}

test.for([true, false])(
  'features are carried over by name, also where they wait for a label, recordings: %s',
  async (recordings) => {
    const named = (...names) => ({ t: { ...blobs({ names }).t, recordings } });
    const labelled = blobVectors(300).map((vector, t) => ({ ...vector, t }));
    const waiting = { t: 500, features: [1, 2, 3, 4] };
    const folder = await killedAfter(named('p', 'q', 'r', 's'), [...labelled, waiting]);

    const after = await openFolder(named('q', 'new', 'p'), folder);
    expect(after.said[0]).toMatchObject({ level: 'warn', task: 't', added: 'new', dropped: 'r, s' });
    await after.send([{ label: 'a', from: 500, to: 501 }], { route: 'labels' });
    await after.drain();
    expect(examplesOf(after.task).map(({ values }) => values)).toEqual(
      [...labelled, waiting].map(({ features: [p, q] }) => Float32Array.of(q, Number.NaN, p)),
    );
    const predicted = labelled.map(({ features: [p, q] }) => after.task.trainer.learner.predict([q, 7, p]).label);
    expect(predicted).toEqual(labelled.map(({ label }) => label));
  },
);

test('another hop keeps the learner, and other channels keep each feature that they still give', async () => {
  // The last frame comes early, and is still held for the one before it.
  const frames = [...framesOf('wave', 0), ...framesOf('shake', 10)].map((frame, seq) => ({ ...frame, seq }));
  const folder = await killedAfter(gestures(), frames.toSpliced(-2, 1));
  const first = await openFolder(gestures(), folder);
  expect(first.task.devices.waiting.size).toBe(1);
  await first.close();

  const hopped = await openFolder(gestures({ hop: 32 }), folder);
  expect(hopped.task.trainer.learner.snapshot()).toEqual(first.task.trainer.learner.snapshot());
  await hopped.close();

  const after = await openFolder(gestures({ channels: ['az', 'gx', 'ay', 'ax'] }), folder);
  expect(after.said).toMatchObject([{ level: 'info', message: expect.stringContaining('every example is kept') }]);
  const valuesOf = ({ task }, name) =>
    examplesOf(task).map(({ values }) => values[task.plan.space.names.indexOf(name)]);
  expect(valuesOf(after, 'az.correlation(ax)')).toEqual(valuesOf(first, 'ax.correlation(az)'));
  expect(valuesOf(after, '|a|.mean')).toEqual(valuesOf(first, '|a|.mean'));
  expect(new Set(valuesOf(after, 'gx.mean'))).toEqual(new Set([Number.NaN]));
  await after.send(framesOf('tap', 20));
  await after.drain();
  expect(after.task.trainer.learner.classes).toEqual(['wave', 'shake', 'tap']);
});

test('examples that cannot be kept are in a backup, which the warning names', async () => {
  const folder = await killedAfter(gestures(), [...framesOf('wave', 0), ...framesOf('shake', 10)]);
  const after = await openFolder(gestures({ window: 64 }), folder);
  expect(after.said).toMatchObject([{ level: 'warn', message: expect.stringContaining('no example applies') }]);
  expect([examplesOf(after.task), after.task.ingest.counters.accepted]).toEqual([[], 20]);
  expect(readdirSync(join(folder, 'before-changes'))).toHaveLength(1);

  const restored = scratchFolder();
  await restoreBackup(after.said[0].backup, restored, {});
  expect(examplesOf((await openFolder(gestures(), restored)).task)).toHaveLength(12);
});

test('a removed task learns what was acknowledged for it, and has that when it returns', async () => {
  const folder = await killedAfter(blobs(), blobVectors(9));
  const without = await openFolder({ other: blobs().t }, folder);
  expect(without.said).toMatchObject([{ level: 'warn', task: 't' }]);
  await without.drain();
  await without.close();
  expect((await openFolder(blobs(), folder)).task.trainer.learned).toBe(9);
});

test('after a change the next release has a higher number, and needs no new example', async () => {
  const state = scratchFolder();
  const before = await openGateway(blobs(), { state });
  const sender = await connectPeer(before.addresses.mqtt, 't');
  await Promise.all(blobVectors(60).map((vector) => sender.send('samples/d', vector)));
  const { releases } = await sender.settled({ learned: 60 });
  await before.close();
  const peer = await connectPeer((await openGateway(blobs({ size: 5 }), { state })).addresses.mqtt, 't');
  await peer.settled({ learned: 60, releases: { default: releases.default + 1 } });
});

const taught = (signal = GESTURE_SIGNAL, rest = {}) => ({ t: { signal, ...rest } });
const classesOf = ({ task }) => Object.fromEntries(task.trainer.classCounts);
const GESTURES = ['wave', 'shake'].flatMap((label, at) =>
  gestureFrames(label, { fromSecond: 30 * at, seconds: 30 }).map((frame) => ({ ...frame, label })),
);

test.for([
  ['window', { window: 100, hop: 50 }],
  ['hop', { hop: 32 }],
  ['rate', { rate: 25, window: 64, hop: 32 }],
  ['bands', { bands: [1, 4, 12] }],
  ['format', { format: 2 }],
  ['orientation', { orientation: 'any' }],
])('after a change of %s, a task has the examples of one that always had it', async ([, change]) => {
  const [changed, always] = [scratchFolder(), scratchFolder()];
  const signal = { ...GESTURE_SIGNAL, ...change };
  for (const [folder, first] of [
    [changed, GESTURE_SIGNAL],
    [always, signal],
  ]) {
    const before = await openFolder(taught(first), folder);
    await before.send([...GESTURES, ...gestureFrames('tap', { fromSecond: 60 })]);
    await before.close();
  }
  const [after, expected] = [await openFolder(taught(signal), changed), await openFolder(taught(signal), always)];
  for (const each of [after, expected]) {
    await each.send(gestureFrames('tap', { fromSecond: 70 }));
    await each.send([{ label: 'tap', from: 60_000, to: 80_000 }], { route: 'labels' });
    await each.drain();
  }
  expect([classesOf(after), after.task.learned]).toEqual([classesOf(expected), expected.task.learned]);
  const [values, wanted] = [after, expected].map(({ task }) => [
    ...examplesOf(task).find(({ isCopy }) => !isCopy).values,
  ]);
  expect(values).toEqual(wanted.map((value) => expect.closeTo(value, 1)));
});

test.for([
  ['a slip in examplesPerClass', { learner: { examplesPerClass: 15 } }, 'remembered examples'],
  ['recordings: false', { recordings: false }, 'labelled recordings'],
])('%s writes a backup first, and says what is dropped', async ([, change, loss]) => {
  const folder = scratchFolder();
  const before = await openFolder(taught(), folder);
  await before.send(GESTURES);
  await before.close();
  const after = await openFolder(taught(GESTURE_SIGNAL, change), folder);
  const { backup } = after.said.find(({ level, message }) => level === 'warn' && message.includes(loss));
  await after.close();

  const restored = join(scratchFolder(), 'state');
  await restoreBackup(backup, restored, { logger: console });
  const whole = await openFolder(taught({ ...GESTURE_SIGNAL, window: 100, hop: 50 }), restored);
  expect(classesOf(whole)).toEqual({ wave: 29, shake: 29 });
});

test('mending a slip in examplesPerClass brings every example back', async () => {
  const folder = scratchFolder();
  const remembered = [];
  for (const examplesPerClass of [1500, 15, 1500]) {
    const opened = await openFolder({ t: { vector: { size: 4 }, learner: { examplesPerClass } } }, folder);
    if (remembered.length === 0) await opened.send(blobVectors(200));
    await opened.drain();
    remembered.push(opened.task.trainer.rememberedCount);
    await opened.close();
  }
  expect(remembered).toEqual([200, expect.toSatisfy((count) => count < 80), 200]);
});
