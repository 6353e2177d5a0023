// Simulated gestures and a simulated washer, taught and tested over MQTT.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mqtt from 'mqtt';
import { BehaviorSubject, filter, firstValueFrom, timeout } from 'rxjs';
import { GESTURES } from '../../../simulator/gestures.ts';
import { simulateWasher } from '../../../simulator/washer.ts';
import { createGateway } from '../../../src/index.ts';
import { findProgram } from '../../support/needs.ts';
import { GESTURE_TASK, START_MS, shareFoundOnce, streamingWrist, WASHER_TASK } from '../../support/occurrences.ts';
import { withMosquitto } from '../mosquitto.ts';
import { checkTarget, mean } from '../report.ts';

const [WRISTS, WASHERS] = [10, 5];
const DONE_WITHIN_MS = 300_000;

type Link = Awaited<ReturnType<typeof openLink>>;

export default async function measure(): Promise<void> {
  const wrists = [];
  for (let seed = 1; seed <= WRISTS; seed++) {
    const link = await openLink(GESTURE_TASK);
    wrists.push(await gestures(link, seed).finally(link.close));
  }
  checkTarget('simulated gestures with exactly one right event', mean(wrists.map(({ found }) => found)), {
    atLeast: 0.95,
  });
  checkTarget('most events of a wrist in ten minutes of rest', Math.max(...wrists.map(({ atRest }) => atRest)), {
    atMost: 0,
  });
  checkTarget('wrists without ten events for ten flicks', wrists.filter(({ flicks }) => flicks !== 10).length, {
    atMost: 0,
  });

  const program = findProgram('mosquitto');
  if (!program) return console.log('Not measured: the washer needs mosquitto.');
  const folder = mkdtempSync(join(tmpdir(), 'whittle-events-'));
  let wrong = 0;
  for (let seed = 1; seed <= WASHERS; seed++) {
    wrong += await withMosquitto(program, { folder, queued: 10_000 }, async (url) => {
      const link = await openLink(WASHER_TASK, url);
      return wrongWashes(link, seed).finally(link.close);
    });
  }
  rmSync(folder, { recursive: true });
  checkTarget(`of ${20 * WASHERS} simulated washes, those not done exactly once within five minutes`, wrong, {
    atMost: 0,
  });
}

async function gestures({ send, take }: Link, seed: number) {
  const wrist = streamingWrist(seed, send);
  await wrist.teach();
  await take();
  const eventsOf = async (performing) => {
    const truths = await performing;
    await wrist.perform([3]);
    return { truths, events: await take() };
  };
  const rest = await eventsOf(wrist.perform([600]));
  const mixed = await eventsOf(wrist.performEvery(3, Array(20).fill(GESTURES).flat()));
  const flicks = await eventsOf(wrist.performEvery(1, Array(10).fill('flick')));
  return {
    atRest: rest.events.length,
    found: shareFoundOnce(mixed.truths, mixed.events),
    flicks: flicks.events.filter(({ label }) => label === 'flick').length,
  };
}

/** The washes run faster than the clock, so the plug repeats its reading five minutes after each end to move time there. */
async function wrongWashes({ publish, send, take }: Link, seed: number): Promise<number> {
  const washer = simulateWasher(seed, START_MS);
  const cycles = Array.from({ length: 24 }, () => washer.next().value);
  const doneIn = async (reports): Promise<number> => {
    await Promise.all(reports.map(({ timeMs, watts }) => publish('plugs/washer', { time: timeMs, watts })));
    return (await take()).filter(({ label, previous }) => label === 'done' && previous).length;
  };
  for (const { reports } of cycles.slice(0, 4)) await doneIn(reports);
  await doneIn(cycles[4].reports.splice(0, 1));
  for (const { label, fromMs, toMs } of cycles.slice(0, 4).flatMap(({ spans }) => spans))
    await send('labels/washer', { label, from: fromMs, to: toMs });
  await take();

  let wrong = 0;
  for (const { reports, spans } of cycles.slice(4)) {
    const [last, { fromMs, toMs }] = [reports[reports.length - 1], spans[spans.length - 1]];
    const early = await doneIn(reports);
    const timely = await doneIn([{ ...last, timeMs: fromMs + DONE_WITHIN_MS }]);
    const late = await doneIn([{ ...last, timeMs: toMs - 1 }]);
    if (early > 0 || timely !== 1 || late > 0) wrong++;
  }
  return wrong;
}

async function openLink(task: object, broker?: string) {
  const gateway = await createGateway({ config: { tasks: { t: task }, mqtt: { port: 0 }, http: { port: 0 }, broker } });
  const client = await mqtt.connectAsync(broker ?? gateway.addresses.mqtt);
  const status$ = new BehaviorSubject({ accepted: 0, pending: 0 });
  const heard = [];
  client.on('message', (topic, payload) => {
    if (topic.endsWith('/status')) status$.next(JSON.parse(`${payload}`));
    else heard.push(JSON.parse(`${payload}`));
  });
  await client.subscribeAsync(
    ['status', 'events/+', 'changes/+'].map((route) => `whittle/t/${route}`),
    { qos: 1 },
  );
  let sent = 0;
  const publish = (topic: string, message: object) => {
    sent++;
    return client.publishAsync(topic, JSON.stringify(message), { qos: 1 });
  };
  return {
    publish,
    send: (topic: string, message: object) => publish(`whittle/t/${topic}`, message),
    /** The events and changes since the last call, once the gateway has worked off all that was sent. */
    async take() {
      await firstValueFrom(
        status$.pipe(
          filter(({ accepted, pending }) => accepted === sent && pending === 0),
          timeout(120_000),
        ),
      );
      return heard.splice(0);
    },
    async close() {
      await client.endAsync();
      await gateway.close();
    },
  };
}
