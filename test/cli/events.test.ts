import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulateWrist } from '../../simulator/gestures.ts';
import { scratchFolder, whittle } from '../support/command.ts';

const TWICE = ['flick', 'shake', 'flick', 'shake'] as const;

function writeCsv(path, { samples, spans }, timeOf?: (row: number) => number) {
  const rows = Array.from({ length: samples.length / 3 }, (_, row) => [
    ...(timeOf ? [timeOf(row)] : []),
    ...samples.subarray(3 * row, 3 * row + 3),
    spans.find(({ from, to }) => from <= row && row < to)?.label ?? '',
  ]);
  writeFileSync(path, `${timeOf ? 'time,' : ''}ax,ay,az,label\n${rows.join('\n')}\n`);
  return path;
}

function recordings(timeOf?) {
  const [folder, wrist] = [scratchFolder(), simulateWrist(1)];
  const taught = writeCsv(join(folder, 'taught.csv'), wrist.performEvery(3, [...TWICE, ...TWICE, ...TWICE]), timeOf);
  const later = wrist.perform([4, 'shake', 2, 'flick', 10, 'flick', 3]);
  return {
    folder,
    wrist,
    taught,
    later,
    laterPath: writeCsv(join(folder, 'later.csv'), later, timeOf),
    model: join(folder, 'm'),
  };
}

async function expectEvents(model, path, spans) {
  const [header, ...lines] = (await whittle('predict', model, path)).stdout.trim().split('\n');
  expect(header).toBe('first_row,last_row,label,confidence');
  const events = lines.map((line) => line.split(','));
  expect(events.map(([, , label]) => label)).toEqual(spans.map(({ label }) => label));
  for (const [at, [first, last]] of events.entries())
    expect(Math.abs(+first + +last - spans[at].from - spans[at].to) / 2).toBeLessThan(20);
}

test('a recording with a label column trains a model that writes one line for each event', async () => {
  const { taught, later, laterPath, model } = recordings();
  const { stdout } = await whittle('train', taught, '--events', '--label', 'label', '--rate', '50', '--out', model);
  expect(stdout).toMatch(/^Learned {3}12 events in .*\nExpect {4}F1 /);
  await expectEvents(model, laterPath, later.spans);
});

test('times that come in bursts are spread evenly', async () => {
  const inBursts = (row) => (100 * Math.floor(row / 5) + [0, 1, 4, 5, 7][row % 5]) / 1000;
  const { taught, later, laterPath, model } = recordings(inBursts);
  const { stderr } = await whittle('train', taught, '--events', '--label', 'label', '--rate', '50', '--out', model);
  expect(stderr).toContain('come in bursts');
  await expectEvents(model, laterPath, later.spans);
});

test('clips in folders do the same, with one folder as the background', async () => {
  const { folder, wrist, later, laterPath, model } = recordings();
  for (const name of ['flick', 'shake', 'idle']) {
    mkdirSync(join(folder, 'clips', name), { recursive: true });
    for (let clip = 0; clip < 5; clip++) {
      const { samples } = wrist.perform(name === 'idle' ? [10] : [0.7, name, 0.7]);
      writeCsv(join(folder, 'clips', name, `${clip}.csv`), { samples, spans: [] });
    }
  }
  const flags = [join(folder, 'clips'), '--label-from', 'folder', '--rate', '50', '--out', model, '--background'];
  expect((await whittle('train', ...flags, 'rest')).stderr).toContain('nothing is labelled "rest"');
  expect((await whittle('train', ...flags, 'idle')).stdout).toContain('Classes   flick, shake, background');
  await expectEvents(model, laterPath, later.spans);
});

test('evaluate shows misses against false alarms an hour', async () => {
  const { folder, taught } = recordings();
  const report = join(folder, 'report.html');
  const flags = ['--events', '--label', 'label', '--rate', '50', '--folds', '3', '--json', '--html', report];
  const { hits, misses, f1, curve } = JSON.parse((await whittle('evaluate', taught, ...flags)).stdout);
  expect(hits + misses).toBe(12);
  expect(f1).toBeGreaterThan(0.9);
  expect(curve.at(-1).misses).toBeGreaterThanOrEqual(curve[0].misses);
  expect(readFileSync(report, 'utf8')).toContain('Misses against false alarms an hour');
});

test.for([
  [[], 'give --rate'],
  [['--rate', '50', '--format', '1'], 'format 1 cannot hold'],
  [['--rate', '50', '--prototypes-per-class', '2'], '--prototypes-per-class does not apply to events'],
])('train --events %j is refused with its cause', async ([flags, cause]) => {
  const { taught, model } = recordings();
  const { code, stderr } = await whittle('train', taught, '--events', '--label', 'label', '--out', model, ...flags);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});
