import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../../src/learn/random.ts';
import { signalSpace } from '../../src/model/inputs.ts';
import { mixtureSpace } from '../../src/model/parts.ts';
import { buildBank, featureName, narrowBank } from '../../src/signal/bank.ts';
import { computeFeatures } from '../../src/signal/features.ts';
import { FEATURE_KINDS, KINDS } from '../../src/signal/kinds.ts';
import { turned } from '../support/turns.ts';

const specOf = (names, rest = {}) => ({
  rate: 50,
  window: 128,
  hop: 64,
  channels: names.map((name) => ({ name })),
  ...rest,
});
const body = buildBank(specOf(['ax', 'ay', 'az', 'gx', 'gy', 'gz']));
const richBody = buildBank({ ...body.spec, format: 2 });
const noise = (count, length) =>
  fc
    .array(
      fc.integer({ min: -4000, max: 4000 }).map((n) => n / 1000),
      { minLength: count * length, maxLength: count * length },
    )
    .map((all) =>
      Array.from({ length: count }, (_, at) => Float32Array.from(all.slice(at * length, (at + 1) * length))),
    );

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const centre = (x) => x.map((value) => value - mean(x));
const central = (x, order) => mean(centre(x).map((value) => value ** order));
const steps = (x) => x.slice(1).map((value, at) => value - x[at]);
const skew = (x) => central(x, 3) / central(x, 2) ** 1.5;
const pearson = (x, y, lag = 0) =>
  sum(
    centre(y)
      .slice(lag)
      .map((value, at) => value * centre(x)[at]),
  ) /
  x.length /
  Math.sqrt(central(x, 2) * central(y, 2));

/** By the definition of the Fourier transform, for a window that is padded to 32. */
function power(x) {
  const term = (wave, bin) => sum(centre(x).map((value, at) => value * wave((2 * Math.PI * bin * at) / 32)));
  return Array.from({ length: 17 }, (_, bin) => (term(Math.cos, bin) ** 2 + term(Math.sin, bin) ** 2) / x.length ** 2);
}
const shares = (x) =>
  power(x)
    .slice(1)
    .map((value, _, all) => value / sum(all));
const band = (spectrum, x, { a, b }) => Math.log(sum(spectrum.slice(a, b)) + 1e-6 * central(x, 2));

const DEFINITIONS = {
  mean,
  deviation: (x) => Math.sqrt(central(x, 2)),
  logVariance: (x) => Math.log(central(x, 2)),
  min: (x) => Math.min(...centre(x)),
  max: (x) => Math.max(...centre(x)),
  skew,
  logKurtosis: (x) => Math.log(central(x, 4) / central(x, 2) ** 2),
  logMeanSquare: (x) => Math.log(mean(x.map((value) => value ** 2))),
  diffMeanAbs: (x) => mean(steps(x).map(Math.abs)),
  diffSkew: (x) => skew(steps(x)),
  zeroCrossings: (x) => mean(steps(centre(x).map((value) => +(value > 1e-3 * Math.sqrt(central(x, 2))))).map(Math.abs)),
  autocorrelation: (x, { a }) => pearson(x, x, a),
  entropy: (x) => -sum(shares(x).map((share) => share * Math.log(share))) / Math.log(16),
  centroid: (x) => sum(shares(x).map((share, at) => (share * (at + 1)) / 16)),
  band: (x, feature) => band(power(x), x, feature),
  correlation: (x, { a }, sources) => pearson(x, sources[a]),
  logCrest: (x) => Math.log(Math.max(...centre(x).map(Math.abs)) / Math.sqrt(central(x, 2))),
  envelope(x, { a, b }) {
    const rectified = [steps(x)[0], ...steps(x)].map(Math.abs);
    return Math.log(sum(power(rectified).slice(a, b)) / mean(rectified) ** 2 + 1e-6);
  },
  last: (x) => x.at(-1),
  slope: (x) => x.at(-1) - x[0],
  window: (x, { a }) => x[a],
  spectrum: (x, { a }) => Math.sqrt(power(x)[a]),
  segment: (x, { a, b }) => mean(x.slice(a, b)) - mean(x),
  rotation(x, { a }, sources) {
    const y = [0, ...centre(sources[a]), 0];
    const slopes = x.map((_, at) => (y[at + 2] - y[at]) / 2);
    return mean(centre(x).map((value, at) => value * slopes[at])) / Math.sqrt(central(x, 2) * central(sources[a], 2));
  },
  absDeviation: (x) => mean(centre(x).map(Math.abs)) / Math.sqrt(central(x, 2)),
  aboveMean: (x) => mean(centre(x).map((value) => +(value > 1e-3 * Math.sqrt(central(x, 2))))),
};

