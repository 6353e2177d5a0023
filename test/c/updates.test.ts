import { pack } from 'msgpackr';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { createSigner } from '../../src/gateway/state/keys.ts';
import { below, createRandom } from '../../src/learn/random.ts';
import { builtOnce } from './built.ts';
import { edited, resealed, vectorInputs } from './models.ts';
import { chunkOf, modelOf, releaseOf, running, SIGNAL, SLOT_BYTES, said, signer, startPuppet } from './puppet.ts';
import { hex } from './script.ts';

const program = builtOnce('puppet');
const start = async (context, options = {}) => startPuppet(await program(context), options);
const [fifth, sixth, seventh] = [5, 6, 7].map((number) => releaseOf(number));
const FACTORY = modelOf(0, { task: '', audience: '' });

function flipped(bytes: Uint8Array, at: number): Buffer {
  const copy = Buffer.from(bytes);
  copy[at < 0 ? copy.length + at : at] ^= 1;
  return copy;
}

describe('downloads', () => {
  test.for([
    ['flash', false],
    ['RAM', true],
  ])('releases come in pieces of any size or whole, and stay in %s', async ([, inRam], context) => {
    const puppet = await start(context, { inRam });
    for (const [at, pieceBytes] of [8, 9, 15, 64, 85, 1000].entries()) {
      const release = releaseOf(at + 1, { classes: 2 + (at % 3) });
      const reply = await puppet.download(at + 1, release, pieceBytes);
      expect(reply).toMatchObject(running(release));
      expect(said(reply)).toEqual([['up/d/release', { running: at + 1 }]]);
    }
    expect(await puppet.whole(seventh)).toMatchObject({ status: 'swapped', ...running(seventh) });
    expect(await puppet.tell('boot')).toMatchObject(running(seventh));
  });

  test('a download resumes after a lost chunk, a new announcement and a reconnect', async (context) => {
    const puppet = await start(context);
    const request = ['up/d/chunk', { release: 5, offset: 80 }];
    const startMs = 2 ** 32 - 1000;
    await puppet.tell('greet', startMs);
    expect(said(await puppet.chunk(chunkOf(5, fifth, 0), startMs))).toEqual([request]);
    expect(said(await puppet.tell('tick', 999))).toEqual([]);
    expect(said(await puppet.tell('tick', 1000))).toEqual([request]);
    expect(said(await puppet.chunk(chunkOf(5, fifth, 0)))).toEqual([request]);
    expect(said(await puppet.tell('greet', 1500))).toEqual([
      ['up/d/hello', { profile: 'default', maxPacket: 256, formats: [1, 2], channels: ['ax', 'ay'] }],
      ['up/d/release', { running: null }],
      request,
    ]);
    expect(await puppet.download(5, fifth)).toMatchObject({ ...running(fifth), erases: 1 });
    expect(said(await puppet.tell('tick', 301_499))).toEqual([]);
    expect(said(await puppet.tell('tick', 301_500))[0]).toMatchObject(['up/d/hello', { running: 5 }]);
  });

  test('repeated, early and stray chunks get no answer, and a newer release takes over', async (context) => {
    const puppet = await start(context);
    await puppet.chunk(chunkOf(5, fifth, 0));
    await puppet.chunk(chunkOf(5, fifth, 80));
    const overlong = pack([5, fifth.length, 160, Buffer.alloc(fifth.length)]);
    for (const stray of [
      chunkOf(5, fifth, 80),
      chunkOf(5, fifth, 240),
      chunkOf(6, sixth, 160),
      overlong,
      Buffer.alloc(0),
    ]) {
      expect(await puppet.chunk(stray)).toMatchObject({ status: 'ignored', packets: [] });
    }
    expect(await puppet.download(6, sixth)).toMatchObject(running(sixth));
  });

  test('the running release is reported again, and nothing is written', async (context) => {
    const puppet = await start(context);
    const { changedBytes } = await puppet.whole(fifth);
    expect(said(await puppet.download(5, fifth))).toEqual([['up/d/release', { running: 5 }]]);
    expect(await puppet.whole(fifth)).toMatchObject({ status: 'current', changedBytes });
    expect(said(await puppet.tell('tick', 10_000))).toEqual([]);
  });
});

