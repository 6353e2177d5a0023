import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadHapt } from '../../simulator/hapt.ts';
import { bySubject, type Segment } from '../../simulator/recording.ts';
import { scratchFolder } from '../support/command.ts';
import { sharedHapt } from '../support/hapt.ts';
import { needsData } from '../support/needs.ts';
import { countWindows, writeTinyHapt } from './support.ts';

const outline = (segments: Segment[]): string[] =>
  segments.map(({ subject, label, samples }) => `${subject} ${label} ${samples[0]}-${samples.at(-6)}`);

test('it reads the basic activities from plain and gzipped files, in either order', async () => {
  const folder = writeTinyHapt();
  const recorded = await loadHapt(folder, { subjects: 'training' });
  expect(outline(recorded)).toEqual(['user01 standing 1-256', 'user01 walking 257-512']);
  expect([...recorded[0].samples.subarray(6, 12)]).toEqual([2, 0, 1, -2, 0, 1]);
  expect(await loadHapt(folder, { subjects: 'training', order: 'activity' })).toEqual(recorded.toReversed());
});

test("given RawData itself, it starts a segment on the recording's grid of windows", async () => {
  const segments = await loadHapt(join(writeTinyHapt(), 'RawData'), { subjects: 'unseen' });
  expect(outline(segments)).toEqual(['user02 sitting 65-400']);
});

test('a wrong folder, and a damaged, short or missing file, are named', async () => {
  const folder = writeTinyHapt();
  const path = join(folder, 'RawData/acc_exp01_user01.txt');
  const load = () => loadHapt(folder, { subjects: 'training' });
  await expect(loadHapt(scratchFolder(), { subjects: 'training' })).rejects.toThrow('holds no RawData/labels.txt');
  writeFileSync(path, '1 2 3\n1 2 x\n');
  await expect(load()).rejects.toThrow(`${path}, row 2: expected 3 numbers`);
  writeFileSync(path, '1 2 3\n');
  await expect(load()).rejects.toThrow(`${path} has 1 rows, but labels.txt names row 512`);
  rmSync(path);
  await expect(load()).rejects.toThrow(`${path} is missing`);
});

test('the published data gives 7,136 training and 2,877 unseen windows', async (context) => {
  const folder = needsData(context, 'hapt');
  const training = await sharedHapt(folder, 'training');
  const unseen = await sharedHapt(folder, 'unseen');
  expect([bySubject(training).length, countWindows(training)]).toEqual([21, 7136]);
  expect([bySubject(unseen).length, countWindows(unseen)]).toEqual([9, 2877]);
});
