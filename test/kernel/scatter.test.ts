// The scatter is summed in integers. The oracle is the same sum in float64.
import { max, range, sum } from 'd3-array';
import { randomLcg, randomNormal } from 'd3-random';
import { expect, test } from 'vitest';
import { emptyScatter, Scatter } from '../../src/kernel/scatter.ts';
import { scratchWorkspace } from '../../src/kernel/workspace.ts';

function scatterOf(rows, width, sums = emptyScatter(width)) {
  const workspace = scratchWorkspace();
  const scatter = new Scatter(workspace, sums, new Float32Array(width));
  for (const row of rows) scatter.add(workspace.store(Float32Array.from(row)), 0);
  return scatter;
}

function worstError(rows, width) {
  const { products, weight } = scatterOf(rows, width).flush().sums();
  const clipped = rows.map((row) => row.map((value) => Math.max(-6, Math.min(6, value))));
  const errors = range(width).flatMap((down) =>
    range(down, width).map(
      (across) => products[down * width + across] - sum(clipped, (row) => row[down] * row[across]),
    ),
  );
  return max(errors, Math.abs) / weight;
}

const normal = randomNormal.source(randomLcg(1))();
const randomRows = (count, width) => range(count).map(() => range(width).map(normal));

test.for([
  [1, 1],
  [31, 3],
  [32, 4],
  [33, 13],
  [500, 70],
])('%i rows of %i features give their covariance to a thousandth', ([count, width]) => {
  expect(worstError(randomRows(count, width), width)).toBeLessThan(1e-3);
});

test('outliers are clipped, and a whole batch of them does not overflow', () => {
  expect(worstError(Array(64).fill([1e9, -1e9, 6, -6, 100]), 5)).toBeLessThan(1e-4);
});

test('sums that are saved in the middle of a batch go on to the same bits', () => {
  const rows = randomRows(100, 9);
  const whole = scatterOf(rows, 9).sums();
  expect(scatterOf(rows.slice(45), 9, scatterOf(rows.slice(0, 45), 9).sums()).sums()).toEqual(whole);
});
