// "Smartphone-Based Recognition of Human Activities and Postural Transitions", by Reyes-Ortiz, Oneto, Samà, Parra and
// Anguita (2015), read from its published layout.
import { dirname, join, resolve } from 'node:path';
import { group } from 'd3-array';
import { fileOnDisk, findPlainOrGzipped, readLineBatches, readLines } from '../src/recordings/files.ts';
import { splitCells } from '../src/recordings/formats/cells.ts';
import { BODY_SENSOR, BODY_SIGNAL, type Recording, type Segment, segmentsOf } from './recording.ts';

export interface HaptOptions {
  /** The 21 training subjects, or the 9 of the published test group. */
  subjects: 'training' | 'unseen';
  /** As recorded, or all of one activity before any of the next. Default: `recorded`. */
  order?: 'recorded' | 'activity';
}

type LabelRow = Record<'experiment' | 'subject' | 'activity' | 'firstRow' | 'lastRow', number>;

const UNSEEN_SUBJECTS = [2, 4, 9, 10, 12, 13, 18, 20, 24];
/** Activities after these are the transitions between postures. */
const BASIC_ACTIVITIES = 6;
const ACTIVITIES = 12;
const AXES = 3;

/** The labelled segments of the six basic activities. `folder` is the data set's own, or its RawData. */
export async function loadHapt(folder: string, { subjects, order = 'recorded' }: HaptOptions): Promise<Segment[]> {
  const { rawData, activities, spans: all } = await readLabels(folder, subjects);
  const spans = all.filter(({ activity }) => activity <= BASIC_ACTIVITIES);

  const segments: Segment[] = [];
  for (const [experiment, subject] of new Map(spans.map((span) => [span.experiment, span.subject]))) {
    const own = spans
      .filter((span) => span.experiment === experiment)
      .map(({ activity, firstRow, lastRow }) => ({
        label: activities[activity - 1],
        from: onHop(firstRow - 1),
        to: lastRow,
      }));
    segments.push(...segmentsOf(await readRecording(rawData, experiment, subject, own)));
  }
  if (order === 'activity') segments.sort((a, b) => activities.indexOf(a.label) - activities.indexOf(b.label));
  return segments;
}

/** Each recording from its first labelled row to its last, with the transitions between postures as its spans. */
export async function loadTransitions(folder: string, subjects: HaptOptions['subjects']): Promise<Recording[]> {
  const { rawData, activities, spans } = await readLabels(folder, subjects, ACTIVITIES);
  const recordings: Recording[] = [];
  for (const [experiment, own] of group(spans, (span) => span.experiment)) {
    const labelled = own.map(({ activity, firstRow, lastRow }) => ({
      label: activities[activity - 1],
      from: firstRow - 1,
      to: lastRow,
    }));
    const recording = await readRecording(rawData, experiment, own[0].subject, labelled);
    const start = labelled[0].from;
    recordings.push({
      ...recording,
      samples: recording.samples.subarray(start * 2 * AXES),
      spans: labelled
        .filter((_, at) => own[at].activity > BASIC_ACTIVITIES)
        .map(({ label, from, to }) => ({ label, from: from - start, to: to - start })),
    });
  }
  return recordings;
}

async function readLabels(
  folder: string,
  subjects: HaptOptions['subjects'],
  activityCount = BASIC_ACTIVITIES,
): Promise<{ rawData: string; activities: string[]; spans: LabelRow[] }> {
  const rawData = findRawData(folder);
  const activities = await readActivities(dirname(rawData), activityCount);
  const spans = (await readTable(join(rawData, 'labels.txt'), 5))
    .map(([experiment, subject, activity, firstRow, lastRow]) => ({ experiment, subject, activity, firstRow, lastRow }))
    .filter(({ subject }) => UNSEEN_SUBJECTS.includes(subject) === (subjects === 'unseen'));
  return { rawData, activities, spans };
}

/** A segment starts where a window of the whole recording would, so it gives the very windows that lie wholly inside it. */
function onHop(sample: number): number {
  return Math.ceil(sample / BODY_SIGNAL.hop) * BODY_SIGNAL.hop;
}

function findRawData(folder: string): string {
  const found = [resolve(folder, 'RawData'), resolve(folder)].find((at) => findPlainOrGzipped(join(at, 'labels.txt')));
  if (!found) throw new Error(`${folder} holds no RawData/labels.txt. Give the folder that HAPT was unpacked into`);
  return found;
}

async function readActivities(folder: string, count: number): Promise<string[]> {
  const path = locate(join(folder, 'activity_labels.txt'));
  const names = new Map<number, string>();
  for await (const line of readLines(path)) {
    const [number, name] = line.trim().split(/\s+/);
    if (name) names.set(Number(number), name.toLowerCase());
  }
  return Array.from({ length: count }, (_, index) => {
    const name = names.get(index + 1);
    if (!name) throw new Error(`${path} does not name activity ${index + 1}. Unpack HAPT again`);
    return name;
  });
}

async function readRecording(
  rawData: string,
  experiment: number,
  subject: number,
  spans: Recording['spans'],
): Promise<Recording> {
  const name = `user${twoDigits(subject)}`;
  const length = Math.max(...spans.map(({ to }) => to));
  const samples = new Float32Array(length * 2 * AXES);
  for (const [place, sensor] of ['acc', 'gyro'].entries()) {
    const path = join(rawData, `${sensor}_exp${twoDigits(experiment)}_${name}.txt`);
    const rows = await readTable(path, AXES);
    if (rows.length < length) throw new Error(`${path} has ${rows.length} rows, but labels.txt names row ${length}`);
    for (let row = 0; row < length; row++) samples.set(rows[row], (2 * row + place) * AXES);
  }
  return { subject: name, sensor: BODY_SENSOR, samples, spans };
}

async function readTable(path: string, width: number): Promise<number[][]> {
  const rows: number[][] = [];
  for await (const lines of readLineBatches(fileOnDisk(locate(path)))) {
    for (const line of lines) {
      if (line.trim() === '') continue;
      const row = (splitCells(line, ' ') ?? []).map(Number);
      if (row.length !== width || !row.every(Number.isFinite)) {
        throw new Error(`${path}, row ${rows.length + 1}: expected ${width} numbers. Unpack HAPT again`);
      }
      rows.push(row);
    }
  }
  return rows;
}

function locate(path: string): string {
  const found = findPlainOrGzipped(path);
  if (!found) throw new Error(`${path} is missing. Unpack the whole of HAPT`);
  return found;
}

function twoDigits(number: number): string {
  return String(number).padStart(2, '0');
}
