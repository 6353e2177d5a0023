// From the text of one sheet to rows of numbers.
import type { Selection } from './columns.ts';
import { quote, RecordingError } from './errors.ts';
import type { Entry } from './formats/table.ts';
import { isNumber, parseNumber } from './numbers.ts';
import type { Warn } from './options.ts';
import { createEvener } from './pace.ts';
import type { Column, Sheet } from './survey.ts';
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
  taskPeriodMs: number;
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
  const even = evenerFor(plan, sheet);

  for await (const entries of sheet.table.entries()) {
    const rows: Row[] = [];
    for (const entry of entries) {
      const { cells, number } = entry;
      const timeMs = timeOf(entry);
      if (isStrict && Number.isNaN(timeMs)) {
        plan.warn(`${sheet.table.path}: rows without a time are skipped`);
        continue;
      }
      const values = blank.slice();
      for (const { at, column } of own) {
        values[at] = parseNumber(cells[column.index], column.decimal) ?? refuseCell(sheet, entry, column);
      }
      const label = labelIndex === undefined ? plan.label : spellLabel(cells[labelIndex]);
      const group = groupIndex === undefined ? undefined : spellGroup(cells[groupIndex]);
      rows.push({ values, label, group, timeMs: even?.(timeMs, group) ?? timeMs, file, number });
    }
    yield rows;
  }
}

function createTimeReader({ unitsMs, taskPeriodMs, isStrict }: Plan, sheet: Sheet): (entry: Entry) => number {
  const { time } = sheet;
  const unitMs = unitsMs.get(sheet);
  if (!time || unitMs === undefined) return ({ number }) => (number - 1) * taskPeriodMs;
  return ({ cells, number }) => {
    const value = time.read(cells[time.index]);
    if (value !== undefined || !isStrict) return (value ?? Number.NaN) * unitMs;
    const problem = `${quote(cells[time.index])} in column ${quote(time.name)} is not a time`;
    const cure = 'Write a number or 2024-12-31 23:59:59.999, or give --time none if rows are evenly spaced';
    throw new RecordingError(placeOf(sheet, number), `${problem}. ${cure}`);
  };
}

function evenerFor({ unitsMs, isStrict }: Plan, sheet: Sheet): ReturnType<typeof createEvener> | undefined {
  const [pace, unitMs] = [sheet.time?.pace, unitsMs.get(sheet)];
  if (!isStrict || !pace || !unitMs || pace.burst === 1) return undefined;
  return createEvener({ ...pace, step: pace.step * unitMs });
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
