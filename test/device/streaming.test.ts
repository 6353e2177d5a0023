import { describe, expect, test } from 'vitest';
import { connectDevice, type DeviceOptions } from '../../devices/js/index.ts';
import { PAYLOAD_BYTES_MAX } from '../../src/protocol/messages.ts';
import { collect, pushRange, startBroker, startDevice, thresholdModel, untilOnline } from './support.ts';

const bin = (...values: number[]): Uint8Array => new Uint8Array(Float32Array.from(values).buffer);
const boot = expect.any(Number);

describe('frames', () => {
  test('samples, as arrays or by name, leave as numbered frames of float32 at QoS 1', async () => {
    const broker = await startBroker();
    const device = startDevice(broker);
    device.push([1, 10], 1000);
    device.push({ b: 20, a: 2, other: 7 });
    for (const value of [3, 4, 5]) device.push(Float64Array.of(value, 10 * value));
    await device.flush();

    const frame = (seq: number, t: number, channels: object) => ({
      topic: 'whittle/t/samples/d',
      body: { seq, boot, t, rate: 50, channels },
      qos: 1,
      retain: false,
    });
    expect(broker.heard.slice(3)).toEqual([
      frame(0, 1000, { a: bin(1, 2, 3, 4), b: bin(10, 20, 30, 40) }),
      frame(1, 1080, { a: bin(5), b: bin(50) }),
    ]);
  });

  test('a channel with missing or infinite values goes as an array with nulls', async () => {
    const broker = await startBroker();
    const device = startDevice(broker);
    for (const value of [0.1, null, Number.NaN, Number.POSITIVE_INFINITY]) device.push([value, 1]);
    await device.flush();
    expect(broker.on('samples/d')[0].channels).toEqual({ a: [0.1, null, null, null], b: bin(1, 1, 1, 1) });
  });

  test.for([
    [
      'on its grid',
      { 0: 7, 5: 8, 10: 9 },
      [
        [0, [7, 8]],
        [200, [9]],
        [400, undefined],
      ],
    ],
    [
      'off its grid',
      { 2: 7, 8: 8 },
      [
        [0, undefined],
        [40, [7]],
        [160, [8]],
        [360, undefined],
      ],
    ],
    [
      'too often',
      { 0: 7, 1: 8 },
      [
        [0, [7, 8, ...Array(8).fill(null)]],
        [200, undefined],
        [400, undefined],
      ],
    ],
  ] as const)('a slow channel that is read %s keeps the times of its readings', async ([, readings, frames]) => {
    const broker = await startBroker();
    const device = startDevice(broker, { encoding: 'json', frameMs: 200, channels: ['a', { name: 'b', rate: 10 }] });
    for (let at = 0; at < 22; at++) device.push([at, readings[at] ?? null], 20 * at);
    await device.flush();
    expect(broker.on('samples/d').map(({ t, channels }) => [t, channels.b])).toEqual(frames);
  });

  test('as JSON, under another prefix', async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { encoding: 'json', prefix: 'site/1' });
    device.push([0.1, -2.5], 0);
    await device.flush();
    expect(broker.heard.at(-1)).toMatchObject({
      topic: 'site/1/t/samples/d',
      body: { channels: { a: [0.1], b: [-2.5] } },
    });
  });

  test('jitter stays within a frame, a gap opens the next, and a late sample is left out', async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { encoding: 'json', channels: ['a'] });
    for (const timeMs of [5000, 5023, 5038, 5500, 5490, 5500, 5521, 0]) device.push([timeMs], timeMs);
    await device.flush();
    expect(broker.on('samples/d').map(({ t, channels }) => [t, channels])).toEqual([
      [5000, { a: [5000, 5023, 5038] }],
      [5500, { a: [5500, 5521] }],
      [0, { a: [0] }],
    ]);
  });

  test('a sensor that stops does not strand its last samples', async () => {
    const broker = await startBroker();
    startDevice(broker).push([1, 2], 0);
    await expect.poll(() => broker.on('samples/d').length).toBe(1);
  });

  test('no frame outgrows what the gateway takes', async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { rate: 20_000, frameMs: 60_000, encoding: 'json' });
    for (let index = 0; index < 20_000; index++) device.push([-1.2345678e-6, -1.2345678e-6]);
    await device.flush();
    const sizes = broker.on('samples/d').map((body) => JSON.stringify(body).length);
    expect(sizes).toHaveLength(3);
    expect(Math.max(...sizes)).toBeLessThan(PAYLOAD_BYTES_MAX);
  });

  test('a device that is told not to stream only predicts', async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { streaming: false, model: thresholdModel('a.mean') });
    const predictions = collect(device, 'prediction');
    pushRange(device, 0, 8);
    device.streaming = true;
    pushRange(device, 8, 10);
    device.streaming = false;
    pushRange(device, 10, 16);
    await device.flush();
    expect(predictions).toHaveLength(3);
    expect(broker.on('samples/d')).toEqual([
      { seq: 0, boot, t: 160, rate: 50, channels: { a: bin(0, 0), b: bin(1, 1) } },
    ]);
  });
});

