import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { csv, readFiles, wave } from './support.ts';

const signal = { rate: 50, window: 32, hop: 32 };
const EPOCH_MS = Date.UTC(2025, 2, 14);
/** Two seconds, whose last column says which take it is. */
const sensor = (columns, startMs, take) =>
  csv(`time_ms,${columns}`, 100, (row) => [startMs + 20 * row, wave(row), take]);
const takesOf = (rows) => [...new Set(rows.map(({ values }) => `${values[1]}${values[3]}`))];

describe('files', () => {
  test('that measure different things at the same time are one recording, whatever their names', async () => {
    const { files, columns, rows } = await readFiles(
      {
        'a.csv': sensor('p,q', EPOCH_MS, 1),
        'b.csv': sensor('p,q', EPOCH_MS + 60_000, 2),
        'c.csv': sensor('u,v', EPOCH_MS + 60_000, 2),
        'd.csv': sensor('u,v', EPOCH_MS, 1),
      },
      { signal },
    );
    expect([files.length, columns, takesOf(rows)]).toEqual([2, ['p', 'q', 'u', 'v'], ['11', '22']]);
  });

  test.for([
    ['walk.1_acc.csv', 'walk.1_gyro.csv', 'sit.2_acc.csv', 'sit.2_gyro.csv'],
    ['acc-walk.csv', 'gyro-walk.csv', 'acc-sit.csv', 'gyro-sit.csv'],
  ])('whose clocks all start at 0 are paired by name, as %s is', async (names) => {
    const files = Object.fromEntries(names.map((name, at) => [name, sensor('x,y', 0, at >> 1)]));
    const { columns, rows, labels } = await readFiles(files, { signal, labelFrom: 'file' });
    expect([columns, takesOf(rows), [...new Set(labels)]]).toEqual([
      ['acc.x', 'acc.y', 'gyro.x', 'gyro.y'],
      ['11', '00'],
      ['sit', 'walk'],
    ]);
  });

  test('with the same columns are recordings of their own, though one is named like a sensor', async () => {
    const files = { 'acceleration.csv': sensor('x,y', 0, 1), 'braking.csv': sensor('x,y', 0, 2) };
    const { columns, labels } = await readFiles(files, { signal, labelFrom: 'file' });
    expect([columns, [...new Set(labels)]]).toEqual([
      ['x', 'y'],
      ['acceleration', 'braking'],
    ]);
  });

  test('from different hours are not joined, though they are named like sensors', async () => {
    const later = EPOCH_MS + 3_600_000;
    const { columns, warnings } = await readFiles({
      'Accelerometer.csv': sensor('x,y', EPOCH_MS, 1),
      'Gyroscope.csv': sensor('x,y', later, 1),
    });
    expect([columns.length, warnings[0]]).toEqual([
      2,
      expect.stringMatching(/Gyroscope\.csv: skipped, since its times do not overlap/),
    ]);
    await expect(readFiles({ 'a.csv': sensor('p,q', EPOCH_MS, 1), 'b.csv': sensor('u,v', later, 1) })).rejects.toThrow(
      'joined only if their times overlap',
    );
  });
});

test.for([
  ['prose', 'notes.txt', 'How to record\n\nHold it still, then walk, then rest.\nThe 5" strap goes "on the left\n'],
  ['one sentence', 'notes.txt', 'Recorded at 50 Hz in 2024\n'],
  ['a list of classes', 'classes.txt', '1 WALKING\n2 SITTING\n'],
  ['properties', 'device.csv', 'property,value\nversion,1.0\nbuild,7\n'],
  [
    'a log of starts and stops',
    'time.csv',
    'event,experiment time,system time\nSTART,0,1.7410788E9\nPAUSE,10,1.74107881E9\n',
  ],
  ['a list of people', 'people.csv', 'subject,age,height\n1,34,170\n2,51,182\n'],
  ['settings', 'info.json', '{"rate": 50, "range": 2}'],
])('%s beside the data is skipped with a warning', async ([, name, text]) => {
  for (const data of [sensor('x,y', 0, 1), csv('', 100, (row) => [wave(row), 1, wave(row + 1)])]) {
    const { files, rows, warnings } = await readFiles({ [name]: text, 'walk.csv': data }, { signal });
    expect([files.length, rows.length, warnings]).toEqual([
      1,
      100,
      [expect.stringContaining(`${name}: skipped, since`)],
    ]);
  }
});

describe('WAV', () => {
  function wav(rate, frames, format = 1) {
    const bytes = Buffer.alloc(44 + 2 * frames.flat().length);
    const channels = frames[0].length;
    bytes.write('RIFF....WAVEfmt ....................data');
    for (const [at, value] of [
      [4, bytes.length - 8],
      [16, 16],
      [24, rate],
      [28, 2 * channels * rate],
      [40, bytes.length - 44],
    ])
      bytes.writeUInt32LE(value, at);
    for (const [at, value] of [
      [20, format],
      [22, channels],
      [32, 2 * channels],
      [34, 16],
    ])
      bytes.writeUInt16LE(value, at);
    for (const [at, value] of frames.flat().entries()) bytes.writeInt16LE(value, 44 + 2 * at);
    return bytes;
  }
  const tone = wav(
    8000,
    range(40_000).map((at) => [Math.round(16_384 * Math.sin((2 * Math.PI * 100 * at) / 8000)), -8192]),
  );

  test('has a channel for each of its own, at its own rate, and takes spans', async () => {
    const files = { 'pump.wav': tone, 'pump.txt': '0.0\t2.0\tgood\n2.0\t5.0\tworn\n' };
    const { columns, windows, account } = await readFiles(files, {
      signal: { rate: 2000, window: 2000, hop: 2000 },
      label: 'f3',
    });
    expect([columns, account.recordings[0].rate]).toEqual([['ch1', 'ch2'], 8000]);
    expect(windows.map(({ label }) => label).slice(0, 4)).toEqual(['good', 'good', 'worn', 'worn']);
    expect(Math.hypot(...windows[1].channels[0]) ** 2 / 2000).toBeCloseTo(0.125, 2);
    expect(windows[1].channels[1][7]).toBeCloseTo(-0.25, 5);
  });

  test('beside tables is skipped, and in an unknown encoding is refused', async () => {
    const { columns, warnings } = await readFiles({ 'memo.wav': tone, 'a.csv': sensor('x,y', 0, 1) }, { signal });
    expect([columns, warnings]).toEqual([['x', 'y'], [expect.stringContaining('memo.wav: skipped')]]);
    await expect(readFiles({ 'a.wav': wav(8000, [[1]], 0x55) })).rejects.toThrow('it cannot be read as WAV');
  });
});
