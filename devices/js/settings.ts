import { WIDTH_MAX } from '../../src/model/inputs-format.ts';
import { SMOOTHING_MAX } from '../../src/model/smoothing.ts';
import type { Encoding } from '../../src/protocol/encoding.ts';
import { DEFAULT_PREFIX, isName, NAME_RULE } from '../../src/protocol/topics.ts';
import { CHANNELS_MAX } from '../../src/signal/spec.ts';
import { parsePublicKey } from './signature.ts';
import type { DeviceOptions } from './types.ts';

/** Who a device is, which decides its topics and the releases that it takes. */
export interface Identity {
  prefix: string;
  task: string;
  device: string;
  profile: string;
}

export interface Sensor {
  channels: readonly string[];
  rate: number;
  /** The channels that are slower than that, by their place in `channels`. */
  slow: { index: number; rate: number }[];
}

/** The values of one push. Without names they are the task's whole vector, in its order. */
export interface Shape {
  size: number;
  names?: readonly string[];
}

export interface Settings extends Identity {
  shape: Shape;
  /** Absent on a device that pushes vectors. */
  sensor?: Sensor;
  personal: boolean;
  smoothing: number;
  frameMs: number;
  encoding: Encoding;
  outboxBytesMax: number;
  publicKey: Uint8Array | undefined;
}

const FRAME_MS = 500;
const FRAME_MS_MAX = 3_600_000;
export const OUTBOX_BYTES: number = 4 * 1024 * 1024;

/** Checks the options and fills in their defaults. */
export function settle(options: DeviceOptions): Settings {
  const { task, device, profile = 'default', prefix = DEFAULT_PREFIX } = options;
  const { frameMs = FRAME_MS, encoding = 'msgpack', outboxBytesMax = OUTBOX_BYTES, personal = false } = options;
  for (const [key, name] of Object.entries({ task, device, profile })) {
    demand(typeof name === 'string' && isName(name), key, NAME_RULE, name);
  }
  demand(typeof prefix === 'string' && /^[^+#\0]+$/.test(prefix), 'prefix', 'topic levels without wildcards', prefix);
  demand(frameMs > 0 && frameMs <= FRAME_MS_MAX, 'frameMs', `above 0 and at most ${FRAME_MS_MAX}`, frameMs);
  demand(encoding === 'msgpack' || encoding === 'json', 'encoding', '"msgpack" or "json"', encoding);
  demand(Number.isInteger(outboxBytesMax) && outboxBytesMax > 0, 'outboxBytesMax', 'a count above 0', outboxBytesMax);
  demand(typeof personal === 'boolean', 'personal', 'true or false', personal);
  const { smoothing = 1 } = options;
  const isCount = Number.isInteger(smoothing) && smoothing >= 1 && smoothing <= SMOOTHING_MAX;
  demand(isCount, 'smoothing', `a count of windows from 1 to ${SMOOTHING_MAX}`, smoothing);
  const publicKey = parsePublicKey(options.publicKey);
  demand(!!publicKey || options.publicKey === undefined, 'publicKey', '64 hex digits or 32 bytes', options.publicKey);
  return {
    prefix,
    task,
    device,
    profile,
    personal,
    smoothing,
    frameMs,
    encoding,
    outboxBytesMax,
    publicKey,
    ...settleInput(options),
  };
}

function settleInput({ channels, rate, vector }: DeviceOptions): Pick<Settings, 'shape' | 'sensor'> {
  if (!vector === (channels === undefined && rate === undefined)) {
    throw new TypeError('give either channels and rate, for raw samples, or vector, for ready-made vectors');
  }
  if (!vector) {
    const sensor = settleSensor(channels, rate);
    return { shape: { size: sensor.channels.length, names: sensor.channels }, sensor };
  }
  if (typeof vector === 'object' && 'names' in vector) {
    const names = readNames(vector.names, 'vector.names', WIDTH_MAX);
    return { shape: { size: names.length, names } };
  }
  const { size } = vector;
  demand(Number.isInteger(size) && size > 0 && size <= WIDTH_MAX, 'vector.size', `from 1 to ${WIDTH_MAX}`, size);
  return { shape: { size } };
}

function settleSensor(channels: DeviceOptions['channels'] = [], rate: number | undefined): Sensor {
  const given = Array.isArray(channels) ? channels.map((channel) => channel?.name ?? channel) : channels;
  const names = readNames(given, 'channels', CHANNELS_MAX);
  demand(typeof rate === 'number' && rate > 0 && Number.isFinite(rate), 'rate', 'samples a second, above 0', rate);
  const slow = channels.flatMap((channel, index) => {
    if (typeof channel === 'string') return [];
    demand(
      channel.rate > 0 && channel.rate < rate,
      `the rate of ${channel.name}`,
      `above 0 and below ${rate}`,
      channel.rate,
    );
    return [{ index, rate: channel.rate }];
  });
  demand(slow.length < names.length, 'channels', 'a list with one that runs at the full rate', channels);
  return { channels: names, rate, slow };
}

function readNames(names: unknown, key: string, countMax: number): string[] {
  const listed = Array.isArray(names) && names.every((name) => typeof name === 'string' && name !== '');
  const valid = listed && names.length > 0 && names.length <= countMax && new Set(names).size === names.length;
  demand(valid, key, `a list of 1 to ${countMax} different names`, names);
  return [...names];
}

/** Throws a `TypeError` that says what an argument must be, and what it was. */
export function demand(condition: boolean, key: string, rule: string, found: unknown): asserts condition {
  if (condition) return;
  const shown = typeof found === 'string' || typeof found === 'object' ? JSON.stringify(found) : String(found);
  throw new TypeError(`${key} must be ${rule}, but is ${shown.slice(0, 80)}`);
}
