// Turns rows into samples or vectors on a clock that never goes back, one clock for each group.
import type { Row } from '../../recordings/open.ts';
import { paceOf } from '../../recordings/pace.ts';
import { createResampler, type Resampler, resample } from '../../signal/resample.ts';
import { isSlow, type SignalSpec } from '../../signal/spec.ts';
import { stepMaxMs } from '../../signal/windows.ts';

export interface Push {
  values: ArrayLike<number>;
  timeMs: number;
  /** How long it takes in real time. Gaps between samples take none. */
  lastsMs: number;
  /** The nearest row, for its label, its group and its place. */
  row: Row;
}

/** The file's own time, put forward wherever that would go back or leave too short a gap. */
interface Clock {
  offsetMs: number;
  lastMs: number;
}

/** Samples of one group without a gap. */
interface Run {
  resampler: Resampler;
  /** The rows that a sample still to come may be nearest to. */
  recentRows: Row[];
  /** By channel: slow readings that no sample has carried yet. */
  readings: Map<number, number>;
}

/** When more groups take turns than this, the one that began first starts afresh. */
export const GROUPS_MAX = 1024;
/** Rows without a time are this far apart, and no gap is shorter. */
const SECOND_MS = 1000;

/**
 * Resamples here, as the file reader does, and not on the gateway: a frame cannot carry a time for each sample, so the
 * gateway would take a jittery recording for an even one and cut other windows.
 */
export async function* samplesOf(batches: AsyncIterable<Row[]>, spec: SignalSpec): AsyncGenerator<Push[]> {
  const lastsMs = 1000 / spec.rate;
  const slow = spec.channels.flatMap((channel, index) => (isSlow(channel, spec) ? [index] : []));
  // Longer than anything that the gateway would bridge.
  const gapMinMs = SECOND_MS + 2 * stepMaxMs(spec, spec.rate);
  const groups = new Map<string | undefined, Clock & { run?: Run }>();
  let file: string | undefined;
  let periodMs = lastsMs;

  for await (const rows of batches) {
    if (rows.length > 0 && rows[0].file !== file) {
      file = rows[0].file;
      periodMs = paceOf(rows.map(({ timeMs, group }) => ({ time: timeMs, group }))).step || lastsMs;
    }
    const gapMs = stepMaxMs(spec, 1000 / periodMs);
    const pushes: Push[] = [];
    for (const row of rows) {
      const group = clockOf(groups, row.group);
      const before = group.run?.recentRows.at(-1);
      if (!group.run || !before || before.file !== file || Math.abs(row.timeMs - before.timeMs) > gapMs) {
        const resampler = createResampler(1000 / periodMs, spec.rate, spec.channels.length);
        group.run = { resampler, recentRows: [row], readings: new Map() };
        group.offsetMs = Math.max(0, group.lastMs + gapMinMs - row.timeMs);
      } else if (row.timeMs > before.timeMs) group.run.recentRows.push(row);

      const { resampler, recentRows, readings } = group.run;
      for (const channel of slow) if (!Number.isNaN(row.values[channel])) readings.set(channel, row.values[channel]);
      resample(resampler, row.timeMs, row.values, (gridMs, sample) => {
        while (recentRows.length > 1 && recentRows[0].timeMs < gridMs - periodMs / 2) recentRows.shift();
        const values = Array.from(sample);
        for (const channel of slow) values[channel] = readings.get(channel) ?? Number.NaN;
        if (readings.size > 0) readings.clear();
        group.lastMs = gridMs + group.offsetMs;
        pushes.push({ values, timeMs: group.lastMs, lastsMs, row: recentRows[0] });
      });
    }
    yield pushes;
  }
}

export async function* vectorsOf(batches: AsyncIterable<Row[]>): AsyncGenerator<Push[]> {
  const clocks = new Map<string | undefined, Clock>();
  for await (const rows of batches) {
    yield rows.map((row) => {
      const clock = clockOf(clocks, row.group);
      const { lastMs } = clock;
      const isFirst = lastMs === -Infinity;
      const givenMs = Number.isNaN(row.timeMs) ? 0 : row.timeMs;
      // Predictions are matched to rows by their times, so no two may be equal.
      if (givenMs + clock.offsetMs < lastMs + 1) {
        const isTie = givenMs + clock.offsetMs > lastMs - SECOND_MS && !Number.isNaN(row.timeMs);
        clock.offsetMs = lastMs + (isTie ? 1 : SECOND_MS) - givenMs;
      }
      clock.lastMs = givenMs + clock.offsetMs;
      return { values: row.values, timeMs: clock.lastMs, lastsMs: isFirst ? 0 : clock.lastMs - lastMs, row };
    });
  }
}

function clockOf<C extends Clock>(clocks: Map<string | undefined, C>, group: string | undefined): C {
  let clock = clocks.get(group);
  if (!clock) {
    if (clocks.size >= GROUPS_MAX) clocks.delete(clocks.keys().next().value);
    clock = { offsetMs: 0, lastMs: -Infinity } as C;
    clocks.set(group, clock);
  }
  return clock;
}
