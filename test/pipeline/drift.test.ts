import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { createRandom, uniform } from '../../src/learn/random.ts';
import { openTask } from '../support/folded-task.ts';

const [LEFT, RIGHT, TOP] = [
  [0, 0, 0, 0],
  [4, 0, 4, 0],
  [0, 4, 0, 4],
];
const FLEET = ['d0', 'd1', 'd2', 'd3', 'd4', 'd5', 'd6', 'd7'];

function open(learner = {}) {
  const fold = openTask({ vector: { size: 4 }, learner });
  onTestFinished(fold.close);
  const random = createRandom('drift');
  let t = 0;
  return Object.assign(fold, {
    /** Each device in turn sends a vector about each centre, `rounds` times. Gives the share that was predicted right. */
    stream(centres, rounds, { devices = FLEET, isLabelled = true } = {}) {
      const hits = Array.from({ length: rounds }, (_, round) =>
        Object.entries(centres).map(([label, centre]) => {
          const features = centre.map((value) =>
            value === null ? null : value + uniform(random) + uniform(random) - 1,
          );
          const message = { t: t++, features, ...(isLabelled && { label }) };
          return fold.send('samples', devices[round % devices.length], message).prediction.label === label;
        }),
      ).flat();
      return hits.filter(Boolean).length / hits.length;
    },
    async answers(...centres) {
      const model = loadModel(await fold.release());
      return centres.map((centre) => model.predict(centre).label);
    },
    alarms: () => [fold.status().drift.errors.alarms, fold.status().drift.inputs.alarms],
  });
}

test('a steady stream raises no alarm, and neither does a long run of one class', () => {
  const { stream, alarms } = open();
  stream({ a: LEFT, b: RIGHT }, 500);
  stream({ a: LEFT }, 1000);
  expect(alarms()).toEqual([0, 0]);
});

test.for(['sparse', 'mixture'])(
  'when two classes trade places, the %s release follows and keeps a rare one',
  async (kind) => {
    const { stream, answers, status, remembered } = open({ kind });
    stream({ rare: TOP }, 20);
    stream({ a: LEFT, b: RIGHT }, 400);
    expect(await answers(LEFT, RIGHT, TOP)).toEqual(['a', 'b', 'rare']);
    // Fewer than came before, so a memory that only grew would still favour the old places.
    stream({ a: RIGHT, b: LEFT }, 260);
    expect(status().drift.errors).toMatchObject({ alarms: 1, latest: { devices: null } });
    expect(await answers(LEFT, RIGHT, TOP)).toEqual(['b', 'a', 'rare']);
    const [trained, held] = remembered();
    expect(trained.filter(({ label }) => label === 'rare')).toHaveLength(20);
    expect(held.filter(({ id }) => id < 750)).toEqual([]);
  },
);

test('inputs that move are reported without any label, and cost no example', () => {
  const { stream, alarms, remembered } = open();
  stream({ a: LEFT, b: RIGHT }, 300);
  const moved = { a: [-3, 0, 0, 3], b: [7, 0, 4, 3] };
  stream(moved, 100, { isLabelled: false });
  expect(alarms()).toEqual([0, 1]);
  stream(moved, 100);
  expect(remembered().flat()).toHaveLength(800);
});

test('after inputs have moved, a full memory gives up its oldest examples', () => {
  const { stream, remembered } = open({ examplesPerClass: 100 });
  stream({ a: LEFT, b: RIGHT }, 1000);
  stream({ a: [-3, 0, 0, 3], b: [7, 0, 4, 3] }, 200);
  expect(remembered()[0].filter(({ id }) => id < 2000)).toEqual([]);
});

test('one device that floods the task with wrong labels is named, and changes no release', async () => {
  const { stream, answers, status, remembered } = open();
  stream({ a: LEFT, b: RIGHT }, 400);
  const honest = remembered().flat().length;
  stream({ a: RIGHT, b: LEFT }, 700, { devices: ['liar'] });
  expect(status().drift.errors.latest.devices).toContain('liar');
  expect(
    remembered()
      .flat()
      .filter(({ device }) => device !== 'liar'),
  ).toHaveLength(honest);
  expect(await answers(LEFT, RIGHT)).toEqual(['a', 'b']);
  expect(status()).toMatchObject({
    profiles: { default: { score: 1 } },
    warnings: [{ code: 'outlier-device', device: 'liar' }],
  });
});

test('a channel that comes and goes poisons nothing', async () => {
  const { stream, answers, alarms, task } = open();
  const withChannel = (value) => ({ a: [0, 0, 0, value], b: [4, 0, 4, value] });
  stream(withChannel(null), 100);
  for (const value of [1000, null, 1000, null]) expect(stream(withChannel(value), 150)).toBeGreaterThan(0.98);
  const { scaling, prototypes, matrices } = task.trainer.learner.snapshot();
  expect(scaling.offsets[3]).toBeCloseTo(1000, 0);
  expect(1 / scaling.gains[3]).toBeLessThan(1);
  expect([...prototypes, ...matrices].every(Number.isFinite)).toBe(true);
  expect(alarms()).toEqual([0, 0]);
  expect(await answers([0, 0, 0, Number.NaN], [4, 0, 4, 1000])).toEqual(['a', 'b']);
});

test('a restart in the middle of drift changes nothing', async () => {
  const [steady, restarted] = [open({ examplesPerClass: 100 }), open({ examplesPerClass: 100 })];
  for (const fold of [steady, restarted]) {
    fold.stream({ a: LEFT, b: RIGHT }, 200);
    for (let part = 0; part < 4; part++) {
      fold.stream({ a: RIGHT, b: LEFT }, 25);
      if (fold === restarted) await fold.restart();
    }
  }
  expect(steady.alarms()[0]).toBe(1);
  expect(restarted.status()).toEqual(steady.status());
  expect(restarted.task.trainer.learner.snapshot()).toEqual(steady.task.trainer.learner.snapshot());
});
