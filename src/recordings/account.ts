// What was read from users' files, and what was not.
import { sum } from 'd3-array';
import { type SignalSpec, WINDOW_MIN } from '../signal/spec.ts';
import { quoteAll } from './errors.ts';
import { round } from './numbers.ts';
import { hasCaptures, type Plan } from './rows.ts';
import type { ClassTally, Tally } from './tally.ts';

export type ExampleKind = 'row' | 'window' | 'event';

export interface RecordingAccount {
  path: string;
  files: string[];
  /** Null when the rows are taken as evenly spaced, or their times do not matter. */
  clock: string | null;
  /** Rows a second. Null when nothing says. */
  rate: number | null;
  /** For a clock whose unit is not known: how far it advances with each row. */
  step?: number;
  /** Set when blank lines part it into so many recordings. */
  captures?: number;
  rows: number;
  skippedLines: number;
}

export interface ClassAccount extends Pick<ClassTally, 'rows' | 'examples'> {
  label: string;
}

export interface Account {
  recordings: RecordingAccount[];
  columns: readonly string[];
  /** What the classes' examples are. */
  examples: ExampleKind;
  classes: ClassAccount[];
  leftOut: {
    /** Lines of text that are no rows of a table. */
    lines: number;
    unlabelledRows: number;
    /** Labelled rows at the end of a run, or in one that is shorter than a window. */
    rowsInNoWindow: number;
    /** Examples in which every value is missing. */
    empty: number;
  };
  /** Set when a class has no example: why, and what to do. */
  lostClasses?: string;
}

export function accountOfRecording(plan: Plan, periodMs: number, rows: number): RecordingAccount {
  const { recording, sheets, clocks, isStrict } = plan;
  const [sheet] = sheets;
  const byFile = new Map(sheets.map(({ table: { path, lines } }) => [path, lines ? lines.expected + lines.stray : 0]));
  const isUnitUnknown = !isStrict && sheet.time !== undefined && !clocks.has(sheet);
  return {
    path: recording.path,
    files: [...byFile.keys()],
    clock: (clocks.has(sheet) || isUnitUnknown ? sheet.time?.name : undefined) ?? null,
    rate: periodMs > 0 ? round(1000 / periodMs) : null,
    ...(isUnitUnknown && sheet.time?.pace.step && { step: round(sheet.time.pace.step) }),
    ...(hasCaptures(plan, sheet) && { captures: sheet.captures?.count }),
    rows,
    skippedLines: sum(byFile.values()),
  };
}

export function accountOf(
  tally: Tally,
  { recordings, columns, examples }: Pick<Account, 'recordings' | 'columns' | 'examples'>,
  signal: SignalSpec | undefined,
): Account {
  const totals = [...tally.classes];
  const lost = totals.filter(([, { examples }]) => examples === 0);
  return {
    recordings,
    columns,
    examples,
    classes: totals.map(([label, { rows, examples }]) => ({ label, rows, examples })),
    leftOut: {
      lines: sum(recordings, ({ skippedLines }) => skippedLines),
      unlabelledRows: tally.unlabelledRows,
      rowsInNoWindow: examples === 'window' ? sum(totals, ([, { rows, rowsInWindows }]) => rows - rowsInWindows) : 0,
      empty: tally.empty,
    },
    ...(lost.length > 0 && { lostClasses: describeLost(lost, examples === 'window' ? signal : undefined) }),
  };
}

/** Speaks of the classes that were lost in the same way as the first. */
function describeLost(lost: [string, ClassTally][], signal: SignalSpec | undefined): string {
  const causeOf = ({ rows, rowsInWindows }: ClassTally): string =>
    rows === 0 ? 'rowless' : signal && rowsInWindows === 0 ? 'short' : 'empty';
  const cause = causeOf(lost[0][1]);
  const alike = lost.filter(([, total]) => causeOf(total) === cause);
  const [names, its] = [quoteAll(alike.map(([label]) => label)), alike.length > 1 ? 'their' : 'its'];
  const lead = `no example of ${names} is left`;
  const skip = `leave ${alike.length > 1 ? 'them' : 'it'} out with --skip-classes`;
  if (cause === 'rowless')
    return `${lead}, since ${its} spans cover no row. Check their times against the recordings', or ${skip}`;
  if (cause === 'empty' || !signal) return `${lead}, since all ${its} values are missing. Check the export, or ${skip}`;

  const { window, hop, rate } = signal;
  const longest = Math.floor((Math.min(...alike.map(([, { longestMs }]) => longestMs)) * rate) / 1000 + 1e-3);
  const why =
    longest < window
      ? `${its} longest run has ${longest} samples, and a window takes ${window}`
      : `no window of ${window} samples, cut every ${hop}, lies within one of ${its} runs`;
  const shorter =
    longest >= 2 * WINDOW_MIN
      ? `a shorter window such as --window ${2 ** Math.floor(Math.log2(Math.min(longest, window) / 1.5))}`
      : 'a shorter --window';
  return `${lead}, since ${why}. Give --events if such runs are short events, or ${shorter}, or ${skip}`;
}
