import { sum } from 'd3-array';
import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packFrame, unpackFrame } from '../../src/pipeline/ingest/recordings/frames.ts';
import { RECORDING_VIEWS } from '../../src/pipeline/ingest/recordings/views.ts';
import { openTask } from '../support/folded-task.ts';

const EPOCH_MS = Date.UTC(2026, 0, 1);
const SIGNAL = { rate: 50, window: 128, hop: 64, channels: ['ax'] };
const AXES = { ...SIGNAL, channels: ['ax', 'ay', 'az'] };
const sampleAt = (row: number, channel = 0) => Math.sin(row / (3 + channel)) + row / 10_000;

function open(config) {
  const fold = openTask(config);
  onTestFinished(fold.close);
  const channels = config.signal?.channels.map((channel) => channel.name ?? channel);
  return Object.assign(fold, {
    /** One frame, or one vector, for each second. */
    stream(from: number, to: number, { device = 'd', ...rest } = {}) {
      for (let second = from; second < to; second++) {
        const t = EPOCH_MS + 1000 * second;
        const rows = (channel) => Array.from({ length: 50 }, (_, row) => sampleAt(50 * second + row, channel));
        const body = channels
          ? { channels: Object.fromEntries(channels.map((name, at) => [name, rows(at)])) }
          : { features: [second, Math.sin(second)] };
        fold.send('samples', device, { t, ...body, ...rest });
      }
    },
    label: (label, from: number, to: number, { device = 'd', ...rest } = {}) =>
      fold.send('labels', device, { label, from: EPOCH_MS + 1000 * from, to: EPOCH_MS + 1000 * to, ...rest }),
    classes: () => fold.status().classes,
    list: (filter = {}) => RECORDING_VIEWS.list(fold.task.ingest, filter),
  });
}

const secondsOf = ({ label, fromMs, toMs }) => [label, (fromMs - EPOCH_MS) / 1000, (toMs - EPOCH_MS) / 1000];

describe('a packed frame', () => {
  const roundTrip = (samples: Float32Array) => {
    const frame = {
      startMs: 1.5,
      periodMs: 20,
      rate: 50,
      length: samples.length,
      joins: true,
      channels: [null, samples],
    };
    const bytes = packFrame(frame, false);
    const { channels, ...rest } = unpackFrame(bytes);
    expect([rest, channels[0]]).toEqual([
      { startMs: 1.5, periodMs: 20, rate: 50, length: samples.length, joins: true },
      null,
    ]);
    return { bytes: bytes.length, samples: channels[1] };
  };

  test('is within a 100,000th of its range, or of a float32, and keeps missing values', () =>
    fc.assert(
      fc.property(fc.float32Array({ min: -(2 ** 39), max: 2 ** 39, maxLength: 60, size: 'max' }), (sent) => {
        const known = sent.filter((sample) => !Number.isNaN(sample));
        const range = Math.max(...known) - Math.min(...known);
        for (const [at, sample] of roundTrip(sent).samples.entries()) {
          if (Number.isNaN(sent[at])) expect(sample).toBeNaN();
          else expect(Math.abs(sample - sent[at])).toBeLessThanOrEqual(range / 1e5 + Math.abs(sample) * 2 ** -23);
        }
      }),
      { seed: 1, numRuns: 300 },
    ));

  test('takes two bytes a sample, but keeps standby beside full power exactly', () => {
    const normal = randomNormal.source(randomLcg(0.5))();
    expect(roundTrip(Float32Array.from({ length: 500 }, normal)).bytes).toBeLessThan(1100);
    const watts = Float32Array.from({ length: 50 }, (_, at) => (at < 40 ? 0.25 : 2000) * (1 + 0.04 * normal()));
    expect(roundTrip(watts).samples).toEqual(watts);
  });
});

