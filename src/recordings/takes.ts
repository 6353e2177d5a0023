// Which files of one folder were recorded together: those that measure different things at the same time.
import { greatest, groups, max, sum } from 'd3-array';
import { lastTimeOf } from './extent.ts';
import { fold, sensorWordIn, stemOf } from './names.ts';
import type { ReadOptions } from './options.ts';
import { measuredColumns, type Sheet } from './survey.ts';
import { TIME_UNITS_MS, unitOfEpoch } from './times.ts';
import { GAP_PERIODS } from './timing.ts';

export interface Takes {
  /** Each is the files of one recording. */
  takes: Sheet[][];
  /** Set where columns have to be told apart by their sensor. */
  sensorOf?: (sheet: Sheet) => string;
}

/** Files that measure the same thing. */
interface Kind {
  columns: string[];
  /** The motion sensor that their names speak of. */
  sensor: string | undefined;
  sheets: Sheet[];
}

/** What apps call the files of an export. Columns of such files are always named after them. */
const EXPORTED_SENSOR =
  /^((linear|total)_?)?(acc|accel|accelerometer|acceleration|gyro?|gyroscope|gravity|magnetometer)$/;

export async function findTakes(sheets: Sheet[], options: ReadOptions): Promise<Takes> {
  const timed = sheets.filter(({ time }) => time !== undefined);
  const kinds = kindsOf(timed, options);
  const alone = { takes: sheets.map((sheet) => [sheet]) };
  if (isExport(timed, kinds)) {
    const together = greatest(await overlapping(timed, options), (some) => sum(some, ({ surveyed }) => surveyed)) ?? [];
    for (const { table, time } of sheets.filter((sheet) => !together.includes(sheet))) {
      const why = time
        ? "its times do not overlap with the other sensors'"
        : 'it has no time column to line it up with the other sensors';
      options.warn(`${table.path}: skipped, since ${why}`);
    }
    return { takes: [together], sensorOf: timed.length > 1 ? ({ table }) => stemOf(table.path) : undefined };
  }
  const collide = (a: Kind, b: Kind): boolean => a !== b && a.columns.some((name) => b.columns.includes(name));
  const colliding = kinds.filter((a) => kinds.some((b) => collide(a, b)));
  const sensors = new Set(colliding.map(({ sensor }) => sensor && fold(sensor)).filter(Boolean));
  if (timed.length < sheets.length || kinds.length < 2 || sensors.size < colliding.length) return alone;

  const kindOf = new Map(kinds.flatMap((kind) => kind.sheets.map((sheet) => [sheet, kind] as const)));
  const isTake = (some: Sheet[]): boolean => new Set(some.map((sheet) => kindOf.get(sheet))).size === some.length;
  const takeNames = new Map(kinds.flatMap((kind) => takeNamesOf(kind.sheets)));
  // Clocks that start at 0 for each take all overlap, and then only the names tell the takes apart.
  const takes = (await overlapping(timed, options))
    .flatMap((some) => (isTake(some) ? [some] : groups(some, (sheet) => takeNames.get(sheet)).map(([, same]) => same)))
    .flatMap((some) => (isTake(some) ? [some] : some.map((sheet) => [sheet])));
  if (takes.length === sheets.length) return alone;
  const sensorOf = (sheet: Sheet): string => kindOf.get(sheet)?.sensor ?? '';
  return { takes, sensorOf: colliding.length > 0 ? sensorOf : undefined };
}

/** For each file, the words of its name that the other files lack at its start and at its end. */
export function takeNamesOf(sheets: readonly Sheet[]): [Sheet, string][] {
  if (sheets.length === 0) return [];
  const names = sheets.map(({ table }) => fold(stemOf(table.path).replace(/\s/g, '_')).match(/\p{L}+|\d+/gu) ?? []);
  const sharedCount = (wordAt: (words: string[], place: number) => string | undefined): number => {
    let count = 0;
    while (wordAt(names[0], count) && names.every((words) => wordAt(words, count) === wordAt(names[0], count))) count++;
    return count;
  };
  const [start, end] = [sharedCount((words, at) => words[at]), sharedCount((words, at) => words.at(-1 - at))];
  return sheets.map((sheet, at) => [sheet, names[at].slice(start, names[at].length - end).join(' ')]);
}

/** Files with the same columns measure the same thing, unless each is named after a sensor. */
function kindsOf(sheets: readonly Sheet[], options: ReadOptions): Kind[] {
  const columnsOf = (sheet: Sheet): string[] =>
    measuredColumns(sheet, options)
      .map(({ name }) => fold(name))
      .sort();
  const sensorOf = ({ table }: Sheet): string | undefined => sensorWordIn(stemOf(table.path));
  return groups(sheets, (sheet) => columnsOf(sheet).join()).flatMap(([, alike]) => {
    const columns = columnsOf(alike[0]);
    if (!alike.every(sensorOf)) return { columns, sensor: undefined, sheets: alike };
    return groups(alike, (sheet) => sensorOf(sheet)?.toLowerCase()).map(([, same]) => ({
      columns,
      sensor: sensorOf(same[0]),
      sheets: same,
    }));
  });
}

/** A class may be called "acceleration". It is taken for a sensor unless its columns are those of files that are none. */
function isExport(sheets: readonly Sheet[], kinds: readonly Kind[]): boolean {
  const named = sheets.filter(({ table }) => EXPORTED_SENSOR.test(fold(stemOf(table.path))));
  if (named.length !== 1) return named.length > 1;
  const own = kinds.find((kind) => kind.sheets.includes(named[0])) as Kind;
  return own.sheets.length === 1;
}

/** Sets of sheets whose times overlap, in the order of the sheets. */
async function overlapping(sheets: readonly Sheet[], options: ReadOptions): Promise<Sheet[][]> {
  const units = sheets.map(({ time }) => time?.unit ?? unitOfEpoch(time?.first ?? 0));
  // A clock in an unknown unit can be compared only with another of its sort.
  if (units.some(Boolean) && !units.every(Boolean)) return [[...sheets]];
  const scales = units.map((unit) => (unit ? TIME_UNITS_MS[unit] : 1));
  const starts = sheets.map(({ time }, at) => (time?.first || 0) * scales[at]);
  const latestStart = max(starts) ?? 0;

  const sets: number[][] = [];
  let reach = Number.NEGATIVE_INFINITY;
  for (const at of [...starts.keys()].sort((a, b) => starts[a] - starts[b])) {
    if (starts[at] > reach) sets.push([]);
    sets.at(-1)?.push(at);
    const sheet = sheets[at];
    // A label, or a lone reading, holds from then on.
    const step = (measuredColumns(sheet, options).length > 0 && sheet.time?.pace.step) || Number.POSITIVE_INFINITY;
    if (reach < latestStart)
      reach = Math.max(reach, ((await lastTimeOf(sheet, latestStart / scales[at])) + GAP_PERIODS * step) * scales[at]);
  }
  const inOrder = sets.map((set) => set.sort((a, b) => a - b)).sort((a, b) => a[0] - b[0]);
  return inOrder.map((set) => set.map((at) => sheets[at]));
}
