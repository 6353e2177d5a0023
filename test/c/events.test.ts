import { pack } from 'msgpackr';
import { expect, test } from 'vitest';
import { simulateWrist } from '../../simulator/gestures.ts';
import { learnEvents } from '../../src/events/learn.ts';
import { firmwareSources } from '../../src/firmware/sources.ts';
import { below, createRandom } from '../../src/learn/random.ts';
import { encodeModel } from '../../src/model/format.ts';
import { EVENT_SETS } from '../support/event-sets.ts';
import { needsData } from '../support/needs.ts';
import { builtOnce } from './built.ts';
import { counted, eventModels, eventsInC, eventsInTypeScript, wristModel } from './events.ts';
import { disputedMutants, variedModels } from './models.ts';
import { ask, EVENT_LIMITS } from './probe.ts';
import { said, startPuppet } from './puppet.ts';
import { hex } from './script.ts';
import { sharedProbes } from './shared-probes.ts';

const probes = sharedProbes(`${EVENT_LIMITS} -DWHITTLE_EVENT_CLASSES_MAX=4`);
const roomyProbes = sharedProbes(EVENT_LIMITS);
const puppetProgram = builtOnce('puppet', {
  LIMITS: `${EVENT_LIMITS} -DWHITTLE_UNSENT_MAX=2`,
  SANITIZERS: '-fsanitize=address',
});

const GESTURES = ['flick', 'tap', 'shake', 'flick', 'flick', 'shake', 'tap'] as const;
const { samples } = simulateWrist(1).perform([1, ...GESTURES.flatMap((gesture) => [gesture, 1.5])]);
const oneFlick = simulateWrist(1).perform([1, 'flick', 1.5]).samples;
/** It ends while the flick's peak still waits. */
const cutFlick = oneFlick.subarray(0, 3 * 70);

test.for(['host', 'm4'] as const)(
  '%s reports the events that TypeScript does, under any detector',
  async (chip, context) => {
    const probe = await probes(context, chip);
    const { events } = await eventsInC(probe, wristModel(), [samples]);
    expect(events[0].map(({ label }) => label)).toEqual(GESTURES);

    const random = createRandom('detectors');
    const restless = simulateWrist(2).performEvery(0.7, [...GESTURES, 'circle', ...GESTURES]).samples;
    const runs = [samples, cutFlick, restless.map((value, at) => (at % 401 === 0 ? Number.NaN : value))];
    for (let trial = 0; trial < (chip === 'host' ? 24 : 3); trial++) {
      const votes = 1 + (trial % 8);
      const bytes = wristModel({
        votes,
        threshold: 1 + below(random, 160 * votes),
        wait: below(random, 9),
        lengths: Uint8Array.from({ length: 3 }, () => below(random, 24)),
        rest: new Float32Array(trial % 3 ? 3 : 0).map(() => below(random, 20) / 10),
      });
      const expected = counted(runs.flatMap((run) => eventsInTypeScript(bytes, run)));
      expect(expected.length).toBeGreaterThan(3);
      expect((await eventsInC(probe, bytes, runs)).events.flat()).toEqual(expected);
    }
  },
);

test('the M4 computes no features while the wrist rests', async (context) => {
  const probe = await probes(context, 'm4');
  const rest = [simulateWrist(1).perform([10]).samples];
  const gated = await eventsInC(probe, wristModel(), rest);
  const ungated = await eventsInC(probe, wristModel({ rest: new Float32Array() }), rest);
  expect([gated.events, ungated.events]).toEqual([[[]], [[]]]);
  expect(gated.instructions).toBeLessThan(ungated.instructions / 2);
});

test('a swap reports the event that waited, and counts go on by name under other numbers', async (context) => {
  const named = (flick: string, labels = ['shake', flick, 'tap']) => ask.model(wristModel({ labels }));
  const [flick, nothing] = [ask.detect(oneFlick), ask.detect(new Float32Array())];
  const shakes = ask.detect(simulateWrist(1).perform([1, 'shake', 1.5]).samples);
  const strangers = ['b', 'c', 'd', 'e'].flatMap((label) => [named(label, ['a', label, 'tap']), flick]);
  const replies = await (await probes(context))([
    ...[ask.sensor(3, 24), named('a'), ask.detect(cutFlick), named('b', ['a', 'b', 'tap']), nothing],
    ...[ask.reset(), shakes, ...strangers, shakes],
  ]);
  const found = replies.flatMap(({ value }) => (Array.isArray(value) ? value : []));
  expect(found.map(({ label, count }) => label + count)).toEqual(['a1', 'a2', 'b1', 'c1', 'd1', 'e1', 'a3']);
  expect(found[0].pushed).toBe(0);
});

