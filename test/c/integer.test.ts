import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { simulateWrist } from '../../simulator/gestures.ts';
import { featureNames } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';
import { computeFeatures, type Feature } from '../../src/signal/features.ts';
import { sharedHapt } from '../support/hapt.ts';
import { needsData } from '../support/needs.ts';
import { everyKind, IN_SAMPLE_UNITS, LENGTHS, motion, type Signal, windowOf } from './banks.ts';
import { eventsInTypeScript, wristModel } from './events.ts';
import { HAPT_SPEC, pushHaptCounts, sharedHaptModel, windowsOf } from './hapt.ts';
import { randomModel, richSignal, signalInputs } from './models.ts';
import { AVR_LIMITS, ask, EMULATED_CHIPS, EVENT_LIMITS, INTEGER_LIMITS, MIXTURE_LIMITS, WIDE_LIMITS } from './probe.ts';
import { sharedProbes } from './shared-probes.ts';

const probeOf = sharedProbes(`${INTEGER_LIMITS} ${WIDE_LIMITS} ${MIXTURE_LIMITS} ${EVENT_LIMITS}`, {
  avr: `${INTEGER_LIMITS} ${AVR_LIMITS}`,
});
const valuesOf = async (context, requests, chip = undefined) =>
  (await (await probeOf(context, chip))(requests)).map(({ value }) => value);

const rail = (value: number) => Math.max(-32_768, Math.min(32_767, Math.round(value)));

/** In counts. */
const SIGNALS: Record<string, Signal> = {
  ordinary: (at, axis, noise) => 4000 * motion(at, axis, noise),
  zero: () => 0,
  'lowest count': () => -32_768,
  saturated: (at, axis, noise) => 60_000 * (motion(at, axis, noise) - axis),
  'from rail to rail': (at) => (at % 2 ? 32_767 : -32_768),
  'one step between the rails': (at, axis) => (at > axis ? 32_767 : -32_768),
  'faint, about zero': (_, __, noise) => 1.4 * noise,
  'faint, under gravity': (_, axis, noise) => [3000, -5000, 15_000, 20][axis] + 3 * noise,
  'faint, at the rail': (_, __, noise) => 32_766 + 1.4 * noise,
  'one count, once': (at, axis) => Number(at === axis),
  'pure tone': (at, axis) => 30_000 * Math.sin((Math.PI * (at + axis)) / 4),
  ramp: (at, axis) => (axis === 0 ? 3 * at - 20_000 : 0),
  'first sample a spike': (at, _, noise) => (at === 0 ? 32_767 : 30 * noise),
};
const SCALES = {
  alike: [2 ** -13, 2 ** -13, 2 ** -13, 0.25],
  'unlike, one reversed': [2 ** -12, -(2 ** -13), 2 ** -13, -4],
};

const countsOf = (signal: string, length: number) =>
  windowOf(SIGNALS, signal, length).map((channel) => Int16Array.from(channel, rail));

/**
 * The bounds that docs/devices.md states. A derived sample is itself off by a little, so its features are close only
 * where the source varies by much more than that. Elsewhere only those in the samples' unit have a bound.
 */
function allowance(feature: Feature, expected: number, { signal, scales, spans, length }): number {
  const { kind, source, a } = feature;
  const isDerived = Math.max(source, ['correlation', 'rotation'].includes(kind) ? a : 0) >= spans.length;
  const countError = !isDerived ? 0 : signal.startsWith('faint, under') && scales === SCALES.alike ? 1 / 16 : 4;
  if (IN_SAMPLE_UNITS.includes(kind)) {
    return 1e-4 * (spans[source] ?? 0) + countError * scales[0] + 1e-6 * Math.abs(expected);
  }
  if (countError > 1 && !['ordinary', 'saturated'].includes(signal)) return Infinity;
  if (kind === 'zeroCrossings' || kind === 'aboveMean') return 0.03 + 2 / (length - 1);
  return kind === 'band' || kind === 'envelope' ? 0.05 : 0.02 * Math.max(1, Math.abs(expected));
}

