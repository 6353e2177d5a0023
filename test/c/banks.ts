// Whole feature banks, and windows to try them on.
import { createRandom, uniform } from '../../src/learn/random.ts';
import { transformSize } from '../../src/signal/spectrum.ts';
import { runOf } from '../support/mixtures.ts';
import { richSignal, signalInputs } from './models.ts';

/** Sample `at` of a channel, given noise between −1 and 1. */
export type Signal = (at: number, axis: number, noise: number) => number;

export const LENGTHS = [4, 5, 31, 100, 128, 129, 4096, 16_384];
export const IN_SAMPLE_UNITS = [
  'mean',
  'deviation',
  'min',
  'max',
  'diffMeanAbs',
  'last',
  'slope',
  'window',
  'spectrum',
  'segment',
];

export const clip = (value: number, limit: number) => Math.max(-limit, Math.min(limit, value));
export const motion: Signal = (at, axis, noise) => Math.sin(0.3 * at * (1 + axis)) + 0.4 * noise + axis;

export function windowOf(signals: Record<string, Signal>, name: string, length: number): Float32Array[] {
  const random = createRandom(name, length);
  return [0, 1, 2, 3].map((axis) =>
    Float32Array.from({ length }, (_, at) => signals[name](at, axis, 2 * uniform(random) - 1)),
  );
}

/** The whole bank. In its midst are both ends of the window and of the spectrum, of a channel and of a magnitude. */
export function everyKind(length: number, format = 2) {
  const inputs = signalInputs(richSignal(length, format));
  const places = { window: length, spectrum: transformSize(length) / 2 + 1 };
  const runs = [1, 4].flatMap((source) =>
    Object.entries(places).flatMap(([kind, end]) => {
      const count = Math.min(end, 100);
      return [0, end - count].flatMap((first) => runOf(kind, source, first, count));
    }),
  );
  inputs.bank.features.splice(30, 0, ...runs);
  return inputs;
}
