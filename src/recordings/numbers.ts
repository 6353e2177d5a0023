// Numbers as people and spreadsheets write them.

export type DecimalMark = '.' | ',';

/** Arduino prints `ovf` for a float that is too large, Windows `-nan(ind)`, and Home Assistant writes `unknown` and `unavailable`. */
const MISSING =
  /^(|-+|[?.–—]|[+−–-]?(nan|nan\(ind\)|1\.#(inf|ind|qnan)|inf|infinity|∞)|ovf|na|n\/a|null|none|nil|unknown|unavailable|#[a-z/0]+[!?]?)$/i;
const PLAIN = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?$/;
/** 1,234 is a little over one in Berlin and over a thousand in Boston. */
const TWO_READINGS = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;

/** The cell's value: NaN if it is missing, and undefined if it is no number or could be two. */
export function parseNumber(cell: string, mark: DecimalMark | undefined): number | undefined {
  if (cell === '') return Number.NaN;
  if (mark !== ',' || !cell.includes('.')) {
    const value = Number(mark === ',' ? cell.replace(',', '.') : cell);
    // Number reads spaces as 0.
    if (Number.isFinite(value) && (value !== 0 || cell.includes('0'))) return value;
  }
  return parseAnySpelling(cell, mark);
}

function parseAnySpelling(cell: string, mark: DecimalMark | undefined): number | undefined {
  const text = tidy(cell);
  if (MISSING.test(text)) return Number.NaN;
  if (/^(true|false)$/i.test(text)) return Number(text.toLowerCase() === 'true');

  const doubtful = TWO_READINGS.exec(text)?.[1];
  if (doubtful === ',' && mark === undefined) return undefined;
  if (PLAIN.test(text) && (doubtful === undefined || doubtful === (mark ?? '.'))) {
    const value = Number(text.replace(',', '.'));
    return Number.isFinite(value) ? value : Number.NaN;
  }
  const [, whole, , , fraction = '0'] = GROUPED.exec(text) ?? [];
  return whole === undefined ? undefined : Number(`${whole.replace(/[^\d-]/g, '')}.${fraction}`);
}

export function isNumber(cell: string): boolean {
  return Number.isFinite(parseNumber(cell, '.'));
}

export function isMissing(cell: string): boolean {
  return cell === '' || Number.isNaN(parseNumber(cell, '.'));
}

/** The decimal mark of those cells that can be read in only one way, if they agree. */
export function decimalMarkOf(cells: readonly string[]): DecimalMark | undefined {
  // Without a comma anywhere, the first cell that shows a mark settles it.
  if (!cells.some((cell) => cell.includes(','))) return cells.some(markShownBy) ? '.' : undefined;
  return unanimous(cells.map(markShownBy));
}

export function unanimous(marks: readonly (DecimalMark | undefined)[]): DecimalMark | undefined {
  if (marks.includes('.') === marks.includes(',')) return undefined;
  return marks.includes('.') ? '.' : ',';
}

function markShownBy(cell: string): DecimalMark | undefined {
  const text = cell.trim();
  if (TWO_READINGS.test(text)) return undefined;
  if (PLAIN.test(text)) return /[.,]/.exec(text)?.[0] as DecimalMark | undefined;
  return GROUPED.exec(tidy(text))?.[3] as DecimalMark | undefined;
}

/** Undoes typography and accountancy: full-width digits, no-break spaces, −1, (1) and 1-. */
function tidy(cell: string): string {
  return cell
    .normalize('NFKC')
    .replaceAll('\0', '')
    .trim()
    .replace(/[−–](?=[\d.,])/g, '-')
    .replace(/^\((\d.*)\)$|^(\d.*)-$/, '-$1$2');
}

/** The upper of two middle values, so always one that occurs. d3's median would interpolate. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export function factorBetween(a: number, b: number): number {
  return Math.max(a / b, b / a);
}

/** To three digits. */
export function round(value: number): number {
  return Number(value.toPrecision(3));
}
