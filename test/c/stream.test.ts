import { expect, type TestContext, test } from 'vitest';
import { below, createRandom } from '../../src/learn/random.ts';
import { loadModel } from '../../src/model/model.ts';
import { curveInputs, variedMixtures } from '../support/mixtures.ts';
import { disputedMutants, edited, randomModel, resealed, signalInputs, variedModels, vectorInputs } from './models.ts';
import { ask, type Request } from './probe.ts';
import { sharedProbes } from './shared-probes.ts';

const probeOf = sharedProbes();

async function valuesOf(context: TestContext, ...requests: Request[]) {
  return (await (await probeOf(context))(requests)).map(({ value }) => value);
}

const NAMES = ['x', 'y', 'heat'];
const SPEC = {
  rate: 50,
  window: 8,
  hop: 3,
  channels: [{ name: 'x', scale: 1 / 64 }, { name: 'y' }, { name: 'heat', scale: 1 / 32, rate: 5 }],
};
const modelOf = (names: string[], changes = {}) => randomModel(signalInputs({ ...SPEC, ...changes }, names));
const ALL = modelOf(['x.mean', 'x.max', 'y.mean', 'heat.last', 'heat.slope']);
const ONLY_Y = modelOf(['y.mean', 'y.min']);

/** Counts, with a reading of the slow channel in every tenth row. */
function rowsOf(count: number): number[][] {
  const random = createRandom('rows');
  return Array.from({ length: count }, (_, at) => [
    below(random, 401) - 200,
    below(random, 7) - 3,
    at % 10 === 1 ? below(random, 101) : Number.NaN,
  ]);
}

/** What TypeScript decides. A null among the rows is a gap. */
function decisionsOf(bytes: Uint8Array, rows: (number[] | null)[]) {
  const model = loadModel(bytes);
  return rows
    .flatMap((row) => (row ? model.push(row) : model.reset()) ?? [])
    .map(({ label, confidence }) => ({ classIndex: model.classes.indexOf(label), confidence }));
}

test('floats and counts are scaled, slow channels hold, and a missing sample spoils only its own features', async (context) => {
  const rows = rowsOf(200);
  rows[40][0] = Number.NaN;
  rows[90][0] = -32_768;
  const start = [ask.sensor(NAMES, 20), ask.model(ALL)];
  const [, , floats, , , counts] = await valuesOf(
    context,
    ...start,
    ask.push(rows.flat()),
    ...start,
    ask.pushCounts(rows),
  );
  expect(floats).toEqual(decisionsOf(ALL, rows));
  expect(counts).toEqual(floats);
  expect(new Set(floats.map(({ confidence }) => confidence)).size).toBeGreaterThan(20);
});

test('infinite samples are clipped, not lost', async (context) => {
  const bytes = modelOf(['y.skew', 'y.logVariance']);
  const rows = rowsOf(40).map(([x, y, heat], at) => [x, [y, Infinity, -3e38, y, 5e11][at % 5], heat]);
  const [, , decisions] = await valuesOf(context, ask.sensor(NAMES, 8), ask.model(bytes), ask.push(rows.flat()));
  expect(decisions).toEqual(decisionsOf(bytes, rows));
});

test('channels are found by name, and the firmware learns which it may switch off', async (context) => {
  const rows = rowsOf(30);
  const bytes = modelOf(['x.mean', 'heat.last']);
  const shuffled = rows.flatMap(([x, , heat]) => [heat, Number.NaN, 7, x]);
  const sensor = ask.sensor(['heat', 'xx', '', 'x'], 8);
  expect(await valuesOf(context, sensor, ask.needs(), ask.model(bytes), ask.needs(), ask.push(shuffled))).toEqual([
    true,
    [],
    'ok',
    [0, 3],
    decisionsOf(bytes, rows),
  ]);
});

test('a reset drops the partial window but not the slow reading', async (context) => {
  const rows = rowsOf(40);
  const [before, after] = [rows.slice(0, 13), rows.slice(13)];
  const requests = [ask.sensor(NAMES, 8), ask.model(ALL), ask.push(before.flat()), ask.reset(), ask.push(after.flat())];
  const [, , first, , second] = await valuesOf(context, ...requests);
  expect([...first, ...second]).toEqual(decisionsOf(ALL, [...before, null, ...after]));
});

// After 13 rows, the partial window holds rows 6 to 12. Each case names the row where the next window starts.
test.for([
  ['reads other channels, scaled and slow', ONLY_Y, modelOf(['x.mean', 'heat.last']), 6],
  ['has a longer window', ALL, modelOf(['x.mean', 'y.max'], { window: 12 }), 6],
  ['has a shorter window', ALL, modelOf(['x.mean', 'y.max'], { window: 4 }), 10],
  ['has another rate', ALL, modelOf(['x.mean', 'y.max'], { rate: 100 }), 13],
  [
    'has another scale',
    ALL,
    modelOf(['x.mean'], { channels: SPEC.channels.with(0, { name: 'x', scale: 1 / 128 }) }),
    13,
  ],
])('a swap keeps what it can when the next model %s', async ([, first, next, startRow], context) => {
  const rows = rowsOf(40);
  const start = [ask.sensor(NAMES, 12), ask.model(first), ask.push(rows.slice(0, 13).flat())];
  const [, , , status, after] = await valuesOf(context, ...start, ask.model(next), ask.push(rows.slice(13).flat()));
  expect(status).toBe('ok');
  const skipped = decisionsOf(next, rows.slice(0, startRow)).length;
  expect(after).toEqual(decisionsOf(next, [...rows.slice(0, startRow), null, ...rows.slice(startRow)]).slice(skipped));
});