describe.for([
  ['one channel', { signal: SIGNAL }],
  ['three axes, and a short memory', { signal: { ...AXES, window: 32, hop: 25 }, learner: { examplesPerClass: 40 } }],
  ['vectors, and a short memory', { vector: { size: 2 }, learner: { examplesPerClass: 10 } }],
])('with %s', ([, config]) => {
  const SECONDS = 150;
  const [name, device] = [fc.constantFrom('a', 'b', 'c'), fc.constantFrom('d', 'e')];
  const span = fc
    .uniqueArray(fc.integer({ min: 0, max: SECONDS }), { minLength: 2, maxLength: 2 })
    .map((ends) => ends.sort((a, b) => a - b));
  const step = fc.oneof(
    {
      weight: 8,
      arbitrary: fc.record({ kind: fc.constant('label'), device, span, label: fc.option(name, { freq: 4 }) }),
    },
    fc.record({ kind: fc.constant('merge'), from: name, into: name }),
    fc.record({ kind: fc.constant('delete'), from: name }),
    fc.record({ kind: fc.constant('erase'), device, span }),
    fc.record({ kind: fc.constant('restart') }),
  );

  test('the counts after any labels and edits are those of the final labels alone', () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
        const [edited, fresh] = [open(config), open(config)];
        const final = { d: Array(SECONDS).fill(null), e: Array(SECONDS).fill(null) };
        const erased = { d: new Set(), e: new Set() };
        const replace = (from, by) => {
          for (const labels of Object.values(final))
            for (const at of labels.keys()) if (labels[at] === from) labels[at] = by;
        };
        for (const device of ['d', 'e']) edited.stream(0, SECONDS, { device });
        for (const { kind, device, span, label, from, into } of steps) {
          if (kind === 'restart') await edited.restart();
          if (kind === 'label') {
            edited.label(label, ...span, { device });
            final[device].fill(label, ...span);
          }
          if (kind === 'erase') {
            const [from, to] = span.map((second) => EPOCH_MS + 1000 * second);
            edited.command({
              command: 'erase',
              device,
              clock: edited.task.devices.get(device).timeline.clock,
              from,
              to,
            });
            for (let second = span[0]; second < span[1]; second++) erased[device].add(second);
          }
          if (kind === 'merge' && !edited.command({ command: 'merge', classes: [from], into }).error)
            replace(from, into);
          if (kind === 'delete' && !edited.command({ command: 'delete', class: from }).error) replace(from, null);
        }
        for (const [device, labels] of Object.entries(final)) {
          for (const [second, label] of labels.entries()) {
            fresh.stream(second, second + 1, { device, label: erased[device].has(second) ? null : label });
          }
        }
        expect(edited.classes()).toEqual(fresh.classes());
        for (const example of edited.remembered().flat()) {
          const seconds = [example.firstMs, example.lastMs].map((ms) => Math.floor((ms + 0.01 - EPOCH_MS) / 1000));
          expect(seconds.map((second) => final[example.device][second])).toEqual([example.label, example.label]);
        }
      }),
      { seed: 1, numRuns: 12 },
    ));
});

test.for([true, false])(
  'a long stretch that is labelled again takes all its examples along, recordings: %s',
  (recordings) => {
    const { stream, label, classes } = open({ signal: SIGNAL, recordings });
    stream(0, 114);
    expect(label('wave', 0, 12)).toMatchObject({ added: 8, removed: 0 });
    label('wave', 12, 114);
    label('shake', 12, 114);
    expect(classes().wave).toBe(8);
  },
);

test('a label says how many examples it added and removed', () => {
  const { stream, label } = open({ signal: SIGNAL });
  stream(0, 30, { label: 'wave' });
  expect(label('shake', 10, 10.9)).toMatchObject({ added: 0, removed: 3 });
  expect(label('shake', 20, 30)).toMatchObject({ added: 6, removed: 8 });
  expect(label('shake', 20, 30)).toMatchObject({ added: 0, removed: 0 });
});

test('a release that was fitted to withdrawn examples is replaced, whatever the gain', async () => {
  const { stream, label, release, status } = open({ vector: { size: 2 } });
  stream(0, 30, { label: 'a' });
  stream(30, 60, { label: 'b' });
  await release();
  label(null, 25, 30);
  await release();
  expect(status().profiles.default).toMatchObject({ release: 2, reason: 'the examples were edited' });
});

test('a resampled window counts under its own recording, even if it is completed in the next chunk', () => {
  const fold = open({ signal: { ...SIGNAL, window: 8, hop: 1 }, learner: { examplesPerClass: 10, replay: 0 } });
  for (let second = 0; second < 400; second++) {
    const ax = Array.from({ length: 47 }, (_, row) => sampleAt(47 * second + row));
    fold.send('samples', 'd', { t: EPOCH_MS + 1000 * second, rate: 47, label: 'ab'[second % 2], channels: { ax } });
  }
  const windows = fold.list().map(({ windows }) => windows);
  expect(fold.task.ingest.recordings.all().length).toBeGreaterThan(1);
  expect(sum(windows)).toBe(sum(Object.values(fold.classes())));
  expect(new Set(windows.slice(0, -1)).size).toBe(1);
});

