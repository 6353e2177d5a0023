// Which of a table's columns tells the time best.
import { least } from 'd3-array';
import { MONITOR_COLUMN, type Table } from './formats/table.ts';
import { fold } from './names.ts';
import { isMissing, isNumber, parseNumber } from './numbers.ts';
import { type ReadOptions, wantedColumns } from './options.ts';
import { isCoarse, type Pace, paceOf, runsBackwards } from './pace.ts';
import type { Role } from './roles.ts';
import type { Column } from './survey.ts';
import { DAY_MS, isDayFirst, parseMoment, TIME_UNITS_MS, type TimeUnit, unitInName } from './times.ts';

export interface TimeColumn {
  name: string;
  index: number;
  /** The column of dates that goes with a time of day. */
  dateIndex: number | undefined;
  /** Undefined for bare numbers under a name that gives no unit. */
  unit: TimeUnit | undefined;
  /** Set for dates such as 01/02/2024, when nothing shows which part is the day. */
  doubtfulDate: string | undefined;
  /** Only its steady rise speaks for it. */
  isGuessed: boolean;
  first: number;
  /** At the values of the fullest column, since rows of other sensors may lie between them. */
  pace: Pace;
  /** NaN for a row without a time, and undefined for one whose time is none. */
  read(cells: readonly string[]): number | undefined;
}

/** For each column, the first rows in which it has a value. */
export type Samples = readonly (readonly string[][])[];

/** Among clocks that are equally good, the earlier kind is taken. */
const CANDIDATES: Role[] = ['time', 'timelike', 'rising', 'date'];

export function chooseClock(
  table: Table,
  columns: readonly Column[],
  samples: Samples,
  options: ReadOptions,
): TimeColumn | undefined {
  const fullest = fullestOf(columns);
  const groupIndex = groupIndexOf(table, options);
  const dates = columns.find(({ role }) => role === 'date');

  const clocks = candidatesOf(columns, options).map((column): TimeColumn => {
    const { name, index, role, decimal } = column;
    const cells = samples[index].map((row) => row[index]);
    const isWritten = !cells.some(isNumber);
    const isTimeOfDay = isWritten && (parseMoment(cells[0] ?? '', true) ?? DAY_MS) < DAY_MS;
    const dateIndex = isTimeOfDay && dates?.stride === 1 ? dates.index : undefined;
    const dated = dateIndex === undefined ? cells : samples[dateIndex].map((row) => row[dateIndex]);
    const dayFirst = isDayFirst(dated);
    const moment = (cell: string): number | undefined =>
      parseMoment(cell, dayFirst ?? true) ?? (isMissing(cell) ? Number.NaN : undefined);
    const read = (row: readonly string[]): number | undefined => {
      if (!isWritten) return parseNumber(row[index], decimal);
      const time = moment(row[index]);
      return time === undefined || dateIndex === undefined ? time : time + (moment(row[dateIndex]) ?? Number.NaN);
    };
    return {
      name,
      index,
      dateIndex,
      unit: isWritten ? 'ms' : (options.timeUnit ?? unitInName(name)),
      doubtfulDate: dayFirst === undefined && dateIndex === undefined ? cells[0] : undefined,
      isGuessed: role === 'rising' && options.time === undefined,
      first: (samples[index][0] && read(samples[index][0])) ?? Number.NaN,
      pace: paceAt(samples[(fullest ?? column).index], read, groupIndex),
      read,
    };
  });
  return least(clocks, (clock) =>
    flawOf(
      clock,
      samples[clock.index].map((row) => clock.read(row) ?? Number.NaN),
    ),
  );
}

export function fullestOf(columns: readonly Column[]): Column | undefined {
  return least(
    columns.filter(({ role }) => role === 'number'),
    ({ stride }) => stride,
  );
}

/** -1 without a group. */
export function groupIndexOf({ names }: Table, { group = '' }: ReadOptions): number {
  return names.findIndex((name) => fold(name) === fold(group));
}

export function paceAt(rows: readonly string[][], read: TimeColumn['read'], groupIndex: number): Pace {
  return paceOf(rows.map((row) => ({ time: read(row) ?? Number.NaN, group: row[groupIndex] })));
}

function candidatesOf(columns: readonly Column[], options: ReadOptions): Column[] {
  const { time, label = '', group = '', keep = [], ignore = [] } = options;
  if (time === false) return [];
  if (time !== undefined) return columns.filter(({ name }) => fold(name) === fold(time)).slice(0, 1);
  const taken = new Set([label, group, ...keep, ...(wantedColumns(options) ?? [])].map(fold));
  const ignored = new Set(ignore.map(fold));
  const isFree = ({ role, name }: Column): boolean =>
    role === 'time' || role === 'date' || !(taken.has(fold(name)) || (role === 'rising' && ignored.has(fold(name))));
  return CANDIDATES.flatMap((role) => columns.filter((column) => column.role === role && isFree(column)));
}

/** 0 for a sensor's own clock. */
function flawOf({ name, unit, pace, isGuessed }: TimeColumn, values: readonly number[]): number {
  // The milliseconds of a time that is written in several columns start again with each second.
  const isFraction =
    pace.falling > 0 && unit !== undefined && values.every((value) => value * TIME_UNITS_MS[unit] < 1000);
  if (isFraction || runsBackwards(pace) || Number.isNaN(pace.step)) return 6;
  if (pace.step === 1 && unit === undefined) return 5;
  // A measurement that happens to rise must not outrank a real clock that is only coarse.
  if (isGuessed && !/^f\d+$/.test(name)) return 4;
  if (isCoarse(pace)) return 2 + pace.repeating;
  return Number(pace.burst > 1 || name === MONITOR_COLUMN);
}
