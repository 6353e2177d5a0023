import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import yauzl from 'yauzl';
import { loadModel } from '../../devices/js/index.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway, serve } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames, labelsOf } from '../support/gestures.ts';
import { apiOf } from '../support/rollouts.ts';

const TASK = { signal: GESTURE_SIGNAL, releases: { intervalSeconds: 0 } };
const TAUGHT = ['wave', 'shake'].flatMap((label, at) =>
  gestureFrames(label, { fromSecond: 20 * at }).map((frame) => ({ ...frame, label })),
);

async function teach(url: string) {
  const peer = await connectPeer(url, 't');
  for (const frame of TAUGHT) await peer.send('samples/wrist:7', frame);
  for (const frame of gestureFrames('tap', { fromSecond: 40 })) await peer.send('samples/wrist:7', frame);
  await peer.settled({ accepted: 30, learned: 12 });
  return peer;
}

const rowsIn = (file: string) => parse(readFileSync(file), { columns: true });

test('recordings are listed, labelled, exported and trained on, also after the gateway was killed', async () => {
  const [state, live, dead] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const gateway = await serve({ t: TASK }, state);
  await teach(gateway.url);
  const run = (...words: string[]) => whittle(...words, '--task', 't', '--state', state);
  expect((await run('label', 'wrist:7', 'tap', '--last', '10s')).stdout).toBe('Added 6 examples, and removed 0.\n');
  expect((await run('recordings', 'list')).stdout).toMatch(
    /wrist:7 .* 0 +10000 +10\.0 +6 +wave\n.* shake\n.* tap\n3 recordings of 30 seconds/,
  );
  expect(await run('recordings', 'export', '--out', live)).toMatchObject({ code: 0 });
  await gateway.stop('SIGKILL');
  expect(await run('recordings', 'export', '--out', dead)).toMatchObject({ code: 0 });

  expect(readdirSync(dead)).toEqual(['wrist_7.csv']);
  const rows = rowsIn(join(dead, 'wrist_7.csv'));
  expect(rows).toEqual(rowsIn(join(live, 'wrist_7.csv')));
  const sent = TAUGHT.flatMap(({ t, label, channels }) =>
    channels.ay.map((ay, at) => [t + 20 * at, expect.closeTo(ay, 4), label]),
  );
  expect(rows.slice(0, sent.length).map(({ time_ms, ay, label }) => [Number(time_ms), Number(ay), label])).toEqual(
    sent,
  );

  const out = join(scratchFolder(), 'again.model');
  expect(await whittle('train', dead, '--label', 'label', '--rate', '50', '--out', out)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('18 windows'),
  });
  const model = loadModel(readFileSync(out));
  for (const label of ['wave', 'shake', 'tap'])
    expect(new Set(labelsOf(model, gestureFrames(label, { fromSecond: 500 })))).toEqual(new Set([label]));
  expect((await run('recordings', 'export', '--out', dead)).stderr).toContain('an export replaces nothing');
});

test('the API exports a ZIP file, and erases a stretch for good', async () => {
  const gateway = await openGateway({ t: TASK });
  const peer = await teach(gateway.addresses.mqtt);
  const ask = (path: string, body?: object) => apiOf(gateway)(`/api/tasks/t/${path}`, body);
  const zip = Buffer.from(await (await ask('recordings/export')).arrayBuffer());
  expect(await new Promise((resolve) => yauzl.fromBuffer(zip, (_, file) => resolve(file.entryCount)))).toBe(1);

  const [{ device, clock }] = (await (await ask('recordings?label=wave')).json()).recordings;
  expect(await gateway.command('t', { command: 'erase', device, clock, from: 4500, to: 20_000 })).toEqual({
    examples: 4,
  });
  await peer.settled({ classes: { wave: 2, shake: 6 } });
  const { rows } = await (await ask(`recordings/${device}/${clock}/samples?to=20000`)).json();
  expect([rows.length, rows.at(-1).t]).toEqual([225, 4480]);
  expect((await ask(`recordings/nobody/${clock}/plot`)).status).toBe(404);
});

test('vectors are exported exactly, and a label that a spreadsheet would run stays text', async () => {
  const [state, out] = [scratchFolder(), scratchFolder()];
  const gateway = await openGateway({ t: { vector: { names: ['p', 'q', 'r', 's'] } } }, { state });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const vectors = blobVectors(6, ['a', '=1+1']);
  for (const [t, vector] of vectors.entries()) await peer.send('samples/d', { ...vector, t });
  await gateway.close();
  await whittle('recordings', 'export', '--state', state, '--out', out);
  expect(rowsIn(join(out, 'd.csv')).map(({ q, label }) => [Math.fround(q), label])).toEqual(
    vectors.map(({ features, label }) => [Math.fround(features[1]), label.replace('=', "'=")]),
  );
});

test.for([
  [['d', 'a'], 'give --from and --to, or --last'],
  [['d', 'a', '--last', 'soon'], 'a duration such as 30s'],
])('label %j is refused with the cure', async ([words, cure]) => {
  expect(await whittle('label', ...words)).toMatchObject({ code: 1, stderr: expect.stringContaining(cure) });
});
