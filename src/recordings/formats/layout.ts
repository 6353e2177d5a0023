// Finds the separator and the header from the first lines of a file.
import { fold, isUnit } from '../names.ts';
import { isMissing, isNumber, median } from '../numbers.ts';
import { isFilled, RowSplitter, type Separator } from './cells.ts';

export interface Layout {
  separator: Separator;
  /** Undefined for a file that starts with its data. */
  header: string[] | undefined;
  /** How many rows come before the data: titles, the header, units. */
  skipped: number;
  width: number;
}

/** The comma comes last, because it also turns up inside numbers. */
const SEPARATORS = ['\t', ';', '|', ','];
/** They give a header away even when its other names are numbers, such as wavelengths. */
const USUAL_NAMES = ['label', 'class', 'target', 'activity', 'name', 'id', 'time', 'timestamp'];
/** A number that is a word of its own, unlike those in "m/s2" and "1/min". */
const LONE_NUMBER = /(^|\s)[+-]?\d(?!\/)/;
/** Telling numbers from text in this many columns is enough to find the header of the widest table. */
const COLUMNS_EXAMINED = 64;

/** What the later rows of a file's head look like. By then the titles are over. */
interface Body {
  width: number;
  numericColumns: number[];
  /** A row with fewer values may be a detail above the table, such as "Rate,50". */
  filledMin: number;
}

/** `expected` are names that the caller is going to ask for. */
export function findLayout(lines: readonly string[], expected: readonly string[]): Layout {
  const separator = findSeparator(lines);
  const rows = new RowSplitter(separator).split(lines);
  const body = describeBody(rows);
  const { width } = body;
  const firstData = rows.findIndex((row) => isData(row, body));
  // With no numbers to go by, the first row that is wide enough is the header.
  const end = firstData === -1 ? rows.findIndex((row) => isFull(row, body)) : firstData;
  const known = new Set([...USUAL_NAMES, ...expected].filter((name) => !isNumber(name)).map(fold));
  const header = chooseHeader(rows, end, body, known);
  if (!header) {
    const skipped = rows.slice(0, end).findLastIndex((row) => row.length < width) + 1;
    return { separator, header, skipped, width };
  }
  let skipped = rows.indexOf(header) + 1;
  while (skipped < firstData && isUnits(rows[skipped], body)) skipped++;
  return { separator, header, skipped, width };
}

/** Of the rows up to `end`, the one with the most known names, or else with the most names. The later wins a tie. */
function chooseHeader(rows: string[][], end: number, body: Body, known: Set<string>): string[] | undefined {
  const { width } = body;
  const beyond = rows.slice(end + 1);
  // A word that turns up again in its column is a value, such as a class called "target".
  const knownCount = (row: string[]): number =>
    row.filter(
      (cell, at) => known.has(fold(cell)) && !beyond.some((other) => other[at] === cell && isData(other, body)),
    ).length;
  const merit = (row: string[]): number => knownCount(row) * width + Number(isWords(row, body)) + nameCount(row);
  return rows
    .slice(0, end + 1)
    .filter((row) => row.length >= (isComment(row) ? width : Math.max(width / 2, Math.min(width, 2))))
    .filter((row) => isWords(row, body) || (row.length >= width && (knownCount(row) > 0 || isCounting(row))))
    .reduce<string[] | undefined>((best, row) => (best && merit(best) > merit(row) ? best : row), undefined);
}

/** A unit is no name, and a cell with a number in it may as well be a mistyped value. */
function nameCount(row: readonly string[]): number {
  const names = [...new Set(row)].filter((cell) => isFilled(cell) && !isUnit(cell));
  return names.length - names.filter((name) => LONE_NUMBER.test(name)).length / 2;
}

function describeBody(rows: readonly string[][]): Body {
  const later = rows.slice(rows.length >> 1);
  const width = commonWidth(rows);
  const examined = Array.from({ length: Math.min(width, COLUMNS_EXAMINED) }, (_, column) => column);
  return {
    width,
    numericColumns: examined.filter((column) => isMostlyNumbers(later.map((row) => row[column] ?? ''))),
    filledMin: Math.min(3, median(later.map((row) => row.filter(isFilled).length))),
  };
}

/** A line that starts with #, unless that is a spreadsheet's #N/A. */
export function isComment([first]: readonly string[]): boolean {
  return first.startsWith('#') && !isMissing(first);
}

/** The separator under which most lines have the same number of cells. */
function findSeparator(lines: readonly string[]): Separator {
  const declared = /^"?sep=(.)"?\s*$/.exec(lines[0]);
  if (declared) return declared[1];
  // One named column of decimal commas, not two nameless columns of whole numbers.
  if (/^[^,;\t]+$/.test(lines[0]) && lines.slice(1).every((line) => /^-?\d+(,\d+(e[+-]?\d+)?)?$/i.test(line)))
    return ';';

  const agreement = (separator: Separator): number => {
    const rows = new RowSplitter(separator).split(lines);
    const width = commonWidth(rows);
    return width > 1 ? rows.filter((row) => row.length === width).length : 0;
  };
  const scores = SEPARATORS.map((separator) =>
    lines.some((line) => line.includes(separator)) ? agreement(separator) : 0,
  );
  const best = Math.max(...scores);
  if (best > 0) return SEPARATORS[scores.indexOf(best)];
  return agreement(' ') > 0 ? ' ' : ',';
}

/** Of the later rows, since titles come first. */
function commonWidth(rows: readonly string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows.slice(rows.length >> 1)) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

function isFull(row: readonly string[], { filledMin }: Body): boolean {
  return row.filter(isFilled).length >= filledMin;
}

function isData(row: readonly string[], body: Body): boolean {
  return isFull(row, body) && !isComment(row) && isMostlyNumbers(inNumericColumns(row, body));
}

/** Has words where the body has numbers. */
function isWords(row: readonly string[], body: Body): boolean {
  const cells = body.numericColumns.length > 0 ? inNumericColumns(row, body) : row;
  const present = cells.filter((cell) => !isMissing(cell));
  return present.filter(isNumber).length < present.length / 2;
}

/** Stricter than `isWords`, so that a first row with a typing error is refused and not skipped. */
function isUnits(row: readonly string[], body: Body): boolean {
  const hasNumber = row.some((cell) => LONE_NUMBER.test(cell));
  const isDashes = row.some((cell) => cell.trim() === '-') && row.every(isMissing);
  return isDashes || (!hasNumber && isWords(row, body));
}

function inNumericColumns(row: readonly string[], { numericColumns }: Body): string[] {
  return numericColumns.map((column) => row[column] ?? '');
}

function isMostlyNumbers(cells: readonly string[]): boolean {
  const present = cells.filter((cell) => !isMissing(cell));
  return present.filter(isNumber).length > present.length / 2;
}

/** The header that pandas writes for columns without names: 0,1,2,3. */
function isCounting(row: readonly string[]): boolean {
  const cells = row[0] === '' ? row.slice(1) : row;
  return cells.length > 3 && cells.every((cell, index) => cell === String(index));
}
