import { randomLcg, randomNormal } from 'd3-random';
import { describe, expect, test } from 'vitest';
import { CompactionError, compact } from '../../src/compact/compact.ts';
import { spendingOf } from '../../src/compact/costs.ts';
import { evaluateCandidate } from '../../src/compact/gate.ts';
import { createLearner } from '../../src/learn/create.ts';
import { decodeModel } from '../../src/model/format.ts';
import { matchColumns, selectInputs, signalSpace } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';

const names = ['cheap1', 'cheap2', 'dear1', 'dear2', 'twin1', 'twin2', 'idle1', 'idle2', 'idle3', 'idle4'];
const costs = { 'cheap*': 1, 'dear*': 10, 'twin*': 3, 'idle*': 0.5 };

/** Four classes from two bits. The cheap sensor knows one; the dear one knows the other, and its twin nearly as well. */
function examples(count, seed) {
  const noise = randomNormal.source(randomLcg(seed))();
  return Array.from({ length: count }, (_, id) => {
    const [low, high] = [id % 2, (id >> 1) % 2];
    const signals = [8 * low, 0, 9 * high, 0, 7 * high, 0, 0, 0, 0, 0];
    return {
      id,
      device: '',
      firstMs: id,
      lastMs: id,
      label: `${high}${low}`,
      values: Float32Array.from(signals, (mean) => mean + noise()),
    };
  });
}

describe('a sensor, its cheaper twin and a useless one', () => {
  const learner = createLearner({ features: names });
  for (const { values, label } of examples(800, 0.1)) learner.learn(values, label);
  const unseen = examples(400, 0.2);
  const accuracy = (model) => unseen.filter(({ values, label }) => model.predict(values).label === label).length / 400;

  test('without prices the best sensor is used', () => {
    expect(loadModel(compact(learner, { features: 2 })).columns).toEqual(['cheap1', 'dear1']);
  });

  test.for([
    [11, ['cheap*', 'twin*'], 0.98],
    [4, ['cheap*', 'twin*'], 0.98],
    [2, ['cheap*'], 0.45],
  ])('a limit of %d buys %j', ([maxCost, needed, accuracyMin]) => {
    const bytes = compact(learner, { costs, maxCost });
    const { total, used } = spendingOf(decodeModel(bytes).inputs, costs);
    expect(total).toBeLessThanOrEqual(maxCost);
    expect(used).toEqual(expect.arrayContaining(needed));
    expect(accuracy(loadModel(bytes))).toBeGreaterThan(accuracyMin);
  });

  test('within a point means two features, and with prices the two cheapest that do', () => {
    expect(loadModel(compact(learner, { within: 1 })).columns).toHaveLength(2);
    expect(loadModel(compact(learner, { within: 1, costs })).columns).toEqual(['cheap1', 'twin1']);
  });

  test('the gate replaces a release that costs too much, or that needs more than it has to', () => {
    const envelope = { task: 't', audience: 'p', number: 2 };
    const job = { learner: learner.snapshot(), heldOut: unseen, space: { names }, envelope, seed: 1 };
    const current = compact(learner, { features: 8 });
    expect(evaluateCandidate({ ...job, current, budget: { costs, maxCost: 4 } }).reason).toBe(
      'the last release is over budget',
    );
    expect(evaluateCandidate({ ...job, current, budget: { within: 1, costs } }).reason).toBe('as good with less');
  });

  test('prices that make no sense are named', () => {
    expect(() => compact(learner, { costs, maxCost: 0.1 })).toThrow(CompactionError);
    expect(() => compact(learner, { costs: { 'cheap1,gyro': 1 } })).toThrow('a cost for "gyro", which is no column');
    expect(() => compact(learner, { maxCost: 1 })).toThrow('needs the costs');
  });
});

test('a sensor is paid once, and a family once for each source', () => {
  const space = signalSpace({
    rate: 50,
    window: 128,
    hop: 64,
    channels: ['ax', 'ay', 'az', 'gx', 'gy', 'gz'].map((name) => ({ name })),
  });
  const chosen = ['ax.entropy', 'ax.centroid', '|a|.entropy', 'ay.mean', 'ay.correlation(gz)'].map((name) =>
    space.names.indexOf(name),
  );
  expect(spendingOf(selectInputs(space, chosen), { 'a*': 1, 'gx,gy,gz': 6, spectrum: 0.1, moments: 5 })).toEqual({
    total: 7.2,
    used: ['a*', 'gx,gy,gz', 'spectrum of ax', 'spectrum of |a|'],
  });
});

test('only the star and the comma are special in a list of columns', () => {
  const columns = ['mean()-X', 'mean()-Y', 'band-1,8', 'a.b', 'axb'];
  expect(['mean()-*', 'band-1,8', 'a.b, mean()-Y'].map((list) => matchColumns(columns, list))).toEqual([
    ['mean()-X', 'mean()-Y'],
    ['band-1,8'],
    ['mean()-Y', 'a.b'],
  ]);
});
