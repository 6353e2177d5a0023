import { describe, expect, test } from 'vitest';
import { parseMoment } from '../../src/recordings/times.ts';
import { csv, read, readFiles, rowsOf, wave } from './support.ts';

const signal = { rate: 50, window: 8, hop: 4 };
const START_MS = Date.UTC(2024, 0, 15, 10);
const iso = (ms: number): string => new Date(START_MS + ms).toISOString();

describe('a time column', () => {
  test.for<[string, (ms: number) => unknown]>([
    ['Time (s)', (ms) => ms / 1000],
    ['time', (ms) => ms / 1000],
    ['t', (ms) => ms],
    ['micros', (ms) => ms * 1000],
    ['timestamp', (ms) => (START_MS + ms) / 1000],
    ['timestamp', (ms) => `${START_MS + ms}000000`],
    ['sensorTimestamp', (ms) => 1.2e12 + ms * 1e6],
    ['recorded', (ms) => START_MS + ms],
    ['time', (ms) => 45_306.5 + ms / 86_400_000],
    ['when', iso],
    ['time', (ms) => iso(ms).replace('T', ' ').replace('Z', '+05:30')],
    ['time', (ms) => iso(ms).slice(11, -1)],
    ['time', (ms) => iso(ms).slice(14, -1)],
    ['Zeit', (ms) => `15.01.2024 ${iso(ms).slice(11, -1)}`],
    ['date', (ms) => `1/15/2024 ${iso(ms).slice(11, -1)} AM`],
    ['date', (ms) => `15 Jan 2024 ${iso(ms).slice(11, -1)}`],
  ])('called %s, spelling %#, places the samples and shows the gap', async ([name, spell]) => {
    const text = csv(`${name},x`, 24, (row) => [spell(20 * row + (row < 14 ? 0 : 1000)), wave(row)]);
    const { columns, windows, warnings } = await read(text, { signal });
    expect([columns, rowsOf(windows), warnings]).toEqual([['x'], '1-8 5-12 15-22', []]);
    expect([...windows[2].channels[0]]).toEqual([14, 15, 16, 17, 18, 19, 20, 21].map(wave));
  });

  test('with a zone names an instant', () => {
    const spellings = ['2024-01-15T05:00:00.25-05:00', '2024/01/15 15:30:00,250 +0530', '15.01.24 10:00:00:250'];
    expect(spellings.map((text) => parseMoment(text, true))).toEqual(new Array(3).fill(START_MS + 250));
  });

  test('at another rate, with jitter, is resampled', async () => {
    const timeOf = (row: number): number => 10 * row + (row % 3);
    const text = csv('time_ms,x', 400, (row) => [timeOf(row), Math.sin((2 * Math.PI * timeOf(row)) / 1000)]);
    const { windows } = await read(text, { signal: { rate: 50, window: 50, hop: 50 } });
    expect(rowsOf(windows)).toBe('1-99 101-199 201-299 301-399');
    expect(Math.hypot(...windows[1].channels[0]) ** 2 / 50).toBeCloseTo(0.5, 2);
  });

  test.for<[string, (row: number) => unknown]>([
    ['counts the rows', (row) => row],
    ['too coarse', (row) => iso(1000 * Math.floor(row / 50))],
  ])('is set aside with a warning when it is: %s', async ([warning, spell]) => {
    const { windows, warnings } = await read(
      csv('time,x', 300, (row) => [spell(row), wave(row)]),
      { signal },
    );
    expect([windows.length, warnings]).toEqual([74, [expect.stringContaining(warning)]]);
  });

  test.for<[string, (row: number) => unknown]>([
    ['in a unit that it does not name. Give --time-unit', (row) => 0.6 * row],
    ['often runs backwards. Sort', (row) => iso(-20 * row)],
    ['many rows have the same "time"', (row) => iso(20 * (row >> 2))],
    ['row 10: "later" in column "time" is not a time', (row) => (row === 9 ? 'later' : iso(20 * row))],
  ])('is refused with: %s', async ([message, spell]) => {
    const text = csv('time,x', 40, (row) => [spell(row), wave(row)]);
    await expect(read(text, { signal })).rejects.toThrow(message);
    expect((await read(text, { signal, time: false })).windows).toHaveLength(9);
  });

  test('that starts again starts a new run', async () => {
    const { windows } = await read(
      csv('time_ms,x', 20, (row) => [20 * (row % 10), wave(row)]),
      { signal },
    );
    expect(rowsOf(windows)).toBe('1-8 11-18');
  });
});

