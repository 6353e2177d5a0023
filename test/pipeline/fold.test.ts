import { Subject } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { foldTask } from '../../src/pipeline/pipeline.ts';
import { Task } from '../../src/pipeline/task.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';

/** Windows of one second that do not overlap, so that a window's time is the second in which it starts. */
const signal = { rate: 100, window: 100, hop: 100, channels: ['x'] };

/** A task's pipeline with no broker and no timers: the test is the log. */
function fold(config = { signal }) {
  const store = new Store(scratchFolder());
  onTestFinished(() => store.close());
  const task = new Task(resolveConfig({ tasks: { t: config } }).tasks[0], store);
  const log$ = new Subject();
  const outputs = [];
  log$
    .pipe(foldTask(task))
    .subscribe((output) => !['sampled', 'corrected'].includes(output.type) && outputs.push(output));
  let position = 0;
  let atMs = 1e12;
  const append = (happening) => log$.next({ position: ++position, entry: { ...happening, task: 't', atMs } });
  const send = (route, message, device = 'd') =>
    append({ type: 'received', route, device, payload: Buffer.from(JSON.stringify(message)) });
  return {
    task,
    outputs,
    send,
    /** `length` samples that rise by 1, from the hundredths of a second in `t` unless `from` says otherwise. */
    frame: ({ length = 50, from = undefined, ...rest } = {}) =>
      send('samples', {
        channels: { x: Array.from({ length }, (_, at) => (from ?? (rest.t ?? 0) / 10) + at) },
        ...rest,
      }),
    label: (label, rest = {}) => send('labels', { label, ...rest }),
    wait(ms) {
      atMs += ms;
      append({ type: 'tick' });
    },
    checkpoint: () => store.checkpoint(0, () => task.save()),
    times: () => outputs.flatMap(({ prediction }) => prediction?.t ?? []),
    learned: () => Object.fromEntries(task.trainer.classCounts),
    /** The mean of each window that was learned. */
    means: () =>
      task.trainer.learner
        .snapshot()
        .reservoir.classes.flatMap(({ examples }) => examples.map(({ values }) => values[0])),
  };
}

describe('time', () => {
  test('jitter in the stamps leaves the samples as they were measured', () => {
    const { frame, times, means } = fold();
    for (const [at, jitterMs] of [0, 20, -24, 11].entries())
      frame({ t: 500 * at + jitterMs, from: 50 * at, label: 'a' });
    expect(times()).toEqual([0, 1000]);
    expect(means()).toEqual([49.5, 149.5]);
  });

  test('a sensor that runs 2% slow is stretched to the clock, with no break', () => {
    const { frame, times } = fold();
    for (let at = 0; at < 100; at++) frame({ t: 510 * at });
    expect(times()).toEqual(Array.from({ length: 50 }, (_, second) => 1000 * second));
  });

  test('another rate is resampled', () => {
    const { frame, times } = fold();
    for (let at = 0; at < 4; at++) frame({ t: 500 * at, rate: 400, length: 200 });
    expect(times()).toEqual([0, 1000]);
  });

  test.for([
    ['time', (at) => ({ t: 500 * at })],
    ['seq', (at) => ({ seq: at, from: 50 * at })],
  ])('frames that come out of order are sorted by %s', ([, stamp]) => {
    const { frame, means } = fold();
    for (const at of [0, 3, 2, 1, 5, 4]) frame({ ...stamp(at), label: 'a' });
    expect(means()).toEqual([49.5, 149.5, 249.5]);
  });

  test('after the wait a small gap is bridged, label and all, and its straggler is ignored', () => {
    const { frame, wait, times, means } = fold();
    frame({ seq: 0, t: 0, label: 'a' });
    frame({ seq: 2, t: 550, length: 45, label: 'a' });
    wait(499);
    expect(times()).toEqual([]);
    wait(1);
    frame({ seq: 1, t: 500, length: 5, label: 'a' });
    frame({ seq: 3, t: 1000, length: 100, label: 'a' });
    expect(means()).toEqual([49.5, 149.5]);
  });

  test('a larger gap closes the window, whether the time or the seq shows it', () => {
    for (const [first, second] of [
      [{ t: 0 }, { t: 700 }],
      [{ seq: 0, t: 0 }, { seq: 2 }],
    ]) {
      const { frame, wait, times } = fold();
      frame(first);
      frame({ ...second, length: 100 });
      wait(500);
      expect(times()).toEqual([second.t ?? 1500]);
    }
  });

  test('a label that shares the counter of the frames is no skip', () => {
    const { frame, label, times } = fold();
    frame({ seq: 0, t: 0 });
    label('a', { seq: 1 });
    frame({ seq: 2 });
    expect(times()).toEqual([0]);
  });

  test.for([
    ['a jump back', { t: 50_000 }, {}],
    ['a new boot id', { t: 0, boot: 1 }, { boot: 2 }],
    ['a seq that starts again', { t: 0, seq: 0 }, { seq: 0, from: 7 }],
  ])('%s starts a new clock, on which old spans mean nothing', ([, before, after]) => {
    const { frame, label, times, learned } = fold();
    label('a', { from: 0, to: 60_000 });
    frame({ ...before, length: 150 });
    frame({ t: 0, ...after, length: 100 });
    expect(times()).toEqual([before.t, 0]);
    expect(learned()).toEqual({ a: 1 });
  });
});