describe('refusals', () => {
  test.for([
    ['truncated', 'checksum', sixth.subarray(0, -20)],
    ['damaged', 'checksum', flipped(sixth, 100)],
    ['tampered', 'signature', resealed(flipped(sixth, -75))],
    ['renumbered', 'signature', edited(releaseOf(4), (fields) => fields.splice(4, 1, 6))],
    ['unsigned', 'signature', modelOf(6)],
    ["stranger's", 'signature', createSigner().sign(modelOf(6))],
    ['oversized', 'size', releaseOf(6, { classes: 20 })],
    ['meaningless', 'format', Buffer.alloc(200, 1)],
    ['future', 'version', edited(sixth, (fields) => fields.splice(1, 1, 3))],
    ["other task's", 'task', releaseOf(6, { task: 'tests' })],
    ["other profile's", 'audience', releaseOf(6, { audience: 'watch' })],
    ['long-windowed', 'limits', releaseOf(6, { signal: { ...SIGNAL, window: 33 } })],
    [
      'gyroscope',
      'channels',
      releaseOf(6, { signal: { ...SIGNAL, channels: [{ name: 'gx' }] }, features: ['gx.mean'] }),
    ],
    ['replayed', 'stale', releaseOf(4)],
  ])('the %s model is refused as "%s", and the old one keeps running', async ([, refused, bytes], context) => {
    const puppet = await start(context);
    await puppet.whole(fifth);
    const reply = await puppet.download(6, bytes);
    expect(said(reply)).toEqual([['up/d/release', { running: 5, refused, offered: 6 }]]);
    expect(said(await puppet.tell('tick', 10_000))).toEqual([]);
    expect(await puppet.whole(bytes)).toMatchObject({ status: refused, ...running(fifth) });
    expect(await puppet.tell('boot')).toMatchObject(running(fifth));
    expect(await puppet.download(6, sixth)).toMatchObject(running(sixth));
  });

  test('an old or oversized release is refused at its announcement, before any erase', async (context) => {
    const puppet = await start(context, { first: fifth });
    expect(await puppet.chunk(chunkOf(4, releaseOf(4), 0))).toMatchObject({ status: 'stale', erases: 0 });
    expect(await puppet.chunk(chunkOf(6, Buffer.alloc(SLOT_BYTES - 7), 0))).toMatchObject({
      status: 'size',
      erases: 0,
    });
    expect(await puppet.download(6, Buffer.alloc(SLOT_BYTES - 8))).toMatchObject({ status: 'format', erases: 1 });
  });

  test('a refused release that comes again wears no flash, and does not shut out the true one', async (context) => {
    const puppet = await start(context);
    const forged = createSigner().sign(modelOf(6));
    const { changedBytes } = await puppet.download(6, forged);
    for (let again = 0; again < 3; again++) {
      expect(await puppet.download(6, forged)).toMatchObject({ status: 'signature', changedBytes });
    }
    expect(await puppet.download(6, sixth)).toMatchObject({ ...running(sixth), erases: 2 });
  });

  test('a device with no key refuses every update', async (context) => {
    const puppet = await start(context, { key: null, first: FACTORY });
    expect(await puppet.download(5, fifth)).toMatchObject({ status: 'signature', ...running(FACTORY) });
  });

  test('mutated chunks never displace the running model', async (context) => {
    const puppet = await start(context);
    await puppet.whole(fifth);
    const random = createRandom(1);
    const mutate = (chunk: Buffer): Buffer => {
      if (below(random, 8) === 0) return chunk.subarray(0, below(random, chunk.length));
      const at = below(random, below(random, 2) ? Math.min(12, chunk.length) : chunk.length);
      chunk[at] += below(random, 2) ? below(random, 5) - 2 : below(random, 256);
      return chunk;
    };
    // No single change makes this a model that the gateway signed.
    const forged = modelOf(6);
    const replies = [];
    while (replies.length < 20_000) {
      for (let offset = 0; offset < forged.length; offset += 80) {
        const chunk = chunkOf(6, forged, offset);
        replies.push(puppet.chunk(below(random, 3) === 0 ? mutate(chunk) : chunk));
      }
    }
    const states = await Promise.all(replies);
    expect(new Set(states.map(({ checksum }) => checksum))).toEqual(new Set([running(fifth).checksum]));
    expect([...new Set(states.map(({ status }) => status))]).toEqual(
      expect.arrayContaining(['ignored', 'incomplete', 'checksum', 'format', 'signature', 'size', 'stale']),
    );
    await puppet.download(7, seventh);
    expect(await puppet.tell('boot')).toMatchObject(running(seventh));
  });
});