describe('a window', () => {
  test('has a label only when one label covers it', async () => {
    const labelOf = (row: number): string => (row < 8 ? 'sit' : row === 21 ? '' : 'walk');
    const { windows } = await read(
      csv('x,label', 24, (row) => [wave(row), labelOf(row)]),
      { signal, label: 'label' },
    );
    expect(windows.map(({ label }) => label)).toEqual(['sit', undefined, 'walk', 'walk', undefined]);
  });

  test('spans neither two files nor two groups', async () => {
    const text = csv('x,subject', 30, (row) => [wave(row), row < 10 || row >= 20 ? 'ann' : 'bo']);
    const { windows } = await readFiles({ 'a.csv': text, 'b.csv': text }, { signal, group: 'subject' });
    expect(rowsOf(windows)).toBe('1-8 11-18 21-28 1-8 11-18 21-28');
    expect(windows.slice(0, 3).map(({ group }) => group)).toEqual(['ann', 'bo', 'ann']);
  });

  test('follows its own device through rows that take turns', async () => {
    const text = csv('time_ms,device,x', 16, (row) => [20 * (row >> 1) + 5000 * (row % 2), 'ab'[row % 2], row % 2]);
    const { windows } = await read(text, { signal, group: 'device' });
    expect(windows.map(({ group, channels }) => group + channels[0].join(''))).toEqual(['a00000000', 'b11111111']);
  });

  test("is in the channel's unit", async () => {
    const channels = [{ name: 'x', scale: 0.5 }];
    const { windows } = await read(
      csv('y,x', 8, () => ['text', 6]),
      { signal: { ...signal, channels } },
    );
    expect([...windows[0].channels[0]]).toEqual(new Array(8).fill(3));
  });

  test('that never fills is worth a warning', async () => {
    expect((await read('x\n1\n2\n', { signal })).warnings).toEqual([expect.stringContaining('never runs for 0.16 s')]);
  });
});

describe('a 1 Hz temperature beside 3.2 kHz vibration', () => {
  const pump = { rate: 3200, window: 1600, hop: 1600 };
  const temperature = (row: number): unknown => (row % 3200 === 0 ? [40, 43, 41][row / 3200] : '');
  const layouts = {
    'in mostly empty cells': { 'pump.csv': csv('vibration,heat', 9600, (row) => [wave(row), temperature(row)]) },
    'in a file of its own': {
      'fast.csv': csv('time,vibration', 9600, (row) => [row / 3200, wave(row)]),
      'slow.csv': 'time,heat\n0,40\n1,43\n2,41\n',
    },
  };

  test.for(Object.entries(layouts))('%s is a slow channel', async ([, files]) => {
    const { signal, windows } = await readFiles(files, { signal: pump });
    expect(signal?.channels).toEqual([{ name: 'vibration' }, { name: 'heat', rate: 1 }]);
    expect(windows.map(({ channels }) => [...new Set(channels[1])])).toEqual([[40], [40], [43], [43], [41], [41]]);
    expect(windows[5]).toMatchObject({ firstRow: 8001, lastRow: 9600 });
    expect(windows[5].channels[0][1]).toBe(wave(8001));
  });

  test.for(Object.entries(layouts))('%s can be read alone', async ([, files]) => {
    const { windows } = await readFiles(files, { signal: { ...pump, channels: [{ name: 'heat', rate: 1 }] } });
    expect(windows.slice(0, 4).map(({ channels }) => channels[0][800])).toEqual([40, 40, 43, 43]);
  });
});

test('sensors that take turns in one file share the clock of the first', async () => {
  const text = csv('time_ms,a,g', 40, (row) => (row % 2 === 0 ? [10 * row, wave(row), ''] : [10 * row, '', row * row]));
  const { values, windows } = await read(text, { signal });
  expect(values.slice(0, 3).flat()).toEqual([0, 1, wave(2), 5, wave(4), 17]);
  expect(rowsOf(windows)).toBe('1-15 9-23 17-31 25-39');
});
