import { computeFeatures } from '../signal/features.ts';
import type { Format } from '../signal/kinds.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { breakRun, type Cutter, createCutter, pushSample } from '../signal/windows.ts';
import type { Decision } from './decision.ts';
import { decideWindow, detectsEvents } from './detection.ts';
import { type CompactModel, decodeModel, type Envelope } from './format.ts';
import { type Guard, MILLION, rejects, UNKNOWN } from './guard.ts';
import { featureCountOf, featureNames } from './inputs.ts';
import { classifyMixture, type MixtureSummary, mixtureRelevances, summariseMixture } from './mixture.ts';
import { classifyLevels, quantiseFeatures, relevances } from './projection.ts';

export interface Prediction {
  /** A class, or `unknown` from a model that rejects this input. */
  label: string;
  /** The chance that the label is right, from 0 to 1. It is 0 for `unknown`. */
  confidence: number;
  /** From a model made with `reject`: how unfamiliar the input is. From 1 on, the label is `unknown`. */
  anomaly?: number;
}

/** A sample or a vector: every value in the task's order, or values by name. NaN and null are missing values. */
export type Values = ArrayLike<number | null> | Readonly<Record<string, number | null | undefined>>;

/** A compact model, ready to predict. */
export interface Model {
  readonly release: Envelope;
  readonly format: Format;
  readonly bytes: Uint8Array;
  readonly classes: readonly string[];
  /** The selected features. Their relevances sum to 1. */
  readonly features: readonly { name: string; relevance: number }[];
  /** The weights of its dissimilarities and its mixing matrix, if it is a mixture. */
  readonly mixture: MixtureSummary | undefined;
  /** When it answers `unknown`, if it ever does: the settings of the budget that it was made for, or 0 for each. */
  readonly rejection: { reject: number; minConfidence: number } | undefined;
  /** How it tells events from the background, if it detects them: its threshold runs from 0 to 1. */
  readonly detector: { threshold: number; skipsRest: boolean } | undefined;
  /** The channels, or the entries of a vector, that have to be measured. */
  readonly columns: readonly string[];
  /** The rate, the window and the channels that `push` needs. Undefined for a model of ready-made vectors. */
  readonly signal: SignalSpec | undefined;
  /** Classifies a vector. For a model of raw samples that is the selected features, in the order of `features`. */
  predict(vector: Values): Prediction;
  /** Takes one raw sample at the model's rate, and gives a prediction when it completes a window. */
  push(sample: Values): Prediction | undefined;
  /** Classifies one whole window: an array for each of `columns`, in the channel's unit. */
  predictWindow(channels: readonly Float32Array[]): Prediction;
  /** Drops the partial window, after a gap in the samples. */
  reset(): void;
}

/** Verifies a model's bytes and prepares it to predict. Throws a `ModelError` that says what is wrong with them. */
export function loadModel(bytes: Uint8Array | ArrayBuffer): Model {
  const copy = new Uint8Array(bytes instanceof ArrayBuffer ? bytes.slice(0) : bytes);
  const compact = decodeModel(copy);
  const { width, columns, bank } = compact.inputs;
  const names = featureNames(compact.inputs);
  const weights = relevancesOf(compact);
  const selected = names.map((name, index) => ({ name, index }));
  const guard = guardOf(compact);
  let cutter: Cutter | undefined;
  let pushed = 0;

  function predict(vector: Values): Prediction {
    return classify(compact, bank ? pick(vector, names.length, selected) : pick(vector, width, columns));
  }

  function predictWindow(channels: readonly Float32Array[]): Prediction {
    if (!bank) throw new TypeError('this model takes vectors, not windows of samples: call predict');
    if (channels.length !== columns.length || channels.some(({ length }) => length !== bank.spec.window)) {
      throw new RangeError(`a window is ${bank.spec.window} samples of each of ${columns.map(({ name }) => name)}`);
    }
    if (!detectsEvents(compact)) return classify(compact, computeFeatures(bank, channels));
    const { classIndex, confidence } = decideWindow(compact, channels);
    return { label: compact.classes[classIndex], confidence };
  }

  function push(sample: Values): Prediction | undefined {
    if (!bank) return predict(sample);
    const { spec } = bank;
    const row = pick(sample, width, columns).map((value, at) => value * (spec.channels[at].scale ?? 1));
    let prediction: Prediction | undefined;
    cutter ??= createCutter(spec);
    pushSample(spec, cutter, { timeMs: (pushed++ * 1000) / spec.rate, row, inputRate: spec.rate }, (window) => {
      prediction = predictWindow(window.channels);
    });
    return prediction;
  }

  const { detector } = compact;
  return {
    release: compact.envelope,
    format: compact.format,
    bytes: copy,
    classes: compact.classes,
    features: names.map((name, index) => ({ name, relevance: weights[index] })),
    mixture: compact.classifier.kind === 'mixture' ? summariseMixture(compact.classifier) : undefined,
    rejection: guard && { reject: guard.rejectMillionths / MILLION, minConfidence: guard.confidenceMin / 255 },
    detector: detector && {
      threshold: detector.threshold / (255 * detector.votes),
      skipsRest: detector.rest.length > 0,
    },
    columns: columns.map(({ name }) => name),
    signal: bank?.spec,
    predict,
    push,
    predictWindow,
    reset: () => cutter && breakRun(cutter),
  };
}

/** Classifies the values of the model's own features, in its own order. */
export function classify(model: CompactModel, features: ArrayLike<number>): Prediction {
  const { classIndex, ...measures } = nearestClass(model, features);
  const guard = guardOf(model);
  if (guard && rejects(guard, measures.confidence, measures.anomaly))
    return { label: UNKNOWN, ...measures, confidence: 0 };
  return { label: model.classes[classIndex], ...measures };
}

/** The decision before a guard has had its say. */
export function nearestClass({ classifier }: CompactModel, features: ArrayLike<number>): Decision {
  return classifier.kind === 'mixture'
    ? classifyMixture(classifier, features)
    : classifyLevels(classifier, quantiseFeatures(classifier, features));
}

export function guardOf({ classifier }: CompactModel): Guard | undefined {
  return classifier.kind === 'projection' ? classifier.guard : undefined;
}

export function relevancesOf({ inputs, classifier }: CompactModel): number[] {
  return classifier.kind === 'mixture' ? mixtureRelevances(classifier, featureCountOf(inputs)) : relevances(classifier);
}

function pick(values: Values, width: number, columns: readonly { name: string; index: number }[]): number[] {
  if (isList(values)) {
    if (values.length !== width) throw new RangeError(`expected ${width} values but got ${values.length}`);
    return columns.map(({ index }) => values[index] ?? Number.NaN);
  }
  return columns.map(({ name }) => {
    if (!Object.hasOwn(values, name)) throw new RangeError(`the model needs "${name}" (null marks a missing value)`);
    return values[name] ?? Number.NaN;
  });
}

export function isList(values: Values): values is ArrayLike<number | null> {
  return Array.isArray(values) || ArrayBuffer.isView(values);
}
