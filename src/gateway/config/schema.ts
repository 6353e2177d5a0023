import { IANAZone } from 'luxon';
import { z } from 'zod';
import { CANARIES_MAX } from '../../fleet/canaries.ts';
import { LEARNER_KINDS } from '../../learn/create.ts';
import { MIXING_FORMS } from '../../learn/mixture/settings.ts';
import { FEATURES_MAX, METRICS } from '../../learn/settings.ts';
import { SMOOTHING_MAX } from '../../model/smoothing.ts';
import { FORMATS as SOURCE_FORMATS } from '../../protocol/foreign/source.ts';
import { isPattern } from '../../protocol/foreign/topics.ts';
import { label, nameSchema, RATE_MAX } from '../../protocol/schemas.ts';
import { DEFAULT_PREFIX } from '../../protocol/topics.ts';
import { isLabelSource, type LabelSource } from '../../recordings/options.ts';
import { TIME_UNITS_MS, type TimeUnit } from '../../recordings/times.ts';
import { FORMATS } from '../../signal/kinds.ts';
import { CHANNELS_MAX, type Channel, isSlow, ORIENTATIONS, WINDOW_MAX, WINDOW_MIN } from '../../signal/spec.ts';
import { limitsSchema } from '../intake/schema.ts';
import { networkShape } from '../network/schema.ts';
import { named, section, switchable } from './parts.ts';

const TASKS_MAX = 64;
const PROFILES_MAX = 32;
const SOURCES_MAX = 64;

const DAY_SECONDS = 86_400;

const areDistinct = (names: string[]): boolean => new Set(names).size === names.length;
const column = z.string().min(1).max(100);
const rate = z.number().positive().max(RATE_MAX);
const edges = z.array(z.number().min(0)).min(2).max(65);

const channel = section({
  name: column,
  unit: z.string().max(32).optional(),
  scale: z.number().refine(Boolean, 'a scale cannot be 0').optional(),
  rate: rate.optional(),
  hold: switchable(
    section({
      seconds: z
        .number()
        .positive()
        .max(30 * DAY_SECONDS)
        .default(DAY_SECONDS),
    }),
  ),
}).refine(({ rate, hold }) => !rate || !hold, 'takes "rate" or "hold", and not both');

const format = z.literal(FORMATS, { error: 'expected 1 or 2' });

const signalShape = {
  rate,
  window: z.int().min(WINDOW_MIN).max(WINDOW_MAX),
  hop: z.int().min(1).optional(),
  channels: z
    .array(z.union([column.transform((name) => ({ name })), channel]))
    .min(1)
    .max(CHANNELS_MAX)
    .refine((channels) => areDistinct(channels.map(({ name }) => name)), 'names a channel twice'),
  bands: edges.optional(),
  envelopeBands: edges.optional(),
  lags: z.array(z.int().min(1)).max(32).optional(),
  format: format.optional(),
  orientation: z.enum(ORIENTATIONS).optional(),
};

export const signalSchema = section(signalShape)
  .transform((spec) => ({ ...spec, hop: spec.hop ?? Math.ceil(spec.window / 2) }))
  .refine(({ hop, window }) => hop <= window, { path: ['hop'], message: 'cannot exceed the window' })
  .refine(({ lags = [], window }) => lags.every((lag) => lag < window), {
    path: ['lags'],
    message: 'must be under the window',
  })
  .refine((spec) => !spec.channels.every((each) => isSlow(each, spec)), 'needs a channel that runs at its rate')
  .refine(
    ({ format, channels }) => format !== 1 || !channels.some((each: Channel) => each.hold),
    '"hold" needs format 2',
  );

const vector = section({
  size: z.int().min(1).max(FEATURES_MAX).optional(),
  names: z.array(column).min(1).max(FEATURES_MAX).refine(areDistinct, 'names a feature twice').optional(),
  units: z.record(column, z.string().max(32)).optional(),
})
  .refine(({ size, names }) => size !== undefined || names !== undefined, 'needs "size" or "names"')
  .refine(({ size, names }) => !size || !names || size === names.length, '"size" is not the number of "names"');

const share = z.number().min(0).max(1);
const quietShares = section({ unsure: share.default(0.03), survey: share.default(0.01) });

const canary = section({
  share: z.number().positive().max(1).default(0.1),
  devices: z.array(nameSchema).min(1).max(CANARIES_MAX).optional(),
  examples: z.int().min(0).default(50),
  maxDrop: z.number().min(0).max(100).default(5),
  soakSeconds: z.number().min(0).default(60),
  confirmSeconds: z.number().positive().default(300),
});

const profile = section({
  features: z.int().min(1).optional(),
  maxBytes: z.int().min(1).optional(),
  channels: z.array(column).min(1).optional(),
  within: z.number().min(0).optional(),
  costs: z.record(z.string(), z.number()).optional(),
  maxCost: z.number().min(0).optional(),
  quiet: switchable(quietShares),
  personal: z.boolean().optional(),
  reject: z.number().optional(),
  minConfidence: z.number().optional(),
  approval: z.enum(['automatic', 'manual']).default('automatic'),
  canary: switchable(canary),
});

// The learner checks the ranges of its own settings.
const learner = section({
  kind: z.enum(LEARNER_KINDS).optional(),
  dissimilarities: z.array(z.string()).optional(),
  mixing: z.enum(MIXING_FORMS).optional(),
  rank: z.int().optional(),
  metric: z.enum(METRICS).optional(),
  prototypesPerClass: z.int().optional(),
  sparsity: z.number().optional(),
  replay: z.int().optional(),
  examplesPerClass: z.int().optional(),
});

