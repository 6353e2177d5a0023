// Features in plain words.
import type { FeatureSpace, Inputs } from '../model/inputs.ts';
import { type Bank, channelsOf, derivationOf, hertz, sourceName } from '../signal/bank.ts';
import type { Feature } from '../signal/features.ts';
import { type FeatureKind, KINDS } from '../signal/kinds.ts';
import { sensorName } from '../signal/sensors.ts';

export interface Meaning {
  sensor: string;
  meaning: string;
}

/** The usual short names of three-axis sensors, by what their channels' names share. */
const SENSORS: [RegExp, string][] = [
  [/^(a|acc|accel|acceleration|accelerometer)$/i, 'Accelerometer'],
  [/^(g|gyr|gyro|gyroscope)$/i, 'Gyroscope'],
  [/^(m|mag|magnetometer)$/i, 'Magnetometer'],
];

/** Each takes the source's name, and the feature's parameters as text. */
const WORDS: Record<FeatureKind, (source: string, detail: string) => string> = {
  mean: (source) => `Average level of ${source}`,
  deviation: (source) => `How much ${source} swings`,
  logVariance: (source) => `How still or lively ${source} is`,
  min: (source) => `Deepest dip of ${source}`,
  max: (source) => `Highest peak of ${source}`,
  skew: (source) => `Whether ${source} spikes up or down`,
  logKurtosis: (source) => `How spiky ${source} is`,
  logMeanSquare: (source) => `Energy of ${source}`,
  diffMeanAbs: (source) => `How fast ${source} changes`,
  diffSkew: (source) => `Whether ${source} rises or falls faster`,
  zeroCrossings: (source) => `How often ${source} crosses its average`,
  autocorrelation: (source, lag) => `How well ${source} repeats after ${lag}`,
  entropy: (source) => `How noisy or rhythmic ${source} is`,
  centroid: (source) => `Typical frequency of ${source}`,
  band: (source, band) => `Strength of ${source} at ${band}`,
  correlation: (source, other) => `How ${source} moves with ${other}`,
  logCrest: (source) => `How far the peaks of ${source} stand out`,
  envelope: (source, band) => `Impacts in ${source} that repeat at ${band}`,
  last: (source) => `Latest reading of ${source}`,
  slope: (source) => `Rise of ${source} over the window`,
  window: (source, time) => `${source} at ${time} into the window`,
  spectrum: (source, frequency) => `Strength of ${source} at ${frequency}`,
  segment: (source, time) => `How high or low ${source} is at ${time} into the window`,
  rotation: (source, other) => `Whether ${source} leads or follows ${other}`,
  absDeviation: (source) => `How evenly ${source} swings`,
  aboveMean: (source) => `How much of the time ${source} is above its average`,
};

/** Of a model's features, in its order. */
export function meaningsOf({ bank, columns }: Inputs, space: FeatureSpace): Meaning[] {
  if (!bank) return columns.map(({ name }) => ({ sensor: 'Vector', meaning: name }));
  const sensors = sensorsOf(space);
  const sensorsFor = (feature: Feature): string[] =>
    channelsOf(bank, feature).map((at) => sensors.get(bank.spec.channels[at].name) ?? bank.spec.channels[at].name);
  return bank.features.map((feature) => ({
    sensor: [...new Set(sensorsFor(feature))].sort().join(' with '),
    meaning: WORDS[feature.kind](nameOf(bank, feature.source), detailOf(bank, feature)),
  }));
}

/** The sensor of each channel: three axes share one, and any other channel is its own. */
export function sensorsOf({ bank }: FeatureSpace): Map<string, string> {
  const { channels = [] } = bank?.spec ?? {};
  const sensorOf = (channel: number): string => {
    const triple = bank?.magnitudes.findIndex((axes) => axes.includes(channel)) ?? -1;
    if (!bank || triple < 0) return channels[channel].name;
    const stem = sensorName(bank.spec, bank.magnitudes[triple]);
    return SENSORS.find(([pattern]) => pattern.test(stem))?.[1] ?? stem;
  };
  return new Map(channels.map(({ name }, channel) => [name, sensorOf(channel)]));
}

function nameOf(bank: Bank, source: number): string {
  const name = sourceName(bank, source);
  const derived = derivationOf(bank, source);
  if (!derived) return name;
  if (derived.derivation === 'magnitude') return `the magnitude ${name}`;
  return `the ${derived.derivation} part of ${sensorName(bank.spec, bank.magnitudes[derived.sensor])}`;
}

function detailOf(bank: Bank, { kind, a, b }: Feature): string {
  const { spec } = bank;
  const { takes, isRun } = KINDS[kind];
  if (takes === 'source') return nameOf(bank, a);
  const places = takes === 'lag' || isRun ? [a] : [a, b];
  if (takes === 'bins') return `${places.map((bin) => hertz(spec, bin)).join('–')} Hz`;
  return `${places.map((sample) => Number(((1000 * sample) / spec.rate).toPrecision(3))).join('–')} ms`;
}
