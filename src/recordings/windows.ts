// Cuts the rows of one recording into windows, with the same cutter as the gateway and the devices.
import type { SignalSpec } from '../signal/spec.ts';
import { breakRun, type Cutter, createCutter, pushSample, stepMaxMs, type Window } from '../signal/windows.ts';
import type { Row } from './rows.ts';

export interface RecordedWindow extends Window {
  /** Undefined unless one label covers the whole window. */
  label: string | undefined;
  group: string | undefined;
  file: string;
  firstRow: number;
  lastRow: number;
  /** How many of its rows are in no earlier window with a label. */
  newRowCount: number;
}

export interface Sampling {
  periodMs: number;
  /** Only with a time column can a group go on after rows of another. */
  isTimed: boolean;
  /** A longer step between rows is a gap. By default it follows the window. */
  gapMs?: number;
}

/** The samples of one group. */
interface Run {
  cutter: Cutter;
  /** The rows that coming windows may cover, in rising order of time. */
  recentRows: Row[];
  /** The time of the last row of the latest window with a label. */
  coveredMs: number;
}

/** When more groups take turns than this, the one that began first loses its partial window. */
const RUNS_MAX = 1024;

export async function* cutWindows(
  batches: AsyncIterable<Row[]>,
  spec: SignalSpec,
  { periodMs, isTimed, gapMs = stepMaxMs(spec, 1000 / periodMs) }: Sampling,
): AsyncGenerator<RecordedWindow[]> {
  const inputRate = 1000 / periodMs;
  const scales = spec.channels.map(({ scale }) => scale ?? 1);
  const scaled = new Float64Array(scales.length);
  const runs = new Map<string | undefined, Run>();

  function runFor({ group, timeMs }: Row): Run {
    let run = runs.get(group);
    const stepMs = timeMs - (run?.recentRows.at(-1)?.timeMs ?? timeMs);
    if (!run || stepMs < -gapMs) {
      if (!run && runs.size >= (isTimed ? RUNS_MAX : 1)) runs.delete(runs.keys().next().value);
      run = { cutter: createCutter(spec), recentRows: [], coveredMs: Number.NEGATIVE_INFINITY };
      runs.set(group, run);
    } else if (stepMs > gapMs) {
      breakRun(run.cutter);
      run.recentRows = [];
    }
    return run;
  }

  for await (const rows of batches) {
    const windows: RecordedWindow[] = [];
    for (const row of rows) {
      const run = runFor(row);
      const { cutter, recentRows } = run;
      const { timeMs, values } = row;
      if (!(timeMs <= (recentRows.at(-1)?.timeMs ?? Number.NaN))) recentRows.push(row);
      for (let channel = 0; channel < scaled.length; channel++) scaled[channel] = values[channel] * scales[channel];
      pushSample(spec, cutter, { timeMs, row: scaled, inputRate }, (window) => {
        windows.push(locate(window, run, periodMs / 2));
      });
    }
    yield windows;
  }
}

/** Finds the rows nearest to a window's ends, and forgets those before it. */
function locate(window: Window, run: Run, toleranceMs: number): RecordedWindow {
  const { recentRows, coveredMs } = run;
  const nearest = (targetMs: number): number => {
    const at = recentRows.findIndex(({ timeMs }) => timeMs >= targetMs - toleranceMs);
    return at === -1 ? recentRows.length - 1 : at;
  };
  recentRows.splice(0, nearest(window.firstMs));
  const covered = recentRows.slice(0, nearest(window.lastMs) + 1);
  const [{ label, group, file, number }] = covered;
  const last = covered[covered.length - 1];
  const isLabelled = label !== undefined && covered.every((row) => row.label === label);
  if (isLabelled) run.coveredMs = last.timeMs;
  return {
    firstMs: window.firstMs,
    lastMs: window.lastMs,
    channels: window.channels,
    label: isLabelled ? label : undefined,
    group,
    file,
    firstRow: number,
    lastRow: last.number,
    newRowCount: covered.length - 1 - covered.findLastIndex(({ timeMs }) => timeMs <= coveredMs),
  };
}
