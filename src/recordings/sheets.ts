// From files to sheets: those of data, and those of labelled spans. Notes and metadata beside them are set aside.
import { greatest, groups, sum } from 'd3-array';
import { quote, RecordingError } from './errors.ts';
import type { DataFile } from './files.ts';
import { openTables } from './formats/detect.ts';
import { readHead } from './formats/head.ts';
import { isWav } from './formats/wav.ts';
import { splitLongLayout } from './long-layout.ts';
import { fold } from './names.ts';
import type { ReadOptions } from './options.ts';
import { holdsSpans } from './spans.ts';
import { type Column, measuredColumns, type Sheet, survey } from './survey.ts';

export interface Sheets {
  data: Sheet[];
  spans: Sheet[];
}

/** In prose, a smaller share of the characters are digits. */
const PROSE_DIGIT_SHARE = 0.1;
/** A longer table with other columns is more likely data under a wrong header, which is refused. */
const NOTE_ROWS_MAX = 100;

/** A file among `paths` itself is never taken for a note. */
export async function surveyFiles(paths: readonly string[], files: DataFile[], options: ReadOptions): Promise<Sheets> {
  const all: Sheet[] = [];
  const skipped: { path: string; why: string }[] = [];
  const failures: unknown[] = [];
  for (const file of files) {
    const { path } = file;
    try {
      const own = await surveyFile(file, options);
      all.push(...own);
      // Sensor Logger writes this file whether or not anything was annotated.
      if (own.length === 0 && !path.endsWith('Annotation.csv')) skipped.push({ path, why: 'it has no rows' });
    } catch (error) {
      if (paths.includes(path) || !(await isProse(file))) throw error;
      skipped.push({ path, why: 'it is prose, and no table' });
      failures.push(error);
    }
  }
  if (all.length === 0) throw failures[0] ?? new RecordingError(paths.join(', '), 'no rows of data. Export it again');

  const candidates = all.filter((sheet) => holdsSpans(sheet, options));
  const others = all.filter((sheet) => !candidates.includes(sheet));
  const tables = others.filter((sheet) => !isWav(sheet.table) && sheet.surveyed >= NOTE_ROWS_MAX);
  const usualOfTables = others.some(({ table }) => isWav(table)) ? usualColumns(tables, options) : undefined;
  const hasTables = usualOfTables !== undefined;
  const usual = usualOfTables ?? usualColumns(others, options);
  const spans = usual ? candidates.filter((sheet) => isUnlike(sheet, usual)) : [];
  const rest = all.filter((sheet) => !spans.includes(sheet));
  const data = rest.filter((sheet) => {
    const { path, sensor } = sheet.table;
    if (paths.includes(path) || sensor !== undefined) return true;
    const why =
      isWav(sheet.table) && hasTables
        ? 'it is a sound beside tables. Name it to read it'
        : usual && whyNote(sheet, usual, options);
    if (why) skipped.push({ path, why });
    return !why;
  });
  for (const { path, why } of skipped) options.warn(`${path}: skipped, since ${why}`);
  const { time } = options;
  const untimed = time && data.find((sheet) => !sheet.time);
  if (untimed) throw new RecordingError(untimed.table.path, `no column ${quote(time)}. Check the name given to --time`);
  return { data, spans };
}

async function surveyFile(file: DataFile, options: ReadOptions): Promise<Sheet[]> {
  const sheets: (Sheet | undefined)[] = [];
  for (const table of await openTables(file, options)) {
    const whole = await survey(table, options);
    const parts = whole && (await splitLongLayout(whole, options));
    if (!parts) sheets.push(whole);
    for (const part of parts ?? []) sheets.push(await survey(part, options));
  }
  return sheets.filter((sheet) => sheet !== undefined);
}

async function isProse(file: DataFile): Promise<boolean> {
  if (!/\.txt$/i.test(file.path)) return false;
  const text = (await readHead(file)).lines.join('');
  return !/[^\P{Cc}\t]/u.test(text) && text.replace(/\D/g, '').length < PROSE_DIGIT_SHARE * text.length;
}

/** The measured columns that most rows have. Undefined if nothing is measured anywhere. */
function usualColumns(sheets: readonly Sheet[], options: ReadOptions): Column[] | undefined {
  const measuring = sheets.filter((sheet) => measuredColumns(sheet, options).length > 0);
  const alike = groups(measuring, (sheet) =>
    measuredColumns(sheet, options)
      .map(({ name }) => fold(name))
      .join(),
  );
  const most = greatest(alike, ([, same]) => sum(same, ({ surveyed }) => surveyed));
  return most && measuredColumns(most[1][0], options);
}

/** It has none of those columns. Made-up names say nothing, so without a header it is enough that one holds no numbers. */
function isUnlike({ table, columns }: Sheet, usual: readonly Column[]): boolean {
  const own = new Set(columns.filter(({ role }) => !table.nameless || role !== 'text').map(({ name }) => fold(name)));
  const sharedCount = usual.filter(({ name }) => own.has(fold(name))).length;
  return table.nameless === 'dense' ? sharedCount < usual.length : sharedCount === 0;
}

function whyNote(sheet: Sheet, usual: readonly Column[], options: ReadOptions): string | undefined {
  if (sheet.table.nameless === 'sparse' || !isUnlike(sheet, usual)) return undefined;
  const isMeasuring = measuredColumns(sheet, options).length > 0;
  const marks = [options.label ?? '', options.group ?? ''].map(fold);
  // With a clock it may be another sensor, or hold the labels of the others.
  if (sheet.time && (isMeasuring || sheet.columns.some(({ name }) => marks.includes(fold(name))))) return undefined;
  if (!isMeasuring) return 'it holds no measurements';
  return sheet.surveyed < NOTE_ROWS_MAX ? 'it is short, and lacks the columns of the other files' : undefined;
}
