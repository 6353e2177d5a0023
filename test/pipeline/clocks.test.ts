// Wrong clocks, on a device or on the gateway, rewrite nothing and fail in no silence.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { LocalLog } from '../../src/gateway/runtime/local-log.ts';
import { RECORDING_VIEWS } from '../../src/pipeline/ingest/recordings/views.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';
import { openTask } from '../support/folded-task.ts';

const DAY_MS = 86_400_000;
const SIGNAL = { rate: 50, window: 128, hop: 64, channels: ['x'] };

function open(config = { signal: SIGNAL }) {
  const fold = openTask(config);
  onTestFinished(fold.close);
  const frame = (rest, value = 0, device = 'd') =>
    fold.send('samples', device, { channels: { x: Array(50).fill(value) }, ...rest });
  return Object.assign(fold, { frame, codes: () => fold.status().warnings.map(({ code }) => code) });
}

/** What a device sends as `t` with its nth message, which it sends so long after its first. */
const CLOCKS = {
  true: (_, elapsedMs) => 1.7e12 + elapsedMs,
  absent: () => undefined,
  unset: () => 0,
  wrapping: (_, elapsedMs) => (elapsedMs + 20_000) % 45_000,
  'stepping back': (count, elapsedMs) => 1.7e12 + elapsedMs - (count > 17 ? 3_600_000 : 0),
  'stopped while asleep': (count) => 1000 * count,
};

describe.for([
  ['frames', { signal: { ...SIGNAL, window: 50, hop: 50 } }],
  ['vectors', { vector: { size: 1 } }],
])('of %s', ([kind, config]) => {
  const scenes = fc.record({
    clock: fc.constantFrom(...Object.keys(CLOCKS)),
    recordings: fc.boolean(),
    /** The pause before each message, and how far the gateway's clock is set during it. */
    steps: fc.array(
      fc.record({
        pauseMs: fc.constantFrom(1000, 1000, 1000, 1000, 51_000),
        stepMs: fc.constantFrom(...Array(14).fill(0), -3_600_000, 3 * DAY_MS),
      }),
      { minLength: 20, maxLength: 40 },
    ),
    ends: fc.uniqueArray(fc.nat(19), { minLength: 2, maxLength: 2 }).map((ends) => ends.sort((a, b) => a - b)),
    isAhead: fc.boolean(),
  });

  test("a label in the gateway's time changes just the samples that arrived within its span", () =>
    fc.assert(
      fc.property(scenes, ({ clock, recordings, steps, ends: [first, last], isAhead }) => {
        const fold = open({ ...config, recordings });
        const arrivals = steps.map((_, at) => steps.slice(0, at + 1).reduce((sum, { pauseMs }) => sum + pauseMs, 0));
        const labelSpan = (elapsedMs) => {
          const [from, to] = [arrivals[first] + 200, arrivals[last] + 200].map((ms) => fold.now() - elapsedMs + ms);
          fold.send('labels', 'd', {
            label: 'new',
            from: from - 250 * Number(kind === 'frames'),
            to,
            clock: 'gateway',
          });
        };
        if (isAhead) labelSpan(0);
        for (const [count, { pauseMs, stepMs }] of steps.entries()) {
          fold.wait(pauseMs - 2, stepMs);
          const own = { t: CLOCKS[clock](count, arrivals[count]), label: isAhead ? undefined : 'old' };
          if (kind === 'frames') fold.frame({ ...own, seq: count }, count);
          else fold.send('samples', 'd', { ...own, features: [count] });
        }
        if (!isAhead) labelSpan(arrivals.at(-1));
        const changed = fold
          .remembered()
          .flat()
          .filter(({ label }) => label === 'new')
          .map(({ values }) => Math.round(values[0]));
        expect(changed.sort((a, b) => a - b)).toEqual(steps.map((_, at) => at).slice(first + 1, last + 1));
      }),
      { seed: 1, numRuns: 40 },
    ));
});

test("windows do not expire because the gateway's clock is set forward", async () => {
  const { send, wait, status, restart } = open({ vector: { size: 1 } });
  for (let t = 0; t < 50; t++) send('samples', 'd', { t, features: [t] });
  wait(1000, 3 * DAY_MS);
  await restart();
  send('labels', 'd', { label: 'a', from: 0, to: 50 });
  expect(status().classes).toEqual({ a: 50 });
});

test('the log tells each task of a step of the wall clock, once', async () => {
  const store = new Store(scratchFolder());
  onTestFinished(() => store.close());
  const log = new LocalLog(store);
  await log.append('a', { type: 'tick' });
  const { now } = Date;
  vi.spyOn(Date, 'now').mockImplementation(() => now() + DAY_MS);
  for (const task of ['a', 'a', 'b']) await log.append(task, { type: 'tick' });
  const aDay = expect.closeTo(DAY_MS, -3);
  expect(store.log.read(0, 9).map(({ entry }) => entry.stepMs)).toEqual([undefined, aDay, undefined, aDay]);
});

