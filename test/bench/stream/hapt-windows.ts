// HAPT as the windows that a gateway cuts from it, so that many runs can share the features.
import { loadHapt } from '../../../simulator/hapt.ts';
import { BODY_SIGNAL, GAP_MS, rowsOf } from '../../../simulator/recording.ts';
import { locateFeatures } from '../../../src/compact/metrics.ts';
import { signalSchema } from '../../../src/gateway/config/schema.ts';
import { below, createRandom } from '../../../src/learn/random.ts';
import { decodeModel } from '../../../src/model/format.ts';
import { signalSpace } from '../../../src/model/inputs.ts';
import { classify } from '../../../src/model/model.ts';
import { computeFeatures } from '../../../src/signal/features.ts';
import { openTask } from '../../support/folded-task.ts';
import { findData } from '../report.ts';

export const PERIOD_MS = 1000 / BODY_SIGNAL.rate;

const space = signalSpace(signalSchema.parse(BODY_SIGNAL));

export const openHaptTask = (seed = 1) =>
  openTask({ signal: BODY_SIGNAL, seed, profiles: { default: { features: 16 } } });

/** Each segment as a span of its wearer's clock, with its samples by channel and its windows. */
export function spansOf(segments) {
  const { window, hop, channels: names } = BODY_SIGNAL;
  const clocks = new Map();
  return segments.map((segment) => {
    const { subject: device, label } = segment;
    const rows = [...rowsOf(segment)];
    const channels = names.map((_, index) => Float32Array.from(rows, (row) => row[index]));
    const from = clocks.get(device) ?? 0;
    const to = from + rows.length * PERIOD_MS;
    clocks.set(device, to + GAP_MS);
    const windows = [];
    for (let at = 0; at + window <= rows.length; at += hop) {
      const values = computeFeatures(
        space.bank,
        channels.map((samples) => samples.slice(at, at + window)),
      );
      windows.push({ firstMs: from + at * PERIOD_MS, lastMs: from + (at + window - 1) * PERIOD_MS, values });
    }
    return { device, label, from, to, channels, windows };
  });
}

export function teachSpans({ task }, spans) {
  for (const { device, label, windows } of spans) {
    for (const window of windows) task.trainer.learn({ ...window, device, clock: 1, label });
  }
}

/** Gives one span in ten another label. */
export function mislabelled(spans, seed) {
  const random = createRandom(seed, 'mislabel');
  const labels = [...new Set(spans.map(({ label }) => label))];
  const wrong = new Set();
  while (wrong.size < spans.length / 10) wrong.add(spans[below(random, spans.length)]);
  return spans.map((span) => {
    const others = labels.filter((label) => label !== span.label);
    return wrong.has(span) ? { ...span, label: others[below(random, others.length)] } : span;
  });
}

/** The percentage of the spans' windows that a release gets right. */
export function percentRight(bytes, spans) {
  const model = decodeModel(bytes);
  const features = locateFeatures(model, space);
  return percentRightBy(
    (values) =>
      classify(
        model,
        features.map((feature) => values[feature]),
      ),
    spans,
  );
}

export function percentRightBy(predict, spans) {
  const outcomes = spans.flatMap(({ label, windows }) => windows.map(({ values }) => predict(values).label === label));
  return (100 * outcomes.filter(Boolean).length) / outcomes.length;
}

/** The training and the unseen subjects' spans, or nothing without the data. */
export async function loadSpans() {
  const folder = findData('hapt');
  if (!folder) return undefined;
  const spans = async (subjects) => spansOf(await loadHapt(folder, { subjects }));
  return { training: await spans('training'), unseen: await spans('unseen') };
}
