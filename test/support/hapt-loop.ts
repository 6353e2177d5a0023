import { filter, firstValueFrom } from 'rxjs';
import { sendSegments } from '../../simulator/fleet.ts';
import { BODY_SIGNAL } from '../../simulator/recording.ts';
import { scoreModel } from '../../simulator/score.ts';
import { createGateway } from '../../src/index.ts';
import { decodeModel } from '../../src/model/format.ts';
import { ManualClock, teachInParts } from './clock.ts';
import { sharedHapt } from './hapt.ts';

const windowsIn = ({ samples }) =>
  Math.max(0, Math.floor((samples.length / 6 - BODY_SIGNAL.window) / BODY_SIGNAL.hop) + 1);

/** The gate has a turn after each, about as often as it finds one in a stream that comes at full speed. */
const PARTS = 5;

/**
 * The whole loop on HAPT. The training subjects stream once over MQTT; the last release is scored by the device library
 * on the unseen subjects' raw samples, and the online learner by the predictions that it publishes for them.
 */
export async function runHaptLoop(
  folder: string,
  { seed = 1, order = 'recorded', broker = undefined, subjects = Infinity } = {},
) {
  const all = await sharedHapt(folder, 'training', order);
  const teachers = [...new Set(all.map(({ subject }) => subject))].slice(0, subjects);
  const training = all.filter(({ subject }) => teachers.includes(subject));
  const unseen = await sharedHapt(folder, 'unseen');
  const tasks = { har: { signal: BODY_SIGNAL, seed, profiles: { default: { features: 16 } } } };
  const clock = new ManualClock();
  const gateway = await createGateway({ config: { tasks, broker, mqtt: { port: 0 } }, clock });
  const fleet = { url: broker ?? gateway.addresses.mqtt, task: 'har' };
  try {
    const releases = [];
    gateway.releases$.subscribe((release) => releases.push(release));
    const examples = await teachInParts(gateway, clock, training, { ...fleet, parts: PARTS, examplesIn: windowsIn });

    const truths = unseen.flatMap((segment) => Array(windowsIn(segment)).fill(segment.label));
    const labels = [];
    const predicted = firstValueFrom(
      gateway.predictions$.pipe(filter(({ label }) => labels.push(label) === truths.length)),
    );
    await sendSegments(unseen, { ...fleet, sends: 'unlabelled' });
    await predicted;

    const { bytes } = releases.at(-1);
    const online = truths.filter((truth, index) => truth === labels[index]).length / truths.length;
    return {
      examples,
      releases: releases.map(({ bytes }) => decodeModel(bytes)),
      bytes,
      online,
      ...scoreModel(bytes, unseen),
    };
  } finally {
    await gateway.close();
  }
}
