// What the first rows of a table say about its columns.
import { type Captures, findCaptures } from './captures.ts';
import { chooseClock, fullestOf, groupIndexOf, paceAt, type TimeColumn } from './clock.ts';
import type { Entry, Table } from './formats/table.ts';
import { fold } from './names.ts';
import { type DecimalMark, decimalMarkOf, isMissing, isNumber, median, unanimous } from './numbers.ts';
import { type ReadOptions, wantedColumns } from './options.ts';
import { isCoarse, type Pace } from './pace.ts';
import { type Role, roleOf } from './roles.ts';
import { countTicks } from './ticks.ts';

export interface Column {
  name: string;
  index: number;
  role: Role;
  decimal: DecimalMark | undefined;
  firstCell: string;
  /** The row of its first value, and the rows from one value to the next. */
  firstRow: number | undefined;
  stride: number;
  /** How the time column moves from one value to the next. */
  pace: Pace | undefined;
}

/** A table whose columns are understood. */
export interface Sheet {
  table: Table;
  columns: Column[];
  time: TimeColumn | undefined;
  captures: Captures | undefined;
  /** The rows that were looked at: all of a short table. */
  surveyed: number;
}

const ROWS_MIN = 200;
/** A minute at 3.2 kHz, in which a slow channel has to show itself. */
const SURVEY_ROWS_MAX = 200_000;
const SAMPLES_MIN = 4;
const SAMPLES_MAX = 200;
/** A subject or a trial lasts at least this many rows. */
const KEY_RUN_MIN = 32;

/** Undefined for a table without rows. */
export async function survey(table: Table, options: ReadOptions): Promise<Sheet | undefined> {
  const { samples, rowCount } = await collectSamples(table, options);
  if (rowCount === 0) return undefined;
  const cells = samples.map((entries, index) => entries.map((entry) => entry.cells[index]));
  const marks = cells.map(decimalMarkOf);
  const usualMark = unanimous(marks) ?? (marks.includes('.') ? undefined : markByHabit(table, cells));

  const columns = table.names.map((name, index): Column => {
    const decimal = options.decimal ?? marks[index] ?? usualMark;
    const role = roleOf({ name, index, cells: cells[index], decimal, nameless: table.nameless });
    const strides = samples[index].slice(1).map(({ number }, at) => number - samples[index][at].number);
    const stride = strides.length > 0 ? median(strides) : rowCount;
    return {
      name,
      index,
      role,
      decimal,
      firstCell: cells[index][0] ?? '',
      firstRow: samples[index][0]?.number,
      stride,
      pace: undefined,
    };
  });

  const rows = samples.map((entries) => entries.map(({ cells }) => cells));
  const time = chooseClock(table, columns, rows, options);
  const sheet = { table, columns, time, captures: options.signal && (await findCaptures(table)), surveyed: rowCount };
  if (!time) return sheet;

  const groupIndex = groupIndexOf(table, options);
  const isFull = (fullestOf(columns) ?? columns[time.index]).stride === 1;
  if (isFull && isCoarse(time.pace)) time.pace = { ...time.pace, ...(await countTicks(table, time, groupIndex)) };
  for (const column of columns) {
    const { index, role, stride } = column;
    column.pace = stride === 1 && isFull ? time.pace : paceAt(rows[index], time.read, groupIndex);
    // Loggers write who was measured, then when, then what.
    const isKey = table.nameless && options.signal && index < time.index && hardlyChanges(cells[index]);
    if (isKey && role === 'number' && /^\s*\d+$/.test(cells[index][0])) column.role = 'id';
  }
  return sheet;
}

/** The columns of numbers that are not the clock, the label or the group. */
export function measuredColumns({ columns, time }: Sheet, { label = '', group = '' }: ReadOptions): Column[] {
  const reserved = [label, group].map(fold);
  return columns.filter(
    ({ role, index, name }) => role === 'number' && index !== time?.index && !reserved.includes(fold(name)),
  );
}

function hardlyChanges(cells: readonly string[]): boolean {
  return cells.filter((cell, at) => at > 0 && cell !== cells[at - 1]).length <= cells.length / KEY_RUN_MIN;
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
