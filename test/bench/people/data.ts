// Three data sets of body motion, as files for `whittle train` and as windows to score a model on.
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadHapt } from '../../../simulator/hapt.ts';
import { BODY_SIGNAL, bySubject, GAP_MS, rowsOf } from '../../../simulator/recording.ts';
import { scoresOf } from '../../../src/evaluate/scores.ts';
import { computeBank } from '../../../src/kernel/bank.ts';
import { signalSpace } from '../../../src/model/inputs.ts';
import { openRecordings } from '../../../src/recordings/open.ts';
import { findData } from '../report.ts';

export const SEEDS = [1, 2, 3];

const WRISTS = [
  { name: 'WISDM watch', folder: 'wisdm-watch', rate: 20 },
  { name: 'Sports', folder: 'sports-wrist', rate: 25 },
];

export const specAt = (rate) => ({ ...BODY_SIGNAL, rate, channels: BODY_SIGNAL.channels.map((name) => ({ name })) });

export async function inScratchFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-people-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** One person's segments as a CSV file, with a gap in time after each. */
export function writeSegments(path, segments) {
  let timeMs = 0;
  const lines = segments.flatMap((segment) => {
    timeMs += GAP_MS;
    return [...rowsOf(segment)].map((row) => {
      timeMs += 1000 / BODY_SIGNAL.rate;
      return `${timeMs},${Array.from(row, (value) => value.toPrecision(7))},${segment.label}\n`;
    });
  });
  writeFileSync(path, `time_ms,${BODY_SIGNAL.channels},label\n${lines.join('')}`);
  return path;
}

/** Each person's segments, for the training subjects and for the unseen ones. Undefined without the data. */
export async function haptPeople() {
  const folder = findData('hapt');
  if (!folder) return undefined;
  const [taught, tested] = await Promise.all(['training', 'unseen'].map((subjects) => loadHapt(folder, { subjects })));
  return { taught: bySubject(taught), tested: bySubject(tested) };
}

export async function haptSet(scratch) {
  const people = await haptPeople();
  const write = (some) => some.map((segments) => writeSegments(join(scratch, `${segments[0].subject}.csv`), segments));
  return people && { name: 'HAPT', rate: BODY_SIGNAL.rate, taught: write(people.taught), tested: write(people.tested) };
}

/** Those that are there. On the wrist, every third file from the first is tested. */
export async function allSets(scratch) {
  const wrists = WRISTS.map(({ name, folder, rate }) => {
    const path = findData(folder);
    const files = path
      ? readdirSync(path)
          .sort()
          .map((file) => join(path, file))
      : [];
    return (
      path && { name, rate, taught: files.filter((_, at) => at % 3), tested: files.filter((_, at) => at % 3 === 0) }
    );
  });
  return [await haptSet(scratch), ...wrists].filter(Boolean);
}

export async function windowsIn(paths, spec, options = { label: 'label' }) {
  const data = await openRecordings(paths, { ...options, signal: spec, warn: console.log });
  const windows = [];
  for await (const batch of data.windows()) windows.push(...batch.filter(({ label }) => label !== undefined));
  return windows;
}

/** With the features of bank 1, and each file as a device. */
export async function examplesIn(paths, rate) {
  const { bank } = signalSpace(specAt(rate));
  return (await windowsIn(paths, bank.spec)).map(({ file, firstMs, lastMs, label, channels }, id) => {
    return { id, device: file, firstMs, lastMs, label, values: computeBank(bank, channels) };
  });
}

export function meanRecall(tested, answer) {
  return scoresOf(
    tested.map(({ label }) => label),
    tested.map(answer),
  ).meanRecall;
}

/** One wearer's first ten seconds of each activity, and the later half of its spans. */
export function tenSecondsOf(segments) {
  const values = 10 * BODY_SIGNAL.rate * BODY_SIGNAL.channels.length;
  const activities = [...new Set(segments.map(({ label }) => label))].map((name) =>
    segments.filter(({ label }) => label === name),
  );
  return {
    taught: activities.map(([first]) => ({ ...first, samples: first.samples.subarray(0, values) })),
    tested: activities.flatMap((spans) => spans.slice(Math.floor(spans.length / 2))),
  };
}
