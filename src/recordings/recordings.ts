// Which files are one recording, and what each recording and each of its columns is called.

import { basename, dirname, resolve } from 'node:path';
import { group } from 'd3-array';
import { quoteAll, RecordingError } from './errors.ts';
import { fold } from './names.ts';
import type { ReadOptions } from './options.ts';
import type { Column, Sheet } from './survey.ts';

/** One file, or the sensors of one export. */
export interface Recording {
  path: string;
  /** Whether `path` is a folder of sensors. */
  isFolder: boolean;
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

/** No class is called any of these, so files with such names are sensors and not recordings. */
const MOTION_SENSOR =
  /^((linear|total)_?)?(acc|accel|accelerometer|acceleration|gyro?|gyroscope|gravity|magnetometer)$/;

export function gatherRecordings(sheets: readonly Sheet[], options: ReadOptions): Recording[] {
  const neighbours = group(sheets, ({ table: { path, sensor } }) => (sensor === undefined ? dirname(path) : path));
  return [...neighbours].flatMap(([container, members]) => {
    const timed = members.filter(({ time }) => time !== undefined);
    const isOneFile = members[0].table.sensor !== undefined;
    const isExport = isOneFile || timed.some((sheet) => MOTION_SENSOR.test(fold(sensorOf(sheet))));
    if (timed.length === 0 || (!isExport && !complementEachOther(members, options))) {
      return members.map((sheet) => createRecording(sheet.table.path, false, [sheet], false));
    }
    for (const { table } of members.filter((sheet) => !timed.includes(sheet))) {
      options.warn(`${table.path}: skipped, since it has no time column to line it up with the other sensors`);
    }
    const isQualified = isOneFile || (isExport && timed.length > 1);
    const path = members.length === 1 && !isOneFile ? members[0].table.path : container;
    return createRecording(path, path === container && !isOneFile && !/\.zip$/i.test(path), timed, isQualified);
  });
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

/** The label of each recording. A folder of sensors counts as one file. */
export function labelsFromPaths(recordings: readonly Recording[], labelFrom: 'file' | 'folder'): string[] {
  const paths = recordings.map(({ path }) => resolve(path));
  // In data/walking/Gyroscope.csv, the folder that the user means is walking, not data.
  const areClassFolders = recordings.every(({ isFolder }) => isFolder) && new Set(paths.map(dirname)).size === 1;
  return paths.map((path) => {
    if (labelFrom === 'folder' && !areClassFolders) return basename(dirname(path)).replace(/\.zip$/i, '');
    const name = labelFrom === 'file' ? basename(path).split('.')[0] : basename(path);
    // The apps append the time of the recording to its name.
    return name.replace(/(?<=.)[ _-]\d{4}-\d\d-\d\d[ _]\d\d-\d\d-\d\d$/, '');
  });
}

function createRecording(path: string, isFolder: boolean, sheets: Sheet[], isQualified: boolean): Recording {
  const fields = sheets.flatMap((sheet) => {
    const sensor = sensorOf(sheet);
    const prefix = isQualified ? `${sensor}.` : '';
    return sheet.columns.map((column) => ({ name: prefix + column.name, sensor, sheet, column }));
  });
  return { path, isFolder, sheets, fields };
}

function sensorOf({ table }: Sheet): string {
  return table.sensor ?? basename(table.path).replace(/(\.\w+)?(\.gz)?$/i, '');
}

/** Files with times that measure different things, such as vibration.csv and temperature.csv. */
function complementEachOther(sheets: readonly Sheet[], { label = '', group = '' }: ReadOptions): boolean {
  if (sheets.length < 2 || sheets.some(({ time }) => time === undefined)) return false;
  const measured = sheets
    .flatMap(({ columns, time }) => columns.filter(({ role, index }) => role === 'number' && index !== time?.index))
    .map(({ name }) => fold(name))
    .filter((name) => name !== fold(label) && name !== fold(group));
  return new Set(measured).size === measured.length;
}
