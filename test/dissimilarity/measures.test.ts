import { describe, expect, test } from 'vitest';
import { createMeasure, type MeasureSpec } from '../../src/dissimilarity/measure.ts';
import { normals } from '../kernel/fixtures.ts';

const draw = normals(1);
const positive = (length: number): number[] => Array.from(draw(length), (value) => Math.exp(value / 2));
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const [x, w] = [positive(6), positive(6)];
const difference = x.map((value, at) => value - w[at]);

function distance(spec: MeasureSpec, from: number[], to: number[]): number {
  const { prepare, between } = createMeasure(spec, from.length);
  return between(prepare(from), prepare(to));
}

function divergence(gamma: number, p: number[], q: number[]): number {
  const logSum = (values: number[]): number => Math.log(sum(values));
  return (
    logSum(p.map((value) => value ** (gamma + 1))) / (gamma * (gamma + 1)) +
    logSum(q.map((value) => value ** (gamma + 1))) / (gamma + 1) -
    logSum(p.map((value, at) => value * q[at] ** gamma)) / gamma
  );
}

const whitening = draw(18);
const diagonal = whitening.slice(0, 6);
const lifted = (values: number[]): number[] => values.map((value) => value + 2);

describe.each<[string, MeasureSpec, number]>([
  ['Euclidean', { kind: 'euclidean' }, sum(difference.map((value) => value ** 2))],
  ['Sobolev', { kind: 'sobolev' }, sum(difference.slice(1).map((value, at) => (value - difference[at]) ** 2))],
  ['γ = 0.25', { kind: 'gamma', gamma: 0.25, shift: 0 }, divergence(0.25, x, w)],
  ['shifted γ = 1.5', { kind: 'gamma', gamma: 1.5, shift: 2 }, divergence(1.5, lifted(x), lifted(w))],
  [
    'Cauchy-Schwarz',
    { kind: 'gamma', gamma: 1, shift: 0 },
    -Math.log(sum(x.map((value, at) => value * w[at])) / Math.hypot(...x) / Math.hypot(...w)),
  ],
  [
    'diagonal Mahalanobis',
    { kind: 'mahalanobis', whitening: diagonal },
    sum(difference.map((value, at) => (value * diagonal[at]) ** 2)),
  ],
  [
    'Mahalanobis of three rows',
    { kind: 'mahalanobis', whitening },
    sum([0, 6, 12].map((row) => sum(difference.map((value, at) => value * whitening[row + at])) ** 2)),
  ],
])('the %s measure', (_, spec, expected) => {
  test('matches its definition, and is 0 between equals', () => {
    expect(distance(spec, x, w)).toBeCloseTo(expected, 10);
    expect(distance(spec, x, x)).toBeCloseTo(0, 10);
  });

  test('is symmetric, unless it is a γ-divergence other than Cauchy-Schwarz', () => {
    expect(Math.abs(distance(spec, w, x) - expected) < 1e-10).toBe(spec.kind !== 'gamma' || spec.gamma === 1);
  });

  test('has the gradient that finite differences give', () => {
    const { prepare, gradient } = createMeasure(spec, 6);
    for (const [at, value] of w.entries()) {
      const [above, below] = [1e-6, -1e-6].map((step) => distance(spec, x, w.with(at, value + step)));
      expect(gradient?.(prepare(x), prepare(w))[at]).toBeCloseTo((above - below) / 2e-6, 6);
    }
  });
});

test('a divergence and its gradient are finite on zeros and negative values', () => {
  const vectors = [
    [0, 0, 0],
    [-1, -2, -3],
    [0, 1, -1],
    [3e38, 1e-38, 0],
  ];
  for (const gamma of [0.01, 1, 8]) {
    const { prepare, between, gradient } = createMeasure({ kind: 'gamma', gamma, shift: 0 }, 3);
    for (const p of vectors.map(prepare)) {
      for (const q of vectors.map(prepare)) {
        expect([between(p, q), ...(gradient?.(p, q) ?? [])].every(Number.isFinite)).toBe(true);
      }
    }
  }
});

test.each([0, 1, 2, 5, 9])('warping in a band of %i finds the best of all alignments', (band) => {
  const bestFrom = (i: number, j: number): number => {
    if (i === 6 || j === 6 || Math.abs(i - j) > band) return i === 6 && j === 6 ? 0 : Infinity;
    return (x[i] - w[j]) ** 2 + Math.min(bestFrom(i + 1, j), bestFrom(i, j + 1), bestFrom(i + 1, j + 1));
  };
  expect(distance({ kind: 'warping', band }, x, w)).toBeCloseTo(Math.sqrt(bestFrom(0, 0)), 10);
});
