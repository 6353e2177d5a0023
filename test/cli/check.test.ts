import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { csv, folderOf, wave } from '../recordings/support.ts';
import { COMMAND, run } from '../support/command.ts';

const labelOf = (row) => (row < 200 ? 'still' : row < 400 ? 'walk' : row < 420 ? 'fall' : '');
const TRIALS = csv('Logger 7\ntime,x,note,label', 440, (row) => [
  row / 20,
  wave(row) * (row < 200 ? 1 : 9),
  'ok',
  labelOf(row),
]);
const DATA = ['data', '--label', 'label', '--rate', '20', '--window', '32'];
const whittleIn = (cwd, ...args) => run(process.execPath, [COMMAND, ...args], { cwd });
const folder = () => folderOf({ 'data/a.csv': TRIALS, 'data/notes.txt': 'Worn on the left wrist\n' });

test('check shows what would be read, and all that is left out', async () => {
  const { code, stdout, stderr } = await whittleIn(folder(), 'recordings', 'check', ...DATA);
  expect([code, stderr]).toEqual([0, expect.not.stringContaining('warning')]);
  for (const part of [
    /^Read +1 recording of 440 rows\nAs +windows of 32 samples, cut every 16, at 20 Hz\nChannels +x$/m,
    /440 +20 +data.a\.csv: clock "time"/,
    /^still +200 +11\nwalk +200 +11\nfall +20 +0$/m,
    /- 1 skipped line outside the tables\n- 20 rows without a label\n- 36 labelled rows where no whole window fits/,
    /notes\.txt: skipped/,
    /left out "note" \(text\)/,
    /Training would stop: no example of "fall"/,
  ])
    expect(stdout).toMatch(part);
});

test('check needs no flag, and counts events and writes JSON when it is asked to', async () => {
  const cwd = folder();
  expect((await whittleIn(cwd, 'recordings', 'check', 'data')).stdout).toMatch(
    /20 Hz if it counts seconds.*Nothing is labelled/s,
  );
  const { stdout } = await whittleIn(cwd, 'recordings', 'check', ...DATA, '--background', 'still', '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    examples: 'event',
    classes: [
      { label: 'walk', rows: 200, examples: 1 },
      { label: 'fall', rows: 20, examples: 1 },
    ],
  });
});

test('a class without an example stops train and evaluate with the cure, which works', async () => {
  const cwd = folder();
  for (const command of [['train', '--out', 'a.model'], ['evaluate']]) {
    const { code, stderr } = await whittleIn(cwd, ...command, ...DATA);
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(
        /"fall" is left, since its longest run has 20 samples.*--events.*--window 8.*--skip-classes/,
      ),
    ]);
  }
  expect(existsSync(join(cwd, 'a.model'))).toBe(false);
  expect((await whittleIn(cwd, 'train', ...DATA, '--window', '8', '--out', 'a.model')).stdout).toMatch(
    'still, walk, fall',
  );
  const { stdout } = await whittleIn(cwd, 'evaluate', ...DATA, '--skip-classes', 'fall', '--sweep', 'none');
  expect(stdout).toMatch(
    /^Read +1 recording of 440 rows at 20 Hz by "time", with 1 channel: x\nLeft out +1 skipped line.*; 40 rows without/m,
  );
});

test.for([
  ['', 'the file is empty'],
  ['tasks:\n  t:\n    vector:\n      size:\u00a02\n', 'line 4 has a no-break space'],
  ['tasks:\n\u00a0\u00a0t: { vector: { size: 2 } }\n', 'line 2 has a no-break space'],
])('the configuration %j is refused with its own cause', async ([text, cause]) => {
  const { code, stderr } = await whittleIn(folderOf({ 'a.yaml': text }), 'serve', '--config', 'a.yaml');
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});
