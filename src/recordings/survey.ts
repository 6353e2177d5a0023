// What the first rows of a table say about its columns.
import { least } from 'd3-array';
import { quote, RecordingError } from './errors.ts';
import type { Entry, Table } from './formats/table.ts';
import { fold } from './names.ts';
import { type DecimalMark, decimalMarkOf, isMissing, isNumber, median, parseNumber, unanimous } from './numbers.ts';
import { type ReadOptions, wantedColumns } from './options.ts';
import { type Pace, paceOf } from './pace.ts';
import { type Role, roleOf } from './roles.ts';
import { isDayFirst, parseMoment, type TimeUnit, unitInName } from './times.ts';

export interface Column {
  name: string;
  index: number;
  role: Role;
  decimal: DecimalMark | undefined;
  /** The row of its first value, and the rows from one value to the next. */
  firstRow: number | undefined;
  stride: number;
  /** How the time column moves from one value to the next. */
  pace: Pace | undefined;
}

export interface TimeColumn {
  name: string;
  index: number;
  /** Undefined for bare numbers under a name that gives no unit. */
  unit: TimeUnit | undefined;
  /** Set for dates such as 01/02/2024, when nothing shows which part is the day. */
  doubtfulDate: string | undefined;
  first: number;
  /** At the values of the fullest column, since rows of other sensors may lie between them. */
  pace: Pace;
  read(cell: string): number | undefined;
}

/** A table whose columns are understood. */
export interface Sheet {
  table: Table;
  columns: Column[];
  time: TimeColumn | undefined;
}

const ROWS_MIN = 200;
/** A minute at 3.2 kHz, in which a slow channel has to show itself. */
const SURVEY_ROWS_MAX = 200_000;
const SAMPLES_MIN = 4;
const SAMPLES_MAX = 200;

/** Undefined for a table without rows. */
export async function survey(table: Table, options: ReadOptions): Promise<Sheet | undefined> {
  const { samples, rowCount } = await collectSamples(table, options);
  if (rowCount === 0) return undefined;
  const cells = samples.map((entries, index) => entries.map((entry) => entry.cells[index]));
  const marks = cells.map(decimalMarkOf);
  const usualMark = unanimous(marks) ?? (marks.includes('.') ? undefined : markByHabit(table, cells));

  const columns = table.names.map((name, index): Column => {
    const decimal = options.decimal ?? marks[index] ?? usualMark;
    const role = roleOf({ name, index, cells: cells[index], decimal, isSparse: table.nameless === 'sparse' });
    const strides = samples[index].slice(1).map(({ number }, at) => number - samples[index][at].number);
    const stride = strides.length > 0 ? median(strides) : rowCount;
    return { name, index, role, decimal, firstRow: samples[index][0]?.number, stride, pace: undefined };
  });

  const clock = findClock(table, columns, options);
  if (!clock) return { table, columns, time: undefined };
  const clockCells = cells[clock.index];
  const isWritten = !clockCells.some(isNumber);
  const dayFirst = isDayFirst(clockCells);
  const read = (cell: string): number | undefined =>
    isWritten
      ? (parseMoment(cell, dayFirst ?? true) ?? (isMissing(cell) ? Number.NaN : undefined))
      : parseNumber(cell, clock.decimal);

  const groupIndex = table.names.findIndex((name) => fold(name) === fold(options.group ?? ''));
  const paceAt = ({ index }: Column): Pace =>
    paceOf(
      samples[index].map(({ cells }) => ({ time: read(cells[clock.index]) ?? Number.NaN, group: cells[groupIndex] })),
    );
  const measured = columns.filter(({ role }) => role === 'number');
  const fullest = least(measured, ({ stride }) => stride) ?? clock;
  const pace = paceAt(fullest);
  for (const column of columns) column.pace = column.stride === 1 && fullest.stride === 1 ? pace : paceAt(column);

  const time: TimeColumn = {
    name: clock.name,
    index: clock.index,
    unit: isWritten ? 'ms' : (options.timeUnit ?? unitInName(clock.name)),
    doubtfulDate: dayFirst === undefined ? clockCells[0] : undefined,
    first: read(clockCells[0] ?? '') ?? Number.NaN,
    pace,
    read,
  };
  return { table, columns, time };
}

/** For each column, the first entries in which it has a value. */
async function collectSamples(table: Table, options: ReadOptions): Promise<{ samples: Entry[][]; rowCount: number }> {
  const samples = table.names.map((): Entry[] => []);
  const wanted = wantedColumns(options)?.map(fold);
  const awaited = samples.filter((_, index) => wanted?.includes(fold(table.names[index])) ?? true);
  let rowCount = 0;
  for await (const entries of table.entries()) {
    for (const entry of entries) {
      for (let index = 0; index < samples.length; index++) {
        if (samples[index].length < SAMPLES_MAX && !isMissing(entry.cells[index])) samples[index].push(entry);
      }
    }
    rowCount += entries.length;
    if (rowCount >= SURVEY_ROWS_MAX) break;
    if (rowCount >= ROWS_MIN && awaited.every(({ length }) => length >= SAMPLES_MIN)) break;
  }
  return { samples, rowCount };
}

/** A file whose only marks are points, as in 1.234, has decimal points whatever its separator suggests. */
function markByHabit(table: Table, cells: readonly string[][]): DecimalMark | undefined {
  const hasCommas = cells.some((column) => column.some((cell) => cell.includes(',') && isNumber(cell)));
  return hasCommas ? table.decimal : undefined;
}

function findClock(table: Table, columns: readonly Column[], options: ReadOptions): Column | undefined {
  const { time, label, group, keep = [] } = options;
  if (time === false) return undefined;
  if (time !== undefined) {
    const named = columns.find(({ name }) => fold(name) === fold(time));
    if (named) return named;
    throw new RecordingError(table.path, `no column ${quote(time)}. Check the name given to --time`);
  }
  const taken = new Set([label ?? '', group ?? '', ...keep, ...(wantedColumns(options) ?? [])].map(fold));
  return (
    columns.find(({ role }) => role === 'time') ??
    columns.find(({ role, name }) => role === 'timelike' && !taken.has(fold(name))) ??
    columns.find(({ role }) => role === 'date')
  );
}
