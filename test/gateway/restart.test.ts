import { expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { TrainerCheckpoint } from '../../src/pipeline/training/checkpoint.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway, serve } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames } from '../support/gestures.ts';

const gestures = { t: { signal: GESTURE_SIGNAL, releases: { intervalSeconds: 0 } } };
const blobs = (task = {}) => ({ t: { vector: { size: 4 }, releases: { intervalSeconds: 0 }, ...task } });

async function learnerIn(state) {
  const store = new Store(state);
  const { learner } = new TrainerCheckpoint(store.stateOf('t')).load();
  await store.close();
  return learner;
}

test('kill -9 loses nothing that was acknowledged, and the learner is what an unbroken run gives', async () => {
  const frames = ['wave', 'shake', 'tap']
    .flatMap((label, index) =>
      gestureFrames(label, { fromSecond: 20 * index, seconds: 20 }).map((f) => ({ ...f, label })),
    )
    .map((frame, seq) => ({ ...frame, seq }));

  async function run(state, legs) {
    for (const [from, to, signal] of legs) {
      const gateway = await serve(gestures, state);
      const peer = await connectPeer(gateway.url, 't');
      await Promise.all(frames.slice(from, to).map((frame) => peer.send('samples/d', frame)));
      if (to === frames.length) await peer.settled({ accepted: 60, learned: 41 });
      expect(await gateway.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
    }
    return learnerIn(state);
  }

  const unbroken = await run(scratchFolder(), [[0, 60, 'SIGTERM']]);
  // Each leg repeats the last frames of the one before, as a device does that missed their acknowledgements.
  const legs = [
    [0, 15, 'SIGKILL'],
    [12, 31, 'SIGTERM'],
    [29, 47, 'SIGKILL'],
    [40, 60, 'SIGTERM'],
  ];
  expect(await run(scratchFolder(), legs)).toEqual(unbroken);
});

test('after a restart the release is retained again, and a late label finds its windows', async () => {
  const state = scratchFolder();
  const before = await openGateway(gestures, { state });
  const sender = await connectPeer(before.addresses.mqtt, 't');
  for (const [index, label] of ['wave', 'shake', 'tap'].entries()) {
    for (const frame of gestureFrames(label, { fromSecond: 10 * index })) {
      await sender.send('samples/d', label === 'tap' ? frame : { ...frame, label });
    }
  }
  const { releases } = await sender.settled({ accepted: 30, learned: 12 });
  await before.close();
  await expect.poll(sender.status).toMatchObject({ online: false, accepted: 30 });

  const peer = await connectPeer((await openGateway(gestures, { state })).addresses.mqtt, 't');
  await peer.settled({ online: true, accepted: 30, learned: 12, releases });
  expect(peer.raw('models/default').at(-1)).toEqual(sender.raw('models/default').at(-1));
  await peer.send('labels/d', { label: 'tap', from: 20_000, to: 30_000 });
  const after = await peer.settled({ accepted: 31, learned: 18 });
  expect(after.releases.default).toBeGreaterThan(releases.default);
  expect(after.profiles.default.classes).toEqual(['wave', 'shake', 'tap']);
});

test('a tighter budget and other learner settings apply after a restart, with no new example', async () => {
  const state = scratchFolder();
  const before = await openGateway(blobs({ profiles: { default: { features: 4 } } }), { state });
  const sender = await connectPeer(before.addresses.mqtt, 't');
  await Promise.all(blobVectors(90, ['a', 'b', 'c']).map((vector) => sender.send('samples/d', vector)));
  const { releases } = await sender.settled({ learned: 90 });
  await before.close();

  const after = await openGateway(blobs({ profiles: { default: { features: 1 } }, learner: { metric: 'global' } }), {
    state,
  });
  const peer = await connectPeer(after.addresses.mqtt, 't');
  await peer.settled({ learned: 90, releases: { default: releases.default + 1 } });
  expect(loadModel(peer.raw('models/default').at(-1)).features).toHaveLength(1);
  await peer.send('samples/d', { ...blobVectors(1, ['c'], 5)[0], t: 1 });
  await expect.poll(() => peer.all('predictions/d')).toMatchObject([{ label: 'c' }]);
  await after.close();
  expect((await learnerIn(state)).settings.metric).toBe('global');
});
