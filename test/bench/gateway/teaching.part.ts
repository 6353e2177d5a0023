// What a person who teaches feels: from the end of a label to the device's first prediction with the last model that it brings.
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import { connectDevice } from '../../../devices/js/index.ts';
import { sendSegments } from '../../../simulator/fleet.ts';
import { GESTURES, simulateWrist, WRIST_SENSOR } from '../../../simulator/gestures.ts';
import { loadHapt } from '../../../simulator/hapt.ts';
import { BODY_SENSOR, BODY_SIGNAL, rowsOf } from '../../../simulator/recording.ts';
import { checkTarget, findData, printTable } from '../report.ts';
import { interleave, spread } from '../rounds.ts';
import { ROUNDS, withGateway } from './setup.ts';

const LABEL_SECONDS = 10;
const REST_SECONDS = 2;
/** A model that takes longer counts as never coming. */
const PATIENCE_SECONDS = 12;
const RELEASES = { format: 2, profiles: { default: { features: 16, maxBytes: 1024 } } };
/** As on the phone page. */
const GESTURE_WINDOWS = { window: 64, hop: 16 };

/** Pushes each lesson's samples at their own pace while its label is held, and rests in between. Gives the last one's seconds. */
async function teach(url: string, sensor, lessons: { label: string; rows: Float32Array[] }[], rest: Float32Array[]) {
  const device = connectDevice({ url, task: 't', device: 'teacher', ...sensor });
  const startMs = performance.now();
  let pushed = 0;
  async function perform(rows: Float32Array[], seconds: number) {
    for (let at = 0; at < seconds * sensor.rate; at++) {
      await sleep(startMs + (1000 * pushed++) / sensor.rate - performance.now());
      device.push(rows[at % rows.length]);
    }
  }
  try {
    for (const { label, rows } of lessons) {
      await perform(rest, REST_SECONDS);
      device.label(label);
      await perform(rows, LABEL_SECONDS);
      device.label(null);
    }
    const endMs = performance.now();
    const firstAtMs = new Map();
    device.on('prediction', () => firstAtMs.has(device.model) || firstAtMs.set(device.model, performance.now()));
    await perform(rest, PATIENCE_SECONDS);
    const knowsAll = lessons.every(({ label }) => device.model?.classes.includes(label));
    return knowsAll ? (firstAtMs.get(device.model) - endMs) / 1000 : Infinity;
  } finally {
    await device.close();
  }
}

/** Of a simulated wrist. */
function lessonsOf(seed: number) {
  const wrist = simulateWrist(seed);
  const lessons = GESTURES.slice(0, 3).map((label) => ({
    label,
    rows: [...rowsOf(wrist.perform(new Array(4 * LABEL_SECONDS).fill(label)))],
  }));
  return { lessons, rest: [...rowsOf(wrist.perform([PATIENCE_SECONDS]))] };
}

function teachGestures(seed: number) {
  const { lessons, rest } = lessonsOf(seed);
  const task = { ...RELEASES, signal: { ...WRIST_SENSOR, ...GESTURE_WINDOWS } };
  return withGateway(task, ({ url }) => teach(url, WRIST_SENSOR, lessons, rest));
}

/** The gateway has learned all thirty people, and is then taught a new class. Its gyroscope reads nothing. */
function teachAfterHapt(segments, seed: number) {
  const { lessons, rest } = lessonsOf(seed);
  const widened = (rows) => rows.map((row) => Float32Array.of(...row, 0, 0, 0));
  return withGateway({ ...RELEASES, signal: BODY_SIGNAL }, async ({ url }) => {
    await sendSegments(segments, { url, task: 't' });
    await settled(url);
    return teach(url, BODY_SENSOR, [{ ...lessons[0], rows: widened(lessons[0].rows) }], widened(rest));
  });
}

async function settled(url: string) {
  const client = await mqtt.connectAsync(url);
  await new Promise((resolve) => {
    client.on('message', (_, payload) => JSON.parse(`${payload}`).pending === 0 && resolve(true));
    client.subscribe('whittle/t/status');
  });
  await client.endAsync();
}

export default async function () {
  const folder = findData('hapt');
  const segments =
    folder && (await Promise.all(['training', 'unseen'].map((subjects) => loadHapt(folder, { subjects })))).flat();
  let seed = 0;
  const { gestures, hapt } = await interleave(ROUNDS, {
    gestures: () => teachGestures(++seed),
    hapt: segments && (() => teachAfterHapt(segments, seed)),
  });
  printTable(
    ['Ten seconds are taught of', 'Seconds from the label’s end to the new model’s first prediction'],
    [
      ['Each of three simulated gestures', spread(gestures)],
      ['A simulated gesture, with all of HAPT learned', spread(hapt)],
    ],
  );
  checkTarget('seconds, three gestures', gestures, { atMost: 1 });
  if (hapt) checkTarget('seconds, with HAPT', hapt, { atMost: 5 });
}
