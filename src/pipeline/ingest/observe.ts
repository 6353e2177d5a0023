// From a device's messages to its observations: the vectors that it sent, or the features of its windows.
import { computeBank } from '../../kernel/bank.ts';
import type { Frame, Label, Vector } from '../../protocol/parse.ts';
import type { Bank } from '../../signal/bank.ts';
import { breakRun, createCutter } from '../../signal/windows.ts';
import { arrivalOf, noteArrival } from './arrivals.ts';
import { countUnused } from './counters.ts';
import { detectIn } from './detect.ts';
import type { Device } from './devices.ts';
import type { Occurred } from './history/occurrences.ts';
import type { Ingest } from './ingest.ts';
import { hasLabelWithin, labelCovering, SLACK_MS } from './labels.ts';
import type { Chunk } from './recordings/chunk.ts';
import { cutFrame } from './recordings/cut.ts';
import { record, recordedFrameOf } from './recordings/record.ts';
import { type Moment, type Placed, type PlacedFrame, place, placeOverdue } from './timeline.ts';
import { noteFrame } from './troubles.ts';

/** A message that has found its place on its device's clock. */
export interface Sampled {
  type: 'sampled';
  device: Device;
  placed: Placed;
}

export interface Observation {
  type: 'observed';
  device: Device;
  clock: number;
  firstMs: number;
  lastMs: number;
  values: Float32Array;
  /** A vector's own, or the one that covers it so far. */
  label?: string;
}

/** The samples of a labelled event have come to their end. */
export interface Taught {
  type: 'taught';
}

export function putInOrder(ingest: Ingest, device: Device, message: Frame | Vector | Label): Sampled[] {
  const placed = place(device.timeline, message, momentOf(ingest));
  const inOrder = placed.filter((each) => each.type !== 'late');
  countUnused(ingest.counters, 'late', placed.length - inOrder.length);
  return locate(ingest, device, inOrder);
}

export function giveUpOnStragglers(ingest: Ingest): Sampled[] {
  return ingest.devices
    .waitingInOrder()
    .flatMap((device) => locate(ingest, device, placeOverdue(device.timeline, momentOf(ingest))));
}

/** Records a frame or a vector, and gives the windows that it completes. */
export function observe(ingest: Ingest, { device, placed }: Sampled): (Observation | Occurred | Taught)[] {
  if (placed.type === 'label') return [];
  const isDropped = isShed(ingest, device, placed);
  if (isDropped) ingest.counters.shed++;
  if (isDropped) countUnused(ingest.counters, 'shed');
  const { clock } = placed;
  const observations: Observation[] = [];
  const note = (firstMs: number, lastMs: number, values: Float32Array, own?: string): void => {
    const label = own ?? labelCovering(device.labels, firstMs, lastMs);
    observations.push({ type: 'observed', device, clock, firstMs, lastMs, values, label });
  };
  const frame = recordedFrameOf(placed);
  const chunk = isDropped ? undefined : record(ingest, device, placed, frame);
  if (ingest.plan.events && placed.type === 'frame')
    return isDropped ? [] : observeEvents(ingest, device, placed, chunk);
  if (placed.type === 'vector') {
    if (!isDropped) note(placed.timeMs, placed.timeMs, placed.vector.values, placed.vector.label);
  } else {
    const bank = ingest.plan.space.bank as Bank;
    device.cutter ??= createCutter(bank.spec);
    if (isDropped) breakRun(device.cutter);
    // Of a frame that is shed, the slow channels' readings still count.
    cutFrame(bank.spec, device.cutter, isDropped ? { ...frame, length: 0 } : frame, ({ firstMs, lastMs, channels }) =>
      note(firstMs, lastMs, computeBank(bank, channels)),
    );
  }
  if (!isDropped) {
    if (placed.type === 'frame' && frame.length > 0)
      noteFrame(ingest, device, frame, placed.frame.t, observations.length > 0);
    else ingest.counters.used++;
    if (frame.length > 0)
      noteArrival(device, chunk, arrivalOf(ingest, clock, frame, placed.type === 'frame' ? placed.heldMs : 0));
  }
  if (!chunk) return observations;
  for (const { firstMs, label } of observations) ingest.recordings.addWindow(chunk, firstMs, label ?? null);
  ingest.recordings.changed(chunk);
  ingest.recordings.keepWithinLimits();
  return observations;
}

/** Events are learned from the recordings and found by a release, so their frames make no observations. */
function observeEvents(ingest: Ingest, device: Device, placed: PlacedFrame, chunk?: Chunk): (Occurred | Taught)[] {
  const frame = recordedFrameOf(placed);
  ingest.counters.used++;
  if (frame.length > 0) noteArrival(device, chunk, arrivalOf(ingest, placed.clock, frame, placed.heldMs));
  if (chunk) ingest.recordings.changed(chunk);
  ingest.recordings.keepWithinLimits();
  const occurred = detectIn(ingest, device, frame);
  ingest.devices.changed(device);
  const [fromMs, toMs] = [placed.joinsMs ?? frame.startMs, frame.startMs + frame.length * frame.periodMs];
  const endsSpan = device.labels.spans.some((span) => span.toMs >= fromMs - SLACK_MS && span.toMs <= toMs + SLACK_MS);
  return endsSpan ? [...occurred, { type: 'taught' }] : occurred;
}

/**
 * Shedding comes after the timeline, so that the device's clock goes on, and before the costly stages. It spares the
 * frames just after a span too, since resampling the span's last window reads ahead.
 */
function isShed({ windowMs }: Ingest, { labels }: Device, placed: Exclude<Placed, { type: 'label' }>): boolean {
  if (placed.type === 'vector') {
    const { vector, timeMs } = placed;
    return !!vector.expendable && vector.label === undefined && !hasLabelWithin(labels, timeMs, timeMs);
  }
  const { frame, startMs, periodMs } = placed;
  if (!frame.expendable || frame.length === 0) return false;
  return !hasLabelWithin(labels, startMs - windowMs, startMs + frame.length * periodMs);
}

function momentOf({ time: { nowMs, position }, windowMs }: Ingest): Moment {
  return { atMs: nowMs, freshClock: position, windowMs };
}

function locate(ingest: Ingest, device: Device, inOrder: Placed[]): Sampled[] {
  ingest.devices.changed(device);
  return inOrder.map((placed) => ({ type: 'sampled', device, placed }));
}
