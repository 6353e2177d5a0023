import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { saveFiles } from '../../src/cli/output.ts';
import { COMMAND, run, scratchFolder } from '../support/command.ts';
import { blobVectors } from '../support/gestures.ts';

test('a write that fails leaves the model and the learner from before, and no draft', async () => {
  const cwd = scratchFolder();
  const rows = blobVectors(200).map(({ features, label }) => `${features},${label}\n`);
  writeFileSync(join(cwd, 'data.csv'), `a,b,c,d,label\n${rows.join('')}`);
  for (const name of ['m.model', 'm.learner']) writeFileSync(join(cwd, name), 'before');
  // The limit has room for the model, and none for the learner.
  const train = [
    process.execPath,
    COMMAND,
    'train',
    'data.csv',
    '--label',
    'label',
    '--out',
    'm.model',
    '--save-learner',
    'm.learner',
  ];
  const { code, stderr } = await run('sh', ['-c', 'ulimit -f 2; exec "$@"', 'sh', ...train], { cwd });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/cannot write .*m\.learner: EFBIG/)]);
  expect(readdirSync(cwd).sort()).toEqual(['data.csv', 'm.learner', 'm.model']);
  for (const name of ['m.model', 'm.learner']) expect(readFileSync(join(cwd, name), 'utf8')).toBe('before');
});

test('a file that is replaced keeps its mode, its link and its neighbours', async () => {
  const folder = scratchFolder();
  const [file, link, neighbour] = ['model', 'link', 'model.new'].map((name) => join(folder, name));
  for (const path of [file, neighbour]) writeFileSync(path, 'before', { mode: 0o600 });
  symlinkSync(file, link);
  await saveFiles([{ path: link, content: 'after' }]);
  expect([file, neighbour].map((path) => readFileSync(path, 'utf8'))).toEqual(['after', 'before']);
  expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o600]);
});
