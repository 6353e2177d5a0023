import { unpack } from 'msgpackr';
import { expect, onTestFinished, test } from 'vitest';
import { personalise } from '../../src/compact/personalise.ts';
import { releaseFor } from '../../src/fleet/releases.ts';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { budgetedBytes, encodeModel } from '../../src/model/format.ts';
import { loadModel } from '../../src/model/model.ts';
import { decidePersonally, wearersBehind } from '../../src/pipeline/release/personal.ts';
import { collect, MODELS, startBroker, startDevice, thresholdModel, untilRunning } from '../device/support.ts';
import { scratchFolder } from '../support/command.ts';
import { openTask } from '../support/folded-task.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';

const names = ['x'];
const example = (label: string, x: number, id: number) => ({
  id,
  device: 'd',
  firstMs: id,
  lastMs: id,
  label,
  values: Float32Array.of(x),
});
const examples = (label: string, xs: number[]) => xs.map((x, id) => example(label, x, id));
/** Against a model whose classes lie at 0 and 1. */
const weigh = (own, rest = {}) =>
  personalise({
    base: thresholdModel('x', {}, { names }),
    current: null,
    examples: own,
    heldOut: [],
    space: { names },
    budget: {},
    envelope: { task: 't', audience: 'default/d', number: 2 },
    ...rest,
  });
const odd = examples('low', [0.6, 0.62, 0.61, 0.6]);

test('prototypes are released only where the examples that they have not seen gain', () => {
  expect(weigh(odd).release.classifier.prototypeClasses).toEqual(Uint8Array.of(0, 1, 0));
  expect(weigh(examples('low', [0, 0, 0, 0])).reason).toBe('no real gain');
  expect(weigh(odd.slice(1)).reason).toMatch(/^waiting/);
  // The two halves disagree, so what one teaches harms the other.
  const fickle = [...examples('low', [0.8, 0.8, 0, 0]), ...examples('high', [1, 1, 0.8, 0.8])];
  expect(weigh(fickle).release).toBeNull();
});

test("a prototype that lies amid the wearer's other class is moved", () => {
  const { release } = weigh([...examples('low', [1.1, 0.98, 1.1, 0.98]), ...examples('high', [2, 2, 2, 2])]);
  // The old prototypes go half of the way to the new ones.
  expect(release.classifier.prototypes).toEqual(Int16Array.of(52, 150, 104, 200));
});

test('they may not take over a class that the wearer has not shown, nor break the budget', () => {
  expect(weigh(odd, { heldOut: examples('high', [0.7, 1]) }).reason).toMatch(/has not shown/);
  const maxBytes = budgetedBytes(weigh(odd).release);
  const moved = weigh(odd, { budget: { maxBytes: maxBytes - 1 } }).release;
  expect(moved.classifier.prototypes).toEqual(Int16Array.of(42, 100));
  expect(weigh(odd, { budget: { maxBytes: budgetedBytes(moved) - 1 } }).reason).toMatch(/no room/);
  const { release } = weigh([...examples('high', [1.1, 1.1, 1.1, 1.1]), ...odd], { budget: { maxBytes } });
  expect(release.classifier.prototypeClasses).toEqual(Uint8Array.of(0, 1, 0));
});

test('a personal release that has turned harmful gives way', () => {
  const current = encodeModel(weigh(odd).release);
  expect(weigh(odd, { current }).release).toBeNull();
  const { release } = weigh(examples('high', [0.7, 0.7, 0.7, 0.7]), { current });
  expect(loadModel(encodeModel(release)).predict([0.7]).label).toBe('high');
});

test('a mixture cannot have personal releases', () => {
  const t = { vector: { size: 2 }, learner: { kind: 'median' }, profiles: { default: { personal: true } } };
  expect(() => resolveConfig({ tasks: { t } })).toThrow('profiles.default: "personal" needs the sparse learner');
});

test("a device takes its own release and no other device's, and does not complain of the profile's", async () => {
  const broker = await startBroker();
  const model = thresholdModel('a.mean', { audience: 'default/d', number: 5 });
  const device = startDevice(broker, { personal: true, model });
  const refusals = collect(device, 'refusal');
  await expect.poll(() => broker.on('up/d/hello')).toMatchObject([{ personal: true }]);
  await broker.publish(MODELS, thresholdModel('a.mean', { number: 4 }));
  await broker.publish('whittle/t/down/d/model', thresholdModel('a.mean', { audience: 'default/e', number: 6 }));
  await expect.poll(() => refusals).toMatchObject([{ reason: 'audience' }]);
  await broker.publish(MODELS, thresholdModel('a.mean', { number: 7 }));
  await untilRunning(device, 7);
});

