// Real exports, replayed as each app would send them.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { resolvePack } from '../../src/protocol/foreign/senml.ts';
import { needsData } from '../support/needs.ts';
import {
  disordered,
  fold,
  largestGap,
  mean,
  PHONE_CHANNELS,
  range,
  readSensorCsvs,
  sensorLoggerMessages,
} from './support.ts';

const GRAVITY = 9.80665;
const textOf = (context, name) => readFileSync(needsData(context, `exports/${name}`), 'utf8');
const channelsIn = (acceleration, rotation) =>
  Object.keys(PHONE_CHANNELS).map((name) => ({ name, unit: name[0] === 'a' ? acceleration : rotation }));

function replay(config, messages, stepMs = 200) {
  const task = fold(config);
  for (const message of messages) {
    task.send(config.sources[0].topic, message);
    task.wait(stepMs);
  }
  task.wait();
  return task;
}

/** A straight line between the two readings around a time. */
function lineAt(times, values, timeMs) {
  const at = times.findIndex((time) => time > timeMs);
  return values[at - 1] + ((values[at] - values[at - 1]) * (timeMs - times[at - 1])) / (times[at] - times[at - 1]);
}

describe('Sensor Logger', () => {
  const source = { topic: 'sensor-logger', format: 'sensor-logger', channels: PHONE_CHANNELS };
  const signal = { rate: 100, window: 50, hop: 50, channels: channelsIn('m/s^2', 'rad/s') };
  const android = (context, sensors = ['Accelerometer', 'Gravity', 'Gyroscope']) =>
    readSensorCsvs(needsData(context, 'exports/sensor-logger-csv'), sensors);
  const column = (rows, name, key) => rows.filter(({ sensor }) => sensor === name).map((row) => +row[key]);

  test('an Android phone: gravity is added back, and a 59 Hz gyroscope joins a 100 Hz accelerometer', (context) => {
    const rows = android(context);
    const { windows, times, errors } = replay({ signal, sources: [source] }, sensorLoggerMessages(rows));
    const startMs = +rows[0].time / 1e6;
    expect(errors()).toEqual([]);
    // The excerpt's gyroscope runs for 6.7 s, and its accelerometer for 4.
    expect(times().map((t) => Math.round(t - startMs))).toEqual(range(13, (at) => 500 * at));
    const series = (channel) => windows.flatMap((window) => window[channel]);
    const gravity = column(rows, 'Gravity', 'y');
    const total = column(rows, 'Accelerometer', 'y').map((value, at) => value + gravity[at]);
    expect(largestGap(total, series(1))).toBeLessThan(1e-5);
    expect(series(1).slice(total.length).every(Number.isNaN)).toBe(true);

    const gyroscopeTimes = column(rows, 'Gyroscope', 'time').map((time) => time / 1e6);
    const turns = range(650, (at) => lineAt(gyroscopeTimes, column(rows, 'Gyroscope', 'x'), startMs + 10 * at));
    expect(mean(turns.map((value, at) => Math.abs(value - series(3)[at])))).toBeLessThan(0.005);

    // The phone's own total, which the task never saw.
    const own = android(context, ['TotalAcceleration']).filter(({ seconds_elapsed: s }) => s > 3.05 && s < 3.55);
    expect(Math.abs(mean(windows[6][2]) - mean(own.map(({ z }) => +z)))).toBeLessThan(GRAVITY / 100);
  });

  test('out of order, delivered twice and across a restart, the windows are the same', async (context) => {
    const messages = sensorLoggerMessages(android(context));
    const config = { signal: { ...signal, rate: 50, window: 32, hop: 16 }, sources: [source] };
    const expected = replay(config, messages);
    const task = fold(config);
    for (const [at, message] of disordered(messages).entries()) {
      task.send('sensor-logger', message);
      task.send('sensor-logger', message);
      task.wait(200);
      if (at % 7 === 1) await task.restart();
    }
    task.wait();
    expect(expected.windows).toHaveLength(20);
    expect(task.times()).toEqual(expected.times());
    expect(task.windows).toEqual(expected.windows);
    expect(task.counters()).toMatchObject({ accepted: messages.length, duplicates: messages.length, rejected: 0 });
  });

  test.for([
    ['in order', (messages) => messages],
    ['out of order', disordered],
  ])('an iPhone, %s: signs and units change, and a reading from days before is left out', ([, order], context) => {
    const rows = JSON.parse(textOf(context, 'sensor-logger.json'));
    const config = {
      signal: { rate: 10, window: 16, hop: 16, channels: channelsIn('g', 'deg/s') },
      sources: [{ ...source, ios: ['phone'] }],
    };
    const { windows, times } = replay(config, order(sensorLoggerMessages(rows)));
    const stamps = column(rows, 'Gravity', 'time').map((time) => time / 1e6);
    expect(times().map((t) => Math.round(t - stamps[1]))).toEqual([0, 1600, 3200, 4800]);
    for (const [at, window] of windows.entries()) {
      const along = (sensor) =>
        mean(range(16, (step) => lineAt(stamps, column(rows, sensor, 'z'), stamps[1] + 1600 * at + 100 * step)));
      expect(mean(window[2])).toBeCloseTo(-(along('Accelerometer') + along('Gravity')) / GRAVITY, 2);
      // At 10 Hz a line and a spline part by degrees a second, in turns of up to hundreds.
      expect(Math.abs(mean(window[5]) - (along('Gyroscope') * 180) / Math.PI)).toBeLessThan(2);
    }
  });

  test('annotations label what follows them, out of order too, until the recording ends', (context) => {
    const rows = android(context).filter(({ seconds_elapsed }) => seconds_elapsed < 4);
    const note = (at, text) => ({ ...rows[at], sensor: 'Annotation', text });
    const task = fold({ signal, sources: [source] });
    const notes = [note(50, 'lift'), note(100, 'hold'), note(225, ''), note(300, 'rest')];
    for (const message of sensorLoggerMessages([...rows, ...notes]).reverse()) task.send('sensor-logger', message);
    task.wait();
    expect(task.learned()).toEqual({ lift: 1, hold: 2, rest: 1 });

    for (const message of sensorLoggerMessages(rows, { sessionId: 'second' })) task.send('sensor-logger', message);
    task.wait();
    expect(task.windows).toHaveLength(14);
    expect(task.learned()).toEqual({ lift: 1, hold: 2, rest: 1 });
  });

  test('no window spans a lost message, which is refused if it comes after all', (context) => {
    const rows = android(context).filter(({ seconds_elapsed }) => seconds_elapsed < 4);
    const messages = sensorLoggerMessages(rows, { periodSeconds: 0.5 });
    const task = replay({ signal, sources: [source] }, messages.toSpliced(3, 1), 500);
    const starts = task.times().map((t) => Math.round((t - +rows[0].time / 1e6) / 100) / 10);
    expect(starts).toEqual([0, 0.5, 2, 2.5, 3]);
    task.send('sensor-logger', messages[3]);
    expect(task.errors()).toMatchObject([{ device: 'phone', reason: 'limit' }]);
  });
});

