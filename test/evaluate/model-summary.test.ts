import { expect, test } from 'vitest';
import { blankClassifier } from '../../src/compact/quantise.ts';
import { summariseModel } from '../../src/evaluate/model-summary.ts';
import { UNRELEASED } from '../../src/model/format.ts';
import { selectInputs } from '../../src/model/inputs.ts';
import { unitScaling } from '../kernel/fixtures.ts';

function portray(omega: number[], rowScales: number[], values: number[]) {
  const features = [0, 1, 2];
  const classifier = {
    ...blankClassifier({ rank: 2, metric: 'global', prototypesPerClass: 1 }, features, unitScaling(3), 2),
    omega: Int8Array.from(omega),
    rowScales: Uint8Array.from(rowScales),
    gains: Float32Array.of(1, 1, 1),
  };
  const inputs = selectInputs({ names: ['x', 'y', 'z'] }, features);
  const model = { envelope: UNRELEASED, inputs, classes: ['a', 'b'], classifier };
  const example = { id: 0, device: '', firstMs: 0, lastMs: 0, label: 'a', values: Float32Array.from(values) };
  return summariseModel({ model, bytes: 0, features }, [example]);
}

test('the map lies along the eigenvectors of the metric, the longest first', () => {
  // Orthogonal rows of lengths 15 and 20, along z and (0.6, 0.8, 0).
  const { map, features } = portray([0, 0, 5, 3, 4, 0], [3, 4], [300, 400, 1000]);
  expect(map.shares).toEqual([expect.closeTo(0.64), expect.closeTo(0.36)]);
  expect(map.classes[0].points[0].map(Math.abs)).toEqual([0.8 * 500, 0.6 * 1000]);
  expect(features.map(({ name }) => name)).toEqual(['y', 'z', 'x']);
});

test('a metric of one direction has no second', () => {
  const { map } = portray([3, 4, 0, 6, 8, 0], [1, 1], [300, 400, 1000]);
  expect([map.shares[1], map.classes[0].points[0].map(Math.abs)]).toEqual([0, [500, 0]]);
});
