// Numbers, times and names as other people's JSON holds them.
import { DateTime } from 'luxon';
import { MessageError, quote } from '../refusal.ts';
import { label as labelField, TIME_MAX_MS } from '../schemas.ts';

interface LocalTime {
  zone: string;
  nowMs: number;
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MISSING = /^(none|-?nan|null|unknown|unavailable|)$/i;
const SWITCH = /^(?:(on|true)|off|false)$/i;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:?\d\d)?$/;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

/** Follows a path such as `MPU6050.AccelXAxis` or `values.0`. A key may itself hold dots. */
export function fieldAt(body: unknown, path: string | undefined): unknown {
  if (path === undefined || !isRecord(body)) return undefined;
  if (Object.hasOwn(body, path)) return body[path];
  for (let dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
    const key = path.slice(0, dot);
    if (Object.hasOwn(body, key)) return fieldAt(body[key], path.slice(dot + 1));
  }
  return undefined;
}

/** NaN for a missing value, and 1 or 0 for a switch. */
export function numberOf(value: unknown, field: string): number {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  if (value === null) return Number.NaN;
  if (typeof value !== 'string') throw new MessageError('value', `${field}: expected a number`);
  const text = value.trim();
  if (DECIMAL.test(text)) return Number(text);
  if (MISSING.test(text)) return Number.NaN;
  const state = SWITCH.exec(text);
  if (state) return state[1] ? 1 : 0;
  throw new MessageError('value', `${field}: expected a number, but got ${quote(text)}`);
}

/** A count of units, or an ISO 8601 time, which is UTC unless it has a zone. Nanoseconds since 1970 keep 0.3 µs. */
export function timeOf(value: unknown, unitMs: number, field: string, local?: LocalTime): number {
  const iso = typeof value === 'string' && ISO_TIME.exec(value);
  const isCount = typeof value === 'number' || (typeof value === 'string' && DECIMAL.test(value));
  if (!iso && !isCount) throw new MessageError('schema', `${field}: expected a number or an ISO 8601 time`);
  const timeMs = iso ? instantOf(`${iso[1]}T${iso[2]}`, iso[3], local) : Number(value) * unitMs;
  if (Math.abs(timeMs) <= TIME_MAX_MS) return timeMs;
  throw new MessageError('value', `${field}: not a time before the year 2286: check its unit`);
}

/** In the hour that comes twice when summer time ends, the one nearer to now is meant. */
function instantOf(text: string, offset: string | undefined, local: LocalTime | undefined): number {
  if (offset !== undefined || !local) return Date.parse(text + (offset ?? 'Z'));
  const candidates = DateTime.fromISO(text, { zone: local.zone })
    .getPossibleOffsets()
    .map((each) => each.toMillis());
  return candidates.sort((a, b) => Math.abs(a - local.nowMs) - Math.abs(b - local.nowMs))[0];
}

export function labelOf(value: unknown, field: string): string | null {
  const result = labelField.safeParse(typeof value === 'boolean' ? String(value) : (value ?? null));
  if (result.success) return result.data;
  throw new MessageError('schema', `${field}: ${result.error.issues[0].message}`);
}

export function nameOf(value: unknown): string | undefined {
  return (typeof value === 'string' && value !== '') || typeof value === 'number' ? String(value) : undefined;
}

export function listOf(value: unknown, field: string): unknown[] {
  if (Array.isArray(value)) return value;
  throw new MessageError('schema', `${field}: expected an array`);
}

export function serialOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? Math.floor(Math.abs(value)) : undefined;
}
