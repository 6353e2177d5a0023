import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { compact, createLearner } from '../../src/index.ts';
import { startDevice } from '../device/support.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import {
  applianceTasks,
  holdPoses,
  POSE_CHANNELS,
  POSE_RATE,
  poseTasks,
  runAppliance,
  shareRight,
} from '../support/easy-tasks.ts';
import { openGateway } from '../support/gateway.ts';

const APPLIANCE_COLUMNS = ['power', 'voltage'];
const check = (tasks, numRuns, property) =>
  fc.assert(fc.asyncProperty(tasks, property), { seed: 1, numRuns, endOnFailure: true });

async function train(header: string[], rows: unknown[][], ...flags: string[]) {
  const [data, out] = ['data.csv', 'out.model'].map((name) => join(scratchFolder(), name));
  writeFileSync(data, [[...header, 'label'], ...rows].join('\n'));
  expect(await whittle('train', data, '--label', 'label', '--out', out, ...flags)).toMatchObject({ code: 0 });
  return loadModel(readFileSync(out));
}

/** The release that a device runs once the gateway has caught up with all that `teach` sent. */
async function teachLive(task, input, teach) {
  const gateway = await openGateway({ t: { ...task, releases: { intervalSeconds: 0 } } });
  const device = startDevice({ url: gateway.addresses.mqtt }, { ...input, frameMs: 500 });
  const classes = teach(device);
  await device.flush();
  await expect.poll(() => device.model?.classes.length).toBe(classes);
  const { model } = device;
  await device.close();
  await gateway.close();
  return model;
}

function expectPosesKnown(model, task) {
  const places = model.columns.map((name) => POSE_CHANNELS.indexOf(name));
  const windows = holdPoses(task, task.seed + 1).flatMap(({ label, rows }) =>
    [0, 64, 128, 192, 256, 320].map((from) => ({ label, rows: rows.slice(from, from + 128) })),
  );
  const answer = ({ rows }) => model.predictWindow(places.map((place) => rows.map((row) => row[place]))).label;
  expect(shareRight(windows, answer)).toBe(1);
}

function expectStatesKnown(predictor, task) {
  const rows = runAppliance(task, task.seed + 1, 4);
  expect(shareRight(rows, ({ values }) => predictor.predict(values).label)).toBeGreaterThanOrEqual(0.99);
}

describe('ten seconds of each pose, in any unit', () => {
  test('from a file', () =>
    check(poseTasks, 5, async (task) => {
      const rows = holdPoses(task, task.seed).flatMap(({ label, rows }) => rows.map((row) => [...row, label]));
      expectPosesKnown(await train(POSE_CHANNELS, rows, '--rate', `${POSE_RATE}`, '--format', `${task.format}`), task);
    }));

  test('live from a device', () =>
    check(poseTasks, 4, async (task) => {
      const signal = { rate: POSE_RATE, channels: POSE_CHANNELS };
      const model = await teachLive(
        { format: task.format, signal: { ...signal, window: 128, hop: 64 } },
        signal,
        (device) => {
          for (const { label, rows } of holdPoses(task, task.seed)) {
            device.label(label);
            for (const row of rows) device.push(row);
          }
          return task.poses.length;
        },
      );
      expectPosesKnown(model, task);
    }));
});

describe('quiet states beside one that draws far more', () => {
  test('in the learner, and in its model', () =>
    check(applianceTasks, 25, async (task) => {
      const learner = createLearner({ features: APPLIANCE_COLUMNS });
      for (const { values, label } of runAppliance(task, task.seed, 4)) learner.learn(values, label);
      expectStatesKnown(learner, task);
      expectStatesKnown(loadModel(compact(learner, {}, { format: task.format })), task);
    }));

  test('from a file', () =>
    check(applianceTasks, 2, async (task) => {
      const rows = runAppliance(task, task.seed, 10).map(({ values, label }) => [...values, label]);
      expectStatesKnown(await train(APPLIANCE_COLUMNS, rows), task);
    }));

  test('live from a device', () =>
    check(applianceTasks, 3, async (task) => {
      const vector = { names: APPLIANCE_COLUMNS };
      const model = await teachLive({ format: task.format, vector }, { vector }, (device) => {
        for (const [second, { values, label }] of runAppliance(task, task.seed, 4).entries()) {
          device.label(label);
          device.push(values, 1000 * second);
        }
        return task.quietStates + 1;
      });
      expectStatesKnown(model, task);
    }));
});