describe('Edge Impulse', () => {
  const config = {
    signal: {
      rate: 62.5,
      window: 125,
      hop: 125,
      channels: [...'XYZ'].map((axis) => ({ name: `acc${axis}`, unit: 'g' })),
    },
    sources: [{ topic: 'uploads/+label', format: 'edge-impulse' }],
  };

  test('each file is a recording of its own, labelled by its name, with every sample as it was', (context) => {
    const task = fold(config);
    const expected = [];
    const counts = {};
    for (const name of ['circle.sample1.json', 'idle.sample1.json']) {
      const text = textOf(context, `edge-impulse/${name}`);
      task.send(`uploads/${name}`, text);
      const { values } = JSON.parse(text).payload;
      counts[name.split('.')[0]] = Math.floor(values.length / 125);
      expected.push(...values.slice(0, values.length - (values.length % 125)).map((row) => row[2] / GRAVITY));
    }
    expect(task.learned()).toEqual(counts);
    const samples = task.windows.flatMap((window) => window[2]);
    expect(samples).toHaveLength(expected.length);
    expect(largestGap(expected, samples)).toBeLessThan(1e-6);
  });

  test('unlabelled pieces carry on from one another', (context) => {
    const sample = JSON.parse(textOf(context, 'edge-impulse/circle.sample1.json'));
    const { values } = sample.payload;
    const pieces = range(20, (at) => ({
      ...sample,
      payload: { ...sample.payload, values: values.slice(25 * at, 25 * at + 25) },
    }));
    const { windows } = replay({ ...config, sources: [{ topic: 'live', format: 'edge-impulse' }] }, pieces, 400);
    expect(windows).toHaveLength(4);
    const expected = values.slice(0, 500).map(([x]) => x / GRAVITY);
    expect(
      largestGap(
        expected,
        windows.flatMap(([x]) => x),
      ),
    ).toBeLessThan(1e-6);
  });
});