test('vectors are read by name or in the order of the task', async (context) => {
  const bytes = randomModel(vectorInputs(5, [1, 4]));
  const rows = [
    [9, 1, 9, 9, -2],
    [9, Number.NaN, 9, 9, 0.5],
  ];
  const inOrder = [ask.sensor(5), ask.push(rows[0]), ask.model(bytes), ask.push(rows.flat())];
  const byName = [ask.sensor(['v4', 'v1']), ask.model(bytes), ask.push(rows.flatMap((row) => [row[4], row[1]]))];
  const expected = decisionsOf(bytes, rows);
  const values = await valuesOf(context, ...inOrder, ...byName, ask.sensor(6), ask.model(bytes));
  expect(values).toEqual([true, [], 'ok', expected, true, 'ok', expected, true, 'channels']);
});

test('a stream refuses too little memory, too many channels and impossible windows', async (context) => {
  const sensors = [ask.sensor(3, 100, { floatsShort: 1 }), ask.sensor(13, 8), ask.sensor(1, 3), ask.sensor(1, 16_385)];
  expect(await valuesOf(context, ...sensors, ask.sensor(12, 100))).toEqual([false, false, false, false, true]);
});

const wide = (count: number) => Array.from({ length: count }, (_, at) => ({ name: `c${at}` }));
const [INPUTS, CLASSIFIER, SIGNAL] = [5, 7, 3];

test.for([
  ['is empty', new Uint8Array(), 'format'],
  ['is cut short', ALL.subarray(0, -1), 'checksum'],
  ['has a bit flipped', ALL.with(40, ALL[40] ^ 1), 'checksum'],
  ['has bytes after its end', resealed(Buffer.concat([ALL, Buffer.alloc(6)])), 'format'],
  ['has a newer format', ALL.with(5, 3), 'version'],
  ['has a newer bank', edited(ALL, (model) => model[INPUTS][SIGNAL].splice(0, 1, 2)), 'version'],
  ['has a newer feature', edited(ALL, (model) => model[INPUTS][SIGNAL][6].fill(200, 0, 1)), 'version'],
  ['has a newer classifier', edited(ALL, (model) => model[CLASSIFIER].splice(0, 11, 99)), 'version'],
  ['is a mixture, in a build without them', variedMixtures()[1], 'version'],
  ['reads raw samples, in a build without mixtures', randomModel(curveInputs(8)), 'version'],
  ['has an infinite gain', edited(ALL, (model) => model[CLASSIFIER][2].writeFloatLE(Infinity)), 'format'],
  ['has too many features', modelOf(Array(65).fill('x.mean')), 'limits'],
  ['has too high a rank', randomModel(signalInputs(SPEC, ['x.mean']), { rank: 33 }), 'limits'],
  [
    'has too many channels',
    modelOf(
      wide(13).map(({ name }) => `${name}.mean`),
      { channels: wide(13) },
    ),
    'limits',
  ],
  ['has too long a window', modelOf(['x.mean'], { window: 9 }), 'limits'],
  ['reads an absent channel', modelOf(['c0.mean'], { channels: wide(1) }), 'channels'],
  ['takes vectors', randomModel(vectorInputs(3)), 'channels'],
])('a model that %s is refused, and the old one runs on', async ([, bytes, reason], context) => {
  const rows = rowsOf(30);
  const start = [ask.sensor(NAMES, 8), ask.model(ALL), ask.push(rows.slice(0, 13).flat())];
  const [, , before, status, after] = await valuesOf(
    context,
    ...start,
    ask.model(bytes),
    ask.push(rows.slice(13).flat()),
  );
  expect(status).toBe(reason);
  expect([...before, ...after]).toEqual(decisionsOf(ALL, rows));
});

test('additions that a reader can do without are skipped', async (context) => {
  const extras = [{ deep: [[-1, 1.5, true, null]] }, 'text', Buffer.alloc(300), 2 ** 40, -70_000];
  const bytes = edited(ALL, (model) => {
    for (const list of [model[INPUTS][SIGNAL], model[INPUTS], model[CLASSIFIER]]) list.push(...extras);
  });
  const rows = rowsOf(20);
  const values = await valuesOf(context, ask.sensor(NAMES, 8), ask.model(bytes), ask.push(rows.flat()));
  expect(values).toEqual([true, 'ok', decisionsOf(ALL, rows)]);
});

test('C and TypeScript accept the same models, whichever byte is changed', async (context) => {
  const { disputed, statuses } = await disputedMutants(await probeOf(context), variedModels());
  expect(disputed).toEqual([]);
  expect(statuses).toEqual(new Set(['channels', 'format', 'version']));
});
