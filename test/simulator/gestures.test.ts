import { deviation, extent, max, mean, median, range } from 'd3-array';
import { expect, test } from 'vitest';
import { GESTURES, simulateWrist } from '../../simulator/gestures.ts';

/** How far each sample lies from the one just before `from`, in g. */
const departures = (samples, from, to) =>
  range(from, to).map((at) =>
    Math.hypot(...range(3).map((axis) => samples[3 * at + axis] - samples[3 * from - 3 + axis])),
  );

test('a seed repeats a wrist, and another index gives another', () => {
  const run = (index) => simulateWrist(1, index).perform([1, 'flick', 1]);
  expect(run(0)).toEqual(run(0));
  expect(run(1).samples).not.toEqual(run(0).samples);
});

test('a resting wrist feels gravity, and fidgets a little', () => {
  const { samples, spans } = simulateWrist(2).perform([120]);
  expect(spans).toEqual([]);
  const sizes = range(6000).map((at) => Math.hypot(...samples.subarray(3 * at, 3 * at + 3)));
  expect(mean(sizes)).toBeCloseTo(1, 2);
  const movement = range(1, 5950, 25).map((from) => max(departures(samples, from, from + 25)));
  expect(median(movement)).toBeLessThan(0.05);
  expect(max(movement)).toBeGreaterThan(0.08);
  expect(max(movement)).toBeLessThan(0.4);
});

test.for(GESTURES)('each %s lies in its span, and differs from the others in length and strength', (gesture) => {
  const wrist = simulateWrist(3);
  const { samples, spans } = wrist.performEvery(2, Array(21).fill(gesture));
  expect(spans.map(({ label, from }) => [label, from])).toEqual(range(21).map((index) => [gesture, 100 * index]));
  const [shortest, longest] = extent(spans, ({ from, to }) => (to - from) / 50);
  expect(shortest).toBeGreaterThanOrEqual(0.08);
  expect(longest).toBeGreaterThan(shortest);
  expect(longest).toBeLessThan(1.5);

  const peaks = spans.slice(1).map(({ from, to }) => max(departures(samples, from, to)));
  expect(Math.min(...peaks)).toBeGreaterThan(0.4);
  expect(deviation(peaks) / mean(peaks)).toBeGreaterThan(0.08);
  expect(median(spans, ({ to }) => max(departures(samples, to + 1, to + 20)))).toBeLessThan(0.05);
});
