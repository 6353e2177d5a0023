// A frame or a vector as a recording holds it: in 16 bits a sample where that loses nothing of note, and else in float32.
import { allocateSamples } from '../../../protocol/numbers.ts';
import { SLACK_MS } from '../labels.ts';

/** Sample `at` of a channel that is not slow was taken at `startMs + at * periodMs`. A vector is one row of one channel. */
export interface RecordedFrame {
  startMs: number;
  periodMs: number;
  /** As the device stated it. */
  rate: number;
  /** 0 when it holds slow channels alone. */
  length: number;
  /** Windows may reach back into the frame before. */
  joins: boolean;
  channels: (Float32Array | null)[];
}

const [START, PERIOD, RATE, LENGTH, JOINS, HEADER_BYTES] = [0, 8, 16, 24, 28, 29];
const [ABSENT, FLOAT, STEPS] = [0, 1, 2];
/** Its encoding and its count of samples. In steps, its lowest sample and its step follow. */
const CHANNEL_HEADER_BYTES = 5;
const [STEPS_MAX, MISSING] = [0xfffe, 0xffff];
/** Fewer samples do not pay for the lowest and the step. */
const STEPPED_SAMPLES_MIN = 8;
/** Steps are too coarse when more than this share of a channel's changes are as small as so many, as in standby beside full power. */
const FINE_CHANGES = { steps: 16, shareMax: 0.2 };

/** With `isExact`, every sample stays a float32. */
export function packFrame(
  { startMs, periodMs, rate, length, joins, channels }: RecordedFrame,
  isExact: boolean,
): Uint8Array {
  const grids = channels.map((samples) => (samples && !isExact ? gridOf(samples) : undefined));
  const size = channels.reduce(
    (sum, samples, at) =>
      sum + CHANNEL_HEADER_BYTES + (grids[at] ? 8 : 0) + (grids[at] ? 2 : 4) * (samples?.length ?? 0),
    HEADER_BYTES,
  );
  const bytes = Buffer.allocUnsafe(size);
  const view = viewOf(bytes);
  view.setFloat64(START, startMs);
  view.setFloat64(PERIOD, periodMs);
  view.setFloat64(RATE, rate);
  view.setUint32(LENGTH, length);
  view.setUint8(JOINS, Number(joins));
  let place = HEADER_BYTES;
  for (const [channel, samples] of channels.entries()) {
    const grid = grids[channel];
    view.setUint8(place, grid ? STEPS : samples ? FLOAT : ABSENT);
    view.setUint32(place + 1, samples?.length ?? 0);
    place += CHANNEL_HEADER_BYTES;
    if (!samples) continue;
    if (!grid) {
      for (let at = 0; at < samples.length; at++, place += 4) view.setFloat32(place, samples[at]);
      continue;
    }
    const { lowest, step } = grid;
    view.setFloat32(place, lowest);
    view.setFloat32(place + 4, step);
    place += 8;
    for (let at = 0; at < samples.length; at++, place += 2) {
      const sample = samples[at];
      const steps = Number.isNaN(sample) ? MISSING : ((sample - lowest) / step + 0.5) | 0;
      // Node 20 does not inline a DataView's methods.
      bytes[place] = steps >> 8;
      bytes[place + 1] = steps;
    }
  }
  return bytes;
}

export function unpackFrame(bytes: Uint8Array): RecordedFrame {
  const view = viewOf(bytes);
  const channels: RecordedFrame['channels'] = [];
  for (let place = HEADER_BYTES; place < bytes.length; ) {
    const encoding = view.getUint8(place);
    const samples = allocateSamples(view.getUint32(place + 1));
    place += CHANNEL_HEADER_BYTES;
    channels.push(encoding === ABSENT ? null : samples);
    if (encoding !== STEPS) {
      for (let at = 0; at < samples.length; at++, place += 4) samples[at] = view.getFloat32(place);
      continue;
    }
    const lowest = view.getFloat32(place);
    const step = view.getFloat32(place + 4);
    place += 8;
    for (let at = 0; at < samples.length; at++, place += 2) {
      const steps = (bytes[place] << 8) | bytes[place + 1];
      samples[at] = steps === MISSING ? Number.NaN : lowest + steps * step;
    }
  }
  const [startMs, periodMs, rate] = [START, PERIOD, RATE].map((field) => view.getFloat64(field));
  return { startMs, periodMs, rate, length: view.getUint32(LENGTH), joins: view.getUint8(JOINS) === 1, channels };
}

/** The span of a packed frame, without its samples. */
export function spanOfPacked(bytes: Uint8Array): [fromMs: number, toMs: number] {
  const view = viewOf(bytes);
  const startMs = view.getFloat64(START);
  return [startMs, startMs + view.getUint32(LENGTH) * view.getFloat64(PERIOD)];
}

export function endOf({ startMs, length, periodMs }: RecordedFrame): number {
  return startMs + length * periodMs;
}

/** The rows from one up to another. The readings of a slow channel that are not one for each row stay whole. */
export function sliceFrame(frame: RecordedFrame, from: number, to: number): RecordedFrame {
  const channels = frame.channels.map((samples) =>
    samples?.length === frame.length ? samples.subarray(from, to) : samples,
  );
  return { ...frame, startMs: frame.startMs + from * frame.periodMs, length: to - from, channels };
}

/** The first row that is not before a time. */
export function rowAt({ startMs, periodMs, length }: RecordedFrame, timeMs: number): number {
  return Math.min(length, Math.max(0, Math.ceil((timeMs - SLACK_MS - startMs) / periodMs) || 0));
}

function gridOf(samples: Float32Array): { lowest: number; step: number } | undefined {
  if (samples.length < STEPPED_SAMPLES_MIN) return undefined;
  let lowest = Infinity;
  let highest = -Infinity;
  for (let at = 0; at < samples.length; at++) {
    if (samples[at] < lowest) lowest = samples[at];
    if (samples[at] > highest) highest = samples[at];
  }
  const step = Math.fround((highest - lowest) / STEPS_MAX);
  let changes = 0;
  let fine = 0;
  for (let at = 1; at < samples.length; at++) {
    const change = Math.abs(samples[at] - samples[at - 1]);
    if (change > 0) changes++;
    if (change > 0 && change < FINE_CHANGES.steps * step) fine++;
  }
  const isSound = highest === lowest || (step > 1e-30 && step < Infinity);
  return isSound && fine <= FINE_CHANGES.shareMax * changes ? { lowest, step } : undefined;
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}
