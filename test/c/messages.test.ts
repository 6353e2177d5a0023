import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parseMessage, readPayload } from '../../src/protocol/parse.ts';
import { parseInbound } from '../../src/protocol/topics.ts';
import { builtOnce } from './built.ts';
import { startEncoder } from './encoder.ts';
import { hex } from './script.ts';

const program = builtOnce('encode');
const AXES = ['ax', 'ay', 'az'];
const shapeOf = (names: string[]) => ({ rate: 50, channels: names.map((name) => ({ name })) });

async function openEncoder(context, options = {}) {
  const encoder = startEncoder(await program(context));
  onTestFinished(encoder.close);
  await encoder.open({ channels: AXES, ...options });
  return encoder;
}

/** What the gateway makes of a reply's packets. */
function parsed({ packets }, shape = shapeOf(AXES)) {
  return packets.map(({ topic, payload }) =>
    parseMessage(parseInbound('whittle', topic).route, readPayload(payload), shape),
  );
}

/** As MQTT 5 at QoS 1, the largest form of it. */
function packetBytes({ topic, payload }): number {
  const rest = 2 + topic.length + 2 + 1 + payload.length;
  return 1 + (rest < 128 ? 1 : rest < 16_384 ? 2 : 3) + rest;
}

test('any frame reaches the gateway whole, in order and on time, in packets that fit', async (context) => {
  const encoder = await openEncoder(context);
  const values = {
    int16: fc.integer({ min: -32_768, max: 32_767 }),
    float32: fc.oneof(
      { weight: 30, arbitrary: fc.float({ min: -1e6, max: 1e6, noNaN: true }).map((value) => value + 0) },
      { weight: 1, arbitrary: fc.constantFrom(Number.NaN, Infinity, 7, 300, 65_535, 65_536) },
    ),
  };
  const cases = fc
    .record({
      format: fc.constantFrom('int16', 'float32'),
      width: fc.integer({ min: 1, max: 18 }),
      spareBytes: fc.constantFrom(0, 1, 50, 1000, 60_000),
      rate: fc.constantFrom(12.5, 50, 333, 20_000),
      timeMs: fc.nat(2 ** 31),
      boot: fc.constantFrom(0, 200, 2 ** 32 - 1),
      label: fc.constantFrom(null, 'sit', 'über die Treppe nach oben gehen, langsam'),
      scaling: fc.constantFrom('none', 'shared', 'each'),
    })
    .chain((setup) =>
      fc
        .array(fc.array(values[setup.format], { minLength: setup.width, maxLength: setup.width }), {
          minLength: 1,
          maxLength: 200,
          size: 'max',
        })
        .map((rows) => ({ ...setup, rows })),
    );

  const property = fc.asyncProperty(cases, async ({ width, spareBytes, boot, scaling, rows, ...frame }) => {
    const channels = Array.from({ length: width }, (_, at) => `c${at}`);
    const scales = scaling === 'none' ? null : channels.map((_, at) => 2 ** -(scaling === 'each' ? at : 3));
    const packetBytesMax = 140 + 20 * width + spareBytes;
    await encoder.open({ channels, boot, packetBytes: packetBytesMax });
    const reply = await encoder.frame(rows.flat(), { ...frame, scales });
    expect(reply.status).toBe('ok');
    expect(Math.max(...reply.packets.map(packetBytes))).toBeLessThanOrEqual(packetBytesMax);

    let first = 0;
    for (const [seq, part] of parsed(reply, shapeOf(channels)).entries()) {
      expect(part).toMatchObject({ seq, boot: boot || undefined, rate: frame.rate, label: frame.label ?? undefined });
      expect(Math.abs(part.t - frame.timeMs - (first * 1000) / frame.rate)).toBeLessThan(0.51);
      const own = rows.slice(first, first + part.length);
      const column = (at: number) =>
        own.map((row) => (Number.isFinite(row[at]) ? row[at] * (scales?.[at] ?? 1) : Number.NaN));
      expect(part.channels).toEqual(channels.map((_, at) => Float32Array.from(column(at))));
      first += part.length;
    }
    expect(first).toBe(rows.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test.for([
  ['int16', 6],
  ['float32', 12],
])('a packet of %s has no room for one more sample', async ([format, rowBytes], context) => {
  const encoder = await openEncoder(context, { packetBytes: 128 });
  const { packets } = await encoder.frame(Array(3 * 100).fill(1), { format });
  const reservedBytes = 2;
  expect(packets.length).toBeGreaterThan(10);
  for (const packet of packets.slice(0, -1))
    expect(packetBytes(packet) + rowBytes).toBeGreaterThan(128 - reservedBytes);
});

test('a message that cannot be sent says why, and leaves a gap in seq', async (context) => {
  const encoder = await openEncoder(context, { packetBytes: 128 });
  expect(await encoder.frame([1, 2, 3], { label: 'x'.repeat(100) })).toEqual({ status: 'buffer', packets: [] });
  expect(await encoder.frame([1, 2, 3], { rate: 0 })).toEqual({ status: 'argument', packets: [] });
  await encoder.tell('online', 0);
  expect((await encoder.frame([1, 2, 3])).status).toBe('transport');
  await encoder.tell('online', 1);
  expect(parsed(await encoder.frame([1, 2, 3]))).toMatchObject([{ seq: 2 }]);

  await encoder.open({ packetBytes: 128, task: 't'.repeat(64), device: 'd'.repeat(64) });
  expect(await encoder.tell('presence', 1)).toEqual({ status: 'buffer', packets: [] });
});

test('vectors go in order or by name, with their missing values', async (context) => {
  const shape = { names: ['az', 'ay', 'ax'] };
  const encoder = await openEncoder(context);
  const send = async (...values) => parsed(await encoder.tell('vector', 70_000, hex('full'), 3, values), shape);
  expect(await send(1.5, 'nan', -3)).toEqual([
    { type: 'vector', seq: 0, t: 70_000, label: 'full', values: Float32Array.of(-3, Number.NaN, 1.5) },
  ]);
  await encoder.open({ channels: [] });
  expect(await send(1.5, 2, -3)).toMatchObject([{ values: Float32Array.of(1.5, 2, -3) }]);
  expect(await send(1.5, 'nan', -3)).toMatchObject([{ values: Float32Array.of(1.5, Number.NaN, -3) }]);
});

test('labels share the counter, and can be open, ended or for a span', async (context) => {
  const encoder = await openEncoder(context, { boot: 9 });
  await encoder.frame([1, 2, 3]);
  const replies = [
    await encoder.tell('label', hex('sit')),
    await encoder.tell('label', '-'),
    await encoder.tell('span', hex('walk'), 255, 65_536),
  ];
  expect(replies.flatMap((reply) => parsed(reply))).toEqual([
    { type: 'label', seq: 1, boot: 9, label: 'sit' },
    { type: 'label', seq: 2, boot: 9, label: null },
    { type: 'label', seq: 3, boot: 9, label: 'walk', from: 255, to: 65_536 },
  ]);
});

test.for([
  [['hello', 12, 0], 'up/hello', { profile: 'default', channels: AXES, maxPacket: 256, running: 12, formats: [1, 2] }],
  [['hello', -1, 1], 'up/hello', { profile: 'default', channels: AXES, formats: [1, 2] }],
  [['presence', 1], 'up/presence', { online: true }],
  [['presence', 0], 'up/presence', { online: false }],
  [['release', -1, 0, 0], 'up/release', { running: null }],
  [['release', 0, 0, 5], 'up/release', { running: 0 }],
  [['release', 12, 9, 2 ** 32 - 1], 'up/release', { running: 12, refused: 'signature', offered: 2 ** 32 - 1 }],
  [['release', 12, 1, 0], 'up/release', { running: 12, refused: 'format' }],
  [['prediction', hex('sit'), 255, 640], 'up/prediction', { t: 640, label: 'sit', confidence: 1 }],
  [['prediction', hex('sit'), 51, 0], 'up/prediction', { t: 0, label: 'sit', confidence: Math.fround(0.2) }],
  [['request', 13, 176], 'up/chunk', { release: 13, offset: 176 }],
])('the gateway reads %j', async ([command, route, body], context) => {
  const encoder = await openEncoder(context);
  expect(parsed(await encoder.tell(command))).toEqual([{ type: 'report', route, body }]);
});

test('a hello names the channels for as long as they fit', async (context) => {
  const encoder = await openEncoder(context);
  const named = [];
  for (let length = 39; length < 59; length++) {
    await encoder.open({ packetBytes: 128, channels: ['c'.repeat(length)] });
    const [{ body }] = parsed(await encoder.tell('hello', -1, 0));
    expect(body.maxPacket).toBe(128);
    named.push(body.channels !== undefined);
  }
  expect([named[0], named.at(-1)]).toEqual([true, false]);
});

test('topics to subscribe to follow the identity, and are cut short safely', async (context) => {
  const encoder = await openEncoder(context, { prefix: 'site/7', profile: 'watch' });
  const topicOf = async (route: number, capacity = 64) => {
    const { status, packets } = await encoder.tell('topic', route, capacity);
    return [packets[0].topic, status];
  };
  expect(await topicOf(7)).toEqual(['site/7/t/down/d/chunk', 'ok']);
  expect(await topicOf(8)).toEqual(['site/7/t/models/watch', 'ok']);
  expect(await topicOf(9, 18)).toEqual(['site/7/t/errors/d', 'ok']);
  expect(await topicOf(9, 17)).toEqual(['site/7/t/errors/', 'buffer']);
});
