// What stands around the cells on every line: a serial monitor's time, a word such as "Accel:", brackets, a semicolon.
import { groups } from 'd3-array';
import { splitMonitorTime } from './line.ts';

export interface Wrapping {
  isMonitored: boolean;
  prefix: string;
  suffix: string;
}

/** Between spaces the word is a column like any other, and an accountant's (5) is a number. */
const PREFIX = /^\s*(?:\p{L}[^\d,;\t"]*[:=>]\s*)?[(<]?(?=[+-]?\.?\d[^,;\t)]*[,;\t])/u;
const SUFFIX = /(?<=\S)[)>]?;?$/;

/** Undefined for bare lines. */
export function findWrapping(lines: readonly string[]): Wrapping | undefined {
  const isUsual = (found: readonly unknown[]): boolean => found.length > lines.length / 2;
  const isMonitored = isUsual(lines.filter((line) => splitMonitorTime(line).time));
  const texts = lines.map((line) => (isMonitored ? splitMonitorTime(line).text : line).trimEnd());
  const usual = (affixes: string[]): string =>
    groups(affixes, (affix) => affix).find(([, same]) => isUsual(same))?.[0] ?? '';
  const prefix = usual(texts.map((text) => PREFIX.exec(text)?.[0].trimStart() ?? ''));
  let suffix = usual(texts.map((text) => SUFFIX.exec(text.slice(-3))?.[0] ?? ''));
  if (!/[(<]$/.test(prefix)) suffix = suffix.replace(/[)>]/, '');
  // A semicolon that also stands between cells is the separator.
  const separated = texts.filter((text) => text.slice(0, -1).includes(';'));
  if (isUsual(separated) || separated.some((text) => !text.endsWith(';'))) suffix = suffix.replace(';', '');
  return isMonitored || prefix || suffix ? { isMonitored, prefix, suffix } : undefined;
}

export function unwrap(line: string, { isMonitored, prefix, suffix }: Wrapping): { time: string; text: string } {
  let { time = '', text } = isMonitored ? splitMonitorTime(line) : { time: '', text: line };
  if (prefix && text.trimStart().startsWith(prefix)) text = text.trimStart().slice(prefix.length);
  if (suffix && text.trimEnd().endsWith(suffix)) text = text.trimEnd().slice(0, -suffix.length);
  return { time, text };
}