describe('after a reboot', () => {
  function rebooted() {
    const fold = open({ signal: SIGNAL });
    fold.stream(0, 20, { boot: 1, label: 'wave' });
    fold.stream(30, 50, { boot: 2, label: 'wave' });
    return fold;
  }

  test('a span in times of day reaches the recordings before it', () => {
    const { label, list, classes } = rebooted();
    label('shake', 10, 40);
    expect(list().map(secondsOf)).toEqual([
      ['wave', 0, 10],
      ['shake', 10, 20],
      ['shake', 30, 40],
      ['wave', 40, 50],
    ]);
    expect(
      Object.fromEntries(
        ['wave', 'shake'].map((name) => [name, list({ label: name }).reduce((sum, { windows }) => sum + windows, 0)]),
      ),
    ).toEqual(classes());
  });

  test('a device that plays the same times again rewrites nothing', () => {
    const { label, stream, list } = rebooted();
    label('shake', 0, 20, { boot: 3 });
    stream(0, 20, { boot: 3 });
    expect(list().map(({ label }) => label)).toEqual(['wave', 'wave', 'shake']);
    label(null, 0, 20, { clock: list()[0].clock });
    expect(list().map(({ label }) => label)).toEqual(['wave', 'shake']);
  });
});

test('ISO times are the device’s own if it knows the date, and else the gateway’s', () => {
  const { send, stream, classes, task } = open({ vector: { size: 2 } });
  stream(0, 10);
  send('labels', 'd', { label: 'dated', from: '2026-01-01T01:00:02+01:00', to: '2026-01-01T00:00:05Z' });
  for (const t of [0, 1, 2, 3]) send('samples', 'chip', { t, features: [0, 0] });
  const [from, to] = [-1, 1].map((ms) => new Date(task.time.nowMs + ms).toISOString());
  send('labels', 'chip', { label: 'booted', from, to });
  expect(classes()).toEqual({ dated: 3, booted: 2 });
  expect(send('labels', 'd', { label: 'a', from: '2026-01-01T00:00:02' }).error.error).toContain(
    'an ISO time with its zone',
  );
});

test('a full store drops the oldest of the largest class and device, and says so', async () => {
  const fold = open({ signal: SIGNAL, recordings: { megabytes: 0.25 }, unlabelled: { megabytes: 0.25 } });
  fold.stream(0, 20, { label: 'rare' });
  fold.stream(0, 200, { device: 'modest', label: 'common' });
  expect(fold.status().warnings).toEqual([]);
  fold.stream(0, 3000, { device: 'greedy', label: 'common' });
  await fold.restart();
  fold.stream(0, 3000, { device: 'unlabelled' });
  const { recordings, warnings, classes } = fold.status();
  expect(Math.max(recordings.labelledBytes, recordings.unlabelledBytes)).toBeLessThanOrEqual(2 ** 18);
  expect(warnings).toMatchObject([{ code: 'recordings-full' }]);
  const [rare, modest, greedy] = fold.list().map(secondsOf);
  expect([rare, modest, greedy[2]]).toEqual([['rare', 0, 20], ['common', 0, 200], 3000]);
  expect(greedy[1]).toBeGreaterThan(1500);
  expect(classes.common).toBeGreaterThan(2400);
});

test('forgetting a device erases its recordings, and `recordings: false` keeps none', () => {
  const { stream, command, list, classes } = open({ signal: SIGNAL });
  for (const device of ['d', 'e']) stream(0, 100, { device, label: 'wave' });
  command({ command: 'forget', device: 'd' });
  expect([list({ unlabelled: true }).map(({ device }) => device), classes()]).toEqual([['e'], { wave: 77 }]);

  const without = open({ signal: SIGNAL, recordings: false });
  without.stream(0, 10, { label: 'wave' });
  expect([without.list({ unlabelled: true }), without.status().recordings]).toEqual([[], undefined]);
});

test('a plot has every sample of a second, and the extremes of many', () => {
  const { stream, list, task } = open({ signal: SIGNAL });
  stream(0, 600, { label: 'wave' });
  const plot = (stretch) => RECORDING_VIEWS.plot(task.ingest, { ...list()[0], ...stretch, points: 100 }).pieces;
  const [second] = plot({ fromMs: EPOCH_MS + 7000, toMs: EPOCH_MS + 8000 });
  expect(second.values[0]).toEqual(Array.from({ length: 50 }, (_, row) => expect.closeTo(sampleAt(350 + row), 4)));
  const [all] = plot({});
  expect(all.values[0]).toHaveLength(100);
  expect([Math.min(...all.values[0]), Math.max(...all.values[0])]).toEqual([
    expect.closeTo(-1, 1),
    expect.closeTo(4, 1),
  ]);
});

test('copies are many for a young class, two for each window of a grown one, and never counted', () => {
  const { stream, remembered, classes } = open({ signal: AXES });
  const copies = () => remembered()[0].filter(({ isCopy }) => isCopy).length;
  stream(0, 10, { label: 'wave' });
  expect([classes(), copies()]).toEqual([{ wave: 6 }, 240]);
  stream(10, 130, { label: 'wave' });
  expect(copies() / (remembered()[0].length - copies())).toBeLessThan(3);
  expect(remembered()[1].filter(({ isCopy }) => isCopy)).toEqual([]);
});
