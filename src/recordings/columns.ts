// Decides once, for all recordings, which columns are read.
import { closest, distance } from 'fastest-levenshtein';
import { quote, quoteAll, RecordingError } from './errors.ts';
import { fold } from './names.ts';
import type { ReadOptions } from './options.ts';
import { createFinder, type Field, type Recording, theOnly } from './recordings.ts';
import type { Role } from './roles.ts';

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

  const notes = [...leftOut].map(([why, names]) => `${quoteAll(names)} (${why})`);
  if (chosen.length === 0) {
    const problem = `no numeric column is left${notes.length > 0 ? ` after ${notes.join(', ')}` : ''}`;
    throw new RecordingError(recordings[0].path, `${problem}. Give files that have the same columns of numbers`);
  }
  for (const note of notes) options.warn(`left out ${note}`);
  return chosen;
}

export function select(recording: Recording, columns: readonly string[], options: ReadOptions): Selection {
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
  const isClock = matches.some(({ sheet, column }) => column.index === sheet.time?.index);
  const [{ name }] = matches;
  if ((isClock && signal) || name.endsWith('seconds_elapsed')) return '';
  if (isClock) return 'a time; --rate makes the rows raw samples, and --keep makes it a feature';
  if (anywhere('time', 'timelike', 'date')) return 'a time; --keep makes it a feature';
  // One short file may rise evenly by chance, but a counter does so in every file.
  if (anywhere('number')) return undefined;
  if (anywhere('id')) return 'an id, a counter or a label; --keep makes it a feature';
  if (anywhere('text')) return 'text';
  // A separator at the end of each line makes an empty column without a name.
  return /^f\d+$/.test(name) ? '' : 'empty';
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
