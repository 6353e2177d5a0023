// Works out what the times of a recording mean, and how often each of its columns was measured.
import type { TimeColumn } from './clock.ts';
import type { Selection } from './columns.ts';
import { quote, RecordingError } from './errors.ts';
import { MONITOR_COLUMN } from './formats/table.ts';
import { factorBetween, round } from './numbers.ts';
import type { ReadOptions } from './options.ts';
import { isCoarse, runsBackwards } from './pace.ts';
import type { Sheet } from './survey.ts';
import { TIME_UNITS_MS, type TimeUnit, unitOfEpoch } from './times.ts';

/** How a time column is read. */
export interface Clock {
  unitMs: number;
  /** From one sample to the next. NaN if the time never advances. */
  stepMs: number;
  /** Set for a coarse clock, between whose ticks the rows are spread. */
  tickMs?: number;
}

export interface Timing {
  /** The sheets that have to be read. */
  sheets: Sheet[];
  /** Empty when the rows are taken as evenly spaced. */
  clocks: Map<Sheet, Clock>;
  /** Whether anything depends on the times, so that a bad one is an error. */
  isStrict: boolean;
  /** For each column, the time from one value to the next. NaN for the rows of a plain table. */
  periodsMs: number[];
}

/** A pause of more sampling periods than this is a gap, and nothing is interpolated across it. */
export const GAP_PERIODS = 5;
/** Units are 1,000 apart, so a rate within this factor of the task's leaves no doubt. */
const RATE_FACTOR_MAX = 16;
const SAME_RATE_FACTOR = 1.25;
/** A rate that was counted between ticks and is within this factor of the task's is the task's. */
const COUNTED_RATE_FACTOR = 1.02;
/** Beyond this factor, rows that share a time are more likely those of several devices, unless the ticks are plain. */
const SHARED_TIME_FACTOR = 1.5;
const PLAIN_TICK_MS = { min: 999, max: 60_001 };

/** `isLabelledByTime` says that spans are going to be looked up by the rows' times. */
export function workOutTiming(selection: Selection, options: ReadOptions, isLabelledByTime: boolean): Timing {
  const { recording, values, labels, groups } = selection;
  const used = new Set([...values, ...labels, ...groups].map((field) => field?.sheet ?? recording.sheets[0]));
  const sheets = recording.sheets.filter((sheet) => used.has(sheet));
  const isStrict = options.signal !== undefined || sheets.length > 1 || isLabelledByTime;
  const taskPeriodMs = 1000 / (options.signal?.rate ?? Number.NaN);

  const clocks = new Map<Sheet, Clock>();
  for (const sheet of sheets) {
    const { time } = sheet;
    if (!time) continue;
    const unit = time.unit ?? guessUnit(recording.sheets, taskPeriodMs, isStrict, options);
    if (!unit) continue;
    const written = { unitMs: TIME_UNITS_MS[unit], stepMs: time.pace.step * TIME_UNITS_MS[unit] };
    if (isStrict) checkTimes(sheet, time, options);
    const needsSpreading = options.signal && sheets.length === 1 && isCoarse(time.pace);
    const clock = needsSpreading ? spreadClock(sheet, time, written, taskPeriodMs, options) : written;
    if (clock) clocks.set(sheet, clock);
  }

  const periodsMs = values.map((field) => {
    const clock = field && clocks.get(field.sheet);
    if (!field || !clock) return (field?.column.stride ?? 1) * taskPeriodMs;
    const ownMs = clock.tickMs === undefined && (field.column.pace?.step ?? 0) * clock.unitMs;
    // A lone reading has no pace, and stands for the whole recording.
    return ownMs || field.column.stride * clock.stepMs || Number.POSITIVE_INFINITY;
  });
  return { sheets, clocks, isStrict, periodsMs };
}

