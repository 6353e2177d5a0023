import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { FORMATS } from '../../src/protocol/foreign/source.ts';
import { deviceNameOf } from '../../src/protocol/foreign/topics.ts';
import { conversionOf } from '../../src/protocol/foreign/units.ts';
import { ROOT } from '../support/needs.ts';
import { fold, mean, range } from './support.ts';

const signal = { rate: 10, window: 4, hop: 4, channels: ['x', 'y'] };
const json = { topic: 'in/+device', format: 'json' };
const bare = { topic: '+device/sensor/+field/state', format: 'number' };

describe('raw samples', () => {
  test('nested JSON without a clock is counted, however unevenly it comes, and a silence breaks the run', () => {
    const channels = { x: { field: 'MPU6050.AccelXAxis', scale: -0.5 }, y: 'list.1' };
    const task = fold({ signal, sources: [{ ...json, channels }] });
    const send = (at) => task.send('in/d', { MPU6050: { AccelXAxis: 2 * at }, list: [0, `${at}`], Time: 'ignored' });
    for (const at of range(6)) {
      send(at + 1);
      task.wait(at % 3 === 2 ? 300 : 0);
    }
    task.wait(60_000);
    for (const at of range(4)) send(at + 11);
    task.wait();
    expect(task.windows).toEqual([
      [
        [-1, -2, -3, -4],
        [1, 2, 3, 4],
      ],
      [
        [-11, -12, -13, -14],
        [11, 12, 13, 14],
      ],
    ]);
  });

  test('bare numbers line up, with None as a missing value and a slow channel held', () => {
    const channels = ['x', 'y', { name: 'heat', rate: 0.1 }];
    const task = fold({ signal: { ...signal, channels }, sources: [bare] });
    task.send('d/sensor/heat/state', '21.5');
    for (const [x, y] of [
      ['1', '5'],
      ['2', 'None'],
      ['nan', '7'],
      ['4e0', ' 8\n'],
    ]) {
      task.send('d/sensor/x/state', x);
      task.wait(7);
      task.send('d/sensor/y/state', y);
    }
    task.wait();
    expect(task.windows).toEqual([[[1, 2, Number.NaN, 4], [5, Number.NaN, 7, 8], range(4, () => 21.5)]]);
  });

  test('rows and arrays take their time, device and label from the message around them', () => {
    const source = { topic: 'in', format: 'json', deviceField: 'id', timeField: 'at', labelField: 'doing' };
    const task = fold({ signal, sources: [source, { ...source, topic: 'rows', rowsField: 'data' }] });
    task.send('in', { id: 'Living room', at: '2024-01-01T01:00:00+01:00', doing: 'a', x: range(4), y: range(4) });
    task.send('rows', { id: 7, at: '2024-01-01T00:00:00', doing: 'b', data: range(4, (x) => ({ x, y: x })) });
    task.wait();
    expect(task.times()).toEqual([Date.UTC(2024, 0), Date.UTC(2024, 0)]);
    expect(task.examples()).toMatchObject([
      { device: '7', label: 'b' },
      { device: 'Living_room', label: 'a' },
    ]);
    expect(task.windows).toEqual(range(2, () => [range(4), range(4)]));
  });

  test('batches that are further apart than the wait still join, with sensors that end at different times', () => {
    const source = { ...json, timeField: 't' };
    const task = fold({ signal, sources: [source] });
    for (const batch of range(3)) {
      const rows = range(50, (at) => 5000 * batch + 100 * at).flatMap((t) => [
        { t, x: t },
        { t: t + 30, y: t + 30 },
      ]);
      task.send('in/d', rows);
      task.wait(5000);
    }
    expect(task.times()).toEqual(range(37, (at) => 30 + 400 * at));
    const expected = range(148, (at) => expect.closeTo(30 + 100 * at, 1));
    for (const channel of [0, 1]) expect(task.windows.flatMap((window) => window[channel])).toEqual(expected);
  });

  test('a fast sensor does not alias', () => {
    const task = fold({ signal: { rate: 50, window: 50, channels: ['x'] }, sources: [{ ...json, rate: 400 }] });
    task.send('in/d', { x: range(1200, (at) => 1 + Math.cos((2 * Math.PI * 100 * at) / 400)) });
    task.wait();
    expect(mean(task.windows.at(-1)[0])).toBeCloseTo(1, 2);
  });

  test('a clock that starts again gives windows again', () => {
    const task = fold({ signal, sources: [{ ...json, timeField: 't' }] });
    for (const t of [90_000, 0]) {
      task.send('in/d', { t, x: range(5), y: range(5) });
      task.wait();
    }
    expect(task.times()).toEqual([90_000, 0]);
  });

  test('what waits is bounded, even while no time passes', () => {
    const task = fold({ signal: { rate: 1000, window: 4096, hop: 4096, channels: ['x'] }, sources: [json] });
    for (const _ of range(5)) task.send('in/d', { x: range(50_000, (at) => at % 7) });
    expect(task.windows).toHaveLength(61);
    expect(task.devices()[0].merger.tracks[0].knots.length).toBeLessThan(20);
  });
});

