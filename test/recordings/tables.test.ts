import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findPlainOrGzipped, readLines } from '../../src/recordings/files.ts';
import { splitCells } from '../../src/recordings/formats/cells.ts';
import { needsData } from '../support/needs.ts';
import { csv, folderOf, read, readFiles, readPath } from './support.ts';

const CLEAN = 'a,b,label\n1234.5,-0.25,café\n0.5,3,run\n-7.125,0,café\n';
const VALUES = [
  [1234.5, -0.25],
  [0.5, 3],
  [-7.125, 0],
];
const ROWS = VALUES.map(([a, b], at) => ({ a, b, label: at === 1 ? 'run' : 'café' }));
const GERMAN = CLEAN.replaceAll(',', ';').replaceAll('.', ',');
const withLine = (at: number, line: string): string => CLEAN.split('\n').toSpliced(at, 0, line).join('\n');

test.for(
  Object.entries({
    clean: CLEAN,
    tabs: CLEAN.replaceAll(',', '\t'),
    bars: CLEAN.replaceAll(',', '|'),
    'runs of spaces': CLEAN.replaceAll(',', '   '),
    'a space after each comma': CLEAN.replaceAll(',', ', '),
    'a separator at the end of each line': CLEAN.replaceAll('\n', ',\n'),
    'quotes around everything': CLEAN.replace(/[^,\n]+/g, '"$&"'),
    'decimal commas': GERMAN,
    'decimal commas in quotes': GERMAN.replace(/[^;\n]+/g, '"$&"').replaceAll(';', ','),
    'thousands points': GERMAN.replace('1234', '1.234'),
    'thousands commas': CLEAN.replace('1234.5', '"1,234.5"'),
    'typographic minus signs': CLEAN.replaceAll('-', '−'),
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    CR: CLEAN.replaceAll('\n', '\r'),
    'a byte-order mark': `\ufeff${CLEAN}`,
    'UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le'),
    'big-endian UTF-16 without a mark': Buffer.from(CLEAN, 'utf16le').swap16(),
    'Windows-1252': Buffer.from(CLEAN, 'latin1'),
    gzip: gzipSync(CLEAN),
    'a title': `Pump 7, second test\n\n${CLEAN}`,
    'padded details above the header': `Device,Pixel,\nRate,50,\n,,\n${CLEAN}`,
    'a separator hint': `sep=;\n${GERMAN}`,
    comments: `# logger 1.2\n${withLine(2, '# paused')}`,
    'a header as a comment': `# ${CLEAN}`,
    'a row of units': withLine(1, 'm/s^2,V,'),
    'dashes for units': withLine(1, '-,-,'),
    'blank rows': withLine(2, '\n  \n,,'),
    'a repeated header': withLine(2, 'a,b,label'),
    'a row of totals': `${CLEAN}Total,2.75,\n`,
    'labels in other cases and spaces': CLEAN.replace('0,café', '0, CAFE\u0301 '),
    'JSON Lines': ROWS.map((row) => JSON.stringify(row)).join('\n'),
    'JSON Lines under a comment': `// export\n${ROWS.map((row) => JSON.stringify(row)).join('\n')},`,
    'a JSON array': JSON.stringify(ROWS, null, 2),
    'a JSON array in an object': JSON.stringify({ version: 1, rows: ROWS }),
  }),
)('a table with %s reads as the clean one', async ([, content]) => {
  const { columns, values, labels, rows } = await read(content, { label: 'label' });
  expect({ columns, values, labels }).toEqual({ columns: ['a', 'b'], values: VALUES, labels: ['café', 'run', 'café'] });
  expect(rows.map(({ number }) => number)).toEqual([1, 2, 3]);
});

describe('cells', () => {
  test('split as csv-parse splits them', () => {
    const cell = fc.string({ unit: fc.constantFrom('a', ' ', ',', '"', '\n') });
    fc.assert(
      fc.property(fc.array(cell, { minLength: 2 }), (cells) => {
        const line = cells.map((text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text)).join(',');
        expect(splitCells(line, ',')).toEqual(parse(line)[0]);
      }),
      { numRuns: 500 },
    );
  });

  test('that are empty are missing, never zero', async () => {
    const { values, labels } = await read('a,b,label\n1,,x\n ,n/a,y\n#DIV/0!,2,\n0,3,x\n', { label: 'label' });
    expect(values.flat()).toEqual([1, Number.NaN, Number.NaN, Number.NaN, Number.NaN, 2, 0, 3]);
    expect(labels).toEqual(['x', 'y', undefined, 'x']);
  });

  test('survive the borders between chunks', async () => {
    const text = csv('a,label', 20_000, (row) => [row % 7, '"é\n""é"""']).replaceAll('\n', '\r\n');
    const { values, labels } = await read(text, { label: 'label' });
    expect(values.flat()).toEqual(Array.from({ length: 20_000 }, (_, row) => row % 7));
    expect(new Set(labels)).toEqual(new Set(['é "é"']));
  });

  test('like 1,234 follow the rest of the file, or --decimal', async () => {
    expect((await read('a\tb\n1,234\t0,5\n')).values).toEqual([[1.234, 0.5]]);
    expect((await read('a\tb\n1,234\t0.5\n')).values).toEqual([[1234, 0.5]]);
    expect((await read('a;b\n1.234;5\n')).values).toEqual([[1.234, 5]]);
    expect((await read('a\tb\n1,234\t5\n', { decimal: ',' })).values).toEqual([[1.234, 5]]);
    expect((await read('a\n1,5\n2,25\n')).values).toEqual([[1.5], [2.25]]);
  });
});

