// Works out what the times of a recording mean, and how often each of its columns was measured.
import type { Selection } from './columns.ts';
import { quote, RecordingError } from './errors.ts';
import type { ReadOptions } from './options.ts';
import type { Sheet, TimeColumn } from './survey.ts';
import { TIME_UNITS_MS, type TimeUnit, unitOfEpoch } from './times.ts';

export interface Timing {
  /** The sheets that have to be read. */
  sheets: Sheet[];
  /** What a unit of each sheet's time column is worth. Empty when the rows are taken as evenly spaced. */
  unitsMs: Map<Sheet, number>;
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

export function workOutTiming(selection: Selection, options: ReadOptions): Timing {
  const { recording, values, labels, groups } = selection;
  const used = new Set([...values, ...labels, ...groups].map((field) => field?.sheet ?? recording.sheets[0]));
  const sheets = recording.sheets.filter((sheet) => used.has(sheet));
  const isStrict = options.signal !== undefined || sheets.length > 1;
  const taskPeriodMs = 1000 / (options.signal?.rate ?? Number.NaN);

  const unitsMs = new Map<Sheet, number>();
  for (const sheet of sheets) {
    const { time } = sheet;
    if (!time) continue;
    const unit = time.unit ?? guessUnit(recording.sheets, taskPeriodMs, isStrict, options);
    if (unit && (!isStrict || isUsable(sheet, time, TIME_UNITS_MS[unit], sheets.length > 1, options))) {
      unitsMs.set(sheet, TIME_UNITS_MS[unit]);
    }
  }

  const periodsMs = values.map((field) => {
    const unitMs = field && unitsMs.get(field.sheet);
    if (!field || unitMs === undefined) return (field?.column.stride ?? 1) * taskPeriodMs;
    // A lone reading has no pace, and stands for the whole recording.
    const step = field.column.pace?.step || field.column.stride * (field.sheet.time?.pace.step ?? Number.NaN);
    return step * unitMs || Number.POSITIVE_INFINITY;
  });
  return { sheets, unitsMs, isStrict, periodsMs };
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
  const { name, first, pace } = time;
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
  if (misfit(best) > RATE_FACTOR_MAX) {
    const problem = `${quote(name)} advances by ${round(pace.step)} a row, in a unit that it does not name`;
    throw new RecordingError(table.path, `${problem}. Give --time-unit, or --time none if rows are evenly spaced`);
  }
  const rate = round(1000 / (pace.step * TIME_UNITS_MS[best]));
  warn(`${table.path}: ${quote(name)} is taken to be in ${best}, which makes ${rate} Hz. If not, give --time-unit`);
  return best;
}

/** False for a clock that is too coarse to place single samples, but agrees with the task's rate. */
function isUsable(
  { table }: Sheet,
  time: TimeColumn,
  unitMs: number,
  isMerged: boolean,
  options: ReadOptions,
): boolean {
  const { name, pace, doubtfulDate } = time;
  if (doubtfulDate)
    options.warn(`${table.path}: ${quote(doubtfulDate)} is read day first. Write 2024-12-31 to be sure`);
  if (pace.falling > 0.25) {
    const cure = 'Sort the rows by time, or give --group if they come from several devices';
    throw new RecordingError(table.path, `${quote(name)} often runs backwards. ${cure}`);
  }
  if (pace.burst > 1) {
    options.warn(`times in ${quote(name)} come in bursts, like times of arrival, so the rows are spread evenly`);
    return true;
  }
  if (pace.repeating < 0.25 || isMerged) return true;
  const misfit = factorBetween(pace.step * unitMs, 1000 / (options.signal?.rate ?? Number.NaN));
  // Only a few ticks of a coarse clock have been seen, and the first and the last of them in part.
  if (misfit > 1.5) {
    const cure = 'Give --group if they come from several devices, or --time none if they are evenly spaced';
    throw new RecordingError(table.path, `many rows have the same ${quote(name)}. ${cure}`);
  }
  options.warn(`${table.path}: ${quote(name)} is too coarse to place the rows, so they are taken as evenly spaced`);
  return false;
}

function factorBetween(a: number, b: number): number {
  return Math.max(a / b, b / a);
}

export function round(value: number): number {
  return Number(value.toPrecision(3));
}
