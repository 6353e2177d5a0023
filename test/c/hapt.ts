// A model trained on HAPT, and how closely a chip follows TypeScript with it on the unseen subjects.
import { range } from 'd3-array';
import { BODY_SIGNAL, type Segment } from '../../simulator/recording.ts';
import { compact } from '../../src/compact/compact.ts';
import { createLearner } from '../../src/learn/create.ts';
import { decodeModel } from '../../src/model/format.ts';
import { signalSpace } from '../../src/model/inputs.ts';
import { classifyLevels, quantiseFeatures } from '../../src/model/projection.ts';
import { computeFeatures } from '../../src/signal/features.ts';
import { sharedHapt } from '../support/hapt.ts';
import { clip } from './banks.ts';
import { ask, type Probe } from './probe.ts';

const { window, hop, channels: names } = BODY_SIGNAL;
export const HAPT_SPEC = { ...BODY_SIGNAL, channels: names.map((name) => ({ name })) };

export function windowsOf({ samples }: Segment): Float32Array[][] {
  const count = Math.max(0, Math.floor((samples.length / names.length - window) / hop) + 1);
  return Array.from({ length: count }, (_, index) =>
    names.map((_, channel) =>
      new Float32Array(window).map((_, at) => samples[(index * hop + at) * names.length + channel]),
    ),
  );
}

/** 16 features and 6 classes, from every `stride`th window of the training subjects. */
export async function trainOnHapt(folder: string, { seed = 1, stride = 1, format = 1 } = {}): Promise<Uint8Array> {
  const space = signalSpace({ ...HAPT_SPEC, format });
  const learner = createLearner({ features: space.names, seed });
  for (const segment of await sharedHapt(folder, 'training')) {
    for (const channels of windowsOf(segment).filter((_, at) => at % stride === 0)) {
      learner.learn(computeFeatures(space.bank, channels), segment.label);
    }
  }
  return compact(learner, { features: 16 }, { space, seed });
}

const models: Promise<Uint8Array>[] = [];

/** One that is quick to train, shared among the tests of a worker. */
export function sharedHaptModel(folder: string, format: number): Promise<Uint8Array> {
  models[format] ??= trainOnHapt(folder, { stride: 4, format });
  return models[format];
}

/** What an MPU-6050 counts in at ±4 g and ±500°/s. */
export const HAPT_SCALES = names.map((name) => (name.startsWith('a') ? 1 / 8192 : Math.PI / 180 / 65.5));

/** Each hop of a segment's whole windows, since an AVR has no room for more at a time. */
function hopsOf(segment: Segment): Float32Array[] {
  const windows = windowsOf(segment).length;
  const values = hop * names.length;
  const hops = windows && windows + window / hop - 1;
  return Array.from({ length: hops }, (_, at) => segment.samples.subarray(at * values, (at + 1) * values));
}

/**
 * Pushes each segment as counts, and then the few samples that a prediction may lag by. A `work` is the pushes of one hop
 * that hold all of one window's work.
 */
export async function pushHaptCounts(probe: Probe, model: Uint8Array, segments: Segment[]) {
  const start = [ask.sensor(names, window), ask.scale(HAPT_SCALES), ask.model(model), ask.sizes()];
  const sizes = (await probe(start))[3].value;
  const requests = segments.flatMap((segment) => {
    const rows = hopsOf(segment).flatMap((samples) =>
      Array.from({ length: hop }, (_, row) =>
        HAPT_SCALES.map((scale, at) => clip(Math.round(samples[row * names.length + at] / scale), 32_767)),
      ),
    );
    rows.push(...rows.slice(0, sizes.lag));
    const ends = range(hop + sizes.lag, rows.length + 1, hop);
    return [ask.reset(), ...ends.map((end, at) => ask.pushCounts(rows.slice(ends[at - 1] ?? 0, end)))];
  });
  const works = (await probe([...start, ...requests])).slice(start.length).filter(({ value }) => value.length > 0);
  const { classes } = decodeModel(model);
  return { sizes, works, labels: works.map(({ value }) => classes[value[0].classIndex]) };
}

/** Pushes each segment's raw samples, and then classifies TypeScript's own features of each window. */
export async function compareOnHapt(probe: Probe, model: Uint8Array, segments: Segment[]) {
  const { inputs, classifier, classes } = decodeModel(model);
  const select = (channels: Float32Array[]) => inputs.columns.map(({ index }) => channels[index]);
  const features = segments.flatMap(windowsOf).map((channels) => computeFeatures(inputs.bank, select(channels)));
  const truths = segments.flatMap((segment) => windowsOf(segment).map(() => segment.label));
  const expected = features.map((values) => classifyLevels(classifier, quantiseFeatures(classifier, values)));

  const [, loading, ...replies] = await probe([
    ask.sensor(names, window),
    ask.model(model),
    ...segments.flatMap((segment) => [ask.reset(), ...hopsOf(segment).map(ask.push)]),
    ...features.map(ask.classify),
  ]);
  const pushes = replies.slice(0, -features.length);
  const classifying = replies.slice(-features.length);
  const fromSamples = pushes.flatMap(({ value }) => value);
  const fromFeatures = classifying.map(({ value }) => value);
  const same = (decisions, ...keys: string[]) =>
    decisions.filter((decision, at) => keys.every((key) => decision[key] === expected[at][key])).length;
  return {
    windows: fromSamples.length,
    truths,
    labels: fromSamples.map(({ classIndex }) => classes[classIndex]),
    correct: fromSamples.filter(({ classIndex }, at) => classes[classIndex] === truths[at]).length,
    sameLabels: same(fromSamples, 'classIndex'),
    sameDecisions: same(fromSamples, 'classIndex', 'confidence'),
    sameDecisionsFromFeatures: same(fromFeatures, 'classIndex', 'confidence'),
    loading,
    pushes,
    classifying,
  };
}