test('C and TypeScript accept the same detectors, whichever byte is changed', async (context) => {
  expect((await disputedMutants(await probes(context), eventModels())).disputed).toEqual([]);
});

test('an export builds events in only for a model that needs them', async () => {
  const limitsOf = async (bytes) => (await firmwareSources(bytes)).get('whittle_limits.h');
  expect(await limitsOf(wristModel())).toContain('#define WHITTLE_EVENTS 1');
  expect(await limitsOf(variedModels()[0])).toContain('#define WHITTLE_EVENTS 0');
});

async function startWrist(context) {
  const first = wristModel({ envelope: { number: 0 } });
  const puppet = await startPuppet(await puppetProgram(context), { names: ['ax', 'ay', 'az'], first });
  let pushed = 0;
  async function feel(values: Float32Array) {
    const rows = Array.from({ length: values.length / 3 }, (_, at) => [...values.subarray(3 * at, 3 * at + 3)]);
    return (await Promise.all(rows.map((row) => puppet.tell('push', 20 * pushed++, row)))).flatMap(said);
  }
  return { tell: puppet.tell, feel, setMode: (mode) => puppet.tell('mode', hex(pack({ unsure: 0.1, mode }))) };
}

const topicsOf = (messages) => [...new Set(messages.map(([topic]) => topic))];

test('a quiet device sends only its events, and streams while it is taught', async (context) => {
  const { tell, feel, setMode } = await startWrist(context);
  await setMode('quiet');
  const sent = await feel(samples);
  expect(topicsOf(sent)).toEqual(['up/d/event']);
  expect(sent.map(([, body]) => body)).toEqual(
    eventsInTypeScript(wristModel(), samples).map(({ confidence, ...event }) => ({
      ...event,
      confidence: expect.closeTo(confidence, 6),
      now: expect.toSatisfy((now) => now >= event.end),
      boot: 7,
    })),
  );

  await tell('label', hex('flick'));
  await feel(oneFlick);
  await tell('label', '-');
  const rest = simulateWrist(1).perform([10]).samples;
  expect(topicsOf(await feel(rest))).toEqual(['samples/d']);
  expect(await feel(rest)).toEqual([]);
  await setMode('stream');
  expect(topicsOf(await feel(oneFlick))).toEqual(['samples/d']);
});

test('the latest events of an outage are sent after it, and a pause reports the one that waited', async (context) => {
  const { tell, feel } = await startWrist(context);
  await tell('online', 0);
  await feel(samples);
  await tell('online', 1);
  expect(said(await tell('tick', 0))).toMatchObject(GESTURES.slice(-2).map((label) => ['up/d/event', { label }]));
  await tell('streams', 0);
  expect(topicsOf(await feel(cutFlick))).not.toContain('up/d/event');
  expect(said(await tell('pause'))).toMatchObject([['up/d/event', { label: 'flick' }]]);
});

test.for(EVENT_SETS)('the M4 reports what TypeScript does on $name, under a learned model', async (set, context) => {
  const probe = await roomyProbes(context, 'm4');
  const [{ order, tested }] = await set.load(needsData(context, set.folder));
  const teachers = order.segments
    .filter(({ spans }) => spans.length > 0)
    .slice(0, order.segments[0].spans.length > 1 ? 3 : 12);
  const bytes = encodeModel(learnEvents({ ...order, segments: teachers }).model);
  const runs = tested
    .filter(({ segment }) => segment.spans.length > 0)
    .slice(0, tested.length > 100 ? 30 : 1)
    .map(({ segment: { channels }, from, to }) =>
      Float32Array.from(
        { length: Math.min(to - from, 12_000) * channels.length },
        (_, at) => channels[at % channels.length][from + Math.floor(at / channels.length)],
      ),
    );
  const expected = counted(runs.flatMap((run) => eventsInTypeScript(bytes, run)));
  expect(expected.length).toBeGreaterThan(3);
  const near = (value, within) => expect.toSatisfy((other) => Math.abs(other - value) <= within);
  expect((await eventsInC(probe, bytes, runs)).events.flat()).toEqual(
    expected.map((event) => ({ ...event, t: near(event.t, 1), end: near(event.end, 1) })),
  );
});
