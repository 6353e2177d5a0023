// Numbers as text, the same in the terminal, the report and the dashboard.

/** So that equal shares round alike, however they were summed. */
const ROUNDING_SLACK = 1e-12;

/** A missing share is a dash. */
export function percent(share: number | null | undefined, decimals = 1): string {
  return typeof share === 'number' ? `${(100 * (share + ROUNDING_SLACK)).toFixed(decimals)}%` : '–';
}

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 12 });
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** For a measured value, of which more digits would claim too much. */
export function roughly(value: number): string {
  return figure(Number(value.toPrecision(value < 10 ? 2 : 3)));
}
