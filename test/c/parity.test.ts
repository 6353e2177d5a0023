import { describe, expect, test } from 'vitest';
import { below, createRandom, uniform } from '../../src/learn/random.ts';
import { decodeModel } from '../../src/model/format.ts';
import { featureNames } from '../../src/model/inputs.ts';
import { classifyLevels, quantiseFeatures } from '../../src/model/projection.ts';
import { computeFeatures, type Feature } from '../../src/signal/features.ts';
import { FEATURE_KINDS, FORMATS, KINDS } from '../../src/signal/kinds.ts';
import { sharedHapt } from '../support/hapt.ts';
import { needsData } from '../support/needs.ts';
import { clip, everyKind, IN_SAMPLE_UNITS, LENGTHS, motion, type Signal, windowOf } from './banks.ts';
import { compareOnHapt, sharedHaptModel } from './hapt.ts';
import { randomModel, richSignal, signalInputs, vectorInputs } from './models.ts';
import { AVR_LIMITS, ask, CHIPS, EMULATED_CHIPS, MIXTURE_LIMITS, WIDE_LIMITS } from './probe.ts';
import { sharedProbes } from './shared-probes.ts';

const probeOf = sharedProbes(`${WIDE_LIMITS} ${MIXTURE_LIMITS}`, { avr: AVR_LIMITS });

const SIGNALS: Record<string, Signal> = {
  ordinary: motion,
  zero: () => 0,
  constant: (_, axis) => 9.81 + axis,
  saturated: (at, axis, noise) => clip(Math.round(60_000 * (motion(at, axis, noise) - axis)), 32_767),
  huge: (at, axis, noise) => clip(7e11 * (motion(at, axis, noise) - 1), 1e12),
  'huge and constant': () => 1e12,
  'huge and alternating': (at) => (at % 2 ? 1e12 : -1e12),
  faint: (at, axis, noise) => 1e-7 * motion(at, axis, noise),
  'below flat': (at, axis, noise) => 1e-12 * motion(at, axis, noise),
  'far from zero': (at, axis, noise) => 101_325 + motion(at, axis, noise),
  'pure tone': (at) => Math.sin((Math.PI * at) / 4),
  ramp: (at, axis) => (axis === 0 ? 3 * at : 0),
  'first sample a spike': (at, _, noise) => (at === 0 ? 1000.1 : noise),
  'one sample missing': (at, axis, noise) => (axis === 1 && at === 2 ? Number.NaN : motion(at, axis, noise)),
};

/** C sums in float32 and TypeScript in float64, so the difference grows with the window and the range of its samples. */
function allowance({ kind }: Feature, expected: number, window: number, span: number): number {
  const length = Math.max(window, 256);
  if (!IN_SAMPLE_UNITS.includes(kind)) return 3e-7 * length * Math.max(1, Math.abs(expected) / 10);
  return 1e-8 * length * span + 2e-7 * Math.abs(expected);
}

function featureRequests(length: number, signals: string[], format = 2, inputs = everyKind(length, format)) {
  const windows = signals.map((signal) => windowOf(SIGNALS, signal, length));
  const requests = [ask.sensor(4, length), ask.model(randomModel(inputs, { format })), ...windows.map(ask.features)];
  return { inputs, windows, requests };
}

test.for(LENGTHS.flatMap((length) => FORMATS.map((format) => [length, format])))(
  'every feature agrees on windows of %i in format %i',
  async ([length, format], context) => {
    const signals = Object.keys(SIGNALS);
    const { inputs, windows, requests } = featureRequests(length, signals, format);
    const [, loaded, ...replies] = await (await probeOf(context))(requests);
    expect(loaded.value).toBe('ok');
    expect(new Set(inputs.bank.features.map(({ kind }) => kind))).toEqual(
      new Set(FEATURE_KINDS.filter((kind) => KINDS[kind].bank <= format)),
    );

    const names = featureNames(inputs);
    const disagreements = windows.flatMap((channels, index) => {
      const expected = computeFeatures(inputs.bank, channels);
      const span = Math.max(...channels[0]) - Math.min(...channels[0]);
      return inputs.bank.features.flatMap((feature, at) => {
        const actual = replies[index].value[at];
        const agrees = Number.isNaN(expected[at])
          ? Number.isNaN(actual)
          : Math.abs(actual - expected[at]) <= allowance(feature, expected[at], length, span);
        return agrees ? [] : `${signals[index]}, ${names[at]}: ${actual} for ${expected[at]}`;
      });
    });
    expect(disagreements).toEqual([]);
  },
);

test('a feature is the same alone as among all the others', async (context) => {
  const spec = richSignal(31, 2);
  const { inputs, windows, requests } = featureRequests(spec.window, ['ordinary'], 2, signalInputs(spec));
  const alone = featureNames(inputs).flatMap((name) => {
    const own = signalInputs(spec, [name]);
    return [
      ask.model(randomModel(own, { format: 2 })),
      ask.features(own.columns.map(({ index }) => windows[0][index])),
    ];
  });
  const [, , together, ...replies] = await (await probeOf(context))([...requests, ...alone]);
  expect(replies.filter((_, at) => at % 2).map(({ value }) => value[0])).toEqual([...together.value]);
});

