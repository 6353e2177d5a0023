// The one way into users' files. docs/commands.md says what it accepts.
import { isSlow, type SignalSpec } from '../signal/spec.ts';
import { chooseColumns, select } from './columns.ts';
import { discoverFiles } from './discover.ts';
import { printable, RecordingError } from './errors.ts';
import type { DataFile } from './files.ts';
import { openTables } from './formats/detect.ts';
import { createSpeller } from './names.ts';
import { type ReadOptions, type Warn, wantedColumns } from './options.ts';
import { watchReading } from './progress.ts';
import { gatherRecordings, labelsFromPaths } from './recordings.ts';
import type { Plan, Row } from './rows.ts';
import { findChannels, sampleRows } from './sampling.ts';
import { type RecordedSegment, readSegments } from './segments.ts';
import { type Sheet, survey } from './survey.ts';
import { round, workOutTiming } from './timing.ts';
import { cutWindows, type RecordedWindow } from './windows.ts';

export type { ReadOptions, RecordedSegment, RecordedWindow, Row };

/** Each stream reads the files anew and holds nothing open afterwards. It comes in batches, which may be empty. */
export interface Recordings {
  /** One path for each recording. */
  readonly files: readonly string[];
  /** The names of the values in a row, and of the channels in a window. */
  readonly columns: readonly string[];
  /** The `signal` option, with its channels filled in. */
  readonly signal: SignalSpec | undefined;
  rows(): AsyncIterable<Row[]>;
  /** Needs the `signal` option. */
  windows(): AsyncIterable<RecordedWindow[]>;
  /** The samples of each recording from one gap to the next. Needs the `signal` option. */
  segments(): AsyncIterable<RecordedSegment[]>;
  /** How far the first stream has got through the files, from 0 to 1. */
  shareRead(): number;
}

/** Looks at the start of every file under `paths`, and decides how to read them. Throws a `RecordingError`. */
export async function openRecordings(paths: readonly string[], given: ReadOptions): Promise<Recordings> {
  const options = { ...given, warn: onceEach(given.warn) };
  const { files, shareRead } = watchReading(await discoverFiles(paths, options.warn));
  const recordings = gatherRecordings(await surveyFiles(paths, files, options), options);
  const columns = wantedColumns(options) ?? chooseColumns(recordings, options);
  const pathLabels = options.labelFrom && labelsFromPaths(recordings, options.labelFrom);
  const shared = {
    taskPeriodMs: 1000 / (options.signal?.rate ?? Number.NaN),
    spellLabel: createSpeller(),
    spellGroup: createSpeller(),
    warn: options.warn,
  };
  const plans = recordings.map((recording, at): Plan => {
    const selection = select(recording, columns, options);
    const label = pathLabels && shared.spellLabel(pathLabels[at]);
    return { ...shared, ...selection, ...workOutTiming(selection, options), label };
  });
  const signal = options.signal && {
    ...options.signal,
    channels: options.signal.channels ?? findChannels(columns, plans),
  };

  return {
    files: recordings.map(({ path }) => path),
    columns,
    signal,
    shareRead,
    async *rows() {
      for (const plan of plans) yield* sampleRows(plan, signal).rows;
    },
    async *windows() {
      if (!signal) throw new TypeError('windows need the signal option');
      for (const plan of plans) yield* readWindows(plan, signal);
    },
    async *segments() {
      if (!signal) throw new TypeError('segments need the signal option');
      for (const plan of plans) yield await readSegments(plan, signal);
    },
  };
}

async function surveyFiles(paths: readonly string[], files: DataFile[], options: ReadOptions): Promise<Sheet[]> {
  const sheets: Sheet[] = [];
  const empty: string[] = [];
  for (const file of files) {
    const before = sheets.length;
    for (const table of await openTables(file, options)) {
      const sheet = await survey(table, options);
      if (sheet) sheets.push(sheet);
    }
    if (sheets.length === before) empty.push(file.path);
  }
  if (sheets.length === 0) throw new RecordingError(paths.join(', '), 'no rows of data. Export it again');
  // Sensor Logger writes this file whether or not anything was annotated.
  for (const path of empty)
    if (!path.endsWith('Annotation.csv')) options.warn(`${path}: skipped, since it has no rows`);
  return sheets;
}

async function* readWindows(plan: Plan, signal: SignalSpec): AsyncGenerator<RecordedWindow[]> {
  const { path } = plan.recording;
  const { rows, periodMs } = sampleRows(plan, signal);
  if (periodMs > 2 * plan.taskPeriodMs && !signal.channels.every((channel) => isSlow(channel, signal))) {
    plan.warn(`${path}: sampled at ${round(1000 / periodMs)} Hz, so it lacks the detail of ${signal.rate} Hz`);
  }
  let count = 0;
  for await (const windows of cutWindows(rows, signal, { periodMs, isTimed: plan.unitsMs.size > 0 })) {
    count += windows.length;
    yield windows;
  }
  if (count === 0) {
    const seconds = round(signal.window / signal.rate);
    plan.warn(`${path}: no window, since it never runs for ${seconds} s without a gap or a change of group`);
  }
}

function onceEach(warn: Warn): Warn {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warn(printable(message));
    said.add(message);
  };
}
