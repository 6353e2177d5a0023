// Finds the separator, the header and the first row of a delimited file in its first lines.
import { fold, isUnit } from '../names.ts';
import { isMissing, isNumber } from '../numbers.ts';
import { isFilled, type Separator, splitRows } from './cells.ts';
import {
  commonWidth,
  filledCount,
  filledWidth,
  findShape,
  isComment,
  isData,
  isFull,
  isPlainRow,
  isWords,
  type Shape,
} from './shape.ts';

export interface Layout {
  separator: Separator;
  shape: Shape;
  /** Undefined for a file without one. */
  header: string[] | undefined;
  /** How many rows come before the table: titles, the header, units. */
  above: number;
}

/** The comma comes last, because it also turns up inside numbers. */
const SEPARATORS = ['\t', ';', '|', ','];
/** They give a header away even when its other names are numbers, such as wavelengths. */
const USUAL_NAMES = ['label', 'class', 'target', 'activity', 'name', 'id', 'time', 'timestamp'];
/** A number that is a word of its own, unlike those in "m/s2" and "1/min". */
const LONE_NUMBER = /(^|\s)[+-]?\d(?!\/)/;
const SETTING = /[:=]\s*\d/;
const ROWS_BEFORE_HEADER_MAX = 20;
const EARLIER_TABLE_SHARE_MAX = 0.2;

/** `expected` are names that the caller is going to ask for. */
export function findLayout(lines: readonly string[], expected: readonly string[]): Layout {
  const separator = findSeparator(lines);
  const rows = splitRows(lines, separator);
  const shape = findShape(rows);
  const firstData = rows.findIndex((row) => isData(row, shape) && isAsWide(row, shape));
  // With no values to go by, the first row that is wide enough is the header.
  const end = firstData === -1 ? rows.findIndex((row) => isFull(row, shape)) : firstData;
  const known = new Set([...USUAL_NAMES, ...expected].filter((name) => !isNumber(name)).map(fold));
  const first = chooseHeader(rows, end, { separator, shape }, known);
  const header = (separator !== ' ' && laterHeader(rows, end, shape, first)) || first;
  if (!header) {
    const above = rows.slice(0, end).findLastIndex((row) => row.length !== shape.width) + 1;
    return { separator, shape, header, above };
  }
  let above = rows.indexOf(header) + 1;
  while (above < firstData && isUnits(rows[above], shape)) above++;
  return { separator, shape, header, above };
}

/** Of the rows up to `end`, the one with the most known names, or else with the most names. The later wins a tie. */
function chooseHeader(
  rows: string[][],
  end: number,
  { separator, shape }: Pick<Layout, 'separator' | 'shape'>,
  known: Set<string>,
): string[] | undefined {
  const { width } = shape;
  const beyond = rows.slice(end + 1);
  // A word that turns up again in its column is a value, such as a class called "target".
  const knownCount = (row: string[]): number =>
    row.filter(
      (cell, at) => known.has(fold(cell)) && !beyond.some((other) => other[at] === cell && isData(other, shape)),
    ).length;
  const candidates = rows
    .slice(0, end + 1)
    .filter(
      (row) => row.length >= (isComment(row, shape) ? width : Math.min(width, 2)) && filledCount(row) >= width / 2,
    )
    .filter((row) => isWords(row, shape) || (row.length >= width && (knownCount(row) > 0 || isCounting(row))))
    .filter((row) => row.filter((cell) => SETTING.test(cell)).length < row.length / 2);
  const asWide = candidates.filter((row) => isAsWide(separator === ' ' && row[0] === '#' ? row.slice(1) : row, shape));
  // A header that does not fit its rows has to show in another way that it is one. Any sentence splits at its spaces.
  const isEvident = (row: string[]): boolean =>
    knownCount(row) > 0 || (separator !== ' ' && (row.length > width || row === rows[end - 1]));
  const merit = (row: string[]): number =>
    (knownCount(row) * width + Number(isWords(row, shape)) + nameCount(row)) / (isComment(row, shape) ? 2 : 1);
  return (asWide.length > 0 ? asWide : candidates.filter(isEvident)).reduce<string[] | undefined>(
    (best, row) => (best && merit(best) > merit(row) ? best : row),
    undefined,
  );
}

/** The rows from `end` on may be a short table of the same shape, or what a board had printed before it was reset. */
function laterHeader(rows: string[][], end: number, shape: Shape, first: string[] | undefined): string[] | undefined {
  if (shape.valueColumns.length < 2) return undefined;
  const rowsBeforeMax = first ? (rows.length - end) * EARLIER_TABLE_SHARE_MAX : ROWS_BEFORE_HEADER_MAX;
  const isNames = (row: string[]): boolean =>
    !isPlainRow(row, shape) &&
    row.join() !== first?.join() &&
    isAsWide(row, shape) &&
    !isComment(row, shape) &&
    nameCount(row) === shape.width &&
    !row.some(isMissing) &&
    !row.some((cell) => isNumber(cell) || SETTING.test(cell));
  return rows
    .slice(end, end + rowsBeforeMax)
    .find((row, at) => isNames(row) && isWords(row, shape) && isData(rows[end + at + 1] ?? [''], shape));
}

/** A separator at the end of a line adds no column. */
function isAsWide(row: readonly string[], { width }: Shape): boolean {
  return row.length >= width && filledWidth(row) <= width;
}

/** A unit is no name, and a cell with a number in it may as well be a mistyped value. */
function nameCount(row: readonly string[]): number {
  const names = [...new Set(row)].filter((cell) => isFilled(cell) && !isUnit(cell));
  return names.length - names.filter((name) => LONE_NUMBER.test(name)).length / 2;
}

/** The separator under which most lines have the same number of cells. */
function findSeparator(lines: readonly string[]): Separator {
  const declared = /^"?sep=(.)"?\s*$/.exec(lines[0]);
  if (declared) return declared[1];
  // One named column of decimal commas, not two nameless columns of whole numbers.
  if (/^[^,;\t]+$/.test(lines[0]) && lines.slice(1).every((line) => /^-?\d+(,\d+(e[+-]?\d+)?)?$/i.test(line)))
    return ';';

  const agreement = (separator: Separator): number => {
    if (!lines.some((line) => line.includes(separator))) return 0;
    const { width, count } = commonWidth(splitRows(lines, separator));
    return width > 1 ? count : 0;
  };
  const scores = SEPARATORS.map(agreement);
  const best = Math.max(...scores);
  if (best > 0) return SEPARATORS[scores.indexOf(best)];
  return agreement(' ') > 0 ? ' ' : ',';
}

/** Stricter than `isWords`, so that a first row with a typing error is refused and not skipped. */
function isUnits(row: readonly string[], shape: Shape): boolean {
  const hasNumber = row.some((cell) => LONE_NUMBER.test(cell));
  const isDashes = row.some((cell) => cell.trim() === '-') && row.every(isMissing);
  return isDashes || (!hasNumber && isWords(row, shape));
}

/** The header that pandas writes for columns without names: 0,1,2,3. */
function isCounting(row: readonly string[]): boolean {
  const cells = row[0] === '' ? row.slice(1) : row;
  return cells.length > 3 && cells.every((cell, index) => cell === String(index));
}
