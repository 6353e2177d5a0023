import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { csv, read, rowsOf, wave } from './support.ts';

const signal = { rate: 50, window: 16, hop: 16 };
const VALUES = range(120).map((row) => [wave(row) / 4 - 1, wave(row + 3), -wave(row + 5) - 0.5]);
const linesOf = (spell = (values, _row) => values.join()) => VALUES.map(spell);
const stamp = (row) => new Date(32_400_000 + 40 * (row >> 1)).toISOString().slice(11, -1);
const named = ([x, y, z]) => `x:${x},y:${y},z:${z}`;
const BOOT = [
  'ets Jul 29 2019 12:21:46',
  'rst:0x1 (POWERON_RESET),boot:0x13 (FLASH)',
  'clk_drv:0x00,q_drv:0x00,d_drv:0x00',
];
const XYZ = ['x', 'y', 'z'];
const NAMELESS = ['f1', 'f2', 'f3'];

test.for([
  ['padded titles and no header', NAMELESS, 3, ['Logger 7,,', 'Saved 3/5/2025,,', '---------,,', ...linesOf()]],
  ['boot messages and no header', NAMELESS, 3, [...BOOT, ...linesOf()]],
  ['noise before its header', XYZ, 2, ['\x02\x1f\x03ÿ', 'Ready', 'x,y,z', ...linesOf()]],
  ['rows from before a reset', XYZ, 3, ['1,2,3', '4,5,6', 'Ready', 'x,y,z', ...linesOf()]],
  [
    'hundreds of settings and another table above it',
    XYZ,
    331,
    [
      ...range(300).map((at) => `Setting ${at}:,on`),
      'name,id,time,min,max',
      ...range(30).map(() => 'DAY,1,2,3,4'),
      '',
      'x,y,z',
      ...linesOf(),
    ],
  ],
  ['thousands of lines above it', XYZ, 1500, [...range(1500).map((at) => `key${at},value`), 'x,y,z', ...linesOf()]],
  ['a short table as wide as itself above it', XYZ, 3, ['run,min,max', '1,2,3', '2,2,4', '', 'x,y,z', ...linesOf()]],
  ['statistics as wide as itself below it', XYZ, 2, ['x,y,z', ...linesOf(), 'Mean,1,2', 'Max,3,4']],
  [
    'two sensors that name their axes alike',
    ['a x', 'y', 'y_2'],
    0,
    VALUES.flatMap(([x, y, z]) => [`a x: ${x}, y: ${y} g`, `y: ${z} degC`]),
  ],
  ['annotations as wide as itself', XYZ, 2, ['#group,false,true', '#datatype,double,long', 'x,y,z', ...linesOf()]],
  ['a summary below it', XYZ, 3, ['x,y,z', ...linesOf(), '', 'Samples,120', 'Axis,min,max,mean', 'x,-1,1.5,0.2']],
  ['a reset in its middle', XYZ, 4, ['x,y,z', ...linesOf().toSpliced(60, 0, ...BOOT, 'x,y,z')]],
  ['lines that were cut or run together', XYZ, 2, ['x,y,z', ...linesOf().toSpliced(60, 0, '0.25,3', '1,2,31,2,3')]],
  [
    'chatter of three words between spaces',
    NAMELESS,
    1,
    linesOf((row) => row.join(' ')).toSpliced(60, 0, 'FIFO is full'),
  ],
  ['a title between spaces', NAMELESS, 1, ['Sensor found', ...linesOf((row) => row.join(' '))]],
  ["NumPy's header between spaces", XYZ, 0, ['# x y z', ...linesOf((row) => row.join(' '))]],
  ['a semicolon after each line', NAMELESS, 0, linesOf((row) => `${row};`)],
  ['a comma and a semicolon after each line', NAMELESS, 0, linesOf((row) => `${row},;`)],
  ['a word before each line', NAMELESS, 1, ['Ready', ...linesOf((row) => `Accel: ${row.join(', ')}`)]],
  ['tuples', NAMELESS, 0, linesOf((row) => `(${row.join(', ')})`)],
  ["a serial monitor's times", XYZ, 1, ['Ready', 'x,y,z', ...linesOf()].map((line, at) => `${stamp(at)} -> ${line}`)],
  ['named values', XYZ, 5, [...BOOT, 'Rate: 50 Hz', ...linesOf(named).toSpliced(60, 0, 'y:1,z:2')]],
  ["named values after a monitor's times", XYZ, 0, linesOf((row, at) => `[${stamp(at)}] ${named(row)}`)],
  ['named values on a line each', XYZ, 0, VALUES.flatMap((row) => row.map((value, at) => `>${XYZ[at]}:${value}`))],
])('the table is found in a file with %s', async ([, names, skippedLines, lines]) => {
  const { columns, values, rows, windows, account } = await read(lines.join('\r\n'), { signal });
  expect({ columns, values, skippedLines: account.leftOut.lines }).toEqual({
    columns: names,
    values: VALUES,
    skippedLines,
  });
  expect([rows.at(-1).number, windows.length]).toEqual([120, 7]);
});

test('lines among the rows are worth a warning, and those above them are only counted', async () => {
  const { warnings } = await read(['Ready', 'x,y,z', ...linesOf().toSpliced(60, 0, 'Reset', 'Ready')].join('\n'));
  expect(warnings).toEqual([
    expect.stringMatching(/skipped 2 lines that are no rows of its table: "Reset" after row 60/),
  ]);
});

