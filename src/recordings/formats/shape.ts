// What the rows of a table have in common, and whether a line is one of them.
import { greatest, range, rollups, sum } from 'd3-array';
import { isMissing, isNumber, median } from '../numbers.ts';
import { parseMoment } from '../times.ts';
import { isFilled } from './cells.ts';

export interface Shape {
  width: number;
  /** The columns of numbers or times. */
  valueColumns: number[];
  /** A row with fewer filled cells may be a detail beside the table, such as "Rate,50". */
  filledMin: number;
  /** Up to the last of the `valueColumns` that is nearly always filled. */
  steadyWidth: number;
}

/** Telling values from text in this many columns is enough for the widest table. */
const COLUMNS_EXAMINED = 64;
const ROWS_EXAMINED = 100;
/** So many values make a row count in full, so that a table outweighs as many settings. */
const VALUES_COUNTED = 3;
const STEADY_SHARE = 0.9;
const STATISTIC = /^\s*(mean|average|median|min(imum)?|max(imum)?|std\w*|sd|rms|sum|totals?|count)\s*:?\s*$/i;
const RULE = /^\s*[-=_*:]{3,}\s*$/;

export function findShape(rows: readonly string[][]): Shape {
  const { width } = commonWidth(rows);
  const own = rows.filter(({ length }) => length === width);
  // By the later rows, the titles are over.
  const later = own.slice(own.length >> 1).slice(0, ROWS_EXAMINED);
  const valueColumns = range(Math.min(width, COLUMNS_EXAMINED)).filter((column) =>
    isMostlyValues(later.map((row) => row[column])),
  );
  const shape = { width, valueColumns, filledMin: Math.min(3, median(later.map(filledCount))), steadyWidth: 0 };
  const fitting = rows.filter((row) => fits(row, shape));
  const isSteady = (column: number): boolean =>
    fitting.filter((row) => isFilled(row[column] ?? '')).length >= STEADY_SHARE * fitting.length;
  return { ...shape, steadyWidth: 1 + (valueColumns.findLast(isSteady) ?? -1) };
}

/** The width of most rows, and how many have it. Rows with values count more, and so do later ones. */
export function commonWidth(rows: readonly string[][]): { width: number; count: number } {
  const weightOf = (row: string[], at: number): number =>
    (0.1 + row.slice(0, 8).filter(startsLikeValue).slice(0, VALUES_COUNTED).length) * (1 + at / rows.length);
  const widths = rollups(
    rows.map((row, at) => ({ width: row.length, weight: weightOf(row, at) })),
    (same) => ({ width: same[0].width, count: same.length, weight: sum(same, ({ weight }) => weight) }),
    ({ width }) => width,
  );
  return greatest(widths, ([, { weight }]) => weight)?.[1] ?? { width: 0, count: 0 };
}

/** A quick test that nearly every row passes. */
export function isPlainRow(row: readonly string[], { width, valueColumns: [first, second = first] }: Shape): boolean {
  return row.length === width && first !== undefined && startsLikeValue(row[first]) && startsLikeValue(row[second]);
}

/** Has values, and no words, where the table has values. */
export function fits(row: readonly string[], shape: Shape): boolean {
  const { values, words } = countCells(row, shape);
  return values > 0 && words === 0;
}

/** As wide as the table, but no row of it. A row with one wrong cell is a row, so that the mistake is refused by name. */
export function isChatter(row: readonly string[], shape: Shape): boolean {
  if (row.filter(isFilled).every((cell) => RULE.test(cell))) return true;
  if (shape.valueColumns[0] === 0 && STATISTIC.test(row[0])) return true;
  const { values, words } = countCells(row, shape);
  return words > 0 && (words > Math.max(1, values) || filledCount(row) < shape.filledMin || shape.width === 1);
}

/** A line that starts with #, unless that is a spreadsheet's #N/A or the start of a name such as #1. */
export function isComment(row: readonly string[], shape: Shape): boolean {
  if (!row[0].startsWith('#') || (isMissing(row[0]) && row[0] === row[0].toUpperCase())) return false;
  return row.length !== shape.width || !fits(row, shape) || !row.slice(1).some(startsLikeValue);
}

export function isData(row: readonly string[], shape: Shape): boolean {
  const { values, words } = countCells(row, shape);
  return values > words && isFull(row, shape) && !isComment(row, shape);
}

/** Has words where the table has values. */
export function isWords(row: readonly string[], shape: Shape): boolean {
  const { values, words } = countCells(
    row,
    shape.valueColumns.length > 0 ? shape : { valueColumns: range(row.length) },
  );
  return words > values;
}

export function isFull(row: readonly string[], { filledMin }: Shape): boolean {
  return filledCount(row) >= filledMin;
}

/** Without the empty cells at its end. */
export function filledWidth(row: readonly string[]): number {
  return row.findLastIndex(isFilled) + 1;
}

export function filledCount(row: readonly string[]): number {
  return row.filter(isFilled).length;
}

function countCells(
  row: readonly string[],
  { valueColumns }: Pick<Shape, 'valueColumns'>,
): { values: number; words: number } {
  const present = valueColumns.map((column) => row[column] ?? '').filter((cell) => !isMissing(cell));
  const values = present.filter(isValue).length;
  return { values, words: present.length - values };
}

function isMostlyValues(cells: readonly string[]): boolean {
  const present = cells.filter((cell) => !isMissing(cell));
  return present.filter(isValue).length > present.length / 2;
}

function isValue(cell: string): boolean {
  return isNumber(cell) || parseMoment(cell, true) !== undefined;
}

export function startsLikeValue(cell: string): boolean {
  const first = cell[0] === '-' ? cell[1] : cell[0];
  return (first >= '0' && first <= '9') || /^ *[+−-]?\.?\d/.test(cell);
}