describe('vectors', () => {
  test('bare numbers make a vector when all have come, or the wait is over, with recent values held', async () => {
    const task = fold({ vector: { names: ['power', 'open'] }, sources: [{ ...bare, labelField: 'mode' }] });
    const send = (field, text) => task.send(`d/sensor/${field}/state`, text);
    send('mode', 'wash');
    send('power', '500');
    await task.restart();
    send('open', 'OFF');
    send('power', '510');
    task.wait();
    send('mode', 'idle');
    task.wait(400_000);
    send('power', '1');
    task.wait();
    expect(task.examples().map(({ label, values }) => [label, ...values])).toEqual([
      ['wash', 500, 0],
      ['wash', 510, 0],
      ['idle', 1, Number.NaN],
    ]);
  });

  test('a label that still holds follows its class to a new name, and a forgotten device holds nothing', () => {
    const task = fold({ vector: { names: ['x', 'y'] }, sources: [{ ...bare, labelField: 'mode' }] });
    const send = (field, text) => task.send(`d/sensor/${field}/state`, text);
    send('mode', 'wahs');
    task.command({ command: 'rename', class: 'wahs', to: 'wash' });
    for (const field of 'xyx') send(field, '1');
    expect(task.learned()).toEqual({ wash: 1 });
    task.command({ command: 'forget', device: 'd' });
    task.wait();
    expect(task.times()).toHaveLength(1);
  });

  test('each message of a burst keeps its own label', () => {
    const task = fold({ vector: { names: ['x'] }, sources: [{ ...json, labelField: 'kind' }] });
    for (const [x, kind] of ['a', 'b', undefined, 'a'].entries()) task.send('in/d', { x, kind });
    expect(task.examples().map(({ label, values }) => [label, ...values])).toEqual([
      ['a', 0],
      ['b', 1],
      ['a', 3],
    ]);
  });
});

test.for([
  [json, '{"x":', 'encoding', /not valid JSON/],
  [json, { z: 1 }, 'channel', /none of the fields x, y/],
  [json, { x: 'high' }, 'value', /x: expected a number, but got "high"/],
  [json, '{"x":1e999}', 'value', /too large/],
  [{ ...json, timeField: 't' }, { x: 1, t: 1.7e18 }, 'value', /check its unit/],
  [{ ...json, labelField: 'l' }, { x: 1, l: 'a\u0000b' }, 'schema', /control character/],
  [{ ...json, format: 'senml' }, [{ n: 'x', v: 1, secret_: 1 }], 'schema', /"secret_" must be understood/],
  [{ ...json, format: 'senml' }, [{ bver: 11, n: 'x', v: 1 }], 'schema', /bver/],
  [{ ...json, format: 'senml' }, [{ n: 'x', u: 'V', v: 1 }], 'value', /cannot convert "V" to g/],
  [{ ...json, rate: 0.5 }, { x: 1 }, 'limit', /under 1\/10 of the task's/],
  [{ ...json, format: 'sensor-logger' }, null, 'schema', /payload: expected an array/],
  [{ ...json, format: 'edge-impulse' }, { payload: { interval_ms: 0 } }, 'schema', /interval_ms/],
  [{ ...json, format: 'number', channels: { x: 'value' } }, '12,5', 'value', /"12,5"/],
])('a bad message is refused and counted: %#', ([source, message, reason, error]) => {
  const task = fold({ signal: { ...signal, channels: [{ name: 'x', unit: 'g' }, 'y'] }, sources: [source] });
  task.send('in/d', message);
  expect(task.errors()).toMatchObject([{ device: 'd', reason, error: expect.stringMatching(error) }]);
  expect(task.counters()).toMatchObject({ accepted: 0, rejected: 1 });
  expect(task.devices()).toEqual([]);
});

test.for([
  [[{ ...json, topic: '#' }], /sources.0.topic: expected an MQTT filter/],
  [[{ ...json, topic: 'in' }], /needs one of a "\+device" level/],
  [[{ ...json, ios: true }], /"ios" is only for the format sensor-logger/],
  [[{ ...json, channels: { z: 'z' } }], /the task has no "z"/],
  [[{ ...json, channels: { x: { unit: 'g' } } }], /gives no unit to convert "g" to/],
  [[{ ...json, channels: { x: { feild: 'g' } } }], /did you mean "field"/],
  [[{ ...json, format: 'number' }], /needs a "\+field" level/],
  [[json, { ...json, topic: '+device/#' }], /sources.1: its topic overlaps in\/\+device/],
])('a source that could not work is an error: %#', ([sources, error]) => {
  expect(() => resolveConfig({ tasks: { t: { signal, sources } } })).toThrow(error);
});

test.for([
  [1000, 'mg', 'm/s²', 9.80665],
  [500, 'g', 'kg', 0.5],
  [0.5, 'G', 'µT', 50],
  [180, '°/s', 'rad/s', Math.PI],
  [212, '°F', 'Cel', 100],
])('%d %s in %s', ([value, from, to, expected]) => {
  const [factor, offset] = conversionOf(from, to);
  expect(value * factor + offset).toBeCloseTo(expected, 9);
});

test('names that do not fit a topic stay apart', () => {
  const names = ['Küche', 'Köche', '厨房', '卧室', 'a/b', 'x'.repeat(70), 'x'.repeat(71)].map(deviceNameOf);
  expect(new Set(names).size).toBe(7);
  for (const name of names) expect(name).toMatch(/^[\w.:-]{1,64}$/);
});

test('the recipes in the manual are valid', () => {
  const recipes = [...readFileSync(join(ROOT, 'docs/configuration.md'), 'utf8').matchAll(/```yaml\n(.*?)```/gs)];
  const tasks = recipes.flatMap(([, text]) => resolveConfig(parse(text)).tasks);
  expect(new Set(tasks.flatMap(({ sources }) => sources.map(({ format }) => format)))).toEqual(new Set(FORMATS));
  expect(tasks.at(-1).homeAssistant).toEqual({ prefix: 'homeassistant', devicesMax: 100 });
});
