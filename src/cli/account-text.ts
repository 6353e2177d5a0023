// What was read from users' files, as lines for the terminal.
import { basename } from 'node:path';
import { extent, sum } from 'd3-array';
import { counted, figure } from '../charts/numbers.ts';
import type { Account, RecordingAccount } from '../recordings/account.ts';
import { printable, quote, quoteAll } from '../recordings/errors.ts';
import { round } from '../recordings/numbers.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { layOut } from './table.ts';

const RECORDINGS_LISTED = 40;

/** The short form, which `train` and `evaluate` print. */
export function summariseAccount(account: Account | undefined): string[] {
  if (!account) return [];
  const { recordings, examples, columns } = account;
  const read = `${countRecordings(recordings)} of ${counted(
    sum(recordings, ({ rows }) => rows),
    'row',
  )}`;
  const details =
    examples === 'row'
      ? `, with ${counted(columns.length, 'column')}`
      : ` ${describeClocks(recordings)}, with ${describeChannels(columns)}`;
  const leftOut = describeLeftOut(account);
  return [`Read      ${read}${details}`, ...(leftOut.length > 0 ? [`Left out  ${leftOut.join('; ')}`] : [])].map(
    printable,
  );
}

/** The long form. `notes` are the warnings that reading gave. */
export function describeAccount(account: Account, signal: SignalSpec | undefined, notes: readonly string[]): string[] {
  const { recordings, columns, classes, examples, lostClasses } = account;
  const recordingRows = recordings.slice(0, RECORDINGS_LISTED).map((recording, at) => ({
    name: `${at + 1}`,
    figures: [figure(recording.rows), recording.rate === null ? '–' : figure(recording.rate)],
    remark: `${recording.path}: ${describeRecording(recording)}`,
  }));
  const more = recordings.length - recordingRows.length;
  const classRows = classes.map(({ label, rows, examples }) => ({
    name: label,
    figures: [figure(rows), figure(examples)],
  }));
  const heading = { row: 'Examples', window: 'Windows', event: 'Events' }[examples];
  const cutting =
    examples === 'window' && signal ? `windows of ${signal.window} samples, cut every ${signal.hop}` : 'events';
  const leftOut = [...describeLeftOut(account), ...notes];
  const paragraphs = [
    [
      `Read      ${countRecordings(recordings)} of ${counted(
        sum(recordings, ({ rows }) => rows),
        'row',
      )}`,
      signal
        ? `As        ${cutting}, at ${figure(signal.rate)} Hz`
        : 'As        a table, in which each row is an example. --rate makes the rows raw samples',
      `${signal ? 'Channels' : 'Columns '}  ${columns.length > 64 ? quoteAll(columns) : columns.join(', ')}`,
    ],
    [
      ...layOut({ headings: ['Recording', 'Rows', 'Hz'], rows: recordingRows }),
      ...(more > 0 ? [`and ${more} more, which --json lists`] : []),
    ],
    classes.length > 0
      ? layOut({ headings: ['Class', 'Rows', heading], rows: classRows })
      : ['Nothing is labelled. See --label, --label-from and --labels.'],
    leftOut.length > 0 ? ['Left out or assumed:', ...leftOut.map((line) => `- ${line}`)] : ['Nothing is left out.'],
    lostClasses ? [`Training would stop: ${lostClasses}.`] : [],
  ];
  return paragraphs
    .filter(({ length }) => length > 0)
    .flatMap((lines, at) => [...(at > 0 ? [''] : []), ...lines.map(printable)]);
}

function countRecordings(recordings: readonly RecordingAccount[]): string {
  return counted(
    sum(recordings, ({ captures = 1 }) => captures),
    'recording',
  );
}

function describeChannels(columns: readonly string[]): string {
  return `${counted(columns.length, 'channel')}${columns.join().length > 80 ? '' : `: ${columns.join(', ')}`}`;
}

function describeClocks(recordings: readonly RecordingAccount[]): string {
  const rates = (some: RecordingAccount[]): string =>
    [...new Set(extent(some, ({ rate }) => rate))].map((rate) => figure(rate ?? 0)).join(' to ');
  const timed = recordings.filter(({ clock }) => clock !== null);
  const untimed = recordings.filter(({ clock }) => clock === null);
  const names = quoteAll([...new Set(timed.map(({ clock }) => clock as string))]);
  return [
    ...(timed.length > 0 ? [`at ${rates(timed)} Hz by ${names}`] : []),
    ...(untimed.length > 0 ? [`without a clock, taken as ${rates(untimed)} Hz`] : []),
  ].join(', or ');
}

function describeRecording({ clock, step, files, captures }: RecordingAccount): string {
  const unit =
    step === undefined
      ? ''
      : `, which advances by ${figure(step)} a row: ${figure(round(1 / step))} Hz if it counts seconds`;
  return [
    clock === null ? 'no clock' : `clock ${quote(clock)}${unit}`,
    ...(files.length > 1 ? [`joins ${files.map((path) => basename(path)).join(', ')}`] : []),
    ...(captures ? [`${captures} captures between blank lines`] : []),
  ].join('; ');
}

function describeLeftOut({ leftOut, examples, classes }: Account): string[] {
  const { lines, unlabelledRows, rowsInNoWindow, empty } = leftOut;
  const parts: [number, string][] = [
    [lines, `${counted(lines, 'skipped line')} outside the tables`],
    // For events, those are the background.
    [
      examples === 'event' || classes.length === 0 ? 0 : unlabelledRows,
      `${counted(unlabelledRows, 'row')} without a label`,
    ],
    [rowsInNoWindow, `${counted(rowsInNoWindow, 'labelled row')} where no whole window fits`],
    [empty, `${counted(empty, examples)} without any value`],
  ];
  return parts.filter(([count]) => count > 0).map(([, text]) => text);
}
