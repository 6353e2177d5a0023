import { join } from 'node:path';
import { rollup } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { csv, folderOf, readFiles, readPath, wave } from './support.ts';

const signal = { rate: 10, window: 8, hop: 8 };
const START_MS = Date.UTC(2025, 2, 14, 9);
const iso = (seconds) => new Date(START_MS + 1000 * seconds).toISOString();
const CLOCKS = {
  seconds: csv('time,x', 100, (row) => [row / 10, wave(row)]),
  milliseconds: csv('time_ms,x', 100, (row) => [100 * row, wave(row)]),
  dates: csv('time,x', 100, (row) => [iso(row / 10), wave(row)]),
  none: csv('x', 100, (row) => [wave(row)]),
};
/** Runs of labels, such as "10- 20a". */
const runsOf = (labels) =>
  labels
    .map((label) => label?.[0] ?? '-')
    .join('')
    .replace(/(.)\1*/g, (run, mark) => `${run.length}${mark} `)
    .trim();
const withLabels = (files, options = {}) => {
  const folder = folderOf(files);
  return readPath(folder, { signal, labels: join(folder, 'marks.txt'), ...options });
};

describe('spans', () => {
  test.for([
    ['seconds', 'start_time,end_time,label\n1,3,a\n5.5,9,b\n'],
    ['seconds', 'Class;Stop;Begin\nb;9;5,5\na;3;1\n'],
    ['seconds', 'onset,duration,trial_type\n1,2,a\n5.5,3.5,b\n'],
    ['seconds', 'time,label\n1,a\n3,\n5.5,b\n9,\n'],
    ['seconds', 'from_ms,to_ms,label\n1000,3000,a\n5500,9000,b\n'],
    ['milliseconds', 'start,end,label\n1000,3000,a\n5500,9000,b\n'],
    ['milliseconds', '1.000000\t3.000000\ta\n\\\t10.0\t200.0\n5.500000\t9.000000\tb\n'],
    ['dates', `start,end,label\n${iso(1)},${iso(3)},a\n${iso(5.5)},${iso(9)},b\n`],
    ['dates', '09:00:01,09:00:03,a\n09:00:05.5,09:00:09,b\n'],
    ['dates', '1.0\t3.0\ta\n5.5\t9.0\tb\n'],
    ['none', 'start,end,label\n1,3,a\n5.5,9,b\n'],
    ['none', 'first row,last row,label\n11,30,a\n56,90,b\n'],
  ])('on a clock of %s label what lies between their ends: %j', async ([clock, marks]) => {
    const { labels, columns } = await withLabels({ 'data.csv': CLOCKS[clock], 'marks.txt': marks });
    expect([columns, runsOf(labels)]).toEqual([['x'], '10- 20a 25- 35b 10-']);
  });

  test.for([
    ['label', 'start,end,label,confidence\n1,3,a,0.9\n5.5,9,b,0.7\n'],
    ['f3', '1.0\t3.0\ta\n5.5\t9.0\tb\n'],
  ])('beside the data are found by --label %s, and are no data without it', async ([label, marks]) => {
    const files = { 'data.csv': CLOCKS.seconds, 'marks.txt': marks };
    const { labels, warnings } = await readFiles(files, { signal, label });
    expect([runsOf(labels), warnings]).toEqual(['10- 20a 25- 35b 10-', []]);
    expect((await readFiles(files, { signal })).warnings).toEqual([expect.stringContaining('it holds labelled spans')]);
  });

  test('go to the recording that their file is named after, or that they name', async () => {
    const data = { 'run1.csv': CLOCKS.seconds, 'run10.csv': CLOCKS.seconds };
    const beside = { 'run1_labels.csv': 'start,end,label\n0,2,a\n', 'run10_labels.csv': 'start,end,label\n0,3,b\n' };
    expect(runsOf((await readFiles({ ...data, ...beside }, { signal, label: 'label' })).labels)).toBe(
      '20a 80- 30b 70-',
    );
    const { labels, warnings } = await withLabels({
      ...data,
      'marks.txt': 'file,start,end,label\nrun10,0,3,b\nrun1.csv,0,2,a\nrun2,0,1,a\n',
    });
    expect([runsOf(labels), warnings]).toEqual([
      '20a 80- 30b 70-',
      [expect.stringContaining('no recording is called "run2"')],
    ]);
    expect(runsOf((await withLabels({ ...data, 'marks.txt': 'file,label\nrun1,a\nrun10,b\n' })).labels)).toBe(
      '100a 100b',
    );
    await expect(withLabels({ ...data, 'marks.txt': 'start,end,label\n0,2,a\n' })).rejects.toThrow(
      'Add a column "file"',
    );
  });

  test('beside data that has labels of its own are skipped with a warning', async () => {
    const data = csv('time,x,label', 100, (row) => [row / 10, wave(row), 'own']);
    const { labels, warnings } = await readFiles(
      { 'data.csv': data, 'marks.csv': 'start,end,label\n1,3,a\n' },
      { signal, label: 'label' },
    );
    expect([runsOf(labels), warnings]).toEqual(['100o', [expect.stringContaining('about none of the recordings')]]);
  });

  test('may be in minutes and seconds', async () => {
    const { labels, warnings } = await withLabels({
      'data.csv': CLOCKS.seconds,
      'marks.txt': '00:01,00:03,a\n00:05,00:09,b\n',
    });
    expect([runsOf(labels), warnings]).toEqual([
      '10- 20a 20- 40b 10-',
      [expect.stringContaining('minutes and seconds')],
    ]);
  });

  test('follow their group', async () => {
    const data = csv('who,time,x', 40, (row) => [row < 20 ? 'ann' : 'bo', (row % 20) / 10, wave(row)]);
    const { labels } = await withLabels(
      { 'data.csv': data, 'marks.txt': 'who,start,end,label\nann,0,1,a\nbo,1,2,b\n' },
      { group: 'who' },
    );
    expect(runsOf(labels)).toBe('10a 20- 10b');
  });

  test('that overlap give no label there, and those that miss the rows lose their class aloud', async () => {
    const marks = 'start_s,end_s,label\n1,4,a\n3,6,b\n11,12,c\n';
    const { labels, warnings, account } = await withLabels({ 'data.csv': CLOCKS.seconds, 'marks.txt': marks });
    expect([runsOf(labels), warnings]).toEqual([
      '10- 20a 10- 20b 40-',
      [expect.stringContaining('"a" and "b" overlap')],
    ]);
    expect(account.lostClasses).toMatch(/no example of "c" is left, since its spans cover no row/);
  });

  test.for([
    ['start,end,label\n1,2,a\n5,4,b\n', 'row 2: it ends before it starts'],
    ['start,end,label\n1,2,a\n3,4,a\n5,soon,b\n', 'row 3: "soon" in column "end" is not a time'],
    ['start,end\n1,2\n', 'no column of labels among "start", "end"'],
  ])('are refused with the cause: %j', async ([marks, message]) => {
    await expect(withLabels({ 'data.csv': CLOCKS.seconds, 'marks.txt': marks })).rejects.toThrow(message);
  });

  test('that are not there are refused by name', async () => {
    await expect(withLabels({ 'data.csv': CLOCKS.seconds })).rejects.toThrow('marks.txt: no such file');
  });
});

