import fc from 'fast-check';
import { unpack } from 'msgpackr';
import { Subject, tap } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { applyReport, createShadow } from '../../src/fleet/shadow.ts';
import { deliverInChunks } from '../../src/gateway/service/chunked-delivery.ts';
import { encodeChunk } from '../../src/protocol/chunks.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';

test('chunks fit their packet, MQTT 5 included, and add up to the release', () => {
  const sizes = [
    fc.nat(2 ** 32 - 1),
    fc.integer({ min: 1, max: 80_000 }),
    fc.integer({ min: 128, max: 70_000 }),
    fc.nat(80),
  ];
  fc.assert(
    fc.property(...sizes, (number, size, maxPacket, topicLength) => {
      const bytes = Buffer.alloc(size, 'model');
      const parts = [];
      for (let offset = 0; offset < size; offset += parts.at(-1).length) {
        const chunk = encodeChunk({ number, bytes }, offset, { topic: 't'.repeat(topicLength), maxPacket });
        const remaining = 2 + topicLength + 1 + chunk.length;
        expect(1 + Math.ceil(Math.log2(remaining + 1) / 7) + remaining).toBeLessThanOrEqual(maxPacket);
        const [data, ...header] = unpack(chunk).reverse();
        expect(header).toEqual([offset, size, number]);
        parts.push(data);
      }
      expect(Buffer.concat(parts).equals(bytes)).toBe(true);
    }),
    { numRuns: 20 },
  );
});

test('a device is reminded while it is behind and silent, rarely after refusing, and never once it is current', () => {
  const scheduler = new TestScheduler((actual, expected) => expect(actual).toEqual(expected));
  scheduler.run(({ hot, expectObservable }) => {
    const device = { name: 'd', shadow: createShadow() };
    const profiles = [{ decision: { profile: 'default' }, release: { number: 5, bytes: new Uint8Array(300) } }];
    const say = (kind, body) => ({ type: 'reported', device, report: { route: `up/${kind}`, body } });
    const outputs$ = hot('h 14999ms c 14999ms r 304999ms u', {
      h: say('hello', { maxPacket: 128 }),
      c: say('chunk', { release: 5, offset: 200 }),
      r: say('release', { running: null, refused: 'signature', offered: 5 }),
      u: say('release', { running: 5 }),
    }).pipe(tap(({ report }) => applyReport(device.shadow, report)));
    const offsets$ = new Subject();
    const link = { send: (_, payload) => offsets$.next(unpack(payload)[2]) };
    const delivery = { address: { prefix: 'w', task: 't' }, link, signed: ({ bytes }) => bytes };
    expectObservable(offsets$).toBe('a 9999ms a 4999ms b 9999ms a 304999ms a', { a: 0, b: 200 });
    expectObservable(
      deliverInChunks({ devices: { all: () => [device] }, releases: { profiles } }, outputs$, delivery),
      '400s !',
    ).toBe('');
  });
});

test('a small device fetches the very bytes that are retained, and a stale request starts again', async () => {
  const gateway = await openGateway({ t: { vector: { size: 4 }, releases: { intervalSeconds: 0 } } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  await peer.send('up/d/hello', { maxPacket: 128 });
  await Promise.all(blobVectors(10).map((vector) => peer.send('samples/teacher', vector)));
  await peer.settled({ learned: 10, releases: { default: 1 } });
  const chunks = () => peer.raw('down/d/chunk').map((payload) => unpack(payload));
  const held = () => Buffer.concat(chunks().map((chunk) => chunk[3]));
  async function ask(request) {
    const count = chunks().length;
    await peer.send('up/d/chunk', request);
    await expect.poll(chunks).toHaveLength(count + 1);
  }

  const [[, size]] = chunks();
  while (held().length < size) await ask({ release: 1, offset: held().length });
  expect(held()).toEqual(peer.raw('models/default').at(-1));
  await ask({ release: 7, offset: 50 });
  expect(chunks().at(-1)).toEqual(chunks()[0]);

  const long = 'n'.repeat(64);
  await peer.send(`up/${long}/hello`, { maxPacket: 100 });
  await expect.poll(() => peer.all(`errors/${long}`)).toMatchObject([{ error: expect.stringMatching(/^maxPacket/) }]);
});