test('every kind of feature matches its textbook definition', () => {
  const spec = specOf(['x', 'y', 'z'], { window: 25, hop: 25, envelopeBands: [2, 8, 25] });
  const channels = [...spec.channels, { name: 'heat', rate: 1 }];
  const bank = buildBank({ ...spec, channels, format: 2 });
  const { features } = mixtureSpace({ ...spec, channels }, ['warping@x.window', 'gamma:1@|xyz|.spectrum']).space.bank;
  bank.features.push(...features.filter(({ kind }) => KINDS[kind].isRun));
  expect(new Set(bank.features.map(({ kind }) => kind))).toEqual(new Set(FEATURE_KINDS));
  fc.assert(
    fc.property(noise(4, 25), (channels) => {
      const sources = channels.map((samples) => [...samples]);
      sources.push(sources[0].map((x, at) => Math.hypot(x, sources[1][at], sources[2][at])));
      const gravity = sources.slice(0, 3).map(mean);
      const vertical = sources[0].map(
        (_, at) => sum(gravity.map((part, axis) => part * sources[axis][at])) / Math.hypot(...gravity),
      );
      sources.push(
        vertical,
        vertical.map((along, at) => Math.sqrt(sources[4][at] ** 2 - along ** 2)),
      );
      const values = computeFeatures(bank, channels);
      for (const [index, feature] of bank.features.entries()) {
        const expected = DEFINITIONS[feature.kind](sources[feature.source], feature, sources);
        expect(values[index], featureName(bank, feature)).toBeCloseTo(expected, 3);
      }
    }),
    { numRuns: 10, unbiased: true },
  );
});

test('two three-axis sensors give 236 features, and names never repeat', () => {
  expect(body.features).toHaveLength(236);
  for (const rest of [{}, { rate: 3200, window: 4096 }, { rate: 0.1, window: 4 }, { rate: 12.5, window: 1000 }]) {
    const { names } = signalSpace(specOf(['acc_x', 'acc_y', 'acc_z', 'GyrX', 'GyrY', 'GyrZ', 'flux'], rest));
    expect(new Set(names).size).toBe(names.length);
    expect(names).toEqual(expect.arrayContaining(['acc_x.mean', '|acc|.skew', '|acc|.correlation(|Gyr|)']));
  }
});

test('bank 2 begins with bank 1, and its names never repeat either', () => {
  const { names } = signalSpace(richBody.spec);
  expect(names.slice(0, 236)).toEqual(signalSpace(body.spec).names);
  expect(new Set(names).size).toBe(439);
  expect(names).toEqual(expect.arrayContaining(['vertical(g).mean', 'ax.segment(32-64)', 'gx.rotation(gy)']));
});

test.for([
  [['gx', 'gy', 'gz', 'ax', 'ay', 'az'], 1],
  [['linAccX', 'linAccY', 'linAccZ', 'gravityX', 'gravityY', 'gravityZ'], 1],
  [['mag_x', 'mag_y', 'mag_z', 'gyro_x', 'gyro_y', 'gyro_z', 'x', 'y', 'z'], 2],
  [['gx', 'gy', 'gz'], 0],
])('among %j, sensor %i tells where gravity points', ([names, sensor]) => {
  expect(buildBank(specOf(names, { format: 2 })).gravity).toBe(sensor);
});

test('under any orientation, no feature changes when the sensors are turned', () => {
  const bank = buildBank({ ...body.spec, orientation: 'any' });
  const [motion] = fc.sample(noise(6, 128), { numRuns: 1, unbiased: true });
  const window = motion.with(
    2,
    motion[2].map((value) => value + 9.81),
  );
  const [before, after] = [window, turned(window, createRandom(1))].map((each) => computeFeatures(bank, each));
  expect(before).toHaveLength(205);
  for (const [at, feature] of bank.features.entries())
    expect(after[at], featureName(bank, feature)).toBeCloseTo(before[at], 3);
  expect(() => buildBank(specOf(['flow'], { orientation: 'any' }))).toThrow('needs a three-axis sensor');
});

test('any subset of the bank gives the same values from its own channels alone', () => {
  fc.assert(
    fc.property(noise(6, 128), fc.uniqueArray(fc.nat(438), { minLength: 1, maxLength: 8 }), (window, chosen) => {
      const all = computeFeatures(richBody, window);
      const { bank, channels } = narrowBank(richBody, chosen);
      expect([
        ...computeFeatures(
          bank,
          channels.map((index) => window[index]),
        ),
      ]).toEqual(chosen.map((index) => all[index]));
      expect(bank.features.map((each) => featureName(bank, each))).toEqual(
        chosen.map((at) => featureName(richBody, richBody.features[at])),
      );
    }),
  );
});

test.for([
  ['silent', () => 0],
  ['constant', () => 9.81],
  ['saturated', (at) => (at % 2 ? 1e12 : -1e12)],
  ['tiny', (at) => (at % 3) * 1e-30],
  ['one spike', (at) => (at === 127 ? 1e12 : 0)],
])('features of a %s signal are finite', ([, signal]) => {
  const window = Array(6).fill(Float32Array.from({ length: 128 }, (_, at) => signal(at)));
  expect([...computeFeatures(richBody, window)].filter((value) => !Number.isFinite(value))).toEqual([]);
});

test('a missing sample makes exactly the features that read its channel missing', () => {
  const [window] = fc.sample(noise(6, 128), 1);
  window[3][40] = Number.NaN;
  const values = computeFeatures(body, window);
  const names = body.features.map((feature) => featureName(body, feature));
  expect(names.filter((_, index) => Number.isNaN(values[index]))).toEqual(
    names.filter((name) => /gx|\|g\|/.test(name)),
  );
});