const start = section({
  learner: z.string().optional(),
  recordings: z.union([z.string().transform((path) => [path]), z.array(z.string()).min(1)]).optional(),
  label: z.string().optional(),
  labelFrom: z
    .custom<LabelSource>(isLabelSource, 'expected "file", "folder", or "folder:2" for the one above')
    .optional(),
  labels: z.string().optional(),
  group: z.string().optional(),
  ignore: z.array(z.string()).optional(),
  time: z.union([z.literal(false), z.string()]).optional(),
  timeUnit: z.enum(Object.keys(TIME_UNITS_MS) as TimeUnit[]).optional(),
  decimal: z.enum(['.', ',']).optional(),
})
  .refine(({ learner, recordings }) => learner ?? recordings, 'needs "learner" or "recordings"')
  .refine(
    ({ recordings, label, labels, labelFrom }) => !recordings || !(label ?? labels) !== !labelFrom,
    'needs either "label" or "labelFrom", or a file of "labels"',
  );

const fields = z.union([column, z.array(column).min(1).max(4)]);
const mapping = section({
  field: fields.optional(),
  unit: z.string().max(32).optional(),
  scale: z.number().refine(Boolean, 'a scale cannot be 0').optional(),
  offset: z.number().optional(),
});

export const sourceSchema = section({
  topic: z
    .string()
    .min(1)
    .max(200)
    .refine(isPattern, 'expected an MQTT filter, in which a "+" level may be "+device", "+field" or "+label"'),
  format: z.enum(SOURCE_FORMATS),
  channels: z
    .record(column, z.union([fields.transform((field): z.output<typeof mapping> => ({ field })), mapping]))
    .optional(),
  device: nameSchema.optional(),
  deviceField: column.optional(),
  labelField: column.optional(),
  timeField: column.optional(),
  timeUnit: z.enum(['s', 'ms', 'us', 'ns']).optional(),
  rowsField: column.optional(),
  rate: rate.optional(),
  ios: z.union([z.boolean(), z.array(z.string())]).optional(),
  timeZone: z
    .string()
    .refine((name) => IANAZone.isValidZone(name), 'expected a time zone such as Europe/Berlin')
    .optional(),
  devices: z.array(z.string().min(1)).min(1).max(1000).optional(),
  waitSeconds: z.number().min(0).max(60).default(2),
  holdSeconds: z.number().min(0).default(300),
});

const homeAssistant = section({
  prefix: z
    .string()
    .regex(/^[\w-]+(\/[\w-]+){0,7}$/, 'expected up to 8 topic levels of letters, digits, "_" or "-"')
    .default('homeassistant'),
  devicesMax: z.int().min(1).max(1000).default(100),
  labels: z
    .array(label.pipe(z.string('expected the name of a class')))
    .max(100)
    .optional(),
});

const task = section({
  format: format.optional(),
  // What it leaves out depends on the task, so `signalSchema` checks it when that has been filled in.
  signal: section(signalShape).partial({ window: true }).optional(),
  vector: vector.optional(),
  profiles: named(profile, PROFILES_MAX).prefault({ default: {} }),
  events: switchable(section({ falseAlarmsPerHour: z.number().positive().max(3600).optional() })),
  states: switchable(section({ minSeconds: z.number().min(0).max(DAY_SECONDS).optional() })),
  history: section({ entries: z.int().min(1).max(100_000).default(10_000) }).prefault({}),
  seed: z.int().min(0).default(1),
  learner: learner.default({}),
  start: start.optional(),
  sources: z.array(sourceSchema).max(SOURCES_MAX).default([]),
  homeAssistant: switchable(homeAssistant),
  smoothing: z.int().min(1).max(SMOOTHING_MAX).default(1),
  releases: section({
    intervalSeconds: z.number().min(0).default(5),
    numberFrom: z
      .int()
      .min(1)
      .max(2 ** 31)
      .default(1),
  }).prefault({}),
  recordings: switchable(section({ megabytes: z.number().positive().default(256) })).prefault(true),
  copies: z.boolean().default(true),
  unlabelled: section({
    hours: z.number().min(0).default(24),
    megabytes: z.number().min(0).default(256),
    guess: z.boolean().default(false),
  }).prefault({}),
})
  .refine(({ signal, vector }) => !signal !== !vector, 'needs either "signal" or "vector"')
  .refine(({ events, signal }) => !events || signal, '"events" needs a "signal"')
  .refine(
    ({ events, recordings }) => !events || recordings,
    '"events" are learned from the recordings: leave "recordings" on',
  )
  .refine(
    ({ events, signal }) => !events || !signal?.channels.every((each: Channel) => each.hold ?? each.rate),
    '"events" need a channel that streams. For channels that hold, use "states"',
  )
  .refine(({ events, states }) => !events || !states, 'takes "events" or "states", and not both: make two tasks of it')
  .refine(
    ({ format, signal, events, states }) => (format ?? signal?.format) !== 1 || !(events ?? states),
    '"events" and "states" need format 2',
  )
  .refine(
    ({ format, signal }) => !format || (signal?.format ?? format) === format,
    'has one "format", and its signal another',
  );

export const configSchema = section({
  tasks: named(task, TASKS_MAX),
  prefix: z
    .string()
    .regex(/^[\w.:-]+(\/[\w.:-]+){0,7}$/, 'expected up to 8 topic levels of letters, digits, "_", "-", "." or ":"')
    .max(200)
    .default(DEFAULT_PREFIX),
  signingKey: z.string().optional(),
  limits: limitsSchema,
  ...networkShape,
});

/** A gateway's configuration, as in its YAML file. */
export type GatewayConfig = z.input<typeof configSchema>;
export type SignalConfig = z.input<typeof signalSchema>;
