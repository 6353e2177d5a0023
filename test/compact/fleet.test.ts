import { expect, test } from 'vitest';
import { createBatch, noiseOf } from '../../src/compact/batch.ts';
import { isFromFleet, toppedUp } from '../../src/compact/fleet.ts';
import { createRandom } from '../../src/learn/random.ts';
import { vectorsOf } from '../../src/learn/reservoir.ts';

/** Each device sends `each` examples, all with its own values. */
function sampleOf(label, each, valuesByDevice) {
  const examples = Object.entries(valuesByDevice).flatMap(([device, values]) =>
    Array.from({ length: each }, (_, id) => ({ id, device, label, values: Float32Array.from(values) })),
  );
  return { label, seen: examples.length, examples };
}

const common = sampleOf('common', 40, { a: [9, 5], b: [10, 5], c: [11, Number.NaN] });
const rare = sampleOf('rare', 10, { a: [100, 7] });
const topUp = (...classes) => toppedUp(classes, createRandom(1, 'test'));

test('a scarce class gets copies that differ as the devices of a plentiful one do', () => {
  const [plenty, scarce] = topUp(common, rare);
  expect(plenty).toEqual(vectorsOf(common));
  expect(scarce).toHaveLength(90);
  expect(scarce.slice(0, 10)).toEqual(vectorsOf(rare));
  expect(new Set(scarce.map(String))).toEqual(new Set(['99,7', '100,7', '101,7']));
});

test('copies stop at the size of the median class', () => {
  expect(topUp(common, sampleOf('rare', 30, { a: [100, 7] }))[1]).toHaveLength(120);
});

test.each([
  ['no class is scarce', [common, sampleOf('other', 31, { a: [100, 7] })]],
  ['there are only two devices', [sampleOf('common', 60, { a: [9, 5], b: [10, 5] }), rare]],
])('nothing is added when %s', (_, classes) => {
  expect(topUp(...classes)).toEqual(classes.map(vectorsOf));
});

test('fits to a fleet assume more noise', () => {
  const noiseFor = (...classes) =>
    noiseOf(createBatch(classes.map(vectorsOf), { isFleet: classes.some(isFromFleet) }), 2);
  expect(noiseFor(common, rare) - noiseFor(sampleOf('common', 120, { a: [9, 5] }), rare)).toBeCloseTo(0.075, 6);
});
