import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf } from '../recordings/support.ts';
import { whittle } from '../support/command.ts';
import { blobVectors, gestureFrames } from '../support/gestures.ts';

/** A table of 120 rows from four subjects, and the flags that read it. */
function table(labels = ['a', 'b']): string[] {
  const rows = blobVectors(120, labels).map(({ features, label }, at) => [
    ...features,
    `s${Math.floor(at / 30)}`,
    label,
  ]);
  const folder = folderOf({ 'table.csv': ['p,q,r,s,subject,kind', ...rows].join('\n') });
  return [join(folder, 'table.csv'), '--label', 'kind'];
}

test('the terminal shows the scores, the matrix and the sweep, with no control characters', async () => {
  const { stdout, code } = await whittle('evaluate', ...table(['a', 'b\x1b[2J']), '--sweep', '2,20B');
  expect(code).toBe(0);
  expect(stdout).toContain('120 rows, 4 features, 2 classes\nTested    in 5 stratified folds of shuffled rows');
  expect(stdout).toMatch(/ 1 a +60 +·\n 2 b\\u001b\[2J +· +60\n/);
  expect(stdout).toMatch(/20 bytes +nothing fits: no model of 2 classes fits in 20 bytes\n/);
  expect(stdout).toMatch(/\d features +[12] +\d+ +100\.0% .* smallest within 1 point\n/);
});

test('--json alone is on standard output, and the model in it is the one that train writes', async () => {
  const data = [...table(), '--group', 'subject', '--features', '2'];
  const [report, model] = ['report.html', 'model'].map((name) => join(data[0], '..', name));
  const { stdout, stderr } = await whittle('evaluate', ...data, '--folds', '4', '--json', '--html', report);
  await whittle('train', ...data, '--out', model);
  const { bytes, features } = JSON.parse((await whittle('inspect', model, '--json')).stdout);
  expect(JSON.parse(stdout)).toMatchObject({
    accuracy: 1,
    folding: { folds: 4, by: 'device' },
    data: { examples: 120, groups: 4 },
    model: { bytes, features: expect.arrayContaining(features) },
  });
  expect(stderr).toContain('Evaluating');
  expect(readFileSync(report, 'utf8')).toContain('<title>table.csv · Whittle evaluation</title>');
});

test('raw recordings are cut into runs, and a priced family can be switched off', async () => {
  const recording = (gesture: 'wave' | 'shake'): string => {
    const rows = gestureFrames(gesture, { seconds: 30 }).flatMap(({ channels: { ax, ay } }) =>
      ax.map((x, at) => [x, ay[at]]),
    );
    return ['ax,ay', ...rows].join('\n');
  };
  const folder = folderOf({ 'wave.csv': recording('wave'), 'shake.csv': recording('shake') });
  const flags = '--label-from file --rate 50 --window 64 --folds 3 --sweep none --cost spectrum=2'.split(' ');
  const { stdout } = await whittle('evaluate', folder, ...flags);
  expect(stdout).toContain('3 stratified folds of consecutive windows, with no sample in both training and test');
  expect(stdout).toMatch(/without spectrum +0 +\d+ +100\.0% +0\.0 +off: spectrum\n/);
});

test.for([
  ['--group subject', 'table.csv: 4 groups cannot fill 5 folds. Use --folds 4'],
  ['--sweep 4,x', 'Expected a whole number of at least 1'],
  ['--html data.csv', 'Expected a name that ends in .html'],
  ['--html no/such/report.html', 'there is no folder no/such'],
])('%s is refused with the cure', async ([flags, message]) => {
  expect(await whittle('evaluate', ...table(), ...flags.split(' '))).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
