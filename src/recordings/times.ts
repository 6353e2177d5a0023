// Times as people and loggers write them.
import { wordsOf } from './names.ts';

export const TIME_UNITS_MS = { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3, min: 6e4, h: 3.6e6, d: 8.64e7 } as const;
export const DAY_MS = TIME_UNITS_MS.d;
export type TimeUnit = keyof typeof TIME_UNITS_MS;

const UNIT_WORDS: [TimeUnit, RegExp][] = [
  ['ns', /\b(ns|nsec|nanosec|nanos|nanoseconds?)\b/],
  ['us', /(^| )([uµμ]s|usec|micros|microseconds?)\b/],
  ['ms', /\b(ms|msec|millis|milliseconds?)\b/],
  ['s', /\b(s|secs?|seconds?)\b/],
  ['min', /\b(min|minutes?)\b/],
  ['h', /\b(h|hours?)\b/],
  ['d', /\bdays?\b/],
];

const DATE = /(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})/.source;
const CLOCK = /(\d\d?):(\d\d)(?::(\d\d))?(?:[.,:](\d+))?/.source;
const ZONE = /(?:Z|UTC|GMT)?(?:([+-])(\d\d):?(\d\d)?)?/.source;
const MOMENT = new RegExp(`^(?:${DATE})?(?:(?:^|[T_, ]+)${CLOCK}\\s?([AP]M)? ?${ZONE})?$`, 'i');
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d:\d\d/i;

export function unitInName(name: string): TimeUnit | undefined {
  const words = wordsOf(name);
  return UNIT_WORDS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** The unit in which a number is a Unix time between 2000 and 2100. */
export function unitOfEpoch(value: number): TimeUnit | undefined {
  return (['s', 'ms', 'us', 'ns'] as const).find((unit) => {
    const timeMs = value * TIME_UNITS_MS[unit];
    return timeMs > Date.UTC(2000, 0) && timeMs < Date.UTC(2100, 0);
  });
}

/** Milliseconds since 1970 for a date, or since midnight for a time of day. A time without a zone is taken as UTC. */
export function parseMoment(cell: string, dayFirst: boolean): number | undefined {
  const text = cell.trim();
  const match = MOMENT.exec(text);
  if (!match || text === '') {
    const zoned = /(Z|UTC|GMT|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text} UTC`;
    return MONTH_NAME.test(text) ? Date.parse(zoned) || undefined : undefined;
  }
  const [, first, second, third, hours, minutes, seconds, fraction, half, sign, zoneHours, zoneMinutes] = match;
  const dateMs = first === undefined ? 0 : parseDate(first, Number(second), third, dayFirst);
  if (dateMs === undefined || hours === undefined) return dateMs;

  // Spreadsheets shorten a time with a fraction to minutes and seconds: 05:07.2.
  const [hour, minute, wholeSeconds] =
    seconds === undefined && fraction !== undefined ? [0, +hours, +minutes] : [+hours, +minutes, +(seconds ?? 0)];
  const hourOfDay = half === undefined ? hour : (hour % 12) + (/p/i.test(half) ? 12 : 0);
  const offsetMinutes = sign === undefined ? 0 : Number(`${sign}1`) * (60 * +zoneHours + +(zoneMinutes ?? 0));
  const fractionMs = fraction === undefined ? 0 : Number(`0.${fraction}e3`);
  return dateMs + ((hourOfDay * 60 + minute - offsetMinutes) * 60 + wholeSeconds) * 1000 + fractionMs;
}

/** Whether 01/02/2024 is in February: the reading that keeps these times closer together. Undefined if both do. */
export function isDayFirst(cells: readonly string[]): boolean | undefined {
  if (!cells.some((cell) => /^\s*\d\d?[-/]/.test(cell))) return true;
  const [dayFirstMs, monthFirstMs] = [true, false].map((dayFirst) => {
    const times = cells.map((cell) => parseMoment(cell, dayFirst) ?? Number.NaN);
    return Math.max(...times) - Math.min(...times) || 0;
  });
  if (dayFirstMs !== monthFirstMs) return dayFirstMs < monthFirstMs;
  return parseMoment(cells[0], true) === parseMoment(cells[0], false) ? true : undefined;
}

function parseDate(first: string, second: number, third: string, dayFirst: boolean): number | undefined {
  let [year, month, day] = [+first, second, +third];
  if (first.length < 4) {
    year = third.length < 4 ? 2000 + +third : +third;
    [month, day] = +first > 12 || (dayFirst && second <= 12) ? [second, +first] : [+first, second];
  }
  return month >= 1 && month <= 12 && day >= 1 && day <= 31 ? Date.UTC(year, month - 1, day) : undefined;
}
