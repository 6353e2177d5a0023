// Which of the numbers that a sketch prints are the task's channels, and which is its clock, judged by its first lines.
import { greatest, groups, pairs } from 'd3-array';
import { counted } from '../../charts/numbers.ts';
import { quoteAll } from '../../recordings/errors.ts';
import type { PrintedLine } from '../../recordings/formats/line.ts';
import { fold } from '../../recordings/names.ts';

export type Sample = Extract<PrintedLine, { kind: 'sample' }>;

/** A channel of the task, or an entry of its vector. */
export interface Channel {
  name: string;
  /** It need not be in every sample. */
  isSlow: boolean;
}

export interface Layout {
  /** What a whole sample prints, in order. Bare numbers go by their place, as "0", "1" and so on. */
  keys: string[];
  isNamed: boolean;
  /** The task's channels that are printed. */
  channels: { name: string; key: string }[];
  clock: { key: string; name: string } | undefined;
  /** What the user should know of how the lines are taken. */
  remarks: string[];
}

export class LayoutError extends Error {}

/** The share of its steps in which a clock rises. A reset or a line that was cut makes up the rest. */
const RISING_SHARE = 0.85;

/** `columns` names the printed values by their place, whatever the sketch calls them. Throws a `LayoutError`. */
export function findLayout(lines: readonly PrintedLine[], task: readonly Channel[], columns?: string[]): Layout {
  const samples = lines.filter((line) => line.kind === 'sample');
  const { keys, isNamed } = usualKeys(samples, task[0].name);
  if (columns && columns.length !== keys.length) {
    throw new LayoutError(
      `--columns has ${counted(columns.length, 'name')}, but a sample has ${counted(keys.length, 'number')}`,
    );
  }
  const names = columns ?? (isNamed ? keys : headerOf(lines, keys.length, task));
  const nameOf = (key: string): string => names?.[keys.indexOf(key)] ?? `number ${Number(key) + 1}`;
  const matches = task.map(({ name }) => names && keys[placeOf(name, names)]);

  const spare = matches.some(Boolean) || keys.length > task.length ? keys.filter((key) => !matches.includes(key)) : [];
  const clockKey = spare.find((key) => (names || key === keys[0] || key === keys.at(-1)) && rises(samples, key));
  const measured = keys.filter((key) => key !== clockKey);
  const isInOrder =
    !columns &&
    measured.length === task.length &&
    matches.every((key, at) => key === undefined || key === measured[at]);
  if (!isInOrder && !matches.some(Boolean)) throw new LayoutError(whyUnmatched(measured.length, names, task));

  const channels = task.flatMap(({ name, isSlow }, at) => {
    const key = isInOrder ? measured[at] : (matches[at] ?? (isNamed && isSlow ? name : undefined));
    return key === undefined ? [] : { name, key };
  });
  const unused = measured.filter((key) => !channels.some((channel) => channel.key === key)).map(nameOf);
  const absent = task.filter(({ name }) => !channels.some((channel) => channel.name === name)).map(({ name }) => name);
  const remarks = [
    names &&
      isInOrder &&
      matches.includes(undefined) &&
      `${quoteAll(measured.map(nameOf))} are taken as the task's ${quoteAll(task.map(({ name }) => name))}, in order`,
    unused.length > 0 && `left out, since the task has no such channel: ${quoteAll(unused)}`,
    absent.length > 0 && `not printed, and so missing: ${quoteAll(absent)}`,
  ].filter((remark) => typeof remark === 'string');
  const clock = clockKey === undefined ? undefined : { key: clockKey, name: nameOf(clockKey) };
  return { keys, isNamed, channels, clock, remarks };
}

export function keysOf({ names, values }: Sample): string[] {
  return names ?? values.map((_, at) => String(at));
}

/** Chatter and half lines are rare. Named values may be spread over several kinds of line, which are then as common. */
function usualKeys(samples: readonly Sample[], firstChannel: string): Pick<Layout, 'keys' | 'isNamed'> {
  const shapes = groups(samples, (sample) => keysOf(sample).join('\n')).map(([, alike]) => alike);
  const usual = greatest(shapes, (alike) => alike.length + alike[0].values.length / (alike[0].values.length + 1));
  if (!usual) throw new LayoutError('no line is made of numbers');
  if (!usual[0].names) return { keys: keysOf(usual[0]), isNamed: false };
  const common = shapes.filter(
    (alike) => alike === usual || (alike[0].names && alike.length > Math.max(1, 0.75 * usual.length)),
  );
  // The port may have been opened between two lines of one sample.
  const lineKeys = common.map(([sample]) => keysOf(sample));
  const first = Math.max(
    0,
    lineKeys.findIndex((keys) => placeOf(firstChannel, keys) >= 0),
  );
  return { keys: [...new Set([...lineKeys.slice(first), ...lineKeys.slice(0, first)].flat())], isNamed: true };
}

function headerOf(lines: readonly PrintedLine[], width: number, task: readonly Channel[]): string[] | undefined {
  return lines
    .flatMap((line) => (line.kind === 'text' ? [line.words.filter((word) => !/^[([]/.test(word))] : []))
    .findLast((words) => words.length === width && task.some(({ name }) => placeOf(name, words) >= 0));
}

/** "aX" and "ax (g)" are the channel "ax". */
function placeOf(channel: string, names: readonly string[]): number {
  const exact = names.indexOf(channel);
  return exact >= 0 ? exact : names.findIndex((name) => fold(name.replace(/\s*[([].*/, '')) === fold(channel));
}

function rises(samples: readonly Sample[], key: string): boolean {
  const values = samples
    .map((sample) => sample.values[keysOf(sample).indexOf(key)])
    .filter((value) => value !== undefined);
  const steps = pairs(values, (before, after) => after - before);
  return steps.length > 0 && steps.filter((step) => step > 0).length >= RISING_SHARE * steps.length;
}

function whyUnmatched(count: number, names: readonly string[] | undefined, task: readonly Channel[]): string {
  const printed = names ? quoteAll(names) : counted(count, 'number');
  const wanted = `${counted(task.length, 'channel')}, ${quoteAll(task.map(({ name }) => name))}`;
  return `a sample has ${printed}, but the task has ${wanted}. Say which is which with --columns`;
}