describe('duplicates', () => {
  test('the same bytes count once with a seq, and every time without', () => {
    const { frame, label, task } = fold();
    for (let round = 0; round < 2; round++) {
      frame({ seq: 5, t: 0, length: 100, label: 'a' });
      label('b', { seq: 5, from: 9000, to: 9500 });
      frame({ t: 1000, length: 100, label: 'c' });
    }
    expect(task.ingest.counters).toMatchObject({ accepted: 4, duplicates: 2, rejected: 0 });
    expect(task.trainer.learned).toBe(3);
  });
});

describe('labels', () => {
  test('a label with no span holds from now until the next, or until null', () => {
    const { frame, label, learned } = fold();
    for (const [name, length] of [
      ['a', 150],
      ['b', 250],
      [null, 200],
    ]) {
      label(name);
      frame({ length });
    }
    expect(learned()).toEqual({ a: 1, b: 2 });
  });

  test('spans may come before or after their samples, and touching ones are one', async () => {
    const { frame, label, learned, checkpoint } = fold();
    label('early', { from: 0, to: 1990 });
    frame({ t: 0, length: 300 });
    await checkpoint();
    frame({ t: 3000, length: 200 });
    label('late', { from: 2000, to: 2500 });
    expect(learned()).toEqual({ early: 1 });
    for (let round = 0; round < 2; round++) {
      label('late', { from: 2500, to: 4000 });
      expect(learned()).toEqual({ early: 1, late: 2 });
      await checkpoint();
    }
  });

  test("a label in the gateway's time reaches a device that counts from boot", () => {
    const { frame, label, means } = fold();
    frame({ t: 0, length: 300 });
    label('a', { from: 1e12 - 2000, to: 1e12 - 1000, clock: 'gateway' });
    expect(means()).toEqual([149.5]);
  });

  test('unlabelled windows wait only as long, and only as many, as is configured', async () => {
    const old = fold({ signal, unlabelled: { hours: 1 } });
    old.frame({ t: 0, length: 100 });
    await old.checkpoint();
    old.wait(3_600_001);
    old.frame({ t: 1000, length: 100 });
    old.label('a', { from: 0, to: 2000 });
    expect(old.means()).toEqual([149.5]);

    const many = fold({ vector: { size: 1 }, recordings: false, unlabelled: { megabytes: 800 / 2 ** 20 } });
    for (let t = 0; t < 10; t++) many.send('samples', { t, features: [t] });
    many.label('a', { from: 0, to: 9 });
    expect(many.means()).toEqual([7, 8]);
  });

  test('the 256th class is refused', () => {
    const { label, outputs } = fold();
    for (let index = 0; index <= 255; index++) label(`class ${index}`);
    expect(outputs).toMatchObject([{ error: { reason: 'limit', error: expect.stringContaining('"class 255"') } }]);
  });
});