test('a file that goes on with a larger table of another shape is refused', async () => {
  const text =
    csv('x,y', 10_000, (row) => [wave(row), 1 / 3 + '0'.repeat(20)]) +
    csv('a,b,c,d', 12_000, (row) => ['on', wave(row), 1, 2]);
  await expect(read(text)).rejects.toThrow(
    /only 10000 lines are rows of the table that it begins with, and 12001 are not/,
  );
});

test('a row that lacks its label or a slow reading is kept, and one with a comma in its label is refused', async () => {
  const ragged = csv('x,heat,label', 40, (row) => (row % 8 === 0 ? [wave(row), 20, 'on'] : [wave(row)]));
  expect((await read(ragged, { signal, label: 'label' })).rows).toHaveLength(40);
  const comma = csv('x,y,label', 40, (row) => [wave(row), 1, row === 30 ? 'walk, fast' : 'walk']);
  await expect(read(comma, { signal, label: 'label' })).rejects.toThrow('row 31: 4 cells under 3 columns');
});

describe('blank lines', () => {
  const parted = (...lengths) => `x\n${lengths.map((length) => `${range(length).map(wave).join('\n')}\n`).join('\n')}`;

  test('between captures of one length make recordings of them, even if the last is cut', async () => {
    const { windows, account } = await read(parted(20, 20, 20, 7), { signal });
    expect([rowsOf(windows), account.recordings[0].captures]).toEqual(['1-16 21-36 41-56', 4]);
    expect(rowsOf((await read(`${parted(20, 20)}\n`, { signal })).windows)).toBe('1-16 21-36');
  });

  test.for([[[30, 30]], [[20, 17, 23]], [range(60).map(() => 1)], [range(6).map(() => 10)]])(
    'anywhere else change nothing: %j',
    async ([lengths]) => expect(rowsOf((await read(parted(...lengths), { signal })).windows)).toBe('1-16 17-32 33-48'),
  );

  test('change nothing where a clock runs on through them', async () => {
    const text = csv('time_ms,x', 60, (row) => [20 * row, `${wave(row)}${row % 20 === 19 ? '\n' : ''}`]);
    expect(rowsOf((await read(text, { signal })).windows)).toBe('1-16 17-32 33-48');
  });
});

describe('a long layout', () => {
  const at = (row) => new Date(Date.UTC(2025, 0, 1) + 20 * row).toISOString();
  const EXPECTED = range(40).map((row) => [wave(row), 230 + wave(row + 1)]);
  const readingOf = (row, entity) => [['watts', 'volts'][entity], EXPECTED[row][entity], at(row)];
  const inTurns = (line) => readingOf(line >> 1, line % 2);
  const inBlocks = (line) => readingOf(line % 40, Math.floor(line / 40));

  test.for([
    ['sorted by entity', csv('entity_id,state,last_changed', 80, inBlocks)],
    ['sorted by time', csv('name,value,time', 80, inTurns)],
    ['under an unknown name', csv('Messstelle,value,time', 80, inTurns)],
    ['without a header', csv('', 80, inTurns)],
    [
      'with a table number',
      csv('_measurement,table,_field,_value,_time', 80, (line) => ['plug', Math.floor(line / 40), ...inBlocks(line)]),
    ],
  ])('%s has a channel for each entity', async ([, text]) => {
    const { columns, values, warnings } = await read(text, { signal });
    expect([columns, values]).toEqual([['watts', 'volts'], EXPECTED]);
    expect(warnings).toEqual([expect.stringContaining('a long layout')]);
  });

  test('keeps its labels, reads a switch, and gives a model the one entity that it asks for', async () => {
    const text = csv('entity_id,state,time,label', 80, (line) => [
      ...inTurns(line).with(1, line % 2 ? 'on' : 3),
      line < 40 ? 'a' : 'b',
    ]);
    const { values, labels } = await read(text, { signal, label: 'label' });
    expect([values[0], labels.join('')]).toEqual([[3, 1], 'a'.repeat(20) + 'b'.repeat(20)]);
    expect((await read(csv('entity_id,state,time', 40, inBlocks), { columns: ['watts'] })).values).toHaveLength(40);
  });

  test('of several axes has a sensor for each entity', async () => {
    const text = csv('time,sensor,x,y', 80, (line) => [at(line >> 1), ['acc', 'gyro'][line % 2], wave(line), line % 2]);
    const { columns, values } = await read(text, { signal });
    expect([columns, values[1]]).toEqual([
      ['acc.x', 'acc.y', 'gyro.x', 'gyro.y'],
      [wave(2), 0, wave(3), 1],
    ]);
  });

  test('is not what one entity, groups, or entities that follow each other are', async () => {
    expect((await read(csv('entity_id,state,time', 40, inBlocks), { signal })).columns).toEqual(['state']);
    expect((await read(csv('name,value,time', 80, inTurns), { signal, group: 'name' })).columns).toEqual(['value']);
    const following = csv('name,value,time', 80, (line) => inBlocks(line).with(2, at(line)));
    expect((await read(following, { signal })).columns).toEqual(['value']);
  });
});
