// A person who has finished teaching does not wait for the gateway to see whether more is coming.
import { expect, onTestFinished, test } from 'vitest';
import { recordOf } from '../../src/fleet/releases.ts';
import { lagOf } from '../../src/pipeline/release/candidates.ts';
import { isDue } from '../../src/pipeline/release/schedule.ts';
import { openTask } from '../support/folded-task.ts';

const SPEEDS = { slow: 9, fast: 2 };

function open() {
  const fold = openTask({ signal: { rate: 50, window: 50, hop: 25, channels: ['x'] } });
  onTestFinished(fold.close);
  const seconds = new Map();
  const lag = () => lagOf(fold.task.manager, fold.task.plan.profiles[0], fold.now());
  return Object.assign(fold, {
    lag,
    isDue: () => isDue(lag(), 5000),
    stream(count, label = undefined, device = 'd') {
      for (let sent = 0; sent < count; sent++) {
        const second = seconds.get(device) ?? 0;
        seconds.set(device, second + 1);
        const x = Array.from({ length: 50 }, (_, row) => Math.sin((50 * second + row) / (SPEEDS[label] ?? 5)));
        fold.wait(1000);
        fold.send('samples', device, { t: 1000 * second, channels: { x }, label });
      }
    },
  });
}

test('a label has ended once its own device goes on without one', () => {
  const fold = open();
  fold.stream(3, 'slow');
  fold.stream(1, undefined, 'other');
  expect(fold.lag().hasLabelEnded).toBe(false);
  fold.stream(1);
  expect(fold.lag().hasLabelEnded).toBe(true);
  fold.stream(3, 'fast');
  expect(fold.lag().hasLabelEnded).toBe(false);
});

test('a label for a past span has ended when it comes', () => {
  const fold = open();
  fold.stream(6);
  fold.send('labels', 'd', { label: 'slow', from: 0, to: 4000 });
  expect(fold.task.manager.labelEnd.label).toBe('slow');
});

test('a release that had only the beginning of a class is replaced as soon as its label ends', async () => {
  const fold = open();
  fold.stream(10, 'slow');
  fold.stream(3, 'fast');
  const early = await fold.release();
  expect(early).toBeDefined();
  fold.stream(3, 'fast');
  expect(fold.isDue()).toBe(false);
  fold.stream(1);
  expect(fold.isDue()).toBe(true);
  expect(await fold.release()).not.toEqual(early);
  expect(recordOf(fold.task.releases, fold.task.plan.profiles[0].name).decision.reason).toBe('more examples of fast');
  expect(fold.isDue()).toBe(false);
});
