// Puts the frames and vectors that have found their place into the recordings.
import type { Device } from '../devices.ts';
import type { Ingest } from '../ingest.ts';
import type { Placed } from '../timeline.ts';
import type { Chunk } from './chunk.ts';
import { endOf, type RecordedFrame } from './frames.ts';

type Samples = Exclude<Placed, { type: 'label' }>;

/** Vectors that are further apart than this belong to two recordings. */
export const VECTOR_PAUSE_MS = 600_000;

export function recordedFrameOf(placed: Samples): RecordedFrame {
  if (placed.type === 'vector') {
    return { startMs: placed.timeMs, periodMs: 1, rate: 0, length: 1, joins: false, channels: [placed.vector.values] };
  }
  const { frame, startMs, periodMs, joinsMs } = placed;
  return {
    startMs,
    periodMs,
    rate: frame.rate,
    length: frame.length,
    joins: joinsMs !== null,
    channels: frame.channels,
  };
}

/** Gives the chunk that has the frame now, if the task keeps it. */
export function record(
  { plan, recordings }: Ingest,
  device: Device,
  placed: Samples,
  frame: RecordedFrame,
): Chunk | undefined {
  if (!plan.recordings || !Number.isFinite(frame.startMs)) return undefined;
  const stretch = { device: device.name, clock: placed.clock, fromMs: frame.startMs, toMs: endOf(frame) };
  if (placed.type === 'vector') {
    if (plan.space.bank) return undefined;
    const previous = recordings.latest(stretch)?.runs.at(-1);
    const joins =
      previous !== undefined && frame.startMs >= previous[0] && frame.startMs - previous[1] < VECTOR_PAUSE_MS;
    return recordings.append(stretch, { ...frame, joins }, [], () => []);
  }
  if (frame.length > 0) stretch.fromMs = Math.min(placed.joinsMs ?? Infinity, frame.startMs);
  const { spans } = device.labels;
  const labels = spans.slice(spans.findLastIndex(({ toMs }) => toMs <= stretch.fromMs) + 1);
  return recordings.append(stretch, frame, labels, () => heldReadings(device, frame));
}

/** The values that the slow channels hold from earlier frames. */
function heldReadings({ cutter }: Device, frame: RecordedFrame): RecordedFrame[] {
  if (!cutter?.slow.length) return [];
  const channels = frame.channels.map((_, index) => {
    const slow = cutter.slow.find(({ channel }) => channel === index);
    const value = slow?.ahead.findLast(({ timeMs }) => timeMs <= frame.startMs)?.value ?? slow?.value;
    return value === undefined ? null : Float32Array.of(value);
  });
  return [{ ...frame, length: 0, periodMs: 0, channels }];
}
