// Files of labels: a row for each span, with its start, its end and its class.
import { groups } from 'd3-array';
import { quote, quoteAll, RecordingError } from './errors.ts';
import { fileOnDisk } from './files.ts';
import { openTables } from './formats/detect.ts';
import { fold, wordsOf } from './names.ts';
import { isMissing, parseNumber } from './numbers.ts';
import type { ReadOptions } from './options.ts';
import { type Column, type Sheet, survey } from './survey.ts';
import { isDayFirst, parseMoment, TIME_UNITS_MS, type TimeUnit, unitInName } from './times.ts';

/** From `from` up to `to`, in the unit of its file. */
export interface Span {
  from: number;
  to: number;
  label: string;
  /** Set where the file says which recording, or which group, the span is of. */
  file: string | undefined;
  group: string | undefined;
}

export interface SpanFile {
  sheet: Sheet;
  spans: Span[];
  /** `row` counts from 1, and includes the last. Undefined for bare numbers under a name that gives no unit. */
  unit: TimeUnit | 'row' | undefined;
  /** Its times are like 01:30, which may be minutes and seconds as well as hours and minutes. */
  hasShortTimes: boolean;
}

type SpanColumns = Partial<Record<'start' | 'end' | 'duration' | 'label' | 'file' | 'group', Column>>;

const NAMES = {
  start: /\b(start\w*|begin\w*|from|onset|first|t0|tmin)\b/,
  end: /\b(end\w*|stop\w*|to|until|offset|finish|last|t1|tmax)\b/,
  duration: /\b(duration|length)\b/,
  label: /\b(labels?|class|activity|annotation|event|state|text|type|gesture|category|description)\b/,
  file: /\b(file|filename|recording|path)\b/,
};
const ROW_UNIT = /\b(rows?|samples?|index|idx|frames?|lines?)\b/;
const SPANS_MAX = 1_000_000;

export function holdsSpans(sheet: Sheet, options: ReadOptions): boolean {
  const { start, end, duration, label } = columnsOf(sheet, options);
  return sheet.table.sensor === undefined && [start, end ?? duration, label].every(Boolean);
}

/** The file that --labels names. */
export async function openSpanFile(path: string, options: ReadOptions): Promise<SpanFile> {
  const { label, group, decimal, warn } = options;
  const own = { label, group, decimal, warn };
  const [table] = await openTables(fileOnDisk(path), own);
  const sheet = table && (await survey(table, own));
  if (!sheet)
    throw new RecordingError(path, 'it has no rows. Give a row for each span: its start, its end and its label');
  return readSpans(sheet, options);
}

export async function readSpans(sheet: Sheet, options: ReadOptions): Promise<SpanFile> {
  const { table, columns, time } = sheet;
  const found = columnsOf(sheet, options);
  const { end, duration, label, file, group } = found;
  const start = found.start ?? (time && columns[time.index]);
  if (!label || !(start ?? file)) {
    const lacking = label
      ? 'no column of starts'
      : options.label
        ? `no column ${quote(options.label)}`
        : 'no column of labels';
    const cure = 'Call its columns start, end and label, or name the last with --label';
    throw new RecordingError(table.path, `${lacking} among ${quoteAll(table.names)}. ${cure}`);
  }
  const rows: { number: number; cells: string[] }[] = [];
  for await (const entries of table.entries()) {
    // Audacity writes a span's frequencies on a line of their own, after a backslash.
    for (const entry of entries) if (entry.cells[0] !== '\\') rows.push(entry);
    if (rows.length > SPANS_MAX) throw new RecordingError(table.path, `over ${SPANS_MAX} spans. Split the recordings`);
  }
  const lost = table.lines?.firstStray;
  if (lost)
    options.warn(
      `${table.path}: skipped lines that are no spans (${table.lines?.stray} in all), such as ${quote(lost.text)}`,
    );

  const isWritten = start !== undefined && parseNumber(start.firstCell, start.decimal ?? '.') === undefined;
  const dayFirst = isDayFirst(isWritten ? rows.slice(0, 200).map(({ cells }) => cells[start.index]) : []) ?? true;
  const unit = isWritten ? 'ms' : start && (ROW_UNIT.test(wordsOf(start.name)) ? 'row' : unitInName(start.name));
  const spans = rows.map(({ number, cells }): Span => {
    const refuse = (problem: string): never => {
      throw new RecordingError(`${table.path}, row ${number}`, `${problem}. Correct or remove the span`);
    };
    const timeIn = ({ index, name, decimal }: Column, scale = 1): number => {
      const cell = cells[index];
      const value = isMissing(cell) ? undefined : parseNumber(cell, decimal);
      return value === undefined
        ? (parseMoment(cell, dayFirst) ?? refuse(`${quote(cell)} in column ${quote(name)} is not a time`))
        : value * scale;
    };
    const from = start ? timeIn(start) : Number.NEGATIVE_INFINITY;
    const length =
      !end && duration
        ? timeIn(duration, scaleOf(duration, unit, isWritten)) - Number(unit === 'row')
        : Number.POSITIVE_INFINITY;
    const to = end ? timeIn(end) : start ? from + length : length;
    if (to < from) refuse('it ends before it starts');
    return { from, to, label: cells[label.index], file: file && cells[file.index], group: group && cells[group.index] };
  });
  const hasShortTimes = /^\s*\d+:\d\d\s*$/.test(start?.firstCell ?? '');
  return { sheet, unit, hasShortTimes, spans: end || duration || !start ? spans : untilNext(spans) };
}

/** What a unit of a duration is worth in the unit of the starts. Beside a date, a bare duration is in seconds. */
function scaleOf({ name }: Column, unit: SpanFile['unit'], isWritten: boolean): number {
  if (unit === undefined || unit === 'row') return 1;
  return TIME_UNITS_MS[unitInName(name) ?? (isWritten ? 's' : unit)] / TIME_UNITS_MS[unit];
}

/** Without an end, a label holds until the next one. */
function untilNext(spans: readonly Span[]): Span[] {
  return groups(spans, ({ file, group }) => `${file}\n${group}`).flatMap(([, own]) =>
    own
      .toSorted((a, b) => a.from - b.from)
      .map((span, at, inOrder) => ({ ...span, to: inOrder[at + 1]?.from ?? span.to })),
  );
}

function columnsOf({ table, columns }: Sheet, options: ReadOptions): SpanColumns {
  const called = (name = ''): Column | undefined => columns.find((column) => fold(column.name) === fold(name));
  const texts = columns.filter(({ role }) => role === 'text');
  const numeric = columns.filter(({ role }) => role !== 'text' && role !== 'empty');
  if (table.nameless) {
    // As Audacity writes them.
    const [start, end] = numeric;
    const isSpan = numeric.length === 2 && texts.length === 1 && !(Number(end.firstCell) < Number(start.firstCell));
    return isSpan ? { start, end, label: texts[0] } : {};
  }
  const like = (pattern: RegExp, among: Column[]): Column | undefined =>
    among.find(({ name }) => pattern.test(wordsOf(name)));
  const [file, group] = [like(NAMES.file, texts), called(options.group)];
  const [start, end, duration] = [NAMES.start, NAMES.end, NAMES.duration].map((pattern) => like(pattern, numeric));
  const others = columns.filter((column) => ![file, group, start, end, duration].includes(column));
  const guessed = like(NAMES.label, others) ?? others.find((column) => texts.includes(column));
  return { start, end, duration, file, group, label: options.label === undefined ? guessed : called(options.label) };
}
