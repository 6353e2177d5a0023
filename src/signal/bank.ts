import type { Feature, FeatureSet } from './features.ts';
import { type FeatureKind, type Format, KINDS } from './kinds.ts';
import { findSensors, sensorName } from './sensors.ts';
import { type DerivedSource, derivedSources, sensorsRead } from './sources.ts';
import { formatOfSignal, isSlow, type SignalSpec } from './spec.ts';
import { transformSize } from './spectrum.ts';

/** Features together with the signal that they are computed from. */
export interface Bank extends FeatureSet {
  spec: SignalSpec;
}

const PLAIN_KINDS: FeatureKind[] = [
  'mean',
  'deviation',
  'logVariance',
  'min',
  'max',
  'skew',
  'logKurtosis',
  'logMeanSquare',
  'diffMeanAbs',
  'diffSkew',
  'zeroCrossings',
  'entropy',
  'centroid',
  'logCrest',
];
const SHAPE_KINDS: FeatureKind[] = ['absDeviation', 'aboveMean'];
const SLOW_KINDS: FeatureKind[] = ['last', 'slope'];

/** Body motion has no carrier whose envelope could say anything; machines sampled this fast do. */
const ENVELOPE_RATE_MIN = 500;
const SEGMENTS = 4;

/** Every feature that a task may choose from. Two three-axis sensors at 50 Hz give 236, and 439 under format 2. */
export function buildBank(spec: SignalSpec): Bank {
  const sensors = findSensors(spec);
  if (spec.orientation === 'any' && sensors.magnitudes.length === 0) {
    throw new RangeError('the orientation "any" needs a three-axis sensor: channels such as ax, ay and az');
  }
  const indexes = [...spec.channels.keys()];
  const slow = indexes.filter((index) => isSlow(spec.channels[index], spec));
  const mounted = spec.orientation === 'any' ? sensors.magnitudes.flat() : [];
  const channels = indexes.filter((index) => !slow.includes(index) && !mounted.includes(index));
  const derived = derivedSources(sensors).map((_, index) => indexes.length + index);
  const plain = [...channels, ...derived.slice(0, sensors.magnitudes.length)];
  const aligned = derived.slice(sensors.magnitudes.length);

  const first = [
    ...plain.flatMap((source) => statisticsOf(spec, source)),
    ...eachPair('correlation', plain),
    ...slow.flatMap((source) => SLOW_KINDS.map((kind) => feature(kind, source))),
  ];
  if (formatOfSignal(spec) === 1) return { spec, ...sensors, features: first };
  const second = [
    ...aligned.flatMap((source) => statisticsOf(spec, source)),
    ...eachPair('correlation', aligned),
    ...[...plain, ...aligned].flatMap((source) => shapesOf(spec, source)),
    ...eachPair('rotation', channels),
    ...eachPair('rotation', aligned),
  ];
  return { spec, ...sensors, features: [...first, ...second] };
}

/** Such as `ax.mean`, `|g|.band(1.6-3.1Hz)` or `ax.correlation(ay)`. */
export function featureName(bank: Bank, { kind, source, a, b }: Feature): string {
  const name = `${sourceName(bank, source)}.${kind}`;
  const { takes, isRun } = KINDS[kind];
  switch (takes) {
    case 'none':
      return name;
    case 'lag':
      return `${name}(${a})`;
    case 'source':
      return `${name}(${sourceName(bank, a)})`;
    case 'bins':
      return `${name}(${hertz(bank.spec, a)}${isRun ? '' : `-${hertz(bank.spec, b)}`}Hz)`;
    case 'samples':
      return `${name}(${a}${isRun ? '' : `-${b}`})`;
  }
}

export function sourcesOf({ kind, source, a }: Feature): number[] {
  return KINDS[kind].takes === 'source' ? [source, a] : [source];
}

/** Undefined for a channel. */
export function derivationOf(bank: Bank, source: number): DerivedSource | undefined {
  return derivedSources(bank)[source - bank.spec.channels.length];
}

/** The first format that can hold this feature. */
export function firstFormatOf(bank: Bank, feature: Feature): Format {
  const isAligned = sourcesOf(feature).some((source) => source >= bank.spec.channels.length + bank.magnitudes.length);
  return isAligned ? 2 : KINDS[feature.kind].bank;
}

/** The indexes of the channels that a device must measure for this feature. */
export function channelsOf(bank: Bank, feature: Feature): number[] {
  return sourcesOf(feature).flatMap((source) => {
    const derived = derivationOf(bank, source);
    return derived ? [...new Set(sensorsRead(bank, derived))].flatMap((sensor) => bank.magnitudes[sensor]) : [source];
  });
}

