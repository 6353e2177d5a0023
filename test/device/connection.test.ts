import mqtt from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import {
  collect,
  MODELS,
  pushRange,
  startBroker,
  startDevice,
  thresholdModel,
  untilOnline,
  untilRunning,
} from './support.ts';

const numbers = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, index) => from + index);

test('a device says hello on every connect, leaves a will, and says goodbye', async () => {
  const broker = await startBroker();
  const device = startDevice(broker, { model: thresholdModel('a.mean', { number: 3 }) });
  const states = collect(device, 'connection');
  await untilOnline(device);
  device.push([0, 0]);
  await device.flush();
  broker.setReachable(false);
  await expect.poll(() => broker.on('up/d/presence')).toHaveLength(2);
  await untilOnline(device, false);
  broker.setReachable(true);
  await untilOnline(device);
  await device.close();

  const report = (kind: string, body: object) => ({ topic: `whittle/t/up/d/${kind}`, body, qos: 1, retain: false });
  const visit = [
    report('hello', { profile: 'default', formats: [1, 2], channels: ['a', 'b'] }),
    report('presence', { online: true }),
    report('release', { running: 3 }),
    report('presence', { online: false }),
  ];
  expect(broker.heard.filter(({ topic }) => topic.includes('/up/'))).toEqual([...visit, ...visit]);
  expect(states.filter(({ error }) => !error).map(({ online }) => online)).toEqual([true, false, true, false]);
});

test('with the gateway away it predicts, keeps the newest frames, and catches up afterwards', async () => {
  const broker = await startBroker();
  broker.setReachable(false);
  const device = startDevice(broker, { model: thresholdModel('a.mean'), outboxBytesMax: 1000 });
  const predictions = collect(device, 'prediction');
  pushRange(device, 0, 400);

  const { messages, bytes, dropped } = device.outbox;
  expect(predictions).toHaveLength(99);
  expect(bytes).toBeLessThanOrEqual(1000);
  expect(messages).toBeGreaterThan(5);
  expect(messages + dropped).toBe(100);

  await broker.publish(MODELS, thresholdModel('b.mean', { number: 2 }));
  broker.setReachable(true);
  await device.flush();
  await untilRunning(device, 2);
  expect(broker.on('samples/d').map(({ seq }) => seq)).toEqual(numbers(dropped, 100));
  expect(device.outbox).toEqual({ messages: 0, bytes: 0, delivered: 100 - dropped, dropped });
});

test('a sender that awaits ready() loses nothing through a tiny outbox and cut connections', async () => {
  const broker = await startBroker();
  const device = startDevice(broker, { outboxBytesMax: 4000 });
  for (let frame = 0; frame < 600; frame++) {
    pushRange(device, 4 * frame, 4 * frame + 4);
    await device.ready();
    broker.setReachable(frame % 200 !== 100);
    broker.setReachable(true);
  }
  await device.flush();
  expect([...new Set(broker.on('samples/d').map(({ seq }) => seq))]).toEqual(numbers(0, 600));
  expect(device.outbox.dropped).toBe(0);
});

test('a broker that acknowledges nothing is sent a bounded number of frames, and cannot hold up close()', async () => {
  const broker = await startBroker();
  const device = startDevice(broker);
  await expect.poll(() => broker.on('up/d/release')).toHaveLength(1);
  broker.setStalled(true);
  pushRange(device, 0, 400);
  const flushed = device.flush();
  await device.close();
  await flushed;
  expect(broker.on('samples/d')).toHaveLength(32);
  expect(device.outbox).toEqual({ messages: 0, bytes: 0, delivered: 0, dropped: 100 });
});

test('a device that is closed before it has connected still delivers what it was given', async () => {
  const broker = await startBroker();
  const device = startDevice(broker);
  pushRange(device, 0, 6);
  await device.close();
  expect(broker.on('samples/d').map(({ seq }) => seq)).toEqual([0, 1]);
});

test("the gateway's errors become events, and anything else on that topic is ignored", async () => {
  const broker = await startBroker();
  await broker.publish(MODELS, thresholdModel('a.mean'));
  const device = startDevice(broker);
  const errors = collect(device, 'gatewayError');
  await untilRunning(device, 1);
  const error = { reason: 'channel', error: 'the task has no channel "b"', route: 'samples', seq: 3 };
  for (const payload of ['?', 'null', JSON.stringify(error)])
    await broker.publish('whittle/t/errors/d', payload, false);
  await expect.poll(() => errors).toEqual([error]);
});

test("devices can share the caller's own client, which stays open", async () => {
  const broker = await startBroker();
  await broker.publish(MODELS, thresholdModel('a.mean'));
  const client = await mqtt.connectAsync(broker.url);
  onTestFinished(() => client.endAsync(true));
  const first = startDevice({}, { client, device: 'first' });
  await untilRunning(first, 1);
  const second = startDevice({}, { client, device: 'second' });
  await untilRunning(second, 1);

  await first.close();
  await broker.publish(MODELS, thresholdModel('a.mean', { number: 2 }));
  await untilRunning(second, 2);
  expect(first.model?.release.number).toBe(1);
  expect(broker.on('up/first/presence')).toEqual([{ online: true }, { online: false }]);
});
