import { expect, test } from 'vitest';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';

const EXAMPLES_PER_DEVICE = 100;

/** Teaches from so many devices, and gives the profile's status. `distort` is what a device does to its features. */
async function statusAfter(deviceCount: number, distort = (features: number[], _device: number) => features) {
  const task = { vector: { size: 4 }, releases: { intervalSeconds: 0 } };
  const peer = await connectPeer((await openGateway({ t: task })).addresses.mqtt, 't');
  const devices = Array.from({ length: deviceCount }, (_, at) => blobVectors(EXAMPLES_PER_DEVICE, ['a', 'b'], at + 1));
  const sending = devices[0].flatMap((_, index) =>
    devices.map(({ [index]: { features, label } }, at) =>
      peer.send(`samples/d${at}`, { t: 10_000 * index, features: distort(features, at), label }),
    ),
  );
  await Promise.all(sending);
  return (await peer.settled({ learned: sending.length })).profiles.default;
}

test.for([1, 2])('with %i teaching, the status promises nothing about a new device', async (deviceCount) => {
  const status = await statusAfter(deviceCount);
  expect(status.score).toBeGreaterThan(0.95);
  expect(status).not.toHaveProperty('newDeviceScore');
});

test('after three devices that are alike, a new one can expect what they get', async () => {
  const { score, newDeviceScore } = await statusAfter(3);
  expect(newDeviceScore).toBeGreaterThan(0.95);
  expect(newDeviceScore).toBeCloseTo(score, 1);
});

test('when one of three shows the class in another feature, a new device can expect less than they get', async () => {
  const { score, newDeviceScore } = await statusAfter(3, ([, telling, ...noise], device) =>
    device === 2 ? [noise[0], telling, 0, noise[1]] : [telling, noise[0], 0, noise[1]],
  );
  expect(score).toBeGreaterThan(0.9);
  expect(newDeviceScore).toBeLessThan(score - 0.05);
});

test('a device whose examples are set aside lowers what a new one can expect', async () => {
  const status = await statusAfter(4, ([, telling], device) => [0, device === 3 ? 0.5 - telling : telling, 0, 0]);
  expect(status.score).toBeGreaterThan(0.95);
  expect(status.newDeviceScore).toBeLessThan(0.85);
});

test('devices that have nothing in common still get a model that serves them', async () => {
  const status = await statusAfter(4, ([, telling, noise], device) =>
    [0, 1, 2, 3].map((at) => (at === device ? telling : noise / 4)),
  );
  expect(status.score).toBeGreaterThan(0.9);
  expect(status.newDeviceScore).toBeLessThan(0.7);
});
