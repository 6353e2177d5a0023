// From the text of one sheet to rows of numbers.
import type { Selection } from './columns.ts';
import { quote, RecordingError } from './errors.ts';
import { reportOddLines } from './formats/line-counter.ts';
import type { Entry } from './formats/table.ts';
import { isNumber, parseNumber } from './numbers.ts';
import type { Warn } from './options.ts';
import { createEvener, type Retimer } from './pace.ts';
import type { Column, Sheet } from './survey.ts';
import { createSpreader } from './ticks.ts';
import type { Timing } from './timing.ts';

export interface Row {
  /** One for each column, as written: no channel's scale is applied. NaN is a missing value. */
  values: number[];
  label: string | undefined;
  group: string | undefined;
  /** Raw samples without a time column count from 0 at the task's rate. NaN in a table whose times are unknown. */
  timeMs: number;
  /** The recording: a file, or an export of several sensors. */
  file: string;
  /** From 1, after the header. In an export, the row of its fastest sensor. */
  number: number;
}

/** Everything that is known about a recording before its rows are read. */
export interface Plan extends Selection, Timing {
  /** The label that its path gives it. */
  label: string | undefined;
  /** Set when its labels come from spans. */
  labelOf?: (row: Row) => string | undefined;
  taskPeriodMs: number;
  /** The pause that is put between two captures. */
  capturePauseMs: number;
  spellLabel(text: string): string | undefined;
  spellGroup(text: string): string | undefined;
  warn: Warn;
}

/** Columns of other sheets are missing in these rows. */
export async function* readSheet(plan: Plan, sheet: Sheet): AsyncGenerator<Row[]> {
  const { spellLabel, spellGroup, isStrict } = plan;
  const file = plan.recording.path;
  const blank = plan.values.map((field) => (field ? Number.NaN : 0));
  const own = plan.values.flatMap((field, at) => (field?.sheet === sheet ? [{ at, column: field.column }] : []));
  const labelIndex = plan.labels.find((field) => field.sheet === sheet)?.column.index;
  const groupIndex = plan.groups.find((field) => field.sheet === sheet)?.column.index;
  const timeOf = createTimeReader(plan, sheet);
  const retime = retimerFor(plan, sheet);
  const pauseMs = hasCaptures(plan, sheet) ? plan.capturePauseMs : 0;
  let untimedCount = 0;

  for await (const entries of sheet.table.entries()) {
    const rows: Row[] = [];
    for (const entry of entries) {
      const { cells, number, block = 0 } = entry;
      const timeMs = timeOf(entry);
      if (isStrict && Number.isNaN(timeMs)) {
        untimedCount++;
        continue;
      }
      const values = blank.slice();
      for (let next = 0; next < own.length; next++) {
        const { at, column } = own[next];
        values[at] = parseNumber(cells[column.index], column.decimal) ?? refuseCell(sheet, entry, column);
      }
      const label = labelIndex === undefined ? plan.label : spellLabel(cells[labelIndex]);
      const group = groupIndex === undefined ? undefined : spellGroup(cells[groupIndex]);
      rows.push({ values, label, group, timeMs: (retime?.(timeMs, group) ?? timeMs) + block * pauseMs, file, number });
    }
    yield rows;
  }
  if (untimedCount > 0) plan.warn(`${sheet.table.path}: rows without a time are skipped (${untimedCount} in all)`);
  reportOddLines(sheet.table, plan.warn);
}

/** A clock that places each row knows better than blank lines where the pauses are. */
export function hasCaptures({ clocks, capturePauseMs }: Plan, sheet: Sheet): boolean {
  return (
    sheet.captures !== undefined &&
    capturePauseMs > 0 &&
    (!clocks.has(sheet) || clocks.get(sheet)?.tickMs !== undefined)
  );
}

function createTimeReader({ clocks, taskPeriodMs, isStrict }: Plan, sheet: Sheet): (entry: Entry) => number {
  const { time } = sheet;
  const unitMs = clocks.get(sheet)?.unitMs;
  if (!time || unitMs === undefined) return ({ number }) => (number - 1) * taskPeriodMs;
  return ({ cells, number }) => {
    const value = time.read(cells);
    if (value !== undefined || !isStrict) return (value ?? Number.NaN) * unitMs;
    const problem = `${quote(cells[time.index])} in column ${quote(time.name)} is not a time`;
    const cure = 'Write a number or 2024-12-31 23:59:59.999, or give --time none if rows are evenly spaced';
    throw new RecordingError(placeOf(sheet, number), `${problem}. ${cure}`);
  };
}

function retimerFor({ clocks, isStrict }: Plan, sheet: Sheet): Retimer | undefined {
  const [clock, burst = 1] = [clocks.get(sheet), sheet.time?.pace.burst];
  if (!isStrict || !clock) return undefined;
  if (clock.tickMs !== undefined) return createSpreader(clock.stepMs, clock.tickMs);
  return burst > 1 ? createEvener({ step: clock.stepMs, burst }) : undefined;
}

function refuseCell(sheet: Sheet, { cells, number }: Entry, { name, index }: Column): never {
  const problem = isNumber(cells[index])
    ? 'has either a decimal comma or a thousands comma. Give --decimal comma or --decimal point'
    : 'is not a number. Correct it, or empty the cell to mark it as missing';
  throw new RecordingError(placeOf(sheet, number), `${quote(cells[index])} in column ${quote(name)} ${problem}`);
}

function placeOf({ table }: Sheet, number: number): string {
  return `${table.path}, ${table.sensor ? `${table.sensor} ` : ''}row ${number}`;
}
