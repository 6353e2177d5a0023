// Devices in the field are not updated with their gateway.
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway, serveIn } from '../support/gateway.ts';
import { GESTURES, MOTION_SIGNAL, motionRows, teachMotion, WINDOWS_PER_RUN } from '../support/motion.ts';
import { type RunningDevice, releasedCRuntime, releasedLibrary, todaysLibrary } from './runtimes.ts';

const task = 'har';
const WARNING = { code: 'old-format', device: 'old', count: 1 };

async function openTask(settings = {}) {
  const { addresses, publicKey } = await openGateway({ [task]: { signal: MOTION_SIGNAL, ...settings } });
  return { url: addresses.mqtt, publicKey, task };
}

async function openBuiltInTask() {
  const { url, addresses } = await serveIn(scratchFolder(), scratchFolder());
  return { url, publicKey: addresses.publicKey, task };
}

/** Both devices run the newest release, get every window of fresh gestures right, and are equally sure. */
async function expectBothToPredict(peer, old: RunningDevice, recent: RunningDevice) {
  const release = peer.status().releases.default;
  await peer.settled({ rejected: 0, devices: { online: 2, running: { [release]: 2 }, behind: 0 } });
  for (const device of [old, recent]) {
    device.predictions.length = 0;
    for (const gesture of GESTURES) device.measure(motionRows(gesture, 1));
  }
  const truth = GESTURES.flatMap((label) => Array(WINDOWS_PER_RUN).fill({ release, label }));
  expect(recent.predictions).toMatchObject(truth);
  await expect.poll(() => old.predictions).toMatchObject(truth);
  expect(old.predictions.map(({ confidence }) => confidence)).toEqual(
    recent.predictions.map(({ confidence }) => expect.closeTo(confidence, 2)),
  );
}

describe.for([
  ['device library', releasedLibrary],
  ['C runtime', releasedCRuntime()],
] as const)('the released %s', ([, load]) => {
  test('teaches a task that names no format, and runs its releases', async (context) => {
    const [startOld, place] = await Promise.all([load(context), openTask({ releases: { intervalSeconds: 0 } })]);
    const peer = await connectPeer(place.url, task);
    const [old, recent] = [startOld({ ...place, device: 'old' }), todaysLibrary({ ...place, device: 'new' })];
    await peer.settled({ devices: { online: 2 } });
    for (const gesture of GESTURES) old.measure(motionRows(gesture), gesture);
    const learned = GESTURES.length * WINDOWS_PER_RUN;
    await peer.settled({ learned, profiles: { default: { format: 1 } }, warnings: [] });
    await expectBothToPredict(peer, old, recent);
  });

  test('runs the releases of the built-in task', async (context) => {
    const [startOld, place] = await Promise.all([load(context), openBuiltInTask()]);
    const peer = await connectPeer(place.url, task);
    const [old, recent] = [startOld({ ...place, device: 'old' }), todaysLibrary({ ...place, device: 'new' })];
    await peer.settled({ devices: { online: 2 }, warnings: [WARNING] });
    await peer.settled({ ...(await teachMotion(peer)), profiles: { default: { format: 1 } } });
    await expectBothToPredict(peer, old, recent);
  });

  test('gets a model that it can run when it joins a fleet on format 2', async (context) => {
    const [startOld, place] = await Promise.all([load(context), openTask({ format: 2 })]);
    const peer = await connectPeer(place.url, task);
    const recent = todaysLibrary({ ...place, device: 'new' });
    const taught = await teachMotion(peer);
    const { releases } = await peer.settled({ ...taught, profiles: { default: { format: 2 } } });
    await peer.settled({ devices: { running: { [releases.default]: 1 } }, warnings: [] });

    const old = startOld({ ...place, device: 'old' });
    await peer.settled({ profiles: { default: { format: 1 } }, warnings: [WARNING] });
    await expectBothToPredict(peer, old, recent);
  });
});
