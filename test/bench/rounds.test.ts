import { afterEach, expect, test, vi } from 'vitest';
import { interleave, ratios, spread } from './rounds.ts';

afterEach(() => vi.restoreAllMocks());

test('trials take turns, and one that is not installed is left out', async () => {
  let turn = 0;
  const results = await interleave(3, { a: () => turn++, absent: undefined, b: async () => turn++ }, () => 0);
  expect(results).toEqual({ a: [0, 2, 4], b: [1, 3, 5] });
});

test('a round that the host took is repeated, and kept with a word when that does not help', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  let [turn, stolenMs] = [0, 0];
  const robbedIn = (isRobbed) => () => {
    if (isRobbed(turn)) stolenMs += 1e6;
    return turn++;
  };
  expect(await interleave(2, { a: robbedIn((at) => at === 1) }, () => stolenMs)).toEqual({ a: [0, 2] });
  expect(await interleave(1, { a: robbedIn(() => true) }, () => stolenMs)).toEqual({ a: [4] });
  expect(log.mock.calls.map(([line]) => line.split('which ')[1])).toEqual([
    'is repeated.',
    'is repeated.',
    'is kept all the same.',
  ]);
});

test('a ratio is taken within each round, and shown as its median and range', () => {
  expect(spread(ratios([2, 30, 4000], [1, 10, 3]), '×')).toBe('3× (2 to 1,330)');
});
