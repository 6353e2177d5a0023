// Lays spans over a recording: which are its own, what their times mean on its clock, and which label a row gets.
import { dirname, resolve, sep } from 'node:path';
import { bisectRight, greatest, groups, max, min } from 'd3-array';
import { quote, RecordingError } from './errors.ts';
import { lastTimeOf } from './extent.ts';
import { fold, stemOf } from './names.ts';
import type { Recording } from './recordings.ts';
import type { Plan, Row } from './rows.ts';
import type { Span, SpanFile } from './spans.ts';
import { takeNamesOf } from './takes.ts';
import { DAY_MS, TIME_UNITS_MS } from './times.ts';

/** A span's time t is `originMs + unitMs * t` on the recording's clock. */
interface Reading {
  unitMs: number;
  originMs: number;
  said: string;
}

/** Times that were written with a few decimals have to fall on the right side of a border. */
const SLACK_MS = 1e-3;

/** For each recording, the spans that are about it. With `isOnlyFile`, where the file lies says nothing. */
export function assignSpans(
  recordings: readonly Recording[],
  files: readonly SpanFile[],
  isOnlyFile: boolean,
): (SpanFile | undefined)[] {
  const takeNames = new Map([
    ...takeNamesOf(recordings.map(({ sheets }) => sheets[0])),
    ...takeNamesOf(files.map(({ sheet }) => sheet)),
  ]);
  const assigned = recordings.map((recording) => {
    const folder = folderOf(recording.sheets[0].table.path);
    const beside = files.filter(({ sheet }) => folderOf(sheet.table.path) === folder);
    const near = beside.length > 0 ? beside : files;
    const isAbove = ({ sheet }: SpanFile): boolean => (folder + sep).startsWith(folderOf(sheet.table.path) + sep);
    const file =
      near.length === 1 && (isOnlyFile || isAbove(near[0]) || near[0].spans[0].file !== undefined)
        ? near[0]
        : (near.find(({ sheet }) => isNamedAfter(sheet.table.path, recording)) ??
          near.find(
            ({ sheet }) => takeNames.get(sheet) && takeNames.get(sheet) === takeNames.get(recording.sheets[0]),
          ));
    return (
      file && { ...file, spans: file.spans.filter((span) => span.file === undefined || isCalled(recording, span.file)) }
    );
  });

  const shared = recordings.flatMap((recording, at) => {
    const file = assigned[at];
    return file && file.spans.length > 0 && file.spans[0].file === undefined && file.spans[0].group === undefined
      ? { recording, file }
      : [];
  });
  for (const [, same] of groups(shared, ({ file }) => file.sheet)) {
    const fromZero = same.filter(({ recording }) => !((recording.sheets[0].time?.first ?? 0) > 1));
    if (fromZero.length < 2) continue;
    const problem = `its spans could be about ${fromZero[0].recording.path} or ${fromZero[1].recording.path}`;
    throw new RecordingError(
      same[0].file.sheet.table.path,
      `${problem}. Add a column "file" that says which, or give each a file of labels`,
    );
  }
  return assigned;
}

function folderOf(path: string): string {
  return dirname(resolve(path));
}

/** As "run1_labels.csv" is after "run1.csv", and not after "run10.csv". */
function isNamedAfter(path: string, { name }: Recording): boolean {
  const wordsIn = (text: string): string =>
    ` ${text
      .toLowerCase()
      .split(/[^\p{L}\d]+/u)
      .join(' ')} `;
  return wordsIn(stemOf(path)).includes(wordsIn(stemOf(name)));
}

/** With or without its folders and its extension. */
function isCalled({ path, sheets }: Recording, name: string): boolean {
  const slashed = (text: string): string =>
    `/${fold(text)
      .replaceAll('\\', '/')
      .replace(/^\.?\//, '')}`;
  return [path, ...sheets.map(({ table }) => table.path)]
    .flatMap((own) => [resolve(own), resolve(dirname(own), stemOf(own))])
    .some((own) => slashed(own).endsWith(slashed(name)));
}

