// The demo's events: a simulated wrist shows each gesture three times, and from then on counts them by itself.
import { setTimeout as delay } from 'node:timers/promises';
import { filter, firstValueFrom } from 'rxjs';
import { connectDevice } from '../../../devices/js/index.ts';
import { type Gesture, simulateWrist, WRIST_SENSOR } from '../../../simulator/gestures.ts';
import type { Recording } from '../../../simulator/recording.ts';
import type { Gateway } from '../../gateway/gateway.ts';

export const EVENTS_TASK = 'movements';

const SHOWN: Gesture[] = ['flick', 'tap', 'shake'];
const REST_SECONDS = 3;
const PERIOD_MS = 1000 / WRIST_SENSOR.rate;

/** Runs until `signal` aborts it. `note` hears of the first event of each kind. */
export async function runWrist(gateway: Gateway, note: (text: string) => void, signal: AbortSignal): Promise<void> {
  const wrist = simulateWrist(1);
  const status = await firstValueFrom(gateway.status$.pipe(filter(({ task }) => task === EVENTS_TASK)), {
    defaultValue: undefined,
  });
  if (!status || signal.aborted) return;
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
  const isTaught = Object.keys(status.classes).length > 0;
  let nowMs = Date.now() - (isTaught ? 0 : (PERIOD_MS * lesson.samples.length) / width);
  function push({ samples }: Recording): void {
    for (let at = 0; at < samples.length; at += width, nowMs += PERIOD_MS)
      device.push(samples.subarray(at, at + width), nowMs);
  }
  if (!isTaught) {
    const startMs = nowMs;
    push(lesson);
    for (const { label, from, to } of lesson.spans)
      device.label(label, { from: startMs + from * PERIOD_MS, to: startMs + to * PERIOD_MS });
  }
  for (let turn = 0; !signal.aborted; turn++) {
    push(wrist.perform([SHOWN[turn % SHOWN.length], REST_SECONDS]));
    await delay(Math.max(0, nowMs - Date.now()), undefined, { signal }).catch(() => {});
  }
  await device.close();
}
