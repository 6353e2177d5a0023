import { once } from 'node:events';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { NEVER } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { Rules } from '../../src/gateway/access/rules.ts';
import { fits, stemOf, stemsOf } from '../../src/gateway/network/broker/filters.ts';
import { BROKER_LIMITS } from '../../src/gateway/network/broker/limits.ts';
import { DISCARDED, PacketSizes } from '../../src/gateway/network/broker/packet-sizes.ts';
import { startBroker } from '../../src/gateway/network/embedded-broker.ts';
import { Incidents } from '../../src/gateway/network/incidents.ts';
import { overlap } from '../../src/protocol/foreign/topics.ts';
import { PAYLOAD_BYTES_MAX } from '../../src/protocol/messages.ts';
import { openGuarded, visit } from '../support/access.ts';
import { blobVectors } from '../support/gestures.ts';

/** A broker by itself, with small limits. A client with a user name is a reader of that name. */
async function start(limits = {}) {
  const incidents = new Incidents({ warn() {} });
  const identify = ({ username }) => (username ? { name: username, role: 'reader' } : { name: '', role: 'bridge' });
  const credentials = { identify, knows: () => true, changed$: NEVER };
  const access = { incidents, credentials, rules: new Rules({ prefix: 'whittle', tasks: [], birthTopics: [] }) };
  const broker = await startBroker(() => undefined, { host: '127.0.0.1', port: 0, access, limits });
  onTestFinished(broker.close);
  const { url } = broker;
  const { counts } = incidents;
  async function leave(clientId: string, filter: string, qos = 1) {
    const visitor = await visit(url, { clientId, clean: false });
    await visitor.subscribe(filter, qos);
    const before = counts.clientsConnected;
    await visitor.client.endAsync();
    await expect.poll(() => counts.clientsConnected).toBeLessThan(before);
  }
  return { broker, url, counts, leave, resume: (clientId: string) => visit(url, { clientId, clean: false }) };
}

function packet(first: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const digits = (length: number) => (length < 128 ? [length] : [(length % 128) + 128, ...digits(length >> 7)]);
  return Buffer.concat([Buffer.from([first, ...digits(body.length)]), body]);
}

test('a topic fits the filters that cover it, and is filed where each of them looks', () => {
  const path = (...levels: string[]) => fc.array(fc.constantFrom(...levels), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(path('a', 'ab', ''), path('a', '', '+', '+'), fc.constantFrom('', '/#'), (levels, wanted, rest) => {
      const [topic, filter] = [levels.join('/'), wanted.join('/') + rest];
      expect(fits(filter, topic)).toBe(overlap(filter, topic));
      if (fits(filter, topic)) expect(stemsOf(topic)).toContain(stemOf(filter));
    }),
    { numRuns: 1000 },
  );
});

test('however the bytes are cut, packets pass unchanged but for payloads over the limit', () => {
  const large = Buffer.alloc(PAYLOAD_BYTES_MAX + 500, 0x30);
  const size = fc.constantFrom(0, 5, 127, 20_000, PAYLOAD_BYTES_MAX, PAYLOAD_BYTES_MAX + 1, large.length);
  const publishes = fc.array(fc.tuple(fc.constantFrom(0, 1), fc.constantFrom(1, 200), size), { maxLength: 3 });
  const steps = fc.array(fc.constantFrom(1, 2, 3, 50), { maxLength: 30 });
  fc.assert(
    fc.property(publishes, steps, (publishes, steps) => {
      const streamOf = (payloadOf) => [
        packet(0x10, Buffer.alloc(12)),
        ...publishes.map(([qos, topic, bytes]) =>
          packet(0x30 + 2 * qos, Buffer.from([0, topic]), Buffer.alloc(topic + 2 * qos, 'a'), payloadOf(bytes)),
        ),
        packet(0xc0),
      ];
      // Each packet's first bytes come in small steps, and its rest together with the start of the next.
      const packets = streamOf((bytes) => large.subarray(0, bytes));
      const stream = Buffer.concat(packets);
      const cuts = [0, stream.length];
      let start = 0;
      for (const { length } of packets) {
        steps.reduce((at, step) => cuts[cuts.push(at + step) - 1], start);
        start += length;
      }
      cuts.sort((a, b) => a - b);
      const sizes = new PacketSizes(BROKER_LIMITS);
      const passed = cuts.flatMap((cut, at) => sizes.filter(stream.subarray(cut, cuts[at + 1] ?? cut)));
      const expected = streamOf((bytes) => (bytes > PAYLOAD_BYTES_MAX ? DISCARDED : large.subarray(0, bytes)));
      expect(Buffer.concat(passed).equals(Buffer.concat(expected))).toBe(true);
    }),
  );
});