export async function createLabeller(plan: Plan, file: SpanFile): Promise<(row: Row) => string | undefined> {
  const byRow = file.unit === 'row' || (plan.clocks.size === 0 && Number.isNaN(plan.taskPeriodMs));
  const reading = byRow ? undefined : await chooseReading(plan, file);
  const place = (time: number): number => (reading ? reading.originMs + reading.unitMs * time : time);
  const lookups = new Map(
    groups(file.spans, ({ group }) => group && plan.spellGroup(group)).map(([group, spans]) => {
      const placed = spans.map((span) => ({ ...span, from: place(span.from), to: place(span.to) + Number(byRow) }));
      return [group, createLookup(placed, plan, file)];
    }),
  );
  const placeOf = ({ number, timeMs }: Row): number => {
    if (byRow) return number;
    return plan.clocks.size > 0 ? timeMs : (number - 1) * plan.taskPeriodMs;
  };
  return (row) => (lookups.get(row.group) ?? lookups.get(undefined))?.(placeOf(row) + SLACK_MS);
}

/** The first reading that covers at least half as much of the recording as the best. Any but the plainest is said aloud. */
async function chooseReading(plan: Plan, { sheet: { table }, spans, unit, hasShortTimes }: SpanFile): Promise<Reading> {
  const sheet = greatest(plan.sheets, ({ surveyed }) => surveyed) ?? plan.sheets[0];
  const clock = plan.clocks.get(sheet);
  const firstMs = clock && sheet.time ? sheet.time.first * clock.unitMs : 0;
  const lastMs = clock
    ? (await lastTimeOf(sheet)) * clock.unitMs
    : (await lastTimeOf({ ...sheet, time: undefined })) * plan.taskPeriodMs;

  const own = clock && !table.nameless ? [{ unitMs: clock.unitMs, name: 'the unit of the clock' }] : [];
  const named = (name: keyof typeof TIME_UNITS_MS): (typeof own)[number] => ({ unitMs: TIME_UNITS_MS[name], name });
  const guessed = [
    ...own,
    ...(['s', 'ms', 'us', 'ns'] as const).map(named),
    ...(clock ? [] : [{ unitMs: plan.taskPeriodMs, name: 'samples' }]),
  ];
  const short = hasShortTimes ? [{ unitMs: 1 / 60, name: 'minutes and seconds' }] : [];
  const units = unit && unit !== 'row' ? [named(unit), ...short] : guessed;
  const origins = [
    { originMs: 0, from: '' },
    { originMs: firstMs, from: ' from the start of the recording' },
    ...(unit === 'ms' ? [{ originMs: firstMs - (firstMs % DAY_MS), from: ' from midnight' }] : []),
  ];
  const readings = units.flatMap(({ unitMs, name }) =>
    origins.map(({ originMs, from }) => ({ unitMs, originMs, said: name + from })),
  );

  const times = spans.flatMap(({ from, to }) => [from, to]).filter(Number.isFinite);
  const fits = readings.map(({ unitMs, originMs }) => {
    const [fromMs, toMs] = [min(times) ?? 0, max(times) ?? 0].map((time) => originMs + unitMs * time);
    const shared = Math.min(toMs, lastMs) - Math.max(fromMs, firstMs);
    return Math.max(0, shared) / (Math.max(toMs, lastMs) - Math.min(fromMs, firstMs)) || 0;
  });
  const chosen = fits.findIndex((fit) => fit >= Math.max(...fits) / 2);
  if (chosen > 0)
    plan.warn(
      `${table.path}: its times are taken to be in ${readings[chosen].said}. If they are not, name the unit, as in start_ms`,
    );
  return readings[chosen];
}

/** Where spans of different classes overlap, there is no label. */
function createLookup(spans: readonly Span[], plan: Plan, { sheet }: SpanFile): (place: number) => string | undefined {
  const borders = spans
    .flatMap(({ from, to, label: text }) => {
      const label = plan.spellLabel(text);
      return label === undefined || to === from
        ? []
        : [
            { place: from, label, change: 1 },
            { place: to, label, change: -1 },
          ];
    })
    .sort((a, b) => a.place - b.place || a.change - b.change);
  const open = new Map<string, number>();
  const labels = borders.map(({ label, change }) => {
    const count = (open.get(label) ?? 0) + change;
    if (count > 0) open.set(label, count);
    else open.delete(label);
    const [first, second] = open.keys();
    if (second)
      plan.warn(`${sheet.table.path}: spans of ${quote(first)} and ${quote(second)} overlap, and have no label there`);
    return second ? undefined : first;
  });
  const places = borders.map(({ place }) => place);
  return (place) => labels[bisectRight(places, place) - 1];
}