/** A bank of the chosen features and of only the channels that they read, with those channels' former indexes. */
export function narrowBank(bank: Bank, chosen: readonly number[]): { bank: Bank; channels: number[] } {
  const { rate, window, hop, channels: all } = bank.spec;
  const features = chosen.map((index) => bank.features[index]);
  const channels = distinct(features.flatMap((feature) => channelsOf(bank, feature)));
  const derived = distinct(features.flatMap(sourcesOf)).flatMap((source) => derivationOf(bank, source) ?? []);
  const kept = distinct(derived.flatMap((source) => sensorsRead(bank, source)));
  const isAligned = derived.some(({ derivation }) => derivation !== 'magnitude');
  const sensors = {
    magnitudes: kept.map((sensor) => bank.magnitudes[sensor].map((axis) => channels.indexOf(axis))),
    ...(isAligned && { gravity: kept.indexOf(bank.gravity as number) }),
  };
  const renumber = (source: number): number => {
    const before = derivationOf(bank, source);
    if (!before) return channels.indexOf(source);
    const isSame = ({ derivation, sensor }: DerivedSource): boolean =>
      derivation === before.derivation && kept[sensor] === before.sensor;
    return channels.length + derivedSources(sensors).findIndex(isSame);
  };
  return {
    channels,
    bank: {
      spec: { rate, window, hop, channels: channels.map((index) => all[index]) },
      ...sensors,
      features: features.map((feature) => {
        const [source, a = feature.a] = sourcesOf(feature).map(renumber);
        return { ...feature, source, a };
      }),
    },
  };
}

/** Such as `ax`, `|a|` or `vertical(a)`. */
export function sourceName(bank: Bank, source: number): string {
  const derived = derivationOf(bank, source);
  if (!derived) return bank.spec.channels[source].name;
  const sensor = sensorName(bank.spec, bank.magnitudes[derived.sensor]);
  return derived.derivation === 'magnitude' ? `|${sensor}|` : `${derived.derivation}(${sensor})`;
}

function feature(kind: FeatureKind, source: number, a = 0, b = 0): Feature {
  return { kind, source, a, b };
}

function eachPair(kind: FeatureKind, sources: number[]): Feature[] {
  return sources.flatMap((source, at) => sources.slice(at + 1).map((other) => feature(kind, source, other)));
}

/** What bank 1 says about one source. */
function statisticsOf(spec: SignalSpec, source: number): Feature[] {
  return [
    ...PLAIN_KINDS.map((kind) => feature(kind, source)),
    ...lagsOf(spec).map((lag) => feature('autocorrelation', source, lag)),
    ...bandsOf(spec).map(([from, to]) => feature('band', source, from, to)),
    ...envelopeBandsOf(spec).map(([from, to]) => feature('envelope', source, from, to)),
  ];
}

/** What bank 2 adds to that. */
function shapesOf({ window }: SignalSpec, source: number): Feature[] {
  const edges = Array.from({ length: SEGMENTS + 1 }, (_, edge) => Math.round((edge * window) / SEGMENTS));
  return [
    ...pairs(edges).map(([from, to]) => feature('segment', source, from, to)),
    ...SHAPE_KINDS.map((kind) => feature(kind, source)),
  ];
}

/** By default powers of two, up to an eighth of the window. */
function lagsOf({ lags, window }: SignalSpec): number[] {
  const doubling = Array.from({ length: Math.max(1, Math.floor(Math.log2(window)) - 2) }, (_, power) => 2 ** power);
  return distinct(lags ?? doubling).filter((lag) => lag < window);
}

/** By default bands that widen evenly on a logarithmic scale up to half the rate: 7 at a window of 128, 17 at 4,096. */
function bandsOf(spec: SignalSpec): number[][] {
  const size = transformSize(spec.window);
  return pairs(spec.bands ? toBins(spec, spec.bands) : [1, ...widening(3, size / 2 + 1, 2 * Math.log2(size) - 8)]);
}

/** By default half-octave bands from 1/256 to 1/8 of the rate, where the impacts of a damaged bearing repeat. */
function envelopeBandsOf(spec: SignalSpec): number[][] {
  if (spec.envelopeBands) return pairs(toBins(spec, spec.envelopeBands));
  const size = transformSize(spec.window);
  return spec.rate < ENVELOPE_RATE_MIN ? [] : pairs(widening(Math.max(1, size / 256), Math.max(2, size / 8), 10));
}

function widening(first: number, last: number, bands: number): number[] {
  const count = Math.max(bands, 2);
  return Array.from({ length: count + 1 }, (_, edge) => Math.round(first * (last / first) ** (edge / count)));
}

function toBins({ rate, window }: SignalSpec, edgesHz: number[]): number[] {
  const size = transformSize(window);
  return edgesHz.map((edge) => (edge >= rate / 2 ? size / 2 + 1 : Math.max(1, Math.ceil((edge * size) / rate))));
}

function pairs(edges: number[]): number[][] {
  const sorted = distinct(edges);
  return sorted.slice(1).map((to, index) => [sorted[index], to]);
}

export function hertz({ rate, window }: SignalSpec, bin: number): number {
  const binHz = rate / transformSize(window);
  // Enough decimals to tell neighbouring bins apart.
  return Number(Math.min(bin * binHz, rate / 2).toFixed(Math.max(0, Math.ceil(-Math.log10(binHz)))));
}

function distinct(values: number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}