test('a class may be the name of a higher folder', async () => {
  const files = { 'sit/ann/1.csv': 'x\n1\n', 'sit/bo/1.csv': 'x\n2\n', 'walk/ann/1.csv': 'x\n3\n' };
  expect((await readFiles(files, { labelFrom: 'folder:2' })).labels).toEqual(['sit', 'sit', 'walk']);
  expect((await readFiles(files, { labelFrom: 'folder:1' })).labels).toEqual(['ann', 'bo', 'ann']);
  await expect(readFiles(files, { labelFrom: 'folder:40' })).rejects.toThrow('it is not 40 folders deep');
});

test('the account has each row in a window, without a label, or where no window fits', async () => {
  const labelOf = (row) => (row < 20 ? 'a' : row < 27 ? 'b' : row < 40 ? '' : 'a');
  const text = csv('x,label', 60, (row) => [wave(row), labelOf(row)]);
  const { account, windows } = await readFiles({ 'a.csv': text }, { signal: { ...signal, hop: 4 }, label: 'label' });
  expect(account.classes).toEqual([
    { label: 'a', rows: 40, examples: 8 },
    { label: 'b', rows: 7, examples: 0 },
  ]);
  expect(
    rollup(
      windows,
      ({ length }) => length,
      ({ label }) => label,
    ).get('a'),
  ).toBe(8);
  expect(account.leftOut).toEqual({ lines: 0, unlabelledRows: 13, rowsInNoWindow: 7, empty: 0 });
  expect(account.lostClasses).toMatch(/"b" is left, since its longest run has 7 samples, and a window takes 8/);

  const skipping = await readFiles({ 'a.csv': text }, { signal, label: 'label', skipClasses: ['B', 'z'] });
  expect([skipping.account.lostClasses, skipping.warnings]).toEqual([
    undefined,
    [expect.stringContaining('labelled "z"')],
  ]);
});