test('phyphox rows, sent as JSON on a topic for each sensor and out of order, are merged', (context) => {
  const read = (name) =>
    textOf(context, `phyphox-comma/${name}.csv`)
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(',').map(Number));
  const tables = { az: read('Accelerometer'), gz: read('Gyroscope') };
  const task = fold({
    signal: { rate: 100, window: 64, hop: 64, channels: ['az', 'gz'] },
    sources: ['az', 'gz'].map((name) => ({
      topic: `lab/+device/${name}`,
      format: 'json',
      timeField: 'time',
      timeUnit: 's',
      channels: { [name]: 'z' },
    })),
  });
  for (const at of disordered(range(Math.min(tables.az.length, tables.gz.length)))) {
    for (const [name, rows] of Object.entries(tables))
      task.send(`lab/p1/${name}`, { time: rows[at][0], z: rows[at][3] });
    task.wait(10);
  }
  task.wait();
  const startMs = 1000 * tables.gz[0][0];
  expect(task.windows).toHaveLength(Math.floor((1000 * tables.az.at(-1)[0] - startMs) / 640));
  for (const [channel, rows] of Object.values(tables).entries()) {
    const samples = task.windows.flatMap((window) => window[channel]);
    const [times, values] = [rows.map(([seconds]) => 1000 * seconds), rows.map((row) => row[3])];
    const spread = Math.max(...values) - Math.min(...values);
    const line = samples.map((_, at) => lineAt(times, values, startMs + 10 * at));
    expect(largestGap(samples, line)).toBeLessThan(spread / 8);
  }
});

describe("SenML's examples", () => {
  test('resolve to the records that the specification gives', (context) => {
    const names = readdirSync(needsData(context, 'exports/senml')).filter((name) => name.includes('resolved'));
    expect(names).toHaveLength(12);
    for (const name of names) {
      const expected = JSON.parse(textOf(context, `senml/${name}`));
      const pack = JSON.parse(textOf(context, `senml/${name.replace('.gen.resolved', '')}`));
      // Where a pack has no times, its resolved form has the time at which it was made.
      expect(resolvePack(pack, 1000 * expected[0].t), name).toMatchObject(
        expected.map(({ n, u, t, v, vs, vb }) => ({
          name: n,
          unit: u,
          seconds: expect.closeTo(t, 5),
          value: v ?? vs ?? vb,
        })),
      );
    }
  });

  const source = { topic: 'senml/+label', format: 'senml' };

  test.for(['json', 'gen.resolved.json'])('as %s, give the vectors of two devices in one pack', (ending, context) => {
    const task = fold({
      vector: { names: ['temperature', 'humidity'], units: { temperature: '°F' } },
      sources: [source],
    });
    task.send('senml/ok', textOf(context, `senml/ex6.${ending}`));
    expect(task.examples()).toEqual([
      { device: '2001:db8::2', label: 'ok', values: [expect.closeTo(77.36, 3), 30] },
      { device: '2001:db8::1', label: 'ok', values: [expect.closeTo(54.14, 3), 67] },
    ]);
    expect(task.counters().accepted).toBe(1);
  });

  test('tell readings of one name apart by their units', (context) => {
    const task = fold({ vector: { names: ['%RH', 'lat'] }, sources: [source] });
    task.send('senml/ok', textOf(context, 'senml/ex5.json'));
    expect(task.examples().map(({ values }) => values[0])).toEqual([20, 20.3, 20.7, 21.2].map(Math.fround));
    expect(task.times()).toEqual(range(4, (minute) => 1320067464_000 + 60_000 * minute));
  });

  test('give a window from records in any order', (context) => {
    const records = JSON.parse(textOf(context, 'senml/ex3.gen.resolved.json'));
    const config = {
      signal: { rate: 1, window: 6, channels: [{ name: 'current', unit: 'mA' }] },
      sources: [{ topic: 'senml', format: 'senml' }],
    };
    for (const packs of [[textOf(context, 'senml/ex3.json')], disordered(records.slice(1).map((record) => [record]))]) {
      expect(replay(config, packs).windows).toEqual([[[1200, 1300, 1400, 1500, 1600, 1700]]]);
    }
  });
});
