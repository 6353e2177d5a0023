// From a device's messages to its observations: the vectors that it sent, or the features of its windows.
import { computeBank } from '../../kernel/bank.ts';
import type { Frame, Label, Vector } from '../../protocol/parse.ts';
import type { Bank } from '../../signal/bank.ts';
import type { SignalSpec } from '../../signal/spec.ts';
import { breakRun, type Cutter, createCutter, pushFrame, pushReading } from '../../signal/windows.ts';
import type { Device } from './devices.ts';
import type { Ingest } from './ingest.ts';
import { hasLabelWithin } from './labels.ts';
import { type Moment, type Placed, type PlacedFrame, place, placeOverdue } from './timeline.ts';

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
  /** A vector's own label. */
  label?: string;
}

export function putInOrder(ingest: Ingest, device: Device, message: Frame | Vector | Label): Sampled[] {
  return locate(ingest, device, place(device.timeline, message, momentOf(ingest)));
}

export function giveUpOnStragglers(ingest: Ingest): Sampled[] {
  return ingest.devices
    .waitingInOrder()
    .flatMap((device) => locate(ingest, device, placeOverdue(device.timeline, momentOf(ingest))));
}

export function observe(ingest: Ingest, { device, placed }: Sampled): Observation[] {
  const { clock } = placed;
  if (placed.type === 'label') return [];
  const isDropped = isShed(ingest, device, placed);
  if (isDropped) ingest.counters.shed++;
  if (placed.type === 'vector') {
    const { timeMs, vector } = placed;
    const { values, label } = vector;
    return isDropped ? [] : [{ type: 'observed', device, clock, firstMs: timeMs, lastMs: timeMs, values, label }];
  }
  const bank = ingest.plan.space.bank as Bank;
  device.cutter ??= createCutter(bank.spec);
  if ((isDropped || placed.joinsMs === null) && placed.frame.length > 0) breakRun(device.cutter);
  takeReadings(bank.spec, device.cutter, placed);
  if (isDropped) return [];
  const { frame, startMs, periodMs } = placed;
  const stretch = { channels: frame.channels, length: frame.length, startMs, periodMs, inputRate: frame.rate };
  const observations: Observation[] = [];
  pushFrame(bank.spec, device.cutter, stretch, ({ firstMs, lastMs, channels }) =>
    observations.push({ type: 'observed', device, clock, firstMs, lastMs, values: computeBank(bank, channels) }),
  );
  return observations;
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

function takeReadings(spec: SignalSpec, cutter: Cutter, { frame, startMs, periodMs }: PlacedFrame): void {
  for (const { channel } of cutter.slow) {
    const readings = frame.channels[channel];
    if (!readings) continue;
    // Firmware that samples all its channels in one loop repeats a slow one in every row.
    const stepMs = readings.length === frame.length ? periodMs : 1000 / (spec.channels[channel].rate as number);
    for (const [at, value] of readings.entries()) pushReading(cutter, channel, startMs + at * stepMs, value);
  }
}

function momentOf({ time: { nowMs, position }, windowMs }: Ingest): Moment {
  return { atMs: nowMs, freshClock: position, windowMs };
}

function locate(ingest: Ingest, device: Device, inOrder: Placed[]): Sampled[] {
  ingest.devices.changed(device);
  return inOrder.map((placed) => ({ type: 'sampled', device, placed }));
}
