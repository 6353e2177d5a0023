// The one way into users' files. docs/files.md says what it accepts.
import { isSlow, type SignalSpec } from '../signal/spec.ts';
import { stepMaxMs } from '../signal/windows.ts';
import { type Account, accountOf, accountOfRecording, type ExampleKind, type RecordingAccount } from './account.ts';
import { chooseColumns } from './columns.ts';
import { discoverFiles } from './discover.ts';
import { printable, quoteAll } from './errors.ts';
import { round } from './numbers.ts';
import { type ReadOptions, type Warn, wantedColumns } from './options.ts';
import { planRecordings } from './plans.ts';
import { watchReading } from './progress.ts';
import { gatherRecordings } from './recordings.ts';
import type { Plan, Row } from './rows.ts';
import { findChannels, type SampledRows, sampleRows } from './sampling.ts';
import { type RecordedSegment, readSegments } from './segments.ts';
import { surveyFiles } from './sheets.ts';
import { openSpanFile, readSpans, type SpanFile } from './spans.ts';
import { Tally } from './tally.ts';
import { cutWindows, type RecordedWindow } from './windows.ts';

export type { Account, ReadOptions, RecordedSegment, RecordedWindow, Row };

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
  /** What the latest stream has read and left out, once it has ended. */
  account(): Account;
}

type Read<T> = (plan: Plan, sampled: SampledRows, tally: Tally) => AsyncIterable<T[]>;

/** Looks at the start of every file under `paths`, and decides how to read them. Throws a `RecordingError`. */
export async function openRecordings(paths: readonly string[], given: ReadOptions): Promise<Recordings> {
  const options = { ...given, warn: onceEach(given.warn) };
  const named = options.labels === undefined ? undefined : await openSpanFile(options.labels, options);
  const { files, shareRead } = watchReading(await discoverFiles(paths, options.warn, options.labels));
  const sheets = await surveyFiles(paths, files, options);
  const spanFiles: SpanFile[] = named ? [named] : [];
  for (const sheet of sheets.spans) {
    if (!named && options.label !== undefined) spanFiles.push(await readSpans(sheet, options));
    else if (!wantedColumns(options))
      options.warn(`${sheet.table.path}: skipped, since it holds labelled spans. --labels takes the labels from it`);
  }
  const recordings = await gatherRecordings(sheets.data, options);
  const columns = wantedColumns(options) ?? chooseColumns(recordings, options);
  const { plans, classes, unmet } = await planRecordings(recordings, columns, spanFiles, options);
  const signal = options.signal && {
    ...options.signal,
    channels: options.signal.channels ?? findChannels(columns, plans),
  };
  let account: Account | undefined;

  async function* stream<T>(examples: ExampleKind, read: Read<T>): AsyncGenerator<T[]> {
    const tally = new Tally();
    for (const label of classes) tally.expect(label);
    const accounts: RecordingAccount[] = [];
    for (const plan of plans) {
      const [sampled, before] = [sampleRows(plan, signal), tally.rows];
      yield* read(plan, { ...sampled, rows: labelAndCount(plan, sampled, signal, tally) }, tally);
      tally.endRecording();
      accounts.push(accountOfRecording(plan, sampled.periodMs, tally.rows - before));
    }
    if (unmet.size > 0) options.warn(`nothing is labelled ${quoteAll([...unmet])}, so that skips nothing`);
    account = accountOf(tally, { recordings: accounts, columns, examples }, signal);
  }
  const need = <T>(value: T | undefined, what: string): T => {
    if (value === undefined) throw new TypeError(what);
    return value;
  };

  return {
    files: recordings.map(({ path }) => path),
    columns,
    signal,
    shareRead,
    account: () => need(account, 'the account needs a stream that has ended'),
    rows: () =>
      stream('row', async function* (_, { rows }, tally) {
        for await (const batch of rows) {
          tally.addExampleRows(batch);
          yield batch;
        }
      }),
    windows: () =>
      stream('window', (plan, sampled, tally) =>
        readWindows(plan, sampled, need(signal, 'windows need the signal option'), tally),
      ),
    segments: () =>
      stream('event', async function* (plan, sampled, tally) {
        const segments = await readSegments(plan, sampled, need(signal, 'segments need the signal option'));
        tally.addEvents(segments);
        yield segments;
      }),
  };
}

async function* labelAndCount(
  { labelOf }: Plan,
  { rows, periodMs }: SampledRows,
  signal: SignalSpec | undefined,
  tally: Tally,
): AsyncGenerator<Row[]> {
  const gapMs = signal ? stepMaxMs(signal, 1000 / periodMs) : 0;
  for await (const batch of rows) {
    if (labelOf) for (const row of batch) row.label = labelOf(row);
    tally.addRows(batch, periodMs, gapMs);
    yield batch;
  }
}

async function* readWindows(
  plan: Plan,
  { rows, periodMs }: SampledRows,
  signal: SignalSpec,
  tally: Tally,
): AsyncGenerator<RecordedWindow[]> {
  const { path } = plan.recording;
  if (periodMs > 2 * plan.taskPeriodMs && !signal.channels.every((channel) => isSlow(channel, signal))) {
    plan.warn(`${path}: sampled at ${round(1000 / periodMs)} Hz, so it lacks the detail of ${signal.rate} Hz`);
  }
  let count = 0;
  for await (const windows of cutWindows(rows, signal, { periodMs, isTimed: plan.clocks.size > 0 })) {
    count += windows.length;
    tally.addWindows(windows);
    yield windows;
  }
  const seconds = round(signal.window / signal.rate);
  const groups = tally.groupsWithoutWindows();
  if (count === 0)
    plan.warn(`${path}: no window, since it never runs for ${seconds} s without a gap or a change of group`);
  else if (groups.length > 0)
    plan.warn(
      `${path}: no window of the groups ${quoteAll(groups)}, whose labelled runs are shorter than its ${seconds} s`,
    );
}

function onceEach(warn: Warn): Warn {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warn(printable(message));
    said.add(message);
  };
}
