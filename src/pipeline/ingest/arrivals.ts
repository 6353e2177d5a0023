// When a device's samples arrived, for labels that are given in the gateway's time. No one offset will do for that: a
// device may sleep between bursts, its clock may be unset or wrap, and the gateway's may be stepped.
import type { Stretch } from '../../protocol/recordings.ts';
import type { Device } from './devices.ts';
import type { Ingest } from './ingest.ts';
import type { Chunk } from './recordings/chunk.ts';
import { endOf, type RecordedFrame } from './recordings/frames.ts';

/**
 * Samples that came at the pace at which they were taken. A frame is taken to end as it arrives. Plain data, and part of the
 * stored format.
 */
export interface Arrival {
  /** On the device's clock. */
  clock: number;
  fromMs: number;
  toMs: number;
  /** On the gateway's steady clock: when the first sample and the last are taken to have come. */
  firstAtMs: number;
  lastAtMs: number;
}

/** A sample's arrival is known to within this. */
const TOLERANCE_MS = 250;
/** A task without recordings remembers this many for each device. */
const ARRIVALS_MAX = 64;

/** Notes a frame or a vector that has come now, in its chunk if it has one. */
export function noteArrival(device: Device, chunk: Chunk | undefined, arrival: Arrival): void {
  if (!chunk) device.arrivals ??= [];
  const arrivals = chunk?.arrivals ?? (device.arrivals as Arrival[]);
  const last = arrivals.at(-1);
  if (last && continues(last, arrival)) Object.assign(last, { toMs: arrival.toMs, lastAtMs: arrival.lastAtMs });
  else if (arrivals.push({ ...arrival }) > ARRIVALS_MAX && !chunk) arrivals.shift();
}

export function arrivalOf(ingest: Ingest, clock: number, frame: RecordedFrame, heldMs = 0): Arrival {
  const [toMs, lastAtMs] = [endOf(frame), ingest.steadyMs() - heldMs];
  // A vector has no length.
  const lengthMs = frame.rate > 0 ? toMs - frame.startMs : 0;
  return { clock, fromMs: frame.startMs, toMs, firstAtMs: lastAtMs - lengthMs, lastAtMs };
}

/** The stretches of a device's clocks that arrived within a span of the steady clock. */
export function arrivedWithin({ recordings }: Ingest, device: Device, fromAtMs: number, toAtMs: number): Stretch[] {
  const chunks = recordings
    .clocksOf(device.name)
    .reverse()
    .flatMap((clock) => recordings.within({ device: device.name, clock, fromMs: -Infinity, toMs: Infinity }));
  const stretches: Stretch[] = [];
  let isUnbroken = false;
  for (const arrival of [...(device.arrivals ?? []), ...chunks.flatMap(({ arrivals }) => arrivals)]) {
    const [part, last] = [partWithin(arrival, fromAtMs, toAtMs), stretches.at(-1)];
    if (
      part &&
      isUnbroken &&
      last?.clock === arrival.clock &&
      part.fromMs === arrival.fromMs &&
      part.fromMs >= last.fromMs
    ) {
      last.toMs = Math.max(last.toMs, part.toMs);
    } else if (part) stretches.push({ device: device.name, clock: arrival.clock, ...part });
    isUnbroken = part?.toMs === arrival.toMs;
  }
  return stretches;
}

/** On the device's clock. */
export function partWithin(
  { fromMs, toMs, firstAtMs, lastAtMs }: Arrival,
  fromAtMs: number,
  toAtMs: number,
): { fromMs: number; toMs: number } | undefined {
  if (firstAtMs >= fromAtMs && lastAtMs < toAtMs) return { fromMs, toMs };
  const timeAt = (atMs: number): number => fromMs + ((toMs - fromMs) * (atMs - firstAtMs)) / (lastAtMs - firstAtMs);
  if (lastAtMs <= fromAtMs || firstAtMs >= toAtMs) return undefined;
  return { fromMs: Math.max(fromMs, timeAt(fromAtMs)), toMs: Math.min(toMs, timeAt(toAtMs)) };
}

/** Vectors are not joined, since each is labelled by its own arrival. */
function continues(last: Arrival, next: Arrival): boolean {
  const isNear = (aMs: number, bMs: number): boolean => Math.abs(aMs - bMs) <= TOLERANCE_MS;
  const isFrame = next.lastAtMs > next.firstAtMs;
  return (
    isFrame &&
    last.clock === next.clock &&
    isNear(last.toMs, next.fromMs) &&
    isNear(last.firstAtMs - last.fromMs, next.lastAtMs - next.toMs)
  );
}
