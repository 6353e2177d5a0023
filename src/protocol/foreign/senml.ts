// SenML in JSON: RFC 8428.
import { z } from 'zod';
import { readPayload } from '../parse.ts';
import { MessageError, quote } from '../refusal.ts';
import type { Batch, Reader } from './source.ts';
import { labelOf, listOf, serialOf, timeOf } from './values.ts';

/** A record that stands on its own (section 4.6). */
export interface Resolved {
  name: string;
  unit?: string;
  seconds: number;
  /** The sender has no clock, so the time was counted from now. */
  isRelative: boolean;
  value: number | string | boolean;
}

const VERSION = 10;
const RELATIVE_BELOW_SECONDS = 2 ** 28;
const NAME_LENGTH_MAX = 256;
const DEVICES_MAX = 256;
/** SenML's `%` is another name for this (section 12.1): 0.5 is a half. Its percentage is `/100`. */
const RATIO = '/';

const [text, number] = [z.string().max(NAME_LENGTH_MAX), z.number()];
const recordSchema = z
  .looseObject({
    ...{ bn: text, bt: number, bu: text, bv: number, bs: number, bver: z.int().max(VERSION) },
    ...{ n: text, t: number, u: text, v: number, s: number, vs: z.string(), vb: z.boolean() },
  })
  .partial();

/** Records that hold only base fields, or only binary data, give nothing. A sum stands in for a value. */
export function resolvePack(pack: unknown, nowMs: number): Resolved[] {
  let base = { bn: '', bt: 0, bv: 0, bs: 0, bu: undefined as string | undefined };
  return listOf(pack, 'a SenML pack').flatMap((sent, index) => {
    const { data: record, error } = recordSchema.safeParse(sent);
    if (!record)
      throw new MessageError('schema', `${[index, ...error.issues[0].path].join('.')}: ${error.issues[0].message}`);
    const mandatory = Object.keys(record).find((key) => key.endsWith('_'));
    if (mandatory) throw new MessageError('schema', `${quote(mandatory)} must be understood, and is not`);

    const { bn = base.bn, bt = base.bt, bu = base.bu, bv = base.bv, bs = base.bs } = record;
    base = { bn, bt, bu, bv, bs };
    const { n = '', t = 0, u: unit = bu, v, vs, vb, s } = record;
    const value = v === undefined ? (vs ?? vb ?? (s === undefined ? undefined : bs + s)) : bv + v;
    if (value === undefined) return [];
    const isRelative = bt + t < RELATIVE_BELOW_SECONDS;
    return { name: bn + n, unit, seconds: bt + t + (isRelative ? nowMs / 1000 : 0), isRelative, value };
  });
}

export const readSenml: Reader = (payload, { source, levels, nowMs }) => {
  const fields = [...source.terms.keys(), source.labelField ?? []].flat().sort((a, b) => b.length - a.length);
  const batches = new Map<string | undefined, Batch>();
  for (const record of resolvePack(readPayload(payload), nowMs)) {
    const found = identify(record, fields);
    if (!found) continue;
    const { field } = found;
    const { value, unit, seconds, isRelative } = record;
    const device = levels.device ?? source.device ?? (found.device || undefined);
    const timeMs = timeOf(seconds, 1000, 't');
    const serial = isRelative ? undefined : serialOf(timeMs);
    const batch = batches.get(device) ?? { device, clock: 'device', serial, readings: [], marks: [] };
    batches.set(device, batch);
    if (batches.size > DEVICES_MAX) throw new MessageError('limit', `a pack holds at most ${DEVICES_MAX} devices`);
    if (field === source.labelField) batch.marks.push({ timeMs, label: labelOf(value, field) });
    else if (typeof value === 'string') throw new MessageError('value', `${field}: expected "v" or "vb", but got "vs"`);
    else batch.readings.push({ field, timeMs, value: Number(value), unit: unit === '%' ? RATIO : unit });
  }
  return [...batches.values()];
};

/**
 * Where a sender splits a name into `bn` and `n` means nothing. So a field is the end of the whole name, and the device
 * is what comes before. A sensor that gives all its readings one name tells them apart by their units.
 */
function identify({ name, unit }: Resolved, fields: string[]): { field: string; device: string } | undefined {
  const field = fields.find(
    (end) => name.endsWith(end) && /^[:/._-]?$/.test(name.charAt(name.length - end.length - 1)),
  );
  if (field !== undefined) return { field, device: name.slice(0, Math.max(0, name.length - field.length - 1)) };
  return unit !== undefined && fields.includes(unit) ? { field: unit, device: name } : undefined;
}
