// The demo's events: a simulated wrist shows each gesture three times, and from then on counts them by itself.
import { setTimeout as delay } from 'node:timers/promises';
import { connectDevice } from '../../../devices/js/index.ts';
import { type Gesture, simulateWrist, WRIST_SENSOR } from '../../../simulator/gestures.ts';
import type { Recording } from '../../../simulator/recording.ts';
import type { Gateway } from '../../gateway/gateway.ts';

export const EVENTS_TASK = 'movements';

const SHOWN: Gesture[] = ['flick', 'tap', 'shake'];
const REST_SECONDS = 3;
const PERIOD_MS = 1000 / WRIST_SENSOR.rate;

/** Gives the function that stops it. `note` hears of the first event of each kind. */
export function startWrist(gateway: Gateway, note: (text: string) => void): () => Promise<void> {
  const ending = new AbortController();
  const running = runWrist(gateway, note, ending.signal);
  return () => {
    ending.abort();
    return running;
  };
}

async function runWrist(gateway: Gateway, note: (text: string) => void, signal: AbortSignal): Promise<void> {
  const wrist = simulateWrist(1);
  const { publicKey, addresses } = gateway;
  const device = connectDevice({
    url: addresses.mqtt,
    publicKey,
    task: EVENTS_TASK,
    device: wrist.name,
    ...WRIST_SENSOR,
  });
  device.on(
    'event',
    ({ label, count }) =>
      count === 1 && note(`${wrist.name} found a ${label}: see History in the task "${EVENTS_TASK}"`),
  );

  const lesson = wrist.perform([
    REST_SECONDS,
    ...SHOWN.flatMap((gesture) => Array(3).fill([gesture, REST_SECONDS]).flat()),
  ]);
  const width = WRIST_SENSOR.channels.length;
  const startMs = Date.now() - (PERIOD_MS * lesson.samples.length) / width;
  let nowMs = startMs;
  function push({ samples }: Recording): void {
    for (let at = 0; at < samples.length; at += width, nowMs += PERIOD_MS)
      device.push(samples.subarray(at, at + width), nowMs);
  }
  push(lesson);
  for (const { label, from, to } of lesson.spans)
    device.label(label, { from: startMs + from * PERIOD_MS, to: startMs + to * PERIOD_MS });
  for (let turn = 0; !signal.aborted; turn++) {
    push(wrist.perform([SHOWN[turn % SHOWN.length], REST_SECONDS]));
    await delay(Math.max(0, nowMs - Date.now()), undefined, { signal }).catch(() => {});
  }
  await device.close();
}