/** The unit of bare numbers, judged by the fastest sensor since a slow one says nothing about the task's rate. */
function guessUnit(
  sheets: readonly Sheet[],
  periodMs: number,
  isStrict: boolean,
  { warn }: ReadOptions,
): TimeUnit | undefined {
  const [{ table, time }] = sheets
    .flatMap(({ table, time }) => (time && !time.unit ? [{ table, time }] : []))
    .sort((a, b) => (a.time.pace.step || Number.MAX_VALUE) - (b.time.pace.step || Number.MAX_VALUE));
  const { name, first, pace, isGuessed } = time;
  const epochUnit = unitOfEpoch(first);
  if (!isStrict) return epochUnit;
  // With no rate to go by, times are only compared with each other.
  if (Number.isNaN(periodMs) || Number.isNaN(pace.step)) return epochUnit ?? 's';

  const misfit = (unit: TimeUnit): number => factorBetween(pace.step * TIME_UNITS_MS[unit], periodMs);
  const isSpreadsheetDate = first > 36_526 && first < 73_051 && pace.step < 1e-3;
  const units: TimeUnit[] = isSpreadsheetDate ? ['d', 's'] : ['s', 'ms', 'us', 'ns'];
  const [best] = units.sort((a, b) => misfit(a) - misfit(b));
  if (misfit(best) <= SAME_RATE_FACTOR) return best;
  if (epochUnit && (best === epochUnit || misfit(best) > RATE_FACTOR_MAX)) return epochUnit;
  if (pace.step === 1 && sheets.length === 1) {
    warn(`${table.path}: ${quote(name)} counts the rows, so they are taken as evenly spaced. If not, give --time-unit`);
    return undefined;
  }
  const problem = `${quote(name)} advances by ${round(pace.step)} a row, in a unit that it does not name`;
  if (misfit(best) > RATE_FACTOR_MAX && isGuessed && sheets.length === 1) {
    warn(`${table.path}: ${problem}, so the rows are taken as evenly spaced. If it is a time, give --time-unit`);
    return undefined;
  }
  if (misfit(best) > RATE_FACTOR_MAX) {
    throw new RecordingError(table.path, `${problem}. Give --time-unit, or --time none if rows are evenly spaced`);
  }
  const rate = round(1000 / (pace.step * TIME_UNITS_MS[best]));
  warn(
    `${table.path}: ${quote(name)} is taken to be in ${best}, which makes ${rate} Hz. If not, give --time-unit${isGuessed ? ' or --time none' : ''}`,
  );
  return best;
}

function checkTimes({ table }: Sheet, { name, pace, doubtfulDate }: TimeColumn, { warn }: ReadOptions): void {
  if (doubtfulDate) warn(`${table.path}: ${quote(doubtfulDate)} is read day first. Write 2024-12-31 to be sure`);
  if (runsBackwards(pace)) {
    const cure = 'Sort the rows by time, or give --group if they come from several devices';
    throw new RecordingError(table.path, `${quote(name)} often runs backwards. ${cure}`);
  }
  if (pace.burst > 1)
    warn(`times in ${quote(name)} come in bursts, like times of arrival, so the rows are spread evenly`);
}

/** Undefined for a clock that does not even show the rate. */
function spreadClock(
  { table }: Sheet,
  { name, pace }: TimeColumn,
  { unitMs, stepMs }: Clock,
  periodMs: number,
  { warn }: ReadOptions,
): Clock | undefined {
  const tickMs = (pace.tick ?? Number.NaN) * unitMs;
  const problem = `${table.path}: ${quote(name)} is too coarse to place the rows`;
  if (!(tickMs <= Math.max(PLAIN_TICK_MS.max, 2 * periodMs))) {
    warn(`${problem} or to tell their rate, so they are taken as evenly spaced at ${round(1000 / periodMs)} Hz`);
    return undefined;
  }
  const misfit = factorBetween(stepMs, periodMs);
  const isPlain = name === MONITOR_COLUMN || (tickMs >= PLAIN_TICK_MS.min && tickMs >= 2 * periodMs);
  if (misfit > SHARED_TIME_FACTOR && !isPlain) {
    const cure = `Give --group if they come from several devices, or else --time none and --rate ${round(1000 / stepMs)}`;
    throw new RecordingError(table.path, `many rows have the same ${quote(name)}. ${cure}`);
  }
  const evenMs = misfit <= COUNTED_RATE_FACTOR ? periodMs : stepMs;
  if (name !== MONITOR_COLUMN || evenMs !== periodMs)
    warn(`${problem}, so they are spread evenly at the ${round(1000 / evenMs)} Hz that it shows`);
  return { unitMs, stepMs: evenMs, tickMs };
}