describe('columns', () => {
  test('without names are numbered, and repeated names get a suffix', async () => {
    expect(await read('1 2 x\n3 4 y\n', { label: 'f3' })).toMatchObject({ columns: ['f1', 'f2'], labels: ['x', 'y'] });
    expect((await read('x,x,x_2,x\n1,2,3,4\n')).columns).toEqual(['x', 'x_3', 'x_2', 'x_4']);
  });

  test('may be few, with a separator at the end of each line', async () => {
    expect(await read('x,y,\n1,2,\n3,4,\n')).toMatchObject({ columns: ['x', 'y'], warnings: [] });
  });

  test('may be named by numbers', async () => {
    const { columns, values } = await read('label,850.0,852.5\nfat,2.6,2.7\nlean,2.8,2.9\n', { label: 'label' });
    expect([columns, values[0]]).toEqual([
      ['850.0', '852.5'],
      [2.6, 2.7],
    ]);
  });

  test('are matched by name across files, and need to be in all of them', async () => {
    const { columns, values, warnings } = await readFiles({ '2.csv': 'a,b,c\n1,2,3\n', '10.csv': 'B ,A\n5,4\n' });
    expect([columns, values.flat()]).toEqual([
      ['a', 'b'],
      [1, 2, 4, 5],
    ]);
    expect(warnings).toEqual([expect.stringMatching(/^left out "c" \(not in .*10\.csv\)$/)]);
  });

  test('of times and ids are left out with a warning, unless they are kept', async () => {
    const header = ',Timestamp,deviceId,reaction time,note,x';
    const text = csv(header, 20, (row) => [row, 1.7e9 + row, 4, (row * 7) % 5, 'ok', row % 3]);
    const { columns, warnings, rows } = await read(text);
    expect(columns).toEqual(['reaction time', 'x']);
    expect(rows[1].timeMs).toBe(1_700_000_001_000);
    expect(warnings).toEqual([
      'left out "f1", "deviceId" (an id, a counter or a label; --keep makes it a feature)',
      'left out "Timestamp" (a time; --rate makes the rows raw samples, and --keep makes it a feature)',
      'left out "note" (text)',
    ]);
    expect((await read(text, { keep: ['deviceId'], ignore: ['x'] })).columns).toEqual(['deviceId', 'reaction time']);
  });

  test('that are not wanted may hold anything', async () => {
    expect((await read('time,b,a\nsoon,1,2\n5,oops,3\n6,1,4\n', { columns: ['a'] })).values).toEqual([[2], [3], [4]]);
  });
});

describe('other formats', () => {
  test('LIBSVM has zeros where it has no index', async () => {
    const files = { 'a.svm': '+1 1:0.5 3:2 # first\n-1 2:1\n', 'b.svm': '1 qid:3 1:7\n' };
    const { columns, values, labels } = await readFiles(files, { label: 'label' });
    expect([columns, labels]).toEqual([
      ['f1', 'f2', 'f3'],
      ['+1', '-1', '+1'],
    ]);
    expect(values.flat()).toEqual([0.5, 0, 2, 0, 1, 0, 7, 0, 0]);
  });

  test('JSON Lines may nest, bring keys late and hold vectors', async () => {
    const { columns, values } = await read('{"imu":{"x":1},"features":[2,null]}\n{"on":true,"features":[NaN,"3"]}\n');
    expect(columns).toEqual(['imu.x', 'f1', 'f2', 'on']);
    expect(values.flat()).toEqual([1, 2, Number.NaN, Number.NaN, Number.NaN, Number.NaN, 3, 1]);
  });

  test('files are labelled by their name or their folder', async () => {
    const files = {
      'Sit/idle.1.csv': 'x\n1\n',
      'sit /Idle.2.csv': 'x\n2\n',
      'up/wave.csv': 'x\n3\n',
      'README.txt': 'hi',
    };
    expect((await readFiles(files, { labelFrom: 'file' })).labels).toEqual(['idle', 'idle', 'wave']);
    expect((await readFiles(files, { labelFrom: 'folder' })).labels).toEqual(['Sit', 'Sit', 'up']);
  });

  test('lines come from a plain or a gzipped file', async () => {
    const folder = folderOf({ 'a.txt.gz': gzipSync('1 2\r\n\r\n3 4') });
    const lines: string[] = [];
    for await (const line of readLines(findPlainOrGzipped(join(folder, 'a.txt')) ?? '')) lines.push(line);
    expect(lines).toEqual(['1 2', '', '3 4']);
    expect(findPlainOrGzipped(join(folder, 'b.txt'))).toBeUndefined();
  });

  test.for([
    ['gas-drift', 'label', 6697, 128, 15596.1621],
    ['madelon.csv.gz', 'label', 2600, 500, 485],
    ['spectra/tecator.csv', 'label', 193, 100, 2.61776],
    ['proximity/protein.csv', 'class', 213, 213, 0],
    ['hapt/RawData/acc_exp01_user01.txt.gz', undefined, 20_598, 3, 0.9180555898766518],
  ] as const)('%s loads whole', async ([name, label, ...expected], context) => {
    const { values, columns } = await readPath(needsData(context, name), { label });
    expect([values.length, columns.length, values[0][0]]).toEqual(expected);
  });
});

