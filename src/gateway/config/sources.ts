// From the `sources` of a task's configuration to what the pipeline reads them with.
import type { z } from 'zod';
import { BARE_FIELD } from '../../protocol/foreign/plain.ts';
import type { Source, Term } from '../../protocol/foreign/source.ts';
import { overlap } from '../../protocol/foreign/topics.ts';
import { conversionOf } from '../../protocol/foreign/units.ts';
import { TIME_UNITS_MS } from '../../recordings/times.ts';
import type { sourceSchema } from './schema.ts';

type Configured = z.output<typeof sourceSchema>;

/** A task's channels, or its features. */
export interface Inputs {
  channels: { name: string; unit?: string }[];
  rate: number | undefined;
}

/** The keys that only some formats have a use for. */
const FORMATS_BY_KEY: Partial<Record<keyof Configured, Source['format'][]>> = {
  ios: ['sensor-logger'],
  deviceField: ['sensor-logger', 'edge-impulse', 'json'],
  labelField: ['senml', 'edge-impulse', 'json', 'number'],
  timeField: ['json'],
  timeUnit: ['json'],
  timeZone: ['json'],
  rowsField: ['json'],
  rate: ['json', 'number'],
};

/** Throws when a source could not work. `earlier` are the task's sources before it. */
export function planSource(configured: Configured, earlier: Configured[], inputs: Inputs): Source {
  const {
    channels,
    timeUnit = 'ms',
    rate = inputs.rate ?? 1000,
    ios = false,
    waitSeconds,
    holdSeconds,
    ...rest
  } = configured;
  check(configured, earlier);
  const terms = termsOf(channels, inputs);
  const { format, topic, labelField } = configured;
  if (configured.devices && !hasLevel(topic, '+device'))
    throw new Error('"devices" needs a "+device" level in its topic');
  if (format === 'number' && !hasLevel(topic, '+field') && !terms.has(BARE_FIELD) && labelField !== BARE_FIELD) {
    throw new Error(`needs a "+field" level in its topic, or a channel that takes the field "${BARE_FIELD}"`);
  }
  return {
    ...rest,
    ios,
    terms,
    timeUnitMs: TIME_UNITS_MS[timeUnit],
    periodMs: 1000 / rate,
    waitMs: 1000 * waitSeconds,
    holdMs: 1000 * holdSeconds,
  };
}

function check(configured: Configured, earlier: Configured[]): void {
  const { format, topic, device, deviceField } = configured;
  for (const [key, formats] of Object.entries(FORMATS_BY_KEY)) {
    if (configured[key as keyof Configured] !== undefined && !formats.includes(format)) {
      throw new Error(`"${key}" is only for the format ${formats.join(', ')}`);
    }
  }
  if (format !== 'number' && hasLevel(topic, '+field')) throw new Error('"+field" is only for the format number');
  const namings = [hasLevel(topic, '+device'), device, deviceField].filter(Boolean).length;
  if (namings > 1 || (namings === 0 && (format === 'json' || format === 'number'))) {
    throw new Error('needs one of a "+device" level in its topic, "deviceField" and "device"');
  }
  const rival = earlier.find((other) => overlap(other.topic, topic));
  if (rival) throw new Error(`its topic overlaps ${rival.topic}, so a message would be read twice`);
}

function hasLevel(topic: string, level: string): boolean {
  return topic.split('/').includes(level);
}

/** Without a mapping, each channel takes the field of its own name. */
function termsOf(mapping: Configured['channels'], { channels }: Inputs): Source['terms'] {
  const indices = new Map(channels.map(({ name }, index) => [name, index]));
  const mapped: [string, NonNullable<typeof mapping>[string]][] = mapping
    ? Object.entries(mapping)
    : channels.map(({ name }) => [name, {}]);
  const terms = new Map<string, Term[]>();
  for (const [name, { field = name, scale = 1, offset = 0, unit }] of mapped) {
    const channel = indices.get(name);
    if (channel === undefined) throw new Error(`channels: the task has no "${name}"`);
    const channelUnit = channels[channel].unit;
    if (unit && !channelUnit) throw new Error(`channels.${name}: the task gives no unit to convert "${unit}" to`);
    if (!conversionOf(unit, channelUnit)) {
      throw new Error(`channels.${name}: cannot convert "${unit}" to "${channelUnit}": use "scale" and "offset"`);
    }
    const fields = [field].flat();
    for (const [part, key] of fields.entries()) {
      const term = { channel, part, parts: fields.length, scale, offset: part === 0 ? offset : 0, unit, channelUnit };
      terms.set(key, [...(terms.get(key) ?? []), term]);
    }
  }
  return terms;
}
