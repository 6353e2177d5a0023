import { expect, test } from 'vitest';
import { createLearner } from '../../src/learn/create.ts';
import { createHoldOut, type HoldOut, heldExamples, trainOrHoldOut } from '../../src/learn/hold-out.ts';
import type { Example } from '../../src/learn/learner.ts';

const WINDOW_MS = 2560;

/** Half-overlapping windows from devices that take turns, with a new label every 200 windows. */
function windows(count: number, deviceCount = 1): Example[] {
  return Array.from({ length: count }, (_, id) => {
    const firstMs = (Math.floor(id / deviceCount) * WINDOW_MS) / 2;
    const label = `c${Math.floor(id / deviceCount / 200) % 3}`;
    return {
      id,
      device: `d${id % deviceCount}`,
      firstMs,
      lastMs: firstMs + WINDOW_MS - 20,
      label,
      values: Float32Array.of(id),
    };
  });
}

function split(holdOut: HoldOut, examples: Example[]): { trained: Example[]; held: Example[] } {
  const learner = createLearner({ features: ['x'], replay: 0, examplesPerClass: 100_000 });
  for (const example of examples) trainOrHoldOut(learner, holdOut, example);
  return {
    trained: learner.snapshot().reservoir.classes.flatMap((sample) => sample.examples),
    held: heldExamples(holdOut),
  };
}

test.each([1, 2, 3, 4, 5, 6])(
  'no held-out window shares a sample with a trained one of its class (seed %i)',
  (seed) => {
    const { trained, held } = split(createHoldOut({ seed, windowMs: WINDOW_MS }), windows(3000, 3));
    const overlap = (a: Example, b: Example): boolean =>
      a.device === b.device && a.label === b.label && a.firstMs <= b.lastMs && b.firstMs <= a.lastMs;
    expect(held.filter((a) => trained.some((b) => overlap(a, b)))).toEqual([]);
    expect(held.length).toBeGreaterThan(150);
    expect(trained.length).toBeGreaterThan(2300);
  },
);

test('the first 32 examples of every class train, whatever the seed', () => {
  const examples = windows(600).filter(({ id }) => id % 200 < 32);
  for (let seed = 0; seed < 20; seed++) {
    expect(split(createHoldOut({ seed, windowMs: WINDOW_MS }), examples).trained).toEqual(examples);
  }
});

test('vectors are held out in runs of ids, and none is dropped', () => {
  const { trained, held } = split(createHoldOut({ seed: 1 }), windows(3200));
  expect(trained.length + held.length).toBe(3200);
  expect(held.length / 3200).toBeCloseTo(1 / 8, 1);
  expect(new Set(held.map(({ id }) => Math.floor(id / 16))).size).toBeLessThan(held.length / 14);
});

test('each class keeps a bounded number', () => {
  expect(split(createHoldOut({ seed: 1 }), windows(30_000)).held).toHaveLength(3 * 400);
});

test('a copy continues as the original does', () => {
  const [examples, original] = [windows(1000), createHoldOut({ seed: 1, windowMs: WINDOW_MS })];
  split(original, examples.slice(0, 210));
  const copy = structuredClone(original);
  expect(split(copy, examples.slice(210))).toEqual(split(original, examples.slice(210)));
});

test('a bad example is refused, whichever side it falls on', () => {
  const [learner, holdOut] = [createLearner({ features: ['x'] }), createHoldOut({ seed: 1 })];
  for (const example of windows(400)) {
    const before = heldExamples(holdOut);
    expect(() => trainOrHoldOut(learner, holdOut, { ...example, values: new Float32Array(2) })).toThrow(
      'expected 1 values',
    );
    expect(heldExamples(holdOut)).toEqual(before);
    trainOrHoldOut(learner, holdOut, example);
  }
  expect(heldExamples(holdOut)).not.toEqual([]);
});