test.for([
  ['mqtt', 4],
  ['mqtt', 5],
  ['websocket', 4],
])(
  'over %s at level %i a payload that is too large is acknowledged, explained and counted',
  async ([port, protocolVersion]) => {
    const { gateway, counts } = await openGuarded({ t: { vector: { size: 4 } } });
    const device = await visit(gateway.addresses[port], { protocolVersion });
    await device.subscribe('whittle/t/errors/d');
    await device.subscribe('whittle/t/samples/d');
    const vector = JSON.stringify(blobVectors(1)[0]);
    await device.send('whittle/t/samples/d', vector.padEnd(5 * PAYLOAD_BYTES_MAX));
    await device.send('whittle/t/samples/d', vector.padEnd(PAYLOAD_BYTES_MAX));
    await counts({ rejected: 1, accepted: 1 });
    await expect.poll(() => device.heard.length).toBe(2);
    const [error, relayed] = device.texts().sort((a, b) => a.length - b.length);
    expect([JSON.parse(error).reason, relayed.length]).toEqual(['size', PAYLOAD_BYTES_MAX]);
  },
);

test.for([
  ['a CONNECT of 17 kB', [0x10, 0x80, 0x88, 0x01]],
  ['a PUBLISH before CONNECT', [0x30]],
  ['a length without an end', [0x10, 0xff, 0xff, 0xff, 0xff]],
])('%s is cut off at its header', async ([, bytes]) => {
  const { url, counts } = await start();
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  socket.resume().write(Buffer.from(bytes));
  await once(socket, 'close');
  expect(counts.connectionsRefused.size).toBe(1);
});

test('a stalled subscriber holds up neither the publisher nor another subscriber, and is dropped in the end', async () => {
  const { url, counts } = await start({ stallMs: 3_600_000 });
  const [stalled, healthy, publisher] = [await visit(url), await visit(url), await visit(url)];
  await Promise.all([stalled.subscribe('news'), healthy.subscribe('news')]);
  stalled.client.stream.unpipe().pause();
  let sent = 0;
  for (; counts.dropped.subscriber === 0; sent++) {
    const heard = once(healthy.client, 'message');
    await Promise.all([heard, publisher.send('news', Buffer.alloc(PAYLOAD_BYTES_MAX))]);
  }
  // All of that went through while the stalled one was still connected.
  expect(sent * PAYLOAD_BYTES_MAX).toBeGreaterThanOrEqual(BROKER_LIMITS.unsentBytes);
  await expect.poll(() => counts.clientsConnected).toBe(2);
  expect([healthy.heard.length, healthy.client.connected]).toEqual([sent, true]);
});

test('a subscriber that reads nothing for too long is dropped before it is far behind', async () => {
  const { broker, url, counts } = await start({ stallMs: 50, unsentBytes: Infinity });
  const stalled = await visit(url);
  await stalled.subscribe('news');
  stalled.client.stream.unpipe().pause();
  broker.send('news', Buffer.alloc(32 * PAYLOAD_BYTES_MAX));
  await expect.poll(() => counts.dropped.subscriber).toBe(1);
});

test('connections have a limit, in all and for each credential, and a place that is freed is used again', async () => {
  const { url, counts } = await start({ connections: 3, connectionsEach: 1 });
  const first = await visit(url, { username: 'a' });
  await expect(visit(url, { username: 'a' })).rejects.toThrow('Server unavailable');
  await Promise.all([visit(url), visit(url)]);
  await expect(visit(url)).rejects.toThrow();
  expect([counts.clientsConnected, counts.connectionsRefused.limit]).toEqual([3, 2]);
  await first.client.endAsync();
  await expect.poll(() => counts.clientsConnected).toBe(2);
  await visit(url, { username: 'a' });
});

