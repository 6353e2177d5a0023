// What `forward` makes of the lines that sketches print.
import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { findLayout } from '../../src/cli/forward/layout.ts';
import { RowReader } from '../../src/cli/forward/rows.ts';
import { findPace, Timeline } from '../../src/cli/forward/timing.ts';
import { readLine } from '../../src/recordings/formats/line.ts';

const TASK = ['ax', 'ay', 'az'].map((name) => ({ name, isSlow: false }));
const SAMPLES = range(12).map((at) => [(at % 3) - 1.5, at % 2, 9.81]);

function read(text: string, task = TASK, columns = undefined) {
  const lines = text.split('\n').map(readLine);
  const layout = findLayout(lines, task, columns);
  const reader = new RowReader(layout);
  return { layout, rows: lines.flatMap((line) => reader.read(line) ?? []) };
}

const printed = (lineOf: (sample: number[], at: number) => string) => SAMPLES.map(lineOf).join('\n');

test.for<[string, string, boolean?]>([
  ['commas', printed((sample) => sample.join(','))],
  ['tabs', printed((sample) => `${sample.join('\t')}\t`)],
  ['spaces', printed((sample) => `  ${sample.join('   ')}`)],
  ['names in another order and case', printed(([x, y, z]) => `aZ:${z},aX:${x},aY:${y}`)],
  ['other names', printed(([x, y, z]) => `X: ${x}, Y: ${y}, Z: ${z}`)],
  ['a name on each line', `>az:5\n${printed(([x, y, z]) => `>ax:${x}\n>ay:${y}\n>az:${z}`)}`],
  ['a header in another order', `az (g), ay (g), ax (g)\n${printed((sample) => sample.toReversed().join(', '))}`],
  ['a value too many', printed(([x, y, z], at) => `ax:${x},ay:${y},az:${z},temp:${20 + (at % 2)}`)],
  ['a time first', printed((sample, at) => `${500 + 20 * at},${sample}`), true],
  ['a time last', printed((sample, at) => `${sample},${20 * at}`), true],
  ['a named time', printed(([x, y, z], at) => `t:${at / 50} ax:${x} ay:${y} az:${z}`), true],
  ['a time, and a half line that looks whole', `1.5,0,9.81\n${printed((sample, at) => `${20 * at},${sample}`)}`, true],
  [
    'chatter and half lines',
    `y:1,az:2\nRate: 119 Hz\n${printed(([x, y, z], at) => `${at === 4 ? 'ax:7,ay:\nBooting\nay:1,az:7\n' : ''}ax:${x},ay:${y},az:${z}`)}`,
  ],
])('%s give the samples', ([, text, hasClock = false]) => {
  const { layout, rows } = read(text);
  expect(rows.map(({ values }) => values)).toEqual(SAMPLES);
  expect(layout.clock !== undefined).toBe(hasClock);
});

test('--columns picks among bare numbers, and what is left out or missing is said', () => {
  const { layout, rows } = read(
    printed(([x, y]) => `7,${y},${x},7`),
    TASK,
    ['a', 'ay', 'ax', 'b'],
  );
  expect(rows.map(({ values }) => values)).toEqual(SAMPLES.map(([x, y]) => [x, y]));
  expect(layout.remarks).toEqual([
    'left out, since the task has no such channel: "a", "b"',
    'not printed, and so missing: "az"',
  ]);
  expect(() => read('1,2,3', TASK, ['ax'])).toThrow('--columns has 1 name, but a sample has 3 numbers');
});

test('a slow channel may come seldom, on a line of its own', () => {
  const { rows } = read(
    printed(([x], at) => `${at === 5 ? 'heat:21\n' : ''}ax:${x}`),
    [TASK[0], { name: 'heat', isSlow: true }],
  );
  expect(rows.map(({ values }) => values[1])).toEqual(SAMPLES.map((_, at) => (at === 5 ? 21 : Number.NaN)));
});

describe('the rate', () => {
  /** Two seconds, which a port delivers every 16 ms after a backlog. */
  const arriving = (rate: number, clockAt = (_ms: number, _at: number) => undefined) =>
    range(-40, 2 * rate).map((at) => ({
      arrivedMs: 16 * Math.max(0, Math.ceil((1000 * at) / rate / 16)),
      clock: clockAt(9000 + (1000 * at) / rate, at),
    }));
  const atOnce = (rows) => rows.map((row) => ({ ...row, arrivedMs: 0 }));

  test.for<[string, object[], number, string?]>([
    ['of arrival', arriving(104), 104],
    ["near the task's", arriving(50.8), 50],
    ['of a file', atOnce(arriving(104)), 50],
    ['of whole milliseconds', arriving(119, Math.floor), 119],
    ['of microseconds in a file', atOnce(arriving(20, (ms) => 1000 * ms)), 20],
    ['of seconds', arriving(25, (ms) => ms / 1000), 25],
    ['of a counter', arriving(104, (_, at) => at), 104],
    ['of a clock that names its unit', atOnce(arriving(1, (ms) => ms)), 1, 'millis'],
  ])('%s is found', ([, rows, rate, name]) => {
    expect(findPace(rows, name, undefined, 50).rate).toBe(rate);
  });
});

test('a reset, a silence and a replug each leave a gap, and clumps leave none', () => {
  const stepsOf = (rows: number[][], clockMs = undefined) => {
    const timeline = new Timeline(5000);
    const times = rows.map(([arrivedMs, clock, isReplugged]) => {
      if (isReplugged) timeline.interrupt();
      return timeline.timeOf({ arrivedMs, clock }, { rate: 50, clockMs, origin: '' });
    });
    return times.slice(1).map((timeMs, at) => timeMs - times[at]);
  };
  expect(stepsOf([[0], [0], [60], [60], [900], [920], [940, 0, 1]])).toEqual([20, 20, 20, 5000, 20, 5000]);
  expect(
    stepsOf(
      [
        [0, 700],
        [0, 721],
        [60, 760],
        [80, 3],
        [100, 23],
        [120, 9_000_043],
      ],
      1,
    ),
  ).toEqual([21, 39, 5000, 20, 5000]);
});