describe.for(EMULATED_CHIPS)('the %s', (chip) => {
  test('computes the same bits as the host', async (context) => {
    // An AVR runs no mixtures, and has no room for a long window.
    const requests =
      chip === 'avr'
        ? [
            ...featureRequests(5, Object.keys(SIGNALS), 2, signalInputs(richSignal(5, 2))).requests,
            ...featureRequests(128, ['ordinary', 'huge', 'faint'], 2, signalInputs(richSignal(128, 2))).requests,
          ]
        : [
            ...[5, 128].flatMap((length) => featureRequests(length, Object.keys(SIGNALS)).requests),
            ...featureRequests(4096, ['huge']).requests,
          ];
    const valuesOn = async (on) =>
      (await (await probeOf(context, on))(requests)).map(({ value }) =>
        ArrayBuffer.isView(value) ? [...value] : value,
      );
    expect(await valuesOn(chip)).toEqual(await valuesOn('host'));
  });

  test('counts its instructions', async (context) => {
    const [short, long] = await (await probeOf(context, chip))([ask.spin(10_000), ask.spin(60_000)]);
    expect(Math.abs(long.instructions - short.instructions - 100_000)).toBeLessThan(10);
    expect(Math.abs(short.instructions - 20_000)).toBeLessThan(chip === 'avr' ? 150 : 25);
  });
});

/** Models and vectors that reach ties, halves, every shift, and the largest sums that the format allows. */
function classifierCases() {
  const random = createRandom('classifier');
  const special = [Number.NaN, Infinity, -Infinity, 3e38, 1e-42, 0, 0.49999997, 0.5, -0.5, 2.5, 2046.5, -2047.5];
  const value = () => (below(random, 4) ? 20 * uniform(random) - 10 : special[below(random, special.length)]);
  const unit = (count: number) => ({ offsets: new Float32Array(count), gains: new Float32Array(count).fill(1) });

  const everyShift = Array.from({ length: 82 }, (_, seed) => {
    const [count, classes] = [1 + below(random, 20), 1 + below(random, 7)];
    const shape = { classes, matrices: 1 + below(random, 4), prototypes: 1 + below(random, 12), rank: 1 + (seed % 5) };
    const overrides = { shift: seed >> 1, ...(seed % 2 && unit(count)) };
    const vectors = Array.from({ length: 25 }, () => Float32Array.from({ length: count }, value));
    return { bytes: randomModel(vectorInputs(count), { seed, ...shape, overrides }), vectors };
  });

  const packed = Array.from({ length: 36 }, (_, seed) => {
    const count = 1 + below(random, 20);
    const shape = { classes: 4, matrices: 1 + (seed % 3), rank: 3 };
    const short = Int16Array.from({ length: 12 }, () => (below(random, 255) - 127) << (seed % 9));
    const offsets = Float32Array.from({ length: count }, () => (uniform(random) - 0.5) * 10 ** below(random, 7));
    const vectors = Array.from({ length: 25 }, () => offsets.map((offset) => offset + value()));
    const overrides = { offsets, shift: 20 - (seed % 9), ...(seed < 27 && { prototypes: short }) };
    return { bytes: randomModel(vectorInputs(count), { seed, format: 2, ...shape, overrides }), vectors };
  });

  const extreme = (count: number, rank: number, shift: number) => {
    const overrides = {
      ...unit(count),
      shift,
      omega: new Int8Array(count * rank).fill(-128),
      rowScales: new Uint8Array(rank).fill(255),
      prototypes: Int16Array.from({ length: 4 * rank }, (_, at) => [-32_768, 32_767, 0, 0][Math.floor(at / rank)]),
    };
    const vectors = [-1e9, 0, 1e9].map((level) => new Float32Array(count).fill(level));
    return { bytes: randomModel(vectorInputs(count), { classes: 4, matrices: 1, rank, overrides }), vectors };
  };
  return [
    ...everyShift,
    ...packed,
    extreme(1, 255, 0),
    ...[0, 8, 9, 24, 25, 38, 40].map((shift) => extreme(8192, 1, shift)),
  ];
}

describe.for(CHIPS)('on the %s', (chip) => {
  test('the class and the confidence are exactly those of TypeScript', async (context) => {
    const cases = classifierCases().filter(({ vectors }) => chip !== 'avr' || vectors[0].length < 100);
    const requests = cases.flatMap(({ bytes, vectors }) => [
      ask.sensor(vectors[0].length),
      ask.model(bytes),
      ...vectors.map(ask.classify),
    ]);
    const expected = cases.flatMap(({ bytes, vectors }) => {
      const { classifier } = decodeModel(bytes);
      return [true, 'ok', ...vectors.map((vector) => classifyLevels(classifier, quantiseFeatures(classifier, vector)))];
    });
    const replies = await (await probeOf(context, chip))(requests);
    expect(replies.map(({ value }) => value)).toEqual(expected);
    expect(new Set(expected.map((decision) => decision.confidence)).size).toBeGreaterThan(100);
  });

  test.for(FORMATS)('the unseen HAPT windows get the labels of TypeScript in format %i', async (format, context) => {
    const folder = needsData(context, 'hapt');
    const probe = await probeOf(context, chip);
    // The bench runs them all on the two chips that are slow to emulate.
    const stride = { rv32: 8, avr: 60 }[chip] ?? 1;
    const segments = (await sharedHapt(folder, 'unseen')).filter((_, at) => at % stride === 0);
    const result = await compareOnHapt(probe, await sharedHaptModel(folder, format), segments);
    if (stride === 1) expect(result.windows).toBe(2877);
    expect(result.correct / result.windows).toBeGreaterThan(0.85);
    expect(result.sameLabels / result.windows).toBeGreaterThanOrEqual(0.999);
    expect(result.sameDecisionsFromFeatures).toBe(result.windows);
  });
});