test.for(LENGTHS)(
  'every feature of windows of %i is close to TypeScript, and none overflows',
  async (length, context) => {
    const inputs = everyKind(length);
    const names = featureNames(inputs);
    const cases = Object.keys(SIGNALS).flatMap((signal) =>
      Object.entries(SCALES).map(([scaled, scales]) => ({ signal, scaled, scales, counts: countsOf(signal, length) })),
    );
    const [, loaded, ...results] = await valuesOf(context, [
      ask.sensor(4, length),
      ask.model(randomModel(inputs, { format: 2 })),
      ...cases.map(({ counts, scales }) => ask.featuresOfCounts(counts, scales)),
    ]);
    expect(loaded).toBe('ok');
    expect(results.flatMap((values) => [...values].filter((value) => !Number.isFinite(value)))).toEqual([]);

    const disagreements = cases.flatMap(({ signal, scaled, scales, counts }, index) => {
      const channels = counts.map((channel, at) => Float32Array.from(channel, (count) => count * scales[at]));
      const expected = computeFeatures(inputs.bank, channels);
      const spans = channels.map((channel) => Math.max(...channel) - Math.min(...channel));
      return inputs.bank.features.flatMap((feature, at) => {
        const bound = allowance(feature, expected[at], { signal, scales, spans, length });
        const error = Math.abs(results[index][at] - expected[at]);
        return error > bound ? `${signal}, ${scaled}, ${names[at]}: ${results[index][at]} for ${expected[at]}` : [];
      });
    });
    expect(disagreements).toEqual([]);
  },
);

describe.for(EMULATED_CHIPS)('the %s', (chip) => {
  test('computes the same bits as the host', async (context) => {
    const requests = [5, 128].flatMap((length) => [
      ask.sensor(4, length),
      ask.model(randomModel(signalInputs(richSignal(length, 2)), { format: 2 })),
      ...['ordinary', 'saturated', 'from rail to rail', 'faint, at the rail'].map((signal, at) =>
        ask.featuresOfCounts(countsOf(signal, length), Object.values(SCALES)[at % 2]),
      ),
    ]);
    expect(await valuesOf(context, requests, chip)).toEqual(await valuesOf(context, requests));
  });
});

test.for([1, 2])("HAPT's unseen windows get the classes of floating point, in format %i", async (format, context) => {
  const folder = needsData(context, 'hapt');
  const [bytes, segments] = [await sharedHaptModel(folder, format), await sharedHapt(folder, 'unseen')];
  const { labels, sizes } = await pushHaptCounts(await probeOf(context), bytes, segments);
  const model = loadModel(bytes);
  const places = model.columns.map((name) => HAPT_SPEC.channels.findIndex((channel) => channel.name === name));
  const windows = segments.flatMap((segment) => windowsOf(segment).map((channels) => ({ ...segment, channels })));
  const expected = windows.map(({ channels }) => model.predictWindow(places.map((at) => channels[at])).label);
  const share = (some, others) => some.filter((label, at) => label === others[at]).length / windows.length;
  const truths = windows.map(({ label }) => label);
  expect(labels.length).toBe(2877);
  expect(share(labels, expected)).toBeGreaterThanOrEqual(0.995);
  expect(share(expected, truths) - share(labels, truths)).toBeLessThanOrEqual(0.002);
  expect(sizes.windowBytes).toBe(6 * (128 + sizes.lag) * 2);
});