test('subscriptions have a limit, in all and for each client', async () => {
  const { url, counts } = await start({ subscriptions: 3, subscriptionsEach: 2 });
  const [first, second] = [await visit(url), await visit(url)];
  const granted = (visitor, ...filters) => Promise.all(filters.map((filter) => visitor.subscribe(filter)));
  expect(await granted(first, 'x'.repeat(513), 'a', 'b', 'c')).toEqual([false, true, true, false]);
  expect(await granted(second, 'a', 'b')).toEqual([true, false]);
  await first.client.unsubscribeAsync('a');
  expect(await granted(second, 'c')).toEqual([true]);
  expect(counts.subscriptionsRefused.limit).toBe(3);
});

test.for([1, 2])('a session keeps the newest messages of QoS %i, and gives each once', async (qos) => {
  const { url, counts, leave, resume } = await start({ queuedEach: 3 });
  await leave('away', 'news/+', qos);
  const publisher = await visit(url);
  for (const text of '12345') await publisher.send('news/a', text, { qos });
  await publisher.send('news', 'for nobody', { qos });
  const back = await resume('away');
  await expect.poll(back.texts).toEqual(['3', '4', '5']);
  expect(counts.dropped.queued).toBe(2);

  // The second round trip follows the last step of QoS 2.
  for (const filter of ['x', 'y']) await back.subscribe(filter);
  await back.client.endAsync();
  await publisher.send('news/a', '6', { qos });
  await expect.poll((await resume('away')).texts).toEqual(['6']);
});

test('the session that has been away longest makes room, and a clean start ends one', async () => {
  const { url, counts, leave, resume } = await start({ sessions: 2 });
  for (const id of ['a', 'b', 'c']) await leave(id, 'news');
  await visit(url, { clientId: 'c', clean: true });
  const present = await Promise.all(['a', 'b', 'c'].map(async (id) => (await resume(id)).sessionPresent));
  expect([present, counts.dropped.session]).toEqual([[false, true, false], 1]);
});

test("clients' retained messages have a limit, which the gateway's are not under", async () => {
  const { broker, url, counts } = await start({ retained: 2, retainedBytes: 100 });
  const publisher = await visit(url);
  const messages = [
    ['big', 'x'.repeat(100)],
    ['a', '1'],
    ['b', '2'],
    ['c', '3'],
    ['a', ''],
    ['b', '4'],
    ['d', '5'],
  ];
  for (const [topic, text] of messages) await publisher.send(topic, text, { retain: true });
  await broker.retain('model', Buffer.from('6'));
  const late = await visit(url);
  await late.subscribe('#');
  await expect.poll(() => late.texts().sort()).toEqual(['4', '5', '6']);
  expect(counts.dropped.retained).toBe(2);
});

test('filters that are named like the properties of every object do no harm', async () => {
  const { url } = await start();
  const { client, subscribe, send, hears } = await visit(url);
  await client.unsubscribeAsync('toString');
  await expect(client.subscribeAsync(['a', '__proto__'])).rejects.toThrow();
  expect(await subscribe('constructor')).toBe(true);
  await send('constructor', 'heard');
  await hears('heard');
});

test('what a client sends right behind its CONNECT is taken', async () => {
  const taken = [];
  const broker = await startBroker((topic) => void taken.push(topic), { host: '127.0.0.1', port: 0 });
  onTestFinished(broker.close);
  const stream = new Duplex({ read() {}, write: (_bytes, _encoding, done) => done() });
  broker.handle(stream, {});
  stream.push(packet(0x10, Buffer.from('\0\x04MQTT\x04\x02\0\0\0\x01c')));
  // Aedes reads the CONNECT in this turn, and looks at who it is in the next.
  await nextTurn();
  stream.push(packet(0x30, Buffer.from('\0\x01a')));
  await expect.poll(() => taken).toEqual(['a']);
});