describe('labels', () => {
  test('the first sample after a label leaves at once, and the next ones wait for a whole frame', async () => {
    const broker = await startBroker();
    const device = startDevice(broker);
    device.label('wave');
    pushRange(device, 0, 4);
    device.label(null);
    pushRange(device, 4, 9);
    await device.flush();
    expect(broker.on('samples/d').map(({ t, label }) => [t, label])).toEqual([
      [0, 'wave'],
      [80, undefined],
      [100, undefined],
    ]);
  });

  test('a label covers exactly the samples pushed after it, and a span is counted along with the frames', async () => {
    const broker = await startBroker();
    const device = startDevice(broker);
    pushRange(device, 0, 2);
    device.label('wave');
    pushRange(device, 2, 7);
    device.label(null);
    pushRange(device, 7, 8);
    device.label('rest', { from: 0, to: 40 });
    await device.flush();

    expect(broker.on('samples/d').map(({ seq, t, label }) => [seq, t, label])).toEqual([
      [0, 0, undefined],
      [1, 40, 'wave'],
      [2, 120, 'wave'],
      [3, 140, undefined],
    ]);
    expect(broker.on('labels/d')).toEqual([{ seq: 4, boot, label: 'rest', from: 0, to: 40 }]);
  });
});

describe('vectors', () => {
  const space = { names: ['x', 'y', 'z'] };

  test('a whole vector goes as one bin, and is classified at once', async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { vector: { size: 3 }, model: thresholdModel('y', {}, space) });
    device.label('high');
    expect(device.push([0, 1, 0], 5)).toEqual({ t: 5, label: 'high', confidence: 1 });
    await device.flush();
    expect(broker.on('samples/d')).toEqual([{ seq: 0, boot, t: 5, features: bin(0, 1, 0), label: 'high' }]);
  });

  test("named values need not be all of the task's, nor in its order", async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { vector: { names: ['z', 'x'] }, model: thresholdModel('z', {}, space) });
    expect(device.push([1, null], 5)?.label).toBe('high');
    await device.flush();
    expect(broker.on('samples/d')).toEqual([{ seq: 0, boot, t: 5, features: { z: 1, x: null } }]);
  });
});

describe('mistakes', () => {
  test.for<[object, string]>([
    [{ device: 'a/b' }, 'device must be 1 to 64 letters, digits, "_", "-", "." or ":", but is "a/b"'],
    [{ task: undefined }, 'task must be'],
    [{ prefix: 'a/#' }, 'prefix must be topic levels without wildcards'],
    [{ url: 'localhost' }, 'url must be like mqtt://host:1883'],
    [{ client: {} }, 'give either url and mqtt, or a client of your own'],
    [{ rate: 0 }, 'rate must be samples a second, above 0, but is 0'],
    [{ channels: ['a', 'a'] }, 'channels must be a list of 1 to 64 different names'],
    [{ vector: { size: 3 } }, 'give either channels and rate'],
    [{ channels: undefined, rate: undefined }, 'give either channels and rate'],
    [{ frameMs: Number.NaN }, 'frameMs must be'],
    [{ encoding: 'cbor' }, 'encoding must be "msgpack" or "json"'],
    [{ model: 'model.bin' }, "model must be a model's bytes"],
    [{ model: new Uint8Array(9) }, 'this is not a Whittle model'],
    [{ model: thresholdModel('b.mean'), channels: ['a'] }, 'cannot run here: it reads b, which this device lacks'],
    [{ model: thresholdModel('a.mean', { task: 'u' }) }, 'cannot run here: it is for task "u", not "t"'],
  ])('bad options are thrown before anything connects: %#', async ([wrong, message]) => {
    const { url } = await startBroker();
    const options: DeviceOptions = { url, task: 't', device: 'd', channels: ['a', 'b'], rate: 50, ...wrong };
    expect(() => connectDevice(options)).toThrow(message);
  });

  test('a bad push or label is thrown, and leaves the frame as it was', async () => {
    const broker = await startBroker();
    const device = startDevice(broker, { encoding: 'json' });
    await untilOnline(device);
    device.push([1, 2], 0);
    expect(() => device.push([1])).toThrow('expected 2 values but got 1');
    expect(() => device.push({ a: 1 })).toThrow('the sample lacks "b"');
    expect(() => device.push([1, '2'] as never)).toThrow('b must be a number or null, but is "2"');
    expect(() => device.push([1, 2], Number.NaN)).toThrow('timeMs must be a number of milliseconds');
    expect(() => device.label(' ')).toThrow('a label must be null, or 1 to 100 bytes of text');
    expect(() => device.label('x', { from: 2, to: 1 })).toThrow('with from before to');
    device.push([3, 4]);
    await device.close();
    expect(broker.on('samples/d')).toEqual([{ seq: 0, boot, t: 0, rate: 50, channels: { a: [1, 3], b: [2, 4] } }]);
    expect(() => device.push([1, 2])).toThrow('the device is closed');
  });
});
