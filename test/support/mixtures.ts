// Mixture models with seeded random supports, in any shape that the format allows.
import { below, createRandom, type Random, uniform } from '../../src/learn/random.ts';
import { confidenceTable } from '../../src/model/decision.ts';
import { encodeModel } from '../../src/model/format.ts';
import { featureCountOf, type Inputs } from '../../src/model/inputs.ts';
import { dissimilaritiesOf, type MixtureClassifier, type Part, type StoredComponent } from '../../src/model/mixture.ts';
import type { Feature } from '../../src/signal/features.ts';

type Measure = StoredComponent['measure'];

export const range = (first: number, count: number) => Array.from({ length: count }, (_, at) => first + at);

/** One of each measure for a part of `length` values, and a few more where a parameter changes the arithmetic. */
export function everyMeasure(length: number): Record<string, Measure> {
  const whitening = (count: number) => Float32Array.from({ length: count }, (_, at) => Math.sin(1 + at * at));
  return {
    euclidean: { kind: 'euclidean' },
    sobolev: { kind: 'sobolev' },
    'Cauchy-Schwarz': { kind: 'gamma', gamma: 1, shift: 0 },
    'least γ': { kind: 'gamma', gamma: 1 / 128, shift: 0 },
    'shifted γ': { kind: 'gamma', gamma: 0.25, shift: 1.5 },
    'greatest γ': { kind: 'gamma', gamma: 16, shift: 0 },
    'diagonal Mahalanobis': { kind: 'mahalanobis', whitening: whitening(length) },
    'full Mahalanobis': { kind: 'mahalanobis', whitening: whitening(3 * length) },
    'no warping': { kind: 'warping', band: 0 },
    warping: { kind: 'warping', band: 2 },
    'free warping': { kind: 'warping', band: 65_535 },
    given: { kind: 'given' },
  };
}

/** Vectors near one smooth positive curve, as the spectra of one material are. */
export function curve(random: Random, length: number, { size = 1, variation = 0.5 } = {}): Float32Array {
  return Float32Array.from({ length }, (_, at) => size * (2 + Math.sin(at / 3) + variation * (uniform(random) - 0.5)));
}

function partOf(features: number[], supports: Float32Array[], width: number): Part {
  const values = supports.flatMap((support) => features.map((feature) => support[feature]));
  if (width === 4) return { features, offset: 0, step: 1, levels: Float32Array.from(values) };
  const offset = Math.min(...values);
  const step = Math.fround((Math.max(...values) - offset) / (256 ** width - 1));
  const levels = values.map((value) => Math.round((value - offset) / step));
  return { features, offset, step, levels: (width === 1 ? Uint8Array : Uint16Array).from(levels) };
}

/**
 * Each measure compares its `features` or else all; `given` takes the first, one for each support. As in a learned
 * mixture, the gains bring the dissimilarities near 1, as far as float32 can.
 */
export function randomMixture(
  featureCount: number,
  measures: (Measure & { features?: number[] })[],
  { seed = 1, width = 1, supportCount = 6, termsMax = 1, size = 1, variation = 0.5 } = {},
): MixtureClassifier {
  const random = createRandom('mixture', seed);
  const draw = () => curve(random, featureCount, { size, variation });
  const supports = Array.from({ length: supportCount }, draw);
  const classifier: MixtureClassifier = {
    kind: 'mixture',
    supportCount,
    parts: measures.map(({ kind, features = range(0, featureCount) }) =>
      kind === 'given'
        ? { features: range(0, supportCount), offset: 0, step: 0, levels: new Uint8Array() }
        : partOf(features, supports, width),
    ),
    components: measures.map(({ features, ...measure }, part) => ({ name: measure.kind, measure, part, gain: 1 })),
    mixing: range(0, 2).map(() => measures.map(() => Math.fround(uniform(random) - 0.2))),
    prototypes: [],
    // Confidence is the margin itself, so it shows any error in the distances.
    confidence: confidenceTable((margin) => margin),
  };
  const typical = dissimilaritiesOf(classifier, draw()).map(([first]) => Math.min(1e37, Math.max(1e-37, first)));
  for (const [at, component] of classifier.components.entries()) component.gain = Math.fround(1 / typical[at]);
  classifier.prototypes = range(0, supportCount).map((own) => {
    const members = range(own, termsMax - below(random, Math.min(termsMax, own + 1)));
    return {
      classIndex: own % 3,
      terms: members.map((member) => ({ support: member % supportCount, weight: Math.fround(1 / members.length) })),
      spreads: typical.map((dissimilarity) => Math.fround(((members.length - 1) / 4) * dissimilarity)),
    };
  });
  return classifier;
}

export function mixtureModel(inputs: Inputs, classifier: MixtureClassifier, format = 1): Uint8Array {
  const envelope = { task: 'test', audience: 'default', number: 1 };
  return encodeModel({ format, envelope, inputs, classes: ['a', 'b', 'c'], classifier });
}

export function runOf(kind: 'window' | 'spectrum', source: number, first: number, count: number): Feature[] {
  return range(first, count).map((a) => ({ kind, source, a, b: a + 1 }));
}

/** One channel's whole window, and then its spectrum from bin 1. `window` is a power of two. */
export function curveInputs(window: number): Inputs {
  const features = [...runOf('window', 0, 0, window), ...runOf('spectrum', 0, 1, window / 2)];
  const spec = { rate: 50, window, hop: window, channels: [{ name: 'x' }] };
  return { width: 1, columns: [{ name: 'x', index: 0 }], bank: { spec, magnitudes: [], features } };
}

/** Small models that between them use every part of a mixture's format, and both kinds of run. */
export function variedMixtures(): Uint8Array[] {
  const columns = range(0, 4).map((index) => ({ name: `v${index}`, index }));
  const measures = everyMeasure(2);
  const model = (inputs: Inputs, parts: Record<string, number[]>, shape: object) => {
    const chosen = Object.entries(parts).map(([name, features]) => ({ ...measures[name], features }));
    return mixtureModel(inputs, randomMixture(featureCountOf(inputs), chosen, { supportCount: 3, ...shape }));
  };
  return [
    model(curveInputs(4), { warping: range(0, 4), 'shifted γ': [4, 5] }, { width: 1 }),
    model({ width: 4, columns }, { euclidean: [0, 3], 'full Mahalanobis': [2, 1] }, { width: 2, termsMax: 2 }),
    model({ width: 4, columns }, { given: [], sobolev: [2, 3], 'diagonal Mahalanobis': [0, 1] }, { width: 4 }),
  ];
}
