import fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeBank } from '../../src/kernel/bank.ts';
import { mixtureSpace } from '../../src/model/parts.ts';
import { buildBank, featureName, narrowBank } from '../../src/signal/bank.ts';
import { computeFeatures } from '../../src/signal/features.ts';
import { FEATURE_KINDS, KINDS } from '../../src/signal/kinds.ts';

const AXES = ['ax', 'ay', 'az', 'gx', 'gy', 'gz'].map((name) => ({ name }));
const body = buildBank({ rate: 50, window: 128, hop: 64, channels: AXES, format: 2 });

function everyKind(window) {
  const channels = [...AXES.slice(0, 3), { name: 'heat', rate: 1 }];
  const spec = { rate: 50, window, hop: window, channels, envelopeBands: [2, 8, 25], lags: [1, 2, 3, window - 1] };
  const bank = buildBank({ ...spec, format: 2 });
  const { features } = mixtureSpace(spec, ['warping@ax.window', 'gamma:1@|a|.spectrum']).space.bank;
  return { ...bank, features: [...bank.features, ...features.filter(({ kind }) => KINDS[kind].isRun)] };
}

const noise = (at, channel) => ((Math.sin(at * 12.9898 + channel * 78.233) * 43758.5453) % 1) + channel;
const windowOf = ({ spec }, signal) =>
  spec.channels.map((_, channel) => Float32Array.from({ length: spec.window }, (_, at) => signal(at, channel)));

/** The features that differ by more than float32's last digit. An empty bin of a spectrum holds float64's rounding. */
function disagreements(bank, channels) {
  const [fast, plain] = [computeBank(bank, channels), computeFeatures(bank, channels)];
  const peak = Math.max(...channels.map((samples) => Math.max(...samples.map((value) => Math.abs(value) || 0))));
  return bank.features.flatMap((feature, at) => {
    const tolerance = 2e-7 * Math.abs(plain[at]) + 1e-12 * (feature.kind === 'spectrum' ? peak : 1);
    const agrees = Object.is(fast[at], plain[at]) || Math.abs(fast[at] - plain[at]) <= tolerance;
    return agrees ? [] : `${featureName(bank, feature)}: ${fast[at]}, not ${plain[at]}`;
  });
}

const SIGNALS = Object.entries({
  noisy: noise,
  silent: () => 0,
  constant: () => 9.81,
  rising: (at) => at / 4,
  'pure tone': (at, channel) => Math.sin((Math.PI * at) / 4 + channel),
  saturated: (at) => (at % 2 ? 1e12 : -1e12),
  huge: (at, channel) => 1e11 * noise(at, channel),
  tiny: (at) => (at % 3) * 1e-30,
  'barely moving': (at, channel) => 1000 + 1e-4 * noise(at, channel),
  spiked: (at) => (at === 3 ? 1e12 : 0),
  'partly flat': (at, channel) => (channel % 2 ? noise(at, channel) : 1),
  'partly missing': (at, channel) => (channel === 1 && at === 2 ? Number.NaN : channel && noise(at, channel)),
  missing: () => Number.NaN,
});

test.for([4, 5, 8, 25, 64, 127, 128, 1000, 4096])('the kernel agrees with its twin on %i samples', (window) => {
  const bank = everyKind(window);
  expect(new Set(bank.features.map(({ kind }) => kind))).toEqual(new Set(FEATURE_KINDS));
  for (const [name, signal] of SIGNALS) expect(disagreements(bank, windowOf(bank, signal)), name).toEqual([]);
});

test('any choice of features agrees, in any order and with repeats', () => {
  const window = windowOf(body, noise);
  fc.assert(
    fc.property(fc.array(fc.nat(body.features.length - 1), { minLength: 1, maxLength: 40 }), (chosen) => {
      const { bank, channels } = narrowBank(body, [...chosen, chosen[0]]);
      const narrow = channels.map((index) => window[index]);
      expect(disagreements(bank, narrow)).toEqual([]);
    }),
    { numRuns: 30 },
  );
});

test('a window gives the same bytes whatever came before it, and keeps them', () => {
  const first = computeBank(body, windowOf(body, noise));
  const bytes = Buffer.from(first.slice().buffer);
  for (const [, signal] of SIGNALS) {
    computeBank(body, windowOf(body, signal));
    expect(Buffer.from(first.buffer)).toEqual(bytes);
    expect(Buffer.from(computeBank(body, windowOf(body, noise)).buffer)).toEqual(bytes);
  }
});

test('a window of the wrong shape is refused', () => {
  const window = windowOf(body, noise);
  expect(() => computeBank(body, window.slice(1))).toThrow('needs 6 channels of 128 samples');
  expect(() => computeBank(body, window.with(5, new Float32Array(129)))).toThrow('128, 129]');
});