describe('starting', () => {
  test('the first model runs until a slot holds a higher release', async (context) => {
    const puppet = await start(context);
    expect(await puppet.flash({ first: FACTORY })).toMatchObject({ status: 'ok', ...running(FACTORY) });
    await puppet.download(6, sixth);
    expect(await puppet.tell('boot')).toMatchObject(running(sixth));
    expect(await puppet.flash({ first: fifth })).toMatchObject(running(sixth));
    expect(await puppet.flash({ first: seventh })).toMatchObject(running(seventh));
  });

  test('a first model that cannot run is named, and a slot runs all the same', async (context) => {
    const puppet = await start(context);
    await puppet.whole(fifth);
    const first = releaseOf(9, { task: 'other' });
    expect(await puppet.flash({ first })).toMatchObject({ status: 'task', ...running(fifth) });
  });

  test("firmware with a new key drops the old key's releases, however high their numbers", async (context) => {
    const puppet = await start(context);
    await puppet.whole(seventh);
    const successor = createSigner();
    expect(await puppet.flash({ key: successor.publicKey })).toMatchObject({ running: null });
    const release = successor.sign(modelOf(1));
    await puppet.whole(release);
    expect(await puppet.tell('boot')).toMatchObject(running(release));
  });

  test.for([
    ['the first model', [], false],
    ['two releases', [releaseOf(4), fifth], false],
    ['three releases, erasing downwards', [releaseOf(3), releaseOf(4), fifth], true],
  ])(
    'a power cut at any byte of an update after %s leaves the old model or the new',
    async ([, history, erasesDownwards], context) => {
      const puppet = await start(context, { first: FACTORY, erasesDownwards });
      for (const release of history) await puppet.whole(release);
      const before = await puppet.tell('save');
      const changedBytes = (await puppet.download(6, sixth)).changedBytes - before.changedBytes;
      expect(changedBytes).toBeGreaterThan(SLOT_BYTES + sixth.length);

      async function cutAt(byte: number) {
        const commands = [puppet.tell('restore'), puppet.tell('boot'), puppet.tell('cut', byte)];
        for (let offset = 0; offset < sixth.length; offset += 80)
          commands.push(puppet.chunk(chunkOf(6, sixth, offset)));
        commands.push(puppet.tell('boot'), puppet.whole(sixth), puppet.tell('boot'));
        const replies = await Promise.all(commands);
        const [dying, restarted, , recovered] = replies.slice(-4);
        expect(replies.map(({ status }) => status)).toContain('storage');
        expect(dying.checksum).toBe(before.checksum);
        expect(recovered).toMatchObject(running(sixth));
        return restarted.checksum;
      }
      const survivors = await Promise.all(Array.from({ length: changedBytes }, (_, byte) => cutAt(byte)));
      // The old model up to the byte that completes the header, and the new one from there on.
      const changes = survivors.filter((checksum, byte) => checksum !== survivors[byte - 1]);
      expect(changes).toEqual([running(history.at(-1) ?? FACTORY).checksum, running(sixth).checksum]);
    },
  );
});

describe('samples', () => {
  const sampleAt = (at: number) => [(at * 7) % 5, (at * 3) % 4];
  const bodies = (messages, topic: string) => messages.filter(([own]) => own === topic).map(([, body]) => body);

  async function push(puppet, count: number, fromMs: number, periodMs = 20) {
    const replies = Array.from({ length: count }, (_, at) => puppet.tell('push', fromMs + at * periodMs, sampleAt(at)));
    return (await Promise.all(replies)).flatMap(said);
  }

  test.for(['float32', 'int16'])(
    '%s samples are streamed, and classified as in JavaScript',
    async (format, context) => {
      const puppet = await start(context, { format });
      await puppet.download(5, fifth);
      const messages = await push(puppet, 40, 1000);
      expect(bodies(messages, 'samples/d')).toMatchObject(
        [0, 1, 2, 3].map((seq) => ({ seq, boot: 7, t: 1000 + 200 * seq })),
      );
      const model = loadModel(fifth);
      const predictions = Array.from({ length: 40 }, (_, at) => model.push(sampleAt(at))).filter(Boolean);
      expect(bodies(messages, 'up/d/prediction')).toEqual(
        predictions.map(({ label, confidence }, at) => ({
          t: 1000 + 160 * at,
          label,
          confidence: Math.fround(confidence),
        })),
      );
    },
  );

  test('a frame ends early at a new label, a gap or a new rate, and a gap drops the window', async (context) => {
    const puppet = await start(context, { first: fifth });
    const messages = await push(puppet, 3, 0);
    messages.push(
      ...said(await puppet.tell('label', hex('sit'))),
      ...(await push(puppet, 9, 60)),
      ...(await push(puppet, 8, 1000)),
    );
    await puppet.whole(releaseOf(6, { signal: { ...SIGNAL, rate: 25 } }));
    messages.push(...(await push(puppet, 2, 1160, 40)), ...said(await puppet.tell('flush')));
    expect(messages.map(([, { t, label, rate, channels }]) => [t, label, rate, channels?.ax.length / 4])).toEqual([
      [0, undefined, 50, 3],
      [60, 'sit', 50, 9],
      [1000, 'sit', 50, 8],
      [1160, 'sit', 25, 2],
    ]);
  });

  test('a device may keep its samples to itself, and notes what it could not send', async (context) => {
    const puppet = await start(context, { first: fifth });
    await puppet.tell('streams', 0);
    expect((await push(puppet, 16, 0)).map(([topic]) => topic)).toEqual(['up/d/prediction']);
    expect(await puppet.tell('online', 0)).toMatchObject({ failure: 'ok' });
    expect(await puppet.tell('greet', 0)).toMatchObject({ failure: 'transport' });
  });

  test('a device of vectors sends and classifies each one', async (context) => {
    const puppet = await start(context, { names: ['v1', 'v0'], windowMax: 0 });
    const release = signer.sign(modelOf(5, { inputs: vectorInputs(2) }));
    await puppet.download(5, release);
    expect(said(await puppet.tell('push', 30, 0.5, 2))).toMatchObject([
      ['samples/d', { t: 30, features: { v1: 0.5, v0: 2 } }],
      ['up/d/prediction', { t: 30, label: loadModel(release).predict([2, 0.5]).label }],
    ]);
  });
});
