// Simulated gestures and washes, sent to a gateway as a plain MQTT client would.
import { GESTURES, simulateWrist, WRIST_SENSOR } from '../../simulator/gestures.ts';
import type { Recording } from '../../simulator/recording.ts';
import { matchReports } from '../../src/events/scores.ts';

export const START_MS = Date.UTC(2026, 0, 1);
export const GESTURE_TASK = { signal: WRIST_SENSOR, events: true, releases: { intervalSeconds: 0 } };
const PERIOD_MS = 1000 / WRIST_SENSOR.rate;
const FRAME = 25;

type Send = (topic: string, message: object) => Promise<unknown>;
interface Span {
  label: string;
  from: number;
  to: number;
}

/** A wrist whose recordings follow each other on one clock. Times are in milliseconds. */
export function streamingWrist(seed: number, send: Send, device = 'wrist') {
  const wrist = simulateWrist(seed);
  let nowMs = START_MS;
  async function stream({ samples, spans }: Recording): Promise<Span[]> {
    const [startMs, length] = [nowMs, samples.length / 3];
    const sending = [];
    for (let first = 0; first < length; first += FRAME) {
      const rows = Array.from({ length: Math.min(FRAME, length - first) }, (_, at) => first + at);
      const channels = WRIST_SENSOR.channels.map((name, axis) => [name, rows.map((row) => samples[3 * row + axis])]);
      const t = startMs + first * PERIOD_MS;
      sending.push(send(`samples/${device}`, { t, rate: WRIST_SENSOR.rate, channels: Object.fromEntries(channels) }));
    }
    nowMs += length * PERIOD_MS;
    await Promise.all(sending);
    return spans.map(({ label, from, to }) => ({
      label,
      from: startMs + from * PERIOD_MS,
      to: startMs + to * PERIOD_MS,
    }));
  }
  return {
    perform: (steps: Parameters<typeof wrist.perform>[0]) => stream(wrist.perform(steps)),
    performEvery: (...args: Parameters<typeof wrist.performEvery>) => stream(wrist.performEvery(...args)),
    /** Each gesture three times, labelled afterwards. */
    async teach(gestures = GESTURES) {
      const spans = await stream(wrist.perform([5, ...gestures.flatMap((each) => [each, 3, each, 3, each, 3]), 5]));
      await Promise.all(spans.map((span) => send(`labels/${device}`, span)));
      return spans;
    },
  };
}

/** The share of the true gestures that got exactly one event, and the right one. */
export function shareFoundOnce(truths: Span[], events: { t: number; end: number; label: string }[]): number {
  const reports = events.map(({ t, end, label }) => ({ label, from: t, to: end }));
  const anyClass = (span: Span): Span => ({ ...span, label: '' });
  const near = (truth: Span) =>
    reports.filter((report) => matchReports([anyClass(report)], [anyClass(truth)], 1000)[0]);
  return (
    truths.filter((truth) => near(truth).length === 1 && near(truth)[0].label === truth.label).length / truths.length
  );
}

export const WASHER_TASK = {
  signal: { rate: 0.1, window: 32, channels: [{ name: 'power', hold: true }] },
  states: true,
  releases: { intervalSeconds: 0 },
  sources: [{ topic: 'plugs/+device', format: 'json', timeField: 'time', channels: { power: 'watts' } }],
};
