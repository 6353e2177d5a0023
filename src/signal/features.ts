import type { FeatureKind } from './kinds.ts';
import { dot, Series } from './series.ts';
import { derive, derivedSources, type Sensors } from './sources.ts';

export interface Feature {
  kind: FeatureKind;
  /** A channel's index or, counting on from the last channel, a derived source's. */
  source: number;
  /** The lag, the other source, or the first of a range of bins or samples. */
  a: number;
  /** The place after the last of those. */
  b: number;
}

/** Which features to compute from a window. */
export interface FeatureSet extends Sensors {
  features: Feature[];
}

type Formula = (series: Series, feature: Feature, source: (index: number) => Series) => number;

/** A variance below this counts as none. It also keeps logarithms finite. */
const FLAT = 1e-20;
/** An empty band holds only rounding noise, which differs between float32 and float64. This share of the variance hides it. */
const BAND_FLOOR = 1e-6;

// Energies enter as logarithms, because the metric is linear and they span decades.
const FORMULAS: Record<FeatureKind, Formula> = {
  mean: (x) => x.mean,
  deviation: (x) => Math.sqrt(x.variance),
  logVariance: (x) => Math.log(x.variance + FLAT),
  min: (x) => -highest(x, -1),
  max: (x) => highest(x, 1),
  skew: (x) => skew(x),
  logKurtosis: (x) => (isFlat(x) ? 0 : Math.log(moment(x, 4))),
  logMeanSquare: (x) => Math.log(x.variance + x.mean ** 2 + FLAT),
  diffMeanAbs: (x) => meanAbsolute(x.difference.samples),
  diffSkew: (x) => skew(x.difference),
  zeroCrossings: (x) => (isFlat(x) ? 0 : crossings(x) / (x.centred.length - 1)),
  autocorrelation: (x, { a: lag }) => correlation(x, x, lag),
  entropy: (x) => (isFlat(x) ? 0 : spectralEntropy(x.power)),
  centroid: (x) => (isFlat(x) ? 0 : spectralCentroid(x.power)),
  band: (x, { a, b }) => Math.log(sum(x.power, a, b) + BAND_FLOOR * x.variance + FLAT),
  correlation: (x, { a: other }, source) => correlation(x, source(other), 0),
  logCrest: (x) => (isFlat(x) ? 0 : Math.log(Math.max(highest(x, 1), highest(x, -1)) / Math.sqrt(x.variance))),
  envelope: (x, { a, b }) => Math.log(modulation(x.envelope, a, b) + BAND_FLOOR),
  last: ({ samples }) => samples[samples.length - 1],
  slope: ({ samples }) => samples[samples.length - 1] - samples[0],
  window: ({ samples }, { a }) => samples[a],
  spectrum: (x, { a }) => Math.sqrt(x.power[a]),
  segment: (x, { a, b }) => sum(x.centred, a, b) / (b - a),
  rotation: (x, { a: other }, source) => (correlation(x, source(other), 1) - correlation(source(other), x, 1)) / 2,
  absDeviation: (x) => (isFlat(x) ? 0 : meanAbsolute(x.centred) / Math.sqrt(x.variance)),
  aboveMean: (x) => (isFlat(x) ? 0 : countAbove(x) / x.centred.length),
};

/** The features of one window. A feature is NaN when a sample that it reads is missing. */
export function computeFeatures(set: FeatureSet, channels: readonly Float32Array[]): Float32Array {
  const { features } = set;
  const derived = derivedSources(set);
  const known: Series[] = [];
  const source = (index: number): Series => {
    known[index] ??= new Series(channels[index] ?? derive(set, derived[index - channels.length], channels));
    return known[index];
  };
  const values = new Float32Array(features.length);
  features.forEach((feature, index) => {
    const series = source(feature.source);
    values[index] = Number.isNaN(series.mean) ? Number.NaN : FORMULAS[feature.kind](series, feature, source);
  });
  return values;
}

function isFlat(x: Series): boolean {
  return x.variance < FLAT;
}

function highest({ centred }: Series, sign: 1 | -1): number {
  let peak = 0;
  for (let i = 0; i < centred.length; i++) peak = Math.max(peak, sign * centred[i]);
  return peak;
}

function moment({ centred, variance }: Series, order: 3 | 4): number {
  let total = 0;
  for (let i = 0; i < centred.length; i++) {
    const square = centred[i] * centred[i];
    total += square * (order === 3 ? centred[i] : square);
  }
  return total / centred.length / variance ** (order / 2);
}

function skew(x: Series): number {
  return isFlat(x) ? 0 : moment(x, 3);
}

function meanAbsolute(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += Math.abs(values[i]);
  return total / values.length;
}

/** A sample counts as above the mean only past a thousandth of the deviation, so that rounding decides no tie. */
function levelOf({ variance }: Series): number {
  return 1e-3 * Math.sqrt(variance);
}

function countAbove(x: Series): number {
  const level = levelOf(x);
  return x.centred.reduce((count, value) => count + Number(value > level), 0);
}

function crossings(x: Series): number {
  const [{ centred }, level] = [x, levelOf(x)];
  let count = 0;
  for (let i = 1; i < centred.length; i++) count += Number(centred[i - 1] > level !== centred[i] > level);
  return count;
}

function correlation(x: Series, y: Series, lag: number): number {
  if (Number.isNaN(x.mean + y.mean)) return Number.NaN;
  if (isFlat(x) || isFlat(y)) return 0;
  return dot(x.centred, y.centred, lag) / x.centred.length / Math.sqrt(x.variance * y.variance);
}

function sum(values: Float64Array, from: number, to: number): number {
  let total = 0;
  for (let i = from; i < to; i++) total += values[i];
  return total;
}

/** How deeply a band swings the envelope about its mean, which no gain or mounting of the sensor changes. */
function modulation({ power, mean }: Series, from: number, to: number): number {
  return sum(power, from, to) / (mean ** 2 + FLAT);
}

/** From 0 for one pure tone to 1 for white noise. */
function spectralEntropy(power: Float64Array): number {
  const total = sum(power, 1, power.length);
  let entropy = 0;
  for (let bin = 1; bin < power.length; bin++) {
    const share = power[bin] / total;
    if (share > 0) entropy -= share * Math.log(share);
  }
  return entropy / Math.log(power.length - 1);
}

/** As a share of half the rate. */
function spectralCentroid(power: Float64Array): number {
  let weighted = 0;
  for (let bin = 1; bin < power.length; bin++) weighted += bin * power[bin];
  return weighted / sum(power, 1, power.length) / (power.length - 1);
}
