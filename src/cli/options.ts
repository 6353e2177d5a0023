import { InvalidArgumentError } from 'commander';

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() !== '' && Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Expected a whole number ${range}.`);
  };
}

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Expected a number above 0.');
}

export function nonNegativeNumber(text: string): number {
  const value = Number(text);
  if (text.trim() !== '' && value >= 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Expected a number of at least 0.');
}

/** Items between commas. A flag that is repeated adds to its list. */
export function commaList<T>(parseItem: (text: string) => T): (text: string, before: T[] | undefined) => T[] {
  return (text, before = []) => [...before, ...text.split(',').map((item) => parseItem(item.trim()))];
}

export function parseTime(text: string, flag: string): number | string {
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  // Without a time of day, JavaScript would take a date for UTC.
  const ms = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(text.length === 10 ? `${text}T00:00` : text.replace(' ', 'T'))
    : Number.NaN;
  if (Number.isNaN(ms)) throw new Error(`${flag} must be a time such as 2026-01-31T09:30, or a number of milliseconds`);
  return new Date(ms).toISOString();
}