describe('a stream', () => {
  const NAMES = ['ax', 'ay', 'az', 'heat'];
  const rowsOf = (count: number) => {
    const channels = countsOf('ordinary', count);
    return Array.from({ length: count }, (_, at) => channels.map((channel) => Math.round(channel[at] / 1000)));
  };
  const modelOf = (changes = {}) =>
    randomModel(signalInputs({ ...richSignal(20), ...changes }, ['ax.mean', 'ay.max', 'az.min', 'heat.last']));
  /** After which pushes a prediction came. */
  const predictionsAt = async (context, model: Uint8Array, count: number) => {
    const pushes = rowsOf(count).map((row) => ask.pushCounts([row]));
    const [, , ...decisions] = await valuesOf(context, [ask.sensor(NAMES, 20), ask.model(model), ...pushes]);
    return decisions.flatMap((some, at) => (some.length > 0 ? [at + 1] : []));
  };

  test('predicts three samples after a window, but within a hop and a quarter of a second', async (context) => {
    expect(await predictionsAt(context, modelOf(), 45)).toEqual([23, 33, 43]);
    expect(await predictionsAt(context, modelOf({ hop: 2 }), 25)).toEqual([21, 23, 25]);
    expect(await predictionsAt(context, modelOf({ rate: 2 }), 45)).toEqual([20, 30, 40]);
  });

  test.for([{ by: 'model' }, { by: 'firmware', scales: [0.25, -1, 2, 0.5] }])(
    'scales as the $by says, holds slow channels and misses samples',
    async ({ scales }, context) => {
      const rows = rowsOf(203).map((row, at) =>
        row.map((count, place) => (place === 3 && at % 25 !== 12 ? Number.NaN : count)),
      );
      // In a window, in the samples that come while one is worked on, and in two windows at once.
      for (const [at, place] of [
        [3, 0],
        [41, 1],
        [99, 2],
        [140, 2],
        [149, 2],
      ])
        rows[at][place] = Number.NaN;
      const bytes = modelOf();
      const start = [ask.sensor(NAMES, 20), ask.model(bytes), ...(scales ? [ask.scale(scales)] : [])];
      const decisions = (await valuesOf(context, [...start, ask.pushCounts(rows)])).at(-1);

      const model = loadModel(bytes);
      const heldAt = (at: number) =>
        rows.findLast((row, before) => before <= at && !Number.isNaN(row[3]))?.[3] ?? Number.NaN;
      const expected = range(0, 181, 10).map((first) => {
        const channels = (scales ?? [0.5, 1, 1, 1]).map((scale, place) =>
          Float32Array.from(range(first, first + 20), (at) => scale * (place === 3 ? heldAt(at) : rows[at][place])),
        );
        return model.predictWindow(channels);
      });
      expect(decisions.map(({ classIndex }) => `class ${classIndex}`)).toEqual(expected.map(({ label }) => label));
      for (const [at, { confidence }] of decisions.entries())
        expect(confidence).toBeCloseTo(expected[at].confidence, 1);
    },
  );

  test('gives a window that it is working on to a new model, and drops it at a gap', async (context) => {
    const [start, rows] = [[ask.sensor(NAMES, 20), ask.model(modelOf())], rowsOf(60)];
    const [some, more] = [ask.pushCounts(rows.slice(0, 21)), ask.pushCounts(rows.slice(21, 25))];
    const [swapped, fresh, reset] = [
      await valuesOf(context, [...start, some, ask.model(modelOf()), more]),
      await valuesOf(context, [...start, ask.pushCounts(rows.slice(2, 25))]),
      await valuesOf(context, [...start, some, ask.reset(), more]),
    ].map((values) => values.at(-1));
    expect([swapped.length, swapped, reset]).toEqual([1, fresh, []]);
  });

  test('times events as if it had no lag', async (context) => {
    const scale = 2 ** -12;
    const { samples } = simulateWrist(1).perform([1, 'flick', 1.5, 'tap', 1.5, 'shake', 2]);
    const counts = Array.from(samples, (value) => Math.round(value / scale));
    const rows = range(0, counts.length, 3).map((at) => counts.slice(at, at + 3));
    const start = [ask.sensor(3, 24), ask.scale([scale, scale, scale]), ask.model(wristModel()), ask.sizes()];
    const [{ lag }, found] = (await valuesOf(context, [...start, ask.detectInCounts(rows)])).slice(-2);
    const expected = eventsInTypeScript(
      wristModel(),
      Float32Array.from(counts, (count) => count * scale),
    );
    const timeOf = (pushed: number, agoMs: number) => 20 * (pushed - 1) - agoMs;
    expect([lag, expected.length]).toEqual([2, 3]);
    expect(
      found.map(({ label, pushed, beganMsAgo, endedMsAgo }) => [
        label,
        timeOf(pushed, beganMsAgo),
        timeOf(pushed, endedMsAgo),
      ]),
    ).toEqual(expected.map(({ label, t, end }) => [label, t, end]));
  });

  test('takes no vectors, and no less memory than it needs', async (context) => {
    const sensors = [ask.sensor(3), ask.sensor(3, 21, { floatsShort: 1 + 3 * 128 }), ask.sensor(3, 21)];
    expect(await valuesOf(context, sensors)).toEqual([false, false, true]);
  });
});
