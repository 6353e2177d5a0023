import { randomLcg } from 'd3-random';
import { expect, test } from 'vitest';
import { assignFolds, splitFold } from '../../src/learn/folds.ts';
import { Copier, canVary } from '../../src/signal/copies.ts';

const NAMES = ['ax', 'ay', 'az', 'gx', 'gy', 'gz', 'clock'];
const SPEC = { rate: 50, window: 16, hop: 8, channels: NAMES.map((name) => ({ name })) };
const AT_REST = [0, 0, 9.8, 2, 0, 0];

/** Two sensors with constant readings at right angles, and a channel that counts the samples. */
function windowAt(index: number, label = 'a', device = 'd') {
  const sample = (channel, at) => AT_REST[channel] ?? 8 * index + at;
  const channels = NAMES.map((_, channel) => Float32Array.from({ length: 16 }, (_, at) => sample(channel, at)));
  return { channels, label, device, firstMs: 160 * index, lastMs: 160 * index + 300 };
}

function copiesOf(windows, spec = SPEC) {
  const copier = new Copier(spec, randomLcg(0.25));
  return [...windows.flatMap((window) => copier.copiesOf(window)), ...[...copier.topUp()].flat()];
}

const run = (count, label, first = 0) => Array.from({ length: count }, (_, index) => windowAt(first + index, label));
const sensorsOf = ({ channels }) => [0, 3].map((first) => channels.slice(first, first + 3).map(([value]) => value));
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

test('sensors turn together by a few degrees, and gravity keeps its strength', () => {
  const copies = copiesOf(run(500, 'a')).map(sensorsOf);
  for (const [a, g] of copies) {
    expect([Math.hypot(...a), Math.hypot(...g), a[0] * g[0] + a[1] * g[1] + a[2] * g[2]]).toEqual(
      [9.8, 2, 0].map((value) => expect.closeTo(value, 4)),
    );
  }
  // A turn of 12° about any axis tilts a given direction by √(2/3) of that.
  const tilts = copies.map(([a]) => (Math.acos(Math.min(1, a[2] / 9.8)) * 180) / Math.PI);
  expect(Math.sqrt(mean(tilts.map((tilt) => tilt ** 2)))).toBeCloseTo(12 * Math.sqrt(2 / 3), 0);
});

test('at any orientation, gravity points evenly in all directions', () => {
  const directions = copiesOf(run(2000, 'a'), { ...SPEC, orientation: 'any' }).map((copy) => sensorsOf(copy)[0]);
  for (const axis of [0, 1, 2]) {
    const cosines = directions.map((direction) => direction[axis] / 9.8);
    expect([mean(cosines), mean(cosines.map((cosine) => cosine ** 2))]).toEqual([
      expect.closeTo(0, 1),
      expect.closeTo(1 / 3, 1),
    ]);
  }
});

test('a copy is cut earlier only within a run of its class, and its times say where', () => {
  const copies = copiesOf([...run(5, 'a'), ...run(5, 'b', 5)]);
  for (const { channels, firstMs, label } of copies) {
    expect([...channels[6]]).toEqual(Array.from({ length: 16 }, (_, at) => firstMs / 20 + at));
    expect(firstMs).toBeGreaterThanOrEqual(label === 'a' ? 0 : 5 * 160);
  }
  expect(new Set(copies.map(({ firstMs }) => firstMs % 160)).size).toBe(8);
});

test('a scarce class gets more copies of each window than a common one', () => {
  const labels = copiesOf([...run(300, 'common'), ...run(8, 'scarce', 300)]).map(({ label }) => label);
  expect(['common', 'scarce'].map((name) => labels.filter((label) => label === name).length)).toEqual([600, 248]);
});

test('only a signal with a three-axis sensor is varied', () => {
  expect([canVary(SPEC), canVary({ ...SPEC, channels: [{ name: 'power' }, { name: 'voltage' }] })]).toEqual([
    true,
    false,
  ]);
});

test('no copy that shares a sample with a tested window is trained on', () => {
  const copier = new Copier(SPEC, randomLcg(0.25));
  const examples = run(30, 'a').flatMap((window, id) => [
    ...copier.copiesOf(window).map((copy) => ({ ...copy, id, isCopy: true })),
    { ...window, id },
  ]);
  const folds = assignFolds(examples, 3, 'run', 1);
  for (const fold of [0, 1, 2]) {
    const { train, test } = splitFold(examples, folds, fold);
    const tested = new Set(test.filter(({ isCopy }) => !isCopy).flatMap(({ channels }) => [...channels[6]]));
    expect(train.filter(({ channels }) => channels[6].some((sample) => tested.has(sample)))).toEqual([]);
    expect(train.length).toBeGreaterThan(48);
  }
});
