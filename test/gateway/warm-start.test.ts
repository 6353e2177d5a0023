import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { openFolder } from '../state/support.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames, labelsOf } from '../support/gestures.ts';
import { blobCsv, gestureCsv, writeFile } from '../support/recordings.ts';

const releases = { intervalSeconds: 0 };

test('a gateway starts from recordings once, releases with no message, and goes on learning', async () => {
  const [folder, state] = [scratchFolder(), scratchFolder()];
  for (const gesture of ['wave', 'shake']) writeFile(folder, `${gesture}.csv`, gestureCsv(gesture));
  const tasks = { t: { signal: GESTURE_SIGNAL, releases, start: { recordings: folder, labelFrom: 'file' } } };
  const first = await openGateway(tasks, { state });
  await (await connectPeer(first.addresses.mqtt, 't')).settled({ accepted: 0, learned: 12, releases: { default: 1 } });
  await first.close();

  const peer = await connectPeer((await openGateway(tasks, { state })).addresses.mqtt, 't');
  for (const frame of gestureFrames('tap')) await peer.send('samples/d', { ...frame, label: 'tap' });
  await peer.settled({ accepted: 10, learned: 18 });
  const model = loadModel(peer.raw('models/default').at(-1));
  for (const label of ['wave', 'tap'])
    expect(labelsOf(model, gestureFrames(label, { fromSecond: 70 }))).toEqual(Array(6).fill(label));
});

test('a warm start survives a kill at once, and is tried again after it failed on new inputs', async () => {
  const [folder, state] = [scratchFolder(), scratchFolder()];
  const recordings = writeFile(folder, 'data.csv', blobCsv(30));
  async function start(names, path = recordings) {
    const { task, close } = await openFolder(
      { t: { vector: { names }, start: { recordings: path, label: 'kind' } } },
      state,
    );
    await close();
    return [task.ingest.counters.labels, [...task.trainer.classCounts.values()]];
  }
  const started = [
    ['a', 'b', 'c'],
    [10, 10, 10],
  ];
  expect(await start(['p', 'q'])).toEqual(started);
  expect(await start(['p', 'q'])).toEqual(started);
  await expect(start(['r', 's'], join(folder, 'missing.csv'))).rejects.toThrow('missing.csv');
  expect(await start(['r', 's'])).toEqual(started);
  expect(await start(['r', 's'])).toEqual(started);
});

test('a gateway goes on from the learner that train saved, if it fits the task', async () => {
  const folder = scratchFolder();
  const learner = join(folder, 'learner');
  await whittle(
    'train',
    writeFile(folder, 'data.csv', blobCsv(90)),
    '--label',
    'kind',
    '--out',
    join(folder, 'model'),
    '--save-learner',
    learner,
  );
  const open = (vector, path = learner) => openGateway({ t: { vector, releases, start: { learner: path } } });

  for (const vector of [{ size: 4 }, { names: ['p', 'q', 'r', 's'] }]) {
    const peer = await connectPeer((await open(vector)).addresses.mqtt, 't');
    await peer.send('samples/d', blobVectors(1, ['c'], 3)[0]);
    await peer.settled({
      learned: 91,
      classes: { a: 30, b: 30, c: 31 },
      profiles: { default: { classes: ['a', 'b', 'c'] } },
    });
    expect(peer.all('predictions/d')).toMatchObject([{ label: 'c' }]);
  }
  await expect(open({ size: 5 })).rejects.toThrow('it learned from vectors of 4, but task "t" has vectors of 5');
  await expect(open({ names: ['q', 'p', 'r', 's'] })).rejects.toThrow('in another order');
  await expect(open({ size: 4 }, join(folder, 'model'))).rejects.toThrow('not a saved learner');
  await expect(open({ size: 4 }, writeFile(folder, 'cut', readFileSync(learner).subarray(0, -1)))).rejects.toThrow(
    'cut short',
  );
});
