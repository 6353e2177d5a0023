import { z } from 'zod';
import { decode, encodingOf } from './encoding.ts';
import { type LabelMessage, PAYLOAD_BYTES_MAX } from './messages.ts';
import { allocateSamples, countNumbers, readNumbers } from './numbers.ts';
import { MessageError, quote, tooLarge } from './refusal.ts';
import { frameSchema, labelSchema, reportSchemas, vectorSchema } from './schemas.ts';
import type { Payloads } from './topics.ts';

/** What a task takes on `samples`. */
export type SampleShape = FrameShape | { names: readonly string[] };

export interface FrameShape {
  /** The features that a vector may hold by name, in place of a frame. */
  features?: readonly string[];
  rate: number;
  channels: readonly { name: string; scale?: number; rate?: number }[];
}

interface Sample {
  seq?: number;
  boot?: number | string;
  t?: number;
  label?: string;
  /** It came under overload, and may be shed. */
  expendable?: true;
}

export interface Frame extends Sample {
  type: 'frame';
  rate: number;
  /** Samples in each channel that is not slow; 0 when the frame holds slow channels alone. */
  length: number;
  /** In the task's order and units; null for a channel that the frame lacks. */
  channels: (Float32Array | null)[];
}

export interface Vector extends Sample {
  type: 'vector';
  values: Float32Array;
}

export interface Label extends Omit<LabelMessage, 'from' | 'to' | 'clock'> {
  type: 'label';
  from?: number;
  to?: number;
  /** `calendar` is the device's clock if that tells the date, and otherwise the gateway's. */
  clock?: LabelMessage['clock'] | 'calendar';
}

type ReportRoute = keyof typeof reportSchemas;

/** What a device says about itself. */
export type Report = { [R in ReportRoute]: { type: 'report'; route: R; body: Payloads[R] } }[ReportRoute];

export type Message = Frame | Vector | Label | Report;

/** Nearly all messages are one of these. */
const COMPILED = { frame: z.compile(frameSchema), vector: z.compile(vectorSchema) };

const SAMPLE_MAGNITUDE_MAX = 1e12;
export const FEATURE_MAGNITUDE_MAX = 1e30;
/** Each sample that is sent becomes at most this many, which bounds the work that one frame can cause. */
export const UPSAMPLING_MAX = 10;

/** Throws a `MessageError` for a payload that is too large or not readable. */
export function readPayload(payload: Uint8Array): unknown {
  if (payload.length > PAYLOAD_BYTES_MAX) throw tooLarge();
  try {
    return decode(payload);
  } catch (error) {
    if (error instanceof MessageError) throw error;
    const expected = encodingOf(payload) === 'json' ? 'JSON' : 'MessagePack';
    throw new MessageError('encoding', `not valid ${expected}: ${(error as Error).message.slice(0, 100)}`);
  }
}

/** Checks a decoded payload against its route and its task. Throws a `MessageError`. */
export function parseMessage(
  route: string,
  body: unknown,
  shape: SampleShape,
  featureMax = FEATURE_MAGNITUDE_MAX,
): Message {
  if (route === 'samples') {
    if ('names' in shape) return parseVector(body, shape.names, featureMax);
    if (shape.features && holdsNamedFeatures(body)) return parseVector(body, shape.features, featureMax);
    return parseFrame(body, shape);
  }
  if (route === 'labels') return { type: 'label', ...validate(labelSchema, body) };
  if (!Object.hasOwn(reportSchemas, route)) {
    throw new MessageError('topic', `${quote(route)} is none of ${Object.keys(reportSchemas).join(', ')}`);
  }
  return { type: 'report', route, body: validate<unknown>(reportSchemas[route as ReportRoute], body) } as Report;
}

function holdsNamedFeatures(body: unknown): boolean {
  const { channels, features } = (body ?? {}) as Record<string, unknown>;
  return !channels && features instanceof Object && !Array.isArray(features) && !(features instanceof Uint8Array);
}

function parseFrame(body: unknown, shape: FrameShape): Frame {
  const { seq, boot, t, label, rate = shape.rate, channels: sent, format, scale } = validate(COMPILED.frame, body);
  for (const name in sent) {
    if (shape.channels.some((channel) => channel.name === name)) continue;
    const names = shape.channels.map((channel) => channel.name).join(', ');
    throw new MessageError('channel', `the task has no channel ${quote(name)}, only ${names}`);
  }

  const channels = shape.channels.map(({ name, scale: taskScale }) => {
    if (!Object.hasOwn(sent, name)) return null;
    const ownScale = typeof scale === 'object' ? (Object.hasOwn(scale, name) ? scale[name] : undefined) : scale;
    const rules = {
      field: `channels.${name}`,
      magnitudeMax: SAMPLE_MAGNITUDE_MAX,
      format,
      scale: ownScale ?? taskScale,
    };
    return readNumbers(sent[name], rules, allocateSamples(countNumbers(sent[name], format)));
  });
  if (!channels.some((channel) => channel?.length)) throw new MessageError('length', 'the frame holds no samples');

  const length = sharedLength(shape, channels);
  if (length > 0 && rate * UPSAMPLING_MAX < shape.rate) {
    throw new MessageError('limit', `rate: ${rate} is under 1/${UPSAMPLING_MAX} of the task's ${shape.rate} a second`);
  }
  return { type: 'frame', seq, boot, t, label: label ?? undefined, rate, length, channels };
}

function sharedLength(shape: FrameShape, channels: Frame['channels']): number {
  let first: { name: string; length: number } | undefined;
  shape.channels.forEach(({ name, rate = shape.rate }, index) => {
    const length = channels[index]?.length;
    if (length === undefined || rate < shape.rate) return;
    first ??= { name, length };
    if (length !== first.length) {
      throw new MessageError('length', `${first.name} has ${first.length} samples but ${name} has ${length}`);
    }
  });
  return first?.length ?? 0;
}

function parseVector(body: unknown, names: readonly string[], magnitudeMax: number): Vector {
  const { seq, boot, t, label, features } = validate(COMPILED.vector, body);
  const listed = Array.isArray(features) || features instanceof Uint8Array ? features : inOrder(features, names);
  const values = readNumbers(listed, { field: 'features', magnitudeMax });
  if (values.length !== names.length) {
    throw new MessageError('length', `features: expected ${names.length} values but got ${values.length}`);
  }
  if (values.every(Number.isNaN)) throw new MessageError('length', 'features: every value is missing');
  return { type: 'vector', seq, boot, t, label: label ?? undefined, values };
}

function inOrder(features: object, names: readonly string[]): unknown[] {
  const unplaced = new Map(Object.entries(features));
  const values = names.map((name) => {
    const value = unplaced.get(name) ?? null;
    unplaced.delete(name);
    return value;
  });
  const [unknownName] = unplaced.keys();
  if (unknownName !== undefined) throw new MessageError('channel', `the task has no feature ${quote(unknownName)}`);
  return values;
}

export function validate<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const { issues } = result.error;
  // A misspelt key also leaves a required one missing, and is the better thing to say.
  const { path, message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new MessageError('schema', path.length > 0 ? `${String(path[0])}: ${message}` : message);
}
