// Decides once, for all recordings, which columns are read.
import { closest, distance } from 'fastest-levenshtein';
import { quote, quoteAll, RecordingError } from './errors.ts';
import { MONITOR_COLUMN } from './formats/table.ts';
import { fold } from './names.ts';
import type { ReadOptions } from './options.ts';
import { createFinder, type Field, type Recording, theOnly } from './recordings.ts';
import type { Role } from './roles.ts';
import { measuredColumns } from './survey.ts';

/** Where one recording keeps what is to be read. */
export interface Selection {
  recording: Recording;
  /** One for each column. Undefined is all zeros, in a sparse file. */
  values: (Field | undefined)[];
  labels: Field[];
  groups: Field[];
}

/** The numeric columns that every recording has, in the order of the first. */
export function chooseColumns(recordings: readonly Recording[], options: ReadOptions): string[] {
  const finders = recordings.map(createFinder);
  checkNamesExist(recordings, [...(options.ignore ?? []), ...(options.keep ?? [])]);

  // The same column may be spelled differently in two files, or be empty in one of them.
  const claimed = new Set<Field>();
  const chosen: string[] = [];
  const leftOut = new Map<string, string[]>();
  for (const [own, recording] of recordings.entries()) {
    const reserved = new Set([options.label, options.group].flatMap((name) => (name ? finders[own](name) : [])));
    for (const field of recording.fields) {
      if (claimed.has(field) || reserved.has(field) || isNamedIn(options.ignore, field)) continue;
      const matches = finders.map((find, at) => (at === own ? [field] : find(field.name)));
      for (const match of matches.flat()) claimed.add(match);
      const lacking = recordings.find((other, at) => matches[at].length === 0 && !isImplicitZero(other, field.name));
      const reason = isNamedIn(options.keep, field) ? undefined : whyExcluded(matches.flat(), options);
      if (reason === undefined && !lacking) chosen.push(field.name);
      else if (reason !== '') {
        const why = reason ?? `not in ${lacking?.path}`;
        leftOut.set(why, [...(leftOut.get(why) ?? []), field.name]);
      }
    }
  }

  const notes = [...leftOut].map(([why, names]) => `${quoteAll([...new Set(names)])} (${why})`);
  if (chosen.length === 0) throw new RecordingError(recordings[0].path, whyNothingIsLeft(recordings, options));
  for (const note of notes) options.warn(`left out ${note}`);
  return chosen;
}

export function select(
  recording: Recording,
  columns: readonly string[],
  options: Pick<ReadOptions, 'label' | 'group'>,
): Selection {
  const find = createFinder(recording);
  const values = columns.map((name) => theOnly(recording, name, find(name)));
  const absent = columns.filter((name, at) => !values[at] && !isImplicitZero(recording, name));
  if (absent.length > 0) throw noSuchColumn(recording, absent);

  const required = (name: string | undefined): Field[] => {
    const matches = name === undefined ? [] : find(name);
    if (name !== undefined && matches.length === 0) throw noSuchColumn(recording, [name]);
    return matches;
  };
  return { recording, values, labels: required(options.label), groups: required(options.group) };
}

/** Why a column is no feature: undefined if it is one, and empty if that goes without saying. */
function whyExcluded(matches: readonly Field[], { signal }: ReadOptions): string | undefined {
  const anywhere = (...roles: Role[]): boolean => matches.some(({ column }) => roles.includes(column.role));
  const isClock = matches.some(({ sheet, column }) =>
    [sheet.time?.index, sheet.time?.dateIndex].includes(column.index),
  );
  const [{ name }] = matches;
  if ((isClock && signal) || name.endsWith('seconds_elapsed') || name === MONITOR_COLUMN) return '';
  if (isClock) return 'a time; --rate makes the rows raw samples, and --keep makes it a feature';
  if (anywhere('time', 'timelike', 'date')) return 'a time; --keep makes it a feature';
  // One short file may rise evenly by chance, but a counter does so in every file.
  if (anywhere('number')) return undefined;
  if (anywhere('id', 'rising')) return 'an id, a counter or a label; --keep makes it a feature';
  if (anywhere('text')) return 'text';
  // A separator at the end of each line makes an empty column without a name.
  return /^f\d+$/.test(name) ? '' : 'empty';
}

