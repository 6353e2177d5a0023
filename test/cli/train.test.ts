import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { needsData } from '../support/needs.ts';
import { blobCsv, gestureCsv, labelsIn, writeFile } from '../support/recordings.ts';

test('a table gives a release 0 that predicts other rows, and a seed repeats it', async () => {
  const folder = scratchFolder();
  const data = writeFile(folder, 'data.csv', `${blobCsv(150)}151,1,2,3,4,\n`);
  const [first, second] = ['first', 'second'].map((name) => join(folder, name));
  const { code, stdout, stderr } = await whittle('train', data, '--label', 'kind', '--features', '2', '--out', first);
  expect(code).toBe(0);
  expect(stdout).toContain('Learned   150 rows of 4 features');
  expect(stderr).toMatch(/left out "id".*Learning.*100%.*Compacting.*100%/s);
  expect(loadModel(readFileSync(first))).toMatchObject({ release: { number: 0 }, columns: ['p', 'q'] });

  const predicted = await whittle('predict', first, writeFile(folder, 'new.csv', blobCsv(6, ['c', 'a'], 7)));
  expect(labelsIn(predicted.stdout)).toEqual(['c', 'a', 'c', 'a', 'c', 'a']);
  await whittle('train', data, '--label', 'kind', '--features', '2', '--out', second);
  expect(readFileSync(second)).toEqual(readFileSync(first));
});

test('folders of raw recordings at two rates give a model within its budget', async () => {
  const folder = scratchFolder();
  for (const gesture of ['wave', 'shake']) {
    for (const rate of [50, 100])
      writeFile(folder, `data/${gesture}/${rate}.csv`, gestureCsv(gesture, { rate, seconds: 11, fromSecond: rate }));
  }
  const out = join(folder, 'model');
  const budget = ['--max-bytes', '400', '--channels', 'ax,ay', '--cost', 'ay=5', '--cost', 'ax=1', '--max-cost', '2'];
  const { stdout } = await whittle(
    'train',
    join(folder, 'data'),
    '--label-from',
    'folder',
    '--rate',
    '50',
    ...budget,
    '--out',
    out,
  );
  expect(stdout).toMatch(/Learned {3}28 windows.*Cost {6}1, for ax\n/s);
  expect(readFileSync(out).length).toBeLessThanOrEqual(400);
  const predicted = await whittle(
    'predict',
    out,
    writeFile(folder, 'new.csv', gestureCsv('shake', { fromSecond: 500 })),
  );
  expect(labelsIn(predicted.stdout)).toEqual(Array(6).fill('shake'));
});

test('real Edge Impulse exports are labelled by their file names', async (context) => {
  const folder = needsData(context, 'exports/edge-impulse');
  const out = join(scratchFolder(), 'model');
  await whittle('train', folder, '--label-from', 'file', '--rate', '62.5', '--window', '32', '--out', out);
  for (const label of ['circle', 'idle']) {
    const { stdout } = await whittle('predict', out, join(folder, `${label}.sample1.json`));
    expect(new Set(labelsIn(stdout))).toEqual(new Set([label]));
  }
});

test.for([
  [blobCsv(20), [], /--label COLUMN, or --label-from/],
  [blobCsv(20), ['--label', 'knd'], /data.csv: no column "knd".*Is it "kind"\?/],
  [blobCsv(20, ['a']), ['--label', 'kind'], /data.csv: everything is "a"/],
  [blobCsv(300), ['--label', 'p'], /over 255 classes/],
  [blobCsv(20), ['--label', 'kind', '--max-bytes', '60'], /fits in 60 bytes/],
  [blobCsv(20), ['--label', 'kind', '--window', '8'], /need --rate/],
  [blobCsv(20), ['--label', 'kind', '--channels', 'z*'], /nothing matches "z\*"/],
  [`${blobCsv(20)}21,1e39,1,1,1,a`, ['--label', 'kind'], /row 21: "p" is beyond/],
])('a mistake gives one message and no model: %#', async ([content, flags, message]) => {
  const folder = scratchFolder();
  const out = join(folder, 'model');
  const { code, stdout, stderr } = await whittle(
    'train',
    writeFile(folder, 'data.csv', content),
    ...flags,
    '--out',
    out,
  );
  expect({ code, stdout, written: existsSync(out) }).toEqual({ code: 1, stdout: '', written: false });
  expect(stderr.trim().split('\n').at(-1)).toMatch(message);
});

test('the data is never overwritten', async () => {
  const data = writeFile(scratchFolder(), 'data.csv', blobCsv(20));
  expect((await whittle('train', data, '--label', 'kind', '--out', data)).stderr).toContain('is an input');
  expect(readFileSync(data, 'utf8')).toBe(blobCsv(20));
});

test('the saved learner never takes the place of the model', async () => {
  const folder = scratchFolder();
  const [data, out] = [writeFile(folder, 'data.csv', blobCsv(20)), join(folder, 'model')];
  const { stderr } = await whittle('train', data, '--label', 'kind', '--out', out, '--save-learner', out);
  expect([stderr, existsSync(out)]).toEqual([expect.stringContaining('a file of its own'), false]);
});
