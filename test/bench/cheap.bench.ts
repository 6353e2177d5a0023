import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mqtt from 'mqtt';
import { BehaviorSubject, filter, firstValueFrom, timeout } from 'rxjs';
import { loadHapt } from '../../simulator/hapt.ts';
import { BODY_SIGNAL, GAP_MS, type Segment } from '../../simulator/recording.ts';
import { scoreModel } from '../../simulator/score.ts';
import { createGateway } from '../../src/index.ts';
import { createRandom, uniform } from '../../src/learn/random.ts';
import { startEncoder } from '../c/encoder.ts';
import type { Packet } from '../c/script.ts';
import { make } from '../support/c.ts';
import { runHaptLoop } from '../support/hapt-loop.ts';
import { findProgram } from '../support/needs.ts';
import { withMosquitto } from './mosquitto.ts';
import { checkTarget, findData, mean, printTable } from './report.ts';

const SEEDS = [1, 2, 3];
const LOSS = 0.02;
const PACKET_BYTES = 256;
const SEGMENTS_PER_BOOT = 15;
/** An accelerometer of ±4 g and a gyroscope of ±500°/s, in 16 bits. */
const SCALES = BODY_SIGNAL.channels.map((name) => (name.startsWith('a') ? 4 : (500 * Math.PI) / 180) / 2 ** 15);
/** Under the queue that Mosquitto is given, past which it would drop packets itself. */
const UNACCEPTED_MAX = 5000;
const STALL_MS = 120_000;

/** Who knows what a count is worth. Frames that leave it to the task hold more samples, so a loss leaves a longer gap. */
type Scaler = 'frame' | 'task';

function inCounts(segment: Segment): Segment {
  const count = (value: number, at: number) =>
    Math.max(-32_768, Math.min(32_767, Math.round(value / SCALES[at % SCALES.length])));
  return { ...segment, samples: segment.samples.map(count) };
}

async function encodeSegments(program: string, segments: Segment[], scaler: Scaler): Promise<Packet[]> {
  const { channels, rate } = BODY_SIGNAL;
  const encoder = startEncoder(program);
  const packets: Packet[] = [];
  let timeMs = 0;
  for (const [at, { subject, label, samples }] of segments.map(inCounts).entries()) {
    if (subject !== segments[at - 1]?.subject || at % SEGMENTS_PER_BOOT === 0) {
      await encoder.open({ task: 'har', device: subject, packetBytes: PACKET_BYTES, boot: at + 1, channels });
      timeMs = 0;
    }
    const scales = scaler === 'frame' ? SCALES : null;
    const reply = await encoder.frame(samples, { format: 'int16', timeMs, rate, label, scales });
    if (reply.status !== 'ok') throw new Error(`the encoder failed: ${reply.status}`);
    packets.push(...reply.packets);
    timeMs += (1000 * samples.length) / channels.length / rate + GAP_MS;
  }
  encoder.close();
  return packets;
}

/** Gives the last release. It times out unless the gateway accepts every packet. */
async function teach(broker: string, packets: Packet[], scaler: Scaler, seed: number) {
  const scaled = BODY_SIGNAL.channels.map((name, at) => ({ name, scale: SCALES[at] }));
  const signal = scaler === 'task' ? { ...BODY_SIGNAL, channels: scaled } : BODY_SIGNAL;
  const gateway = await createGateway({
    config: { broker, tasks: { har: { signal, seed, profiles: { default: { features: 16 } } } } },
  });
  const client = await mqtt.connectAsync(broker);
  try {
    const status$ = new BehaviorSubject({ accepted: 0, learned: 0, pending: 0 });
    const releases = [];
    gateway.status$.subscribe(status$);
    gateway.releases$.subscribe((release) => releases.push(release));
    const until = (holds) => firstValueFrom(status$.pipe(filter(holds), timeout(STALL_MS)));
    for (const [sent, { topic, payload }] of packets.entries()) {
      if (sent - status$.value.accepted >= UNACCEPTED_MAX)
        await until(({ accepted }) => sent - accepted < UNACCEPTED_MAX);
      client.publish(topic, payload, { qos: 0 });
    }
    const { learned } = await until(({ accepted, pending }) => accepted === packets.length && pending === 0);
    return { examples: learned, bytes: releases.at(-1).bytes };
  } finally {
    await client.endAsync(true);
    await gateway.close();
  }
}

async function compare(hapt: string, mosquitto: string, folder: string): Promise<void> {
  const training = await loadHapt(hapt, { subjects: 'training' });
  const unseen = await loadHapt(hapt, { subjects: 'unseen' });
  const encoder = await make(folder, 'encode');
  const clean = [];
  for (const seed of SEEDS)
    clean.push(
      await withMosquitto(mosquitto, { folder, queued: 2 * UNACCEPTED_MAX }, (broker) =>
        runHaptLoop(hapt, { seed, broker }),
      ),
    );

  const cheap = { frame: [], task: [] };
  for (const [scaler, runs] of Object.entries(cheap)) {
    const packets = await encodeSegments(encoder, training, scaler);
    for (const seed of SEEDS) {
      const random = createRandom(seed);
      const arriving = packets.filter(() => uniform(random) >= LOSS);
      const { examples, bytes } = await withMosquitto(mosquitto, { folder, queued: 2 * UNACCEPTED_MAX }, (broker) =>
        teach(broker, arriving, scaler, seed),
      );
      const { accuracy } = scoreModel(bytes, scaler === 'task' ? unseen.map(inCounts) : unseen);
      runs.push({ packets: packets.length, lost: packets.length - arriving.length, examples, accuracy });
    }
  }

  const rowsOf = (name: string, runs) =>
    runs.map((run, at) => [name, SEEDS[at], run.packets ?? '', run.lost ?? '', run.examples, run.accuracy.toFixed(4)]);
  printTable(
    ['Sender', 'Seed', 'Packets', 'Lost', 'Windows learned', 'Last release on unseen subjects'],
    [
      ...rowsOf('Clean', clean),
      ...rowsOf('Cheap, scales in each frame', cheap.frame),
      ...rowsOf('Cheap, scales in the task', cheap.task),
    ],
  );
  const points = (runs) => 100 * mean(runs.map(({ accuracy }) => accuracy));
  for (const [scaler, runs] of Object.entries(cheap)) {
    checkTarget(`points under the clean run, scales in the ${scaler}`, points(clean) - points(runs), { atMost: 2 });
  }
}

export default async function () {
  const hapt = findData('hapt');
  const lacking = ['mosquitto', 'cc', 'make'].find((name) => !findProgram(name));
  if (lacking) console.log(`Not measured: ${lacking} is not installed.`);
  if (!hapt || lacking) return;
  const folder = mkdtempSync(join(tmpdir(), 'whittle-bench-'));
  try {
    await compare(hapt, findProgram('mosquitto'), folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