describe('sixty labelled frames that give nothing', () => {
  test.for([
    ['in seconds', (at) => ({ t: 1.7e9 + at }), 'time-unit'],
    ['in microseconds', (at) => ({ t: 1e6 * at }), 'time-unit'],
    ['always at 0', () => ({ t: 0 }), 'time-stopped'],
    ['from two devices of one name', (at) => ({ t: 1000 * (at >> 1) + 1e6 * (at % 2) }), 'shared-name'],
    ['from two that name their boots', (at) => ({ t: 1000 * (at >> 1), boot: at % 2 }), 'shared-name'],
    ['in short bursts', (at) => ({ t: 5000 * at }), 'frames-apart'],
  ])('%s are explained, until they stop', ([, timeOf, code]) => {
    const { frame, wait, status } = open();
    for (let at = 0; at < 60; at++) {
      frame({ ...timeOf(at), label: 'a' });
      wait(1000);
    }
    expect(status()).toMatchObject({ learned: 0, warnings: [{ code, device: 'd', count: 59 }] });
    for (let at = 0; at < 4; at++) frame({ t: 2e12 + 1000 * at, label: 'a', boot: 7 });
    wait(1000);
    expect(status().warnings).toEqual([]);
  });
});

test('labels that are shorter than a window are explained, in frames and as spans', () => {
  const [inline, spans] = [open(), open()];
  for (let at = 0; at < 20; at++) {
    inline.frame({ t: 1000 * at, label: at % 2 ? 'tap' : null });
    spans.frame({ t: 1000 * at });
  }
  spans.send('labels', 'd', { label: 'tap', from: 3000, to: 5000 });
  expect([inline.codes(), spans.codes()]).toEqual([['label-short'], ['label-short']]);
  spans.send('labels', 'd', { label: 'tap', from: 5000, to: 9000 });
  expect(spans.codes()).toEqual([]);
});

test('a label from before a clock wrapped is explained', () => {
  const { frame, send, codes } = open();
  for (let at = -10; at < 10; at++) frame({ t: (2 ** 32 + 1000 * at) % 2 ** 32 });
  send('labels', 'd', { label: 'a', from: 2 ** 32 - 10_000, to: 2 ** 32 - 2000 });
  expect(codes()).toEqual(['label-unmatched']);
});

test('every message that is accepted is used, waits in a buffer, or is counted with its reason', () => {
  const message = fc.oneof(
    {
      weight: 6,
      arbitrary: fc.record({
        kind: fc.constant('frame'),
        jumpMs: fc.constantFrom(0, 0, 0, 0, 200, 1000, -1000, -2000, 30_000, -30_000),
        length: fc.constantFrom(10, 50),
        overloaded: fc.constantFrom(false, false, false, true),
      }),
    },
    fc.record({ kind: fc.constant('label'), jumpMs: fc.constantFrom(-5000, 0, 1e9) }),
    fc.record({ kind: fc.constant('wait') }),
  );
  const reasons = new Set();
  fc.assert(
    fc.property(fc.array(message, { minLength: 40, maxLength: 80 }), (messages) => {
      const { send, append, wait, status, task } = open();
      let t = 1e6;
      for (const { kind, jumpMs, length, overloaded } of messages) {
        if (kind === 'wait') wait(600);
        if (kind === 'label') send('labels', 'd', { label: 'a', from: t + jumpMs, to: t + jumpMs + 500 });
        if (kind !== 'frame') continue;
        const payload = Buffer.from(JSON.stringify({ t: t + jumpMs, channels: { x: Array(length).fill(0) } }));
        append({ type: 'received', route: 'samples', device: 'd', payload, overloaded });
        t += jumpMs + 20 * length;
      }
      const { accepted, used, unused } = status();
      const { progress, timeline } = task.devices.get('d');
      for (const reason of Object.keys(unused)) reasons.add(reason);
      expect(
        used +
          (progress?.buffered ?? 0) +
          timeline.held.length +
          Object.values(unused).reduce((sum, count) => sum + count, 0),
      ).toBe(accepted);
    }),
    { seed: 1, numRuns: 30 },
  );
  expect([...reasons]).toEqual(expect.arrayContaining(['label-unmatched', 'run-too-short', 'shed']));
});

test('a small step back onto frames that had another label starts a clock, so each recording keeps its own', () => {
  const fold = open({ signal: { ...SIGNAL, window: 50, hop: 50 } });
  for (const second of [0, 1, 2, 3, 4]) fold.frame({ t: 1e6 + 1000 * second, seq: second, label: 'before' });
  for (const second of [5, 6, 7, 8]) fold.frame({ t: 1e6 + 1000 * (second - 3), seq: second, label: 'after' }, 1);
  const recordings = RECORDING_VIEWS.list(fold.task.ingest, {});
  expect(recordings.map(({ label, windows }) => [label, windows])).toEqual([
    ['before', 5],
    ['after', 4],
  ]);
  expect(fold.status().classes).toEqual({ before: 5, after: 4 });
});