test.for([
  ['a word among numbers', 'a,b\n1,2\n3,about 4\n5,6\n', /data\.csv, row 2: "about 4" in column "b" is not a number/],
  ['a word in the first row', 'a,b\nabout 4,x\n3,y\n5,z\n', /row 1: "about 4" in column "a" is not a number/],
  ['a comma that could be either', 'a\tb\n1,234\t5\n', /row 1: "1,234" .* Give --decimal comma or --decimal point/],
  ['unquoted decimal commas', 'a,b\n1,5,2,5\n3,5,4,5\n', /row 1: 4 cells under 2 columns/],
  ['an open quote', 'a,b\n1,2\n3,4\n5,"6\n7,8\n', /row 3: a quote opens and never closes/],
  ['a bad JSON line', '{"a":1}\n{"a":2}\n{"a":\n', /row 3: this line is not valid JSON/],
  ['JSON that is cut short', '[{"a":1},{"a"', /row 2: the JSON is cut short/],
  ['a bad LIBSVM pair', '1 1:2\n1 1:2\n1 2:3 x\n', /row 3: "x" is not index:value/],
  ['gzip that is cut short', gzipSync(CLEAN).subarray(0, 30), /data\.csv: it is damaged or cut short/],
  ['no text', Buffer.from([0x50, 0x4b, 3, 4, 20, 0, 8, 8]), /this is not text/],
  ['only a header', 'a,b\n', /no rows of data/],
  ['only text', 'a,b\nx,y\n', /it holds only text, in "a", "b"/],
  ['units in its cells', 'a,b\n1.2 g,3 g\n1.4 g,2 g\n', /text around their numbers, such as "1.2 g" in column "a"/],
  ['only times and ids', 'time,id\n1,4\n2,4\n', /its only numbers are times, ids, labels or groups: "time", "id"/],
  ['ARFF', '% iris\n@RELATION iris\n@attribute a numeric\n@data\n1\n', /this is ARFF, which .* Save it as CSV/],
  ['UEA series', '@problemName Demo\n@data\n1,2:3,4:walk\n', /this is the .ts format of the UEA/],
  ['a text header on binary data', `MD v1\n${'\x01\x02\x03abc\x10,1\n'.repeat(50)}`, /this is not text/],
] as const)('a file with %s is refused with the cause', async ([, content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('files without a common column, or with all of them ignored, are refused for that', async () => {
  await expect(readFiles({ 'a.csv': csv('x', 200, () => [1]), 'b.csv': csv('y', 200, () => [2]) })).rejects.toThrow(
    /a\.csv: the files share no column of numbers: it has "x", and .*b\.csv has "y"/,
  );
  await expect(read(CLEAN, { ignore: ['a', 'b'] })).rejects.toThrow('--ignore leaves out all its columns of numbers');
});

test('a folder without data says what it holds', async () => {
  await expect(readFiles({ 'iris.arff': '@relation iris' })).rejects.toThrow(/iris\.arff: by its name, this is ARFF/);
  await expect(readFiles({ 'log.cwa': 'MD' })).rejects.toThrow(/no data files here, only ".*log\.cwa"/);
});

test('a misspelt column is refused with the nearest name', async () => {
  await expect(read(CLEAN, { label: 'labl' })).rejects.toThrow(/no column "labl".*Is it "label"\?/);
  await expect(read(CLEAN, { ignore: ['z'] })).rejects.toThrow('no column "z"');
});

test.for(['utf8', 'latin1', 'utf16le'] as const)('the first accent may come late in a file in %s', async (encoding) => {
  const text = csv('a,label', 20_000, (index) => [index % 7, index < 19_999 ? 'run' : 'café']);
  const { labels } = await read(Buffer.from(text, encoding), { label: 'label' });
  expect(labels.at(-1)).toBe('café');
});
