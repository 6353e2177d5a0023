import { expect, test } from 'vitest';
import { csv, read, rowsOf, wave } from './support.ts';

const signal = { rate: 50, window: 50, hop: 50 };
const START_MS = Date.UTC(2025, 2, 14, 23, 59, 55);
const iso = (ms) => new Date(START_MS + ms).toISOString();
const second = (ms) => iso(ms).slice(0, 19);
const jitter = (row) => [0, 14, -9, 5, -13][row % 5];

// Each has 200 rows at 20 Hz, and so nine whole seconds.
test.for([
  ['a fine clock after a coarse one', 'stamp', 'date time,stamp,x', (ms) => [second(ms), (START_MS + ms) / 1000]],
  ['a clock after a count of rows', 'millis', 'time,millis,x', (ms, row) => [row, ms]],
  [
    "a sensor's clock after times of arrival",
    't',
    'time,t,x',
    (ms, row) => [iso(200 * (row >> 2) + [0, 1, 4, 5][row % 4]), ms],
  ],
  ['a date and a time of day, over midnight', 'Time', 'Date,Time,x', (ms) => iso(ms).slice(0, -1).split('T')],
  ['a name in another language', 'aika', 'aika,x', (ms) => [ms]],
  ['seconds without a header', 'f1', '', (ms) => [ms / 1000]],
  ["a spreadsheet's days without a header", 'f1', '', (ms) => [(45_720.375 + ms / 86_400_000).toFixed(10)]],
  ['nanoseconds after a subject, without a header', 'f3', '', (ms) => [7, 'walk', 8.1e13 + 1e6 * ms]],
  ['jittery milliseconds without a header', 'f1', '', (ms, row) => [5000 + ms + jitter(row)]],
  [
    'seconds beside their fractions',
    'sec',
    'sec,nanosec,x',
    (ms) => [START_MS / 1000 + Math.floor(ms / 1000), 1e6 * (ms % 1000)],
  ],
  ['nanoseconds after a subject that changes', 'f2', '', (ms, row) => [row < 150 ? 7 : 12, 8.1e13 + 1e6 * ms]],
  ['whole seconds alone', 'time', 'time,x', (ms) => [second(ms + 300)]],
  ['whole Unix seconds alone', 'time', 'time,x', (ms) => [Math.floor((START_MS + ms) / 1000)]],
])('the rate is read from %s', async ([, clock, header, spell]) => {
  const { account, columns, windows } = await read(
    csv(header, 200, (row) => [...spell(50 * row, row), wave(row)]),
    { signal },
  );
  expect(account.recordings).toMatchObject([{ clock, rate: expect.closeTo(20, 0) }]);
  expect([columns.length, windows.length]).toEqual([1, 9]);
});

test('whole seconds show a rate of hundreds, and a pause', async () => {
  const text = csv('time,x', 4000, (row) => [second(2 * row + (row < 2250 ? 0 : 60_000)), wave(row)]);
  const { windows } = await read(text, { signal: { rate: 500, window: 1000, hop: 1000 } });
  expect(rowsOf(windows)).toBe('1-1000 1001-2000 2251-3250');
  expect([...windows[2].channels[0].slice(0, 3)]).toEqual([2250, 2251, 2252].map(wave));
});

test.for([
  ['never ticks', 'time,x', () => second(0), 'too coarse to place the rows or to tell their rate'],
  ['fits no unit, and has no name', '', (row) => 0.6 * row, 'so the rows are taken as evenly spaced'],
])('a clock that %s is set aside with a warning', async ([, header, spell, warning]) => {
  const { windows, warnings } = await read(
    csv(header, 100, (row) => [spell(row), wave(row)]),
    { signal },
  );
  expect([windows.length, warnings]).toEqual([2, [expect.stringContaining(warning)]]);
});

test('a column that rises is a channel if it has a name of its own, or if a model asks for it', async () => {
  const rows = (row) => [wave(row), 20 + row / 50];
  expect((await read(csv('x,heat', 100, rows), { signal })).columns).toEqual(['x', 'heat']);
  const { account } = await read(csv('', 100, rows), { signal: { ...signal, channels: [{ name: 'f2' }] } });
  expect(account.recordings[0].clock).toBeNull();
});
