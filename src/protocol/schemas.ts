import { z } from 'zod';
import { PACKET_BYTES_MIN } from './chunks.ts';
import { LABEL_BYTES_MAX } from './messages.ts';
import { isName, NAME_RULE } from './topics.ts';

/** The year 2286 in milliseconds. A larger time is in another unit, and too coarse for sums of sample periods. */
export const TIME_MAX_MS = 1e13;
export const RATE_MAX = 100_000;

const utf8 = new TextEncoder();

export const nameSchema = z.string().refine(isName, `expected ${NAME_RULE}`);

const time = z.number().refine((ms) => Math.abs(ms) <= TIME_MAX_MS, 'too large for a time in milliseconds');
const releaseNumber = z.int().min(0).max(0xffff_ffff);
const scale = z.number().refine((value) => value !== 0, 'a scale cannot be 0');

/** A number is a fine name for a class, and blank text is no label. */
export const label = z
  .union([z.string(), z.number(), z.null()], 'expected the name of a class, or null')
  .transform((value) => String(value ?? '').trim() || null)
  .refine((text) => utf8.encode(text ?? '').length <= LABEL_BYTES_MAX, `longer than ${LABEL_BYTES_MAX} bytes`)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text ?? ''), 'holds a control character');

/** Many encoders write null for a field that is not set. */
function optional<T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

const counted = {
  seq: optional(z.int().min(0)),
  boot: optional(z.union([z.number(), z.string().max(64)], 'expected a number or up to 64 characters')),
};

export const frameSchema = z.object({
  ...counted,
  t: optional(time),
  rate: optional(z.number().positive().max(RATE_MAX)),
  channels: z.record(z.string(), z.unknown(), 'expected an array of samples for each channel, by name'),
  format: optional(z.enum(['float32', 'int16'])),
  scale: optional(z.union([scale, z.record(z.string(), scale)], 'expected a number, or one for each channel')),
  label: optional(label),
});

export const vectorSchema = z.object({
  ...counted,
  t: optional(time),
  features: z.custom<object>(
    (value) => typeof value === 'object' && value !== null,
    'expected an array of numbers, or numbers by name',
  ),
  label: optional(label),
});

const moment = z.union(
  [time, z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })],
  'expected milliseconds, or an ISO time with its zone, such as 2026-01-31T09:30:00Z',
);

export const labelSchema = z
  .object({
    ...counted,
    label,
    from: optional(moment),
    to: optional(moment),
    clock: optional(
      z.union(
        [z.enum(['device', 'gateway']), z.int().min(0)],
        'expected "device", "gateway" or the clock of a recording',
      ),
    ),
  })
  .refine(
    ({ clock, from, to }) => typeof clock !== 'number' || (from !== undefined && to !== undefined),
    'the clock of a recording needs "from" and "to"',
  )
  .transform(({ from, to, clock, ...rest }) => {
    const [fromMs, toMs] = [from, to].map((given) => (typeof given === 'string' ? Date.parse(given) : given));
    const isDated = typeof from === 'string' || typeof to === 'string';
    return { ...rest, from: fromMs, to: toMs, clock: clock ?? (isDated ? ('calendar' as const) : undefined) };
  })
  .refine(({ from, to }) => from === undefined || to === undefined || from < to, '"from" must be before "to"');

const detected = {
  t: time,
  label: label.pipe(z.string('expected the name of a class')),
  now: optional(time),
  boot: counted.boot,
};

export const reportSchemas = {
  'up/hello': z.object({
    profile: optional(nameSchema),
    channels: optional(z.array(z.string().max(100)).max(256)),
    maxPacket: optional(z.int().min(PACKET_BYTES_MIN)),
    running: optional(releaseNumber),
    personal: optional(z.boolean()),
    formats: optional(z.array(z.int().min(1)).max(16)),
  }),
  'up/presence': z.object({ online: z.boolean() }),
  'up/release': z.object({
    running: releaseNumber.nullable(),
    refused: optional(z.string().max(200)),
    offered: optional(releaseNumber),
  }),
  'up/chunk': z.object({ release: releaseNumber, offset: z.int().min(0) }),
  'up/prediction': z.object({ t: time, label: z.string().max(LABEL_BYTES_MAX), confidence: z.number().min(0).max(1) }),
  'up/event': z
    .object({ ...detected, end: time, confidence: z.number().min(0).max(1) })
    .refine(({ t, end }) => t <= end, '"end" cannot be before "t"'),
  'up/change': z.object(detected),
};
