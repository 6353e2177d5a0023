import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Subject } from 'rxjs';
import { onTestFinished, vi } from 'vitest';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import * as kernel from '../../src/kernel/bank.ts';
import { foldTask } from '../../src/pipeline/pipeline.ts';
import { Task } from '../../src/pipeline/task.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';

export const NOW_MS = 1.7e12;

/** A task's pipeline with no broker and no timers, which shows the samples of every window that it cuts. */
export function fold(config) {
  const store = new Store(scratchFolder());
  onTestFinished(() => store.close());
  const [plan] = resolveConfig({ tasks: { t: { copies: false, ...config } } }).tasks;
  const outputs = [];
  const windows = [];
  let [position, atMs, log$, task] = [0, NOW_MS];

  function start() {
    task = new Task(plan, store);
    log$ = new Subject();
    log$.pipe(foldTask(task)).subscribe((output) => outputs.push(output));
  }
  function append(happening) {
    const { computeBank } = kernel;
    const spy = vi.spyOn(kernel, 'computeBank').mockImplementation((bank, channels) => {
      windows.push(channels.map((samples) => [...samples]));
      return computeBank(bank, channels);
    });
    log$.next({ position: ++position, entry: { ...happening, task: 't', atMs } });
    spy.mockRestore();
  }
  start();
  return {
    windows,
    counters: () => task.ingest.counters,
    devices: () => task.devices.all(),
    send(topic, message) {
      const payload = Buffer.from(typeof message === 'string' ? message : JSON.stringify(message));
      append({ type: 'received', route: 'samples', device: '', topic, payload });
    },
    command: (message) => append({ type: 'command', command: message }),
    wait(ms = 2000) {
      atMs += ms;
      append({ type: 'tick' });
    },
    async restart() {
      await store.checkpoint(0, () => task.save());
      start();
    },
    times: () => outputs.flatMap(({ prediction }) => prediction?.t ?? []),
    errors: () => outputs.flatMap(({ error, device }) => (error ? { device, ...error } : [])),
    learned: () => Object.fromEntries(task.trainer.classCounts),
    examples: () =>
      task.trainer.learner
        .snapshot()
        .reservoir.classes.flatMap(({ examples }) => examples)
        .sort((a, b) => a.id - b.id)
        .map(({ device, label, values }) => ({ device, label, values: [...values] })),
  };
}

/** The rows of a folder of Sensor Logger's CSV files, as its JSON export has them. */
export function readSensorCsvs(folder, sensors) {
  return sensors.flatMap((sensor) => {
    const [, ...lines] = readFileSync(join(folder, `${sensor}.csv`), 'utf8')
      .trim()
      .split('\n');
    return lines.map((line) => {
      const [time, seconds_elapsed, z, y, x] = line.split(',');
      return { sensor, time, seconds_elapsed, z, y, x };
    });
  });
}

/** Exported rows as the app publishes them: a message for each period, with every digit of the nanoseconds. */
export function sensorLoggerMessages(rows, { periodSeconds = 0.2, deviceId = 'phone', sessionId = 'first' } = {}) {
  const batches = [];
  for (const { sensor, time, seconds_elapsed, ...sent } of rows) {
    const values = sent.text === undefined ? { x: +sent.x, y: +sent.y, z: +sent.z } : sent;
    const index = Math.max(0, Math.floor(seconds_elapsed / periodSeconds));
    batches[index] ??= [];
    batches[index].push(`{"name":"${sensor.toLowerCase()}","time":${time},"values":${JSON.stringify(values)}}`);
  }
  return batches.flatMap(
    (batch, id) => `{"messageId":${id},"sessionId":"${sessionId}","deviceId":"${deviceId}","payload":[${batch}]}`,
  );
}

/** Each run of four backwards, so that even the first message is late. */
export function disordered(messages) {
  const placeOf = (at) => at + 3 - 2 * (at % 4);
  return [...messages.keys()].sort((a, b) => placeOf(a) - placeOf(b)).map((at) => messages[at]);
}

export const PHONE_CHANNELS = {
  ...Object.fromEntries([...'xyz'].map((axis) => [`a${axis}`, [`accelerometer.${axis}`, `gravity.${axis}`]])),
  ...Object.fromEntries([...'xyz'].map((axis) => [`g${axis}`, `gyroscope.${axis}`])),
};

export const range = (length, valueAt = (at) => at) => Array.from({ length }, (_, at) => valueAt(at));
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const largestGap = (a, b) => Math.max(...a.map((value, at) => Math.abs(value - b[at])));
