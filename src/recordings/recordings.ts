// What each recording and each of its columns is called.
import { basename, dirname, resolve } from 'node:path';
import { group } from 'd3-array';
import { quoteAll, RecordingError } from './errors.ts';
import { fold, stemOf } from './names.ts';
import type { LabelSource, ReadOptions } from './options.ts';
import type { Column, Sheet } from './survey.ts';
import { findTakes, type Takes } from './takes.ts';

/** One file, or the sensors that were recorded together. */
export interface Recording {
  /** Its file, its folder if it has that to itself, or else its first file. */
  path: string;
  isFolder: boolean;
  /** The end of its path, or what the names of its files have in common. */
  name: string;
  sheets: Sheet[];
  fields: Field[];
}

/** A column, as the user knows it. */
export interface Field {
  name: string;
  sensor: string;
  sheet: Sheet;
  column: Column;
}

export async function gatherRecordings(sheets: readonly Sheet[], options: ReadOptions): Promise<Recording[]> {
  const recordings: Recording[] = [];
  const neighbours = group(sheets, ({ table: { path, sensor } }) => (sensor === undefined ? dirname(path) : path));
  for (const [container, members] of neighbours) {
    const isOneFile = members[0].table.sensor !== undefined;
    const { takes, sensorOf } = isOneFile ? sensorsOfFile(members, options) : await findTakes(members, options);
    for (const take of takes) {
      const isWhole = isOneFile || (takes.length === 1 && members.length > 1);
      const path = isWhole ? container : take[0].table.path;
      recordings.push({
        path,
        isFolder: isWhole && !isOneFile && !/\.zip$/i.test(path),
        name: isWhole || take.length === 1 ? basename(resolve(path)) : sharedName(take),
        sheets: take,
        fields: take.flatMap((sheet) => fieldsOf(sheet, sensorOf?.(sheet))),
      });
    }
  }
  return recordings;
}

function sensorsOfFile(sheets: Sheet[], { warn }: ReadOptions): Takes {
  const timed = sheets.filter(({ time }) => time !== undefined);
  if (timed.length === 0) return { takes: sheets.map((sheet) => [sheet]) };
  for (const { table } of sheets.filter((sheet) => !timed.includes(sheet)))
    warn(`${table.path}: ${table.sensor} is skipped, since it has no time column to line it up with the other sensors`);
  return { takes: [timed], sensorOf: ({ table }) => table.sensor ?? '' };
}

/** "wave.1_acc.csv" and "wave.1_gyro.csv" are "wave.1". */
function sharedName(sheets: readonly Sheet[]): string {
  const [first, ...others] = sheets.map(({ table }) => stemOf(table.path).split(/[\s_]+|(?<!\d)-|-(?!\d)/));
  return first.filter((word) => others.every((words) => words.includes(word))).join('_') || first.join('_');
}

function fieldsOf(sheet: Sheet, qualifier: string | undefined): Field[] {
  const sensor = qualifier || stemOf(sheet.table.path);
  // The one column of an entity in a long layout is called after it already.
  const isBare = (name: string): boolean => !qualifier || name === sheet.table.sensor;
  return sheet.columns.map((column) => ({
    name: isBare(column.name) ? column.name : `${sensor}.${column.name}`,
    sensor,
    sheet,
    column,
  }));
}

/** Finds columns by name. Exact spelling beats loose spelling, which beats adding or dropping the sensor's name. */
export function createFinder({ fields }: Recording): (name: string) => Field[] {
  const exact = group(fields, ({ name }) => name);
  const loose = [
    group(fields, ({ name }) => fold(name)),
    group(fields, ({ sensor, column }) => fold(`${sensor}.${column.name}`)),
    group(fields, ({ column }) => fold(column.name)),
  ];
  return (name) => exact.get(name) ?? loose.map((found) => found.get(fold(name))).find(Boolean) ?? [];
}

export function theOnly(recording: Recording, name: string, matches: readonly Field[]): Field | undefined {
  if (matches.length <= 1) return matches[0];
  const candidates = quoteAll(matches.map((field) => field.name));
  throw new RecordingError(
    recording.path,
    `${quoteAll([name])} could be ${candidates}. Rename one, or name only its file`,
  );
}

/** The label of each recording. A folder of sensors counts as one file, except where the folders are counted. */
export function labelsFromPaths(recordings: readonly Recording[], source: LabelSource): string[] {
  const paths = recordings.map(({ path }) => resolve(path));
  // In data/walking/Gyroscope.csv, the folder that the user means is walking, not data.
  const areClassFolders = recordings.every(({ isFolder }) => isFolder) && new Set(paths.map(dirname)).size === 1;
  return recordings.map(({ name, sheets: [{ table }] }, at) => {
    if (source.startsWith('folder:')) return folderAbove(table.path, Number(source.slice('folder:'.length)));
    if (source === 'folder' && !areClassFolders) return folderAbove(paths[at], 1);
    // The apps append the time of the recording to its name.
    return (source === 'file' ? name.split('.')[0] : name).replace(/(?<=.)[ _-]\d{4}-\d\d-\d\d[ _]\d\d-\d\d-\d\d$/, '');
  });
}

function folderAbove(path: string, levels: number): string {
  const name = basename(resolve(path, ...new Array<string>(levels).fill('..')));
  if (name === '' && levels > 1) throw new RecordingError(path, `it is not ${levels} folders deep. Check --label-from`);
  return name.replace(/\.zip$/i, '');
}