function whyNothingIsLeft(recordings: readonly Recording[], options: ReadOptions): string {
  const measuredIn = ({ fields }: Recording): Field[] =>
    fields.filter(({ sheet, column }) => measuredColumns(sheet, options).includes(column));
  const namesOf = (fields: Field[]): string => quoteAll(fields.map(({ name }) => name));
  const [first] = recordings;
  const measured = measuredIn(first);
  const kept = measured.filter((field) => !isNamedIn(options.ignore, field));
  const other = recordings.find((recording) => kept.some(({ name }) => createFinder(recording)(name).length === 0));
  if (other) {
    const theirs = measuredIn(other).length > 0 ? namesOf(measuredIn(other)) : 'no numbers';
    const cure =
      'Give the same columns the same names. Files of different sensors are joined only if their times overlap';
    return `the files share no column of numbers: it has ${namesOf(kept)}, and ${other.path} has ${theirs}. ${cure}`;
  }
  if (measured.length > 0) return `--ignore leaves out all its columns of numbers: ${namesOf(measured)}. Ignore fewer`;

  const inRole = (...roles: Role[]): Field[] => first.fields.filter(({ column }) => roles.includes(column.role));
  const texts = inRole('text').filter((field) => !isNamedIn([options.label ?? '', options.group ?? ''], field));
  const withDigits = texts.find(({ column }) => /^\W*\d|\d\W*$/.test(column.firstCell));
  if (withDigits) {
    const example = `${quote(withDigits.column.firstCell)} in column ${quote(withDigits.name)}`;
    return `its cells hold text around their numbers, such as ${example}. Write one bare number in each cell, with commas, semicolons, tabs or spaces between them`;
  }
  const numbered = inRole('time', 'timelike', 'date', 'rising', 'id', 'number');
  if (numbered.length > 0) {
    return `its only numbers are times, ids, labels or groups: ${namesOf(numbered)}. If one is a measurement, name it in --keep`;
  }
  return texts.length > 0
    ? `it holds only text, in ${namesOf(texts)}. Whittle learns from numbers`
    : `its columns ${namesOf(inRole('empty'))} are empty. Export it again`;
}

function isNamedIn(names: readonly string[] = [], { name, sensor, column }: Field): boolean {
  const spellings = [name, column.name, `${sensor}.${column.name}`, ...(name === column.name ? [] : [sensor])];
  return names.some((given) => spellings.some((spelling) => fold(spelling) === fold(given)));
}

/** A misspelt name in --ignore would let the very column in that was meant to stay out. */
function checkNamesExist(recordings: readonly Recording[], names: readonly string[]): void {
  const unknown = names.filter(
    (name) => !recordings.some(({ fields }) => fields.some((field) => isNamedIn([name], field))),
  );
  if (unknown.length > 0) throw noSuchColumn(recordings[0], unknown);
}

function isImplicitZero({ sheets }: Recording, name: string): boolean {
  return sheets[0].table.nameless === 'sparse' && /^f\d+$/.test(name);
}

function noSuchColumn({ path, fields, sheets }: Recording, absent: readonly string[]): RecordingError {
  const names = fields.map(({ name }) => name);
  const nearest = closest(absent[0], names);
  const isNear = distance(absent[0], nearest) <= absent[0].length / 3;
  const advice = sheets[0].table.nameless
    ? `It has no header, so its columns are called ${quoteAll(names)}. Add a header row`
    : `It has ${quoteAll(names)}. ${isNear ? `Is it ${quote(nearest)}? ` : ''}Correct the name, or add the column`;
  return new RecordingError(path, `no column ${quoteAll(absent)}. ${advice}`);
}