/** This wearer does `a` most of the way to everyone else's `b`. */
function quirks(count: number) {
  const [a, b] = ['a', 'b'].map((label) => blobVectors(count, [label], 5));
  const shift = (at: number) => (at < 2 ? 0.6 * (b[0].features[at] - a[0].features[at]) : 0);
  return [
    ...a.map(({ label }, at) => ({ label, features: a[0].features.map((x, place) => x + shift(place) + at / 1000) })),
    ...b,
  ];
}

test('only devices that opt in are evaluated, and only so many are kept', async () => {
  const folded = openTask({ vector: { size: 4 }, profiles: { default: { personal: true }, plain: {} } });
  onTestFinished(folded.close);
  const { task, send, append } = folded;
  for (const vector of blobVectors(200)) send('samples', 'teacher', vector);
  const base = await folded.release();
  send('up/hello', 'plain', { profile: 'plain', personal: true });
  send('samples', 'plain', quirks(1)[0]);
  expect(task.trainer.personalExamples.all()).toEqual([]);
  for (let at = 0; at < 260; at++) {
    send('up/hello', `d${at}`, { personal: true });
    for (const vector of quirks(4)) send('samples', `d${at}`, vector);
    for (const wearer of wearersBehind(task.manager))
      append(await decidePersonally(task.manager, wearer, async (job) => personalise(job)));
  }
  expect(task.releases.personal).toHaveLength(256);
  expect(releaseFor(task.releases, task.devices.get('d0')).bytes).toBe(base);
  expect(releaseFor(task.releases, task.devices.get('d259')).number).toBe(261);
});

test("corrections and edits reach a wearer's examples, and forgetting the device leaves nothing", async () => {
  const folded = openTask({ vector: { size: 4 }, profiles: { default: { personal: true } } });
  onTestFinished(folded.close);
  const { send, append, command } = folded;
  for (const vector of blobVectors(200)) send('samples', 'teacher', vector);
  await folded.release();
  send('up/hello', 'd', { personal: true });
  for (const [t, vector] of quirks(4).entries()) send('samples', 'd', { ...vector, t });
  append(
    await decidePersonally(folded.task.manager, wearersBehind(folded.task.manager)[0], async (job) => personalise(job)),
  );
  await folded.restart();
  expect(wearersBehind(folded.task.manager)).toEqual([]);

  send('labels', 'd', { label: 'b', from: 0, to: 1 });
  command({ command: 'rename', class: 'a', to: 'z' });
  expect(
    wearersBehind(folded.task.manager)[0]
      .buffer.examples.map(({ label }) => label)
      .join(''),
  ).toBe('bzzzbbbb');
  command({ command: 'forget', device: 'd' });
  await folded.restart();
  expect([folded.task.trainer.personalExamples.all(), folded.task.releases.personal]).toEqual([[], []]);
});

test('a personal release is signed, outlives a restart, comes in chunks too, and is rebuilt on the next release', async () => {
  const tasks = {
    t: { vector: { size: 4 }, profiles: { default: { personal: true } }, releases: { intervalSeconds: 0 } },
  };
  const state = scratchFolder();
  const first = await openGateway(tasks, { state });
  const teacher = await connectPeer(first.addresses.mqtt, 't');
  await Promise.all(blobVectors(400).map((vector) => teacher.send('samples/teacher', vector)));
  await teacher.settled({ learned: 400 });
  const options = { vector: { size: 4 }, personal: true, publicKey: first.publicKey };
  const device = startDevice({ url: first.addresses.mqtt }, options);
  await expect.poll(() => device.model).toBeDefined();
  for (const { features, label } of quirks(6)) {
    device.label(label);
    device.push(features);
  }
  await teacher.settled({ learned: 412, profiles: { default: { personal: 1 } }, devices: { behind: 0 } });
  expect(device.model.release.audience).toBe('default/d');
  expect(device.model.predict(quirks(1)[0].features).label).toBe('a');
  await device.close();
  await teacher.client.endAsync(true);
  await first.close();

  const second = await openGateway(tasks, { state });
  const peer = await connectPeer(second.addresses.mqtt, 't');
  await peer.send('up/d/hello', { personal: true, maxPacket: 2000 });
  await expect.poll(() => peer.raw('down/d/chunk')).toHaveLength(1);
  expect(new Uint8Array(unpack(peer.raw('down/d/chunk')[0])[3])).toEqual(device.model.bytes);

  const again = startDevice({ url: second.addresses.mqtt }, options);
  await untilRunning(again, device.model.release.number);
  const { learned } = peer.status();
  await Promise.all(blobVectors(20, ['c']).map((vector) => peer.send('samples/teacher', vector)));
  await peer.settled({ learned: learned + 20, devices: { behind: 0 } });
  expect(again.model).toMatchObject({ classes: ['a', 'b', 'c'], release: { audience: 'default/d' } });
});
