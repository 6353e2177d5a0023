import { expect, onTestFinished, test } from 'vitest';
import { openTask } from '../support/folded-task.ts';

/** Windows of one second that do not overlap. */
const signal = { rate: 20, window: 20, hop: 20, channels: ['x'] };

function open() {
  const fold = openTask({ signal });
  onTestFinished(fold.close);
  return Object.assign(fold, {
    record(device, from, seconds, rest = {}) {
      const x = Array.from({ length: 20 * seconds }, (_, at) => Math.sin(at + from));
      fold.send('samples', device, { t: 1000 * from, channels: { x }, ...rest });
    },
    label: (device, label, from, to) => fold.send('labels', device, { label, from: 1000 * from, to: 1000 * to }),
    labels: () => fold.remembered().map((examples) => [...new Set(examples.map(({ label }) => label))]),
  });
}

test('a later label corrects trained and held-out examples alike, after a restart too', async () => {
  const { record, label, labels, restart, status } = open();
  record('d', 0, 300, { label: 'wrong' });
  expect(labels()).toEqual([['wrong'], ['wrong']]);
  await restart();
  label('d', 'right', 0, 300);
  expect(labels()).toEqual([['right'], ['right']]);
  expect(status().learned).toBe(300);
  expect(Object.keys(status().classes)).toEqual(['right']);
});

test('a window that a correction splits or withdraws waits for another label', () => {
  const { record, label, status } = open();
  record('d', 0, 10, { label: 'a' });
  label('d', 'b', 2.5, 5);
  expect(status().classes).toEqual({ a: 7, b: 2 });
  label('d', null, 0, 10);
  expect(status().classes).toEqual({});
  label('d', 'c', 0, 10);
  expect(status().classes).toEqual({ c: 10 });
});

test('a correction leaves other devices and earlier clocks alone', () => {
  const { record, label, status } = open();
  record('other', 0, 4, { label: 'a' });
  record('d', 0, 4, { label: 'a', boot: 1 });
  record('d', 0, 4, { label: 'a', boot: 2 });
  label('d', 'b', 0, 4);
  expect(status().classes).toEqual({ a: 8, b: 4 });
});

test('a class that loses every trained example begins again from the held-out ones', () => {
  const { record, label, remembered, labels } = open();
  record('d', 0, 300, { label: 'a' });
  const [, [{ firstMs }]] = remembered();
  label('d', null, firstMs / 1000 + 1, 300);
  label('d', null, 0, firstMs / 1000);
  expect(labels()).toEqual([['a'], []]);
});

test('a renamed label goes on holding under its new name', () => {
  const { send, record, command, status } = open();
  send('labels', 'd', { label: 'a' });
  record('d', 0, 2);
  command({ command: 'rename', class: 'a', to: 'b' });
  record('d', 2, 2);
  expect(status().classes).toEqual({ b: 4 });
});

test('forgetting a device empties its backlog, saved or not, and nobody else’s', async () => {
  const fold = open();
  for (const device of ['d', 'd2']) fold.record(device, 0, 3);
  await fold.restart();
  fold.record('d', 3, 3);
  fold.command({ command: 'forget', device: 'd' });
  await fold.restart();
  const clocks = [1, 2].flatMap((clock) => ['d', 'd2'].map((device) => ({ device, clock, fromMs: 0, toMs: 1e6 })));
  const left = clocks.flatMap((reach) => fold.task.ingest.backlog.take(reach, { serial: 0, keptAtMs: 0 }, () => true));
  expect(left.map(({ device }) => device)).toEqual(['d2', 'd2', 'd2']);
});
