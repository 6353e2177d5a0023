// CSV and its relatives.
import { quote, RecordingError } from '../errors.ts';
import { type DataFile, readLineBatches } from '../files.ts';
import { distinctNames } from '../names.ts';
import { isNumber } from '../numbers.ts';
import { type ReadOptions, type Warn, wantedColumns } from '../options.ts';
import { RowSplitter } from './cells.ts';
import type { Head } from './head.ts';
import { findLayout, type Layout } from './layout.ts';
import { LineCounter } from './line-counter.ts';
import { filledWidth, fits, isChatter, isComment, isPlainRow, startsLikeValue } from './shape.ts';
import { type Entry, MONITOR_COLUMN, type Table } from './table.ts';
import { findWrapping, unwrap } from './wrapping.ts';

const QUOTED_LENGTH_MAX = 1024 * 1024;
const SUMMARY = /^\s*(grand )?(totals?|sum|summe|average|mean)\s*:?\s*$/i;

/**
 * `short` lacks its last cells, and `overfull` has values beyond the last column. A `remark` is a comment or a repeated
 * header, and `stray` any other line that is not of the table.
 */
type Verdict = 'row' | 'short' | 'overfull' | 'remark' | 'stray';

export function openDelimited(file: DataFile, { lines, hasBlankLines }: Head, options: ReadOptions): Table[] {
  const { path } = file;
  const expected = [options.label, options.group, ...(wantedColumns(options) ?? [])].filter(
    (name) => name !== undefined,
  );
  const wrapping = findWrapping(lines);
  const layout = findLayout(wrapping ? lines.map((line) => unwrap(line, wrapping).text) : lines, expected);
  const { header, shape, separator } = layout;
  if (shape.width === 0) return [];
  const names = namesOf(layout);
  const judge = createJudge(layout, names, options.signal !== undefined);

  async function* entries(): AsyncGenerator<Entry[]> {
    const [splitter, counter] = [new RowSplitter(separator), new LineCounter()];
    const place = (): string => `${path}, row ${counter.lines.rowCount + 1}`;
    let { above } = layout;
    counter.lines.expected = above - Number(header !== undefined);
    for await (const batch of readLineBatches(file)) {
      const rows: Entry[] = [];
      for (const line of batch) {
        const unwrapped = wrapping && unwrap(line, wrapping);
        const cells = splitter.take(unwrapped?.text ?? line);
        if (cells?.length === 0) counter.blank();
        if (!cells?.length || above-- > 0) continue;
        const verdict = judge(cells);
        if (verdict === 'remark') counter.lines.expected++;
        else if (verdict === 'stray') counter.stray(line);
        else if (verdict === 'overfull') {
          const cure = `Give every column a name, and put quotes around values that hold a ${quote(separator)}`;
          throw new RecordingError(place(), `${cells.length} cells under ${names.length} columns. ${cure}`);
        } else {
          if (verdict === 'short')
            counter.lines.firstShort ??= { row: counter.lines.rowCount + 1, cellCount: cells.length };
          while (cells.length < names.length) cells.push('');
          if (wrapping?.isMonitored) cells[names.length] = unwrapped?.time ?? '';
          rows.push(counter.row(cells));
        }
      }
      yield rows;
      if ((splitter.open?.length ?? 0) > QUOTED_LENGTH_MAX) break;
    }
    if (splitter.open !== undefined)
      throw new RecordingError(place(), 'a quote opens and never closes. Close or remove it');
    table.lines = counter.lines;
  }

  const table: Table = {
    path,
    names: wrapping?.isMonitored ? [...names, MONITOR_COLUMN] : names,
    nameless: header ? undefined : 'dense',
    // A semicolon is what spreadsheets use where the comma is taken.
    decimal: separator === ';' ? ',' : undefined,
    hasBlankLines,
    entries: () => withoutSummary(path, entries(), options.warn),
  };
  return [table];
}

function namesOf({ header, shape, separator }: Layout): string[] {
  if (!header) return distinctNames(new Array<string>(shape.width).fill(''));
  // NumPy writes its header as a comment.
  if (separator === ' ' && header[0] === '#' && header.length > shape.width) return distinctNames(header.slice(1));
  return distinctNames(header.with(0, header[0].replace(/^#\s*(?=\S)/, '')));
}

/**
 * Among raw samples, a line that lacks a channel or has too many numbers was cut or run together on its way. In a table
 * of examples the first has missing values, and the second is a mistake.
 */
function createJudge(
  { header, shape }: Layout,
  { length: width }: string[],
  isRaw: boolean,
): (cells: string[]) => Verdict {
  const namedWidth = header ? Math.min(width, filledWidth(header)) : width;
  // Files that were joined end to end repeat their header.
  const repeated = header && isNamed(header) ? header : undefined;
  const hasValues = shape.valueColumns.length > 0;
  return (cells) => {
    if (cells[0] === repeated?.[0] && cells.every((cell, at) => cell === repeated[at])) return 'remark';
    if (cells.length === width && cells[0][0] !== '#' && isPlainRow(cells, shape)) return 'row';
    if (isComment(cells, shape)) return 'remark';
    const isOverfull = filledWidth(cells) > width;
    if (!isOverfull && cells.length >= namedWidth) return isChatter(cells, shape) ? 'stray' : 'row';
    if (hasValues && !fits(cells, shape)) return 'stray';
    if (!isOverfull) return cells.length < (isRaw ? shape.steadyWidth : shape.steadyWidth / 2) ? 'stray' : 'short';
    const isRunTogether = isRaw && cells.length !== shape.width && cells.slice(width).some(isNumber);
    return isRunTogether ? 'stray' : 'overfull';
  };
}

function isNamed(header: readonly string[]): boolean {
  return header.some((name) => /\p{L}/u.test(name));
}

/** Drops a last row of totals, unless "total" is just what that column holds. */
async function* withoutSummary(path: string, batches: AsyncIterable<Entry[]>, warn: Warn): AsyncGenerator<Entry[]> {
  let held: Entry | undefined;
  let isOrdinary = false;
  const isSummary = ({ cells }: Entry): boolean =>
    cells[0].length < 16 && !startsLikeValue(cells[0]) && SUMMARY.test(cells[0]);
  for await (const entries of batches) {
    if (held) entries.unshift(held);
    held = entries.pop();
    isOrdinary ||= entries.some(isSummary);
    yield entries;
  }
  if (held && (isOrdinary || !isSummary(held))) yield [held];
  else if (held) warn(`${path}, row ${held.number}: skipped as a row of totals`);
}
