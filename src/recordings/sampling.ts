// Which columns are slow, and whose clock the rows of a recording follow.
import { CHANNELS_MAX, type Channel, isSlow, type SignalSpec } from '../signal/spec.ts';
import { align } from './align.ts';
import { RecordingError } from './errors.ts';
import { mergeSheets } from './merge.ts';
import { round } from './numbers.ts';
import type { Field } from './recordings.ts';
import { type Plan, type Row, readSheet } from './rows.ts';

/** A column with this many times fewer readings than the task has samples is a slow channel. */
const SLOW_FACTOR = 4;
/** The period given to a channel that was read only once. */
const PERIOD_MAX_MS = 3_600_000;
/** Sensors at nominally the same rate differ by less than this, which should not decide which of them leads. */
const SAME_PERIOD_FACTOR = 1.05;

export function findChannels(columns: readonly string[], plans: readonly Plan[]): Channel[] {
  if (columns.length > CHANNELS_MAX) {
    const problem = `${columns.length} channels, where a signal may have ${CHANNELS_MAX}`;
    const cure = 'Leave some out with --ignore, or drop --rate if each row is a whole example';
    throw new RecordingError(plans[0].recording.path, `${problem}. ${cure}`);
  }
  const slow = plans.map(slowColumns);
  return columns.map((name, at) => {
    if (!slow.every((flags) => flags[at])) return { name };
    const periodMs = plans.reduce((least, plan) => Math.min(least, plan.periodsMs[at]), PERIOD_MAX_MS);
    return { name, rate: round(1000 / periodMs) };
  });
}

/** A recording's rows on one clock, and the time from one to the next. */
export interface SampledRows {
  rows: AsyncIterable<Row[]>;
  periodMs: number;
}

export function sampleRows(plan: Plan, signal: SignalSpec | undefined): SampledRows {
  const { sheets, values, periodsMs, taskPeriodMs } = plan;
  const slow = signal?.channels.map((channel) => isSlow(channel, signal)) ?? slowColumns(plan);
  const rows = sheets.length === 1 ? readSheet(plan, sheets[0]) : mergeSheets(plan);
  const isInterleaved = signal && values.some((field, at) => !slow[at] && (field?.column.stride ?? 1) > 1);
  if (sheets.length === 1 && !isInterleaved) {
    return { rows, periodMs: plan.clocks.get(sheets[0])?.stepMs || taskPeriodMs };
  }

  const lead = periodsMs.findIndex((periodMs) => periodMs <= SAME_PERIOD_FACTOR * Math.min(...periodsMs));
  const tracks = values.map((field, at) => ({
    periodMs: periodsMs[at],
    isSlow: slow[at],
    leads: shareRows(field, values[lead]),
  }));
  return { rows: align(rows, tracks), periodMs: Number.isFinite(periodsMs[lead]) ? periodsMs[lead] : taskPeriodMs };
}

function slowColumns({ periodsMs, taskPeriodMs }: Plan): boolean[] {
  const fastMs = Math.max(Math.min(...periodsMs), taskPeriodMs || 0);
  return periodsMs.map((periodMs) => periodMs > SLOW_FACTOR * fastMs);
}

function shareRows(a: Field | undefined, b: Field | undefined): boolean {
  if (!a || !b || a.sheet !== b.sheet || a.column.stride !== b.column.stride) return false;
  return a.column.stride === 1 || a.column.firstRow === b.column.firstRow;
}
