import { holdRow, type Reading } from './hold.ts';
import {
  createResampler,
  gridTimeMs,
  passUnchanged,
  type Resampler,
  resample,
  type SampleSink,
  type Stretch,
} from './resample.ts';
import { isSlow, SAMPLE_MAGNITUDE_MAX, type SignalSpec } from './spec.ts';

export interface Window {
  /** The times of the first and the last sample. */
  firstMs: number;
  lastMs: number;
  /** One array of samples for each channel. NaN is a missing value. */
  channels: Float32Array[];
}

/** Cuts one device's samples into windows at the task's rate. Plain data, so that a checkpoint can hold it. */
export interface Cutter {
  /** Null between two unbroken runs of samples. */
  resampler: Resampler | null;
  /** The window being filled, channel after channel. */
  samples: Float32Array;
  filled: number;
  slow: SlowChannel[];
  /** By channel, in a signal with channels that hold. */
  held?: (Reading | null)[];
}

interface SlowChannel {
  channel: number;
  value: number;
  /** Readings that the window has not reached yet, oldest first. */
  ahead: { timeMs: number; value: number }[];
}

/** A gap in the samples up to this share of a window is bridged by interpolation. A longer one breaks the run. */
export const BRIDGED_SHARE_OF_WINDOW = 0.1;

const BRIDGED_SAMPLES_MIN = 4;
const READINGS_AHEAD_MAX = 4096;

/** The window that is lent out, whole and by channel. All cutters of a spec share it, since making one costs more than filling it. */
const lentWindows = new WeakMap<SignalSpec, { samples: Float32Array; channels: Float32Array[] }>();

export function createCutter(spec: SignalSpec): Cutter {
  return {
    resampler: null,
    samples: new Float32Array(spec.channels.length * spec.window),
    filled: 0,
    slow: spec.channels.flatMap((channel, index) =>
      isSlow(channel, spec) ? [{ channel: index, value: Number.NaN, ahead: [] }] : [],
    ),
    ...(spec.channels.some(({ hold }) => hold) && { held: spec.channels.map(() => null) }),
  };
}

/** The longest step from one sample to the next that does not break the run. A few lost samples never do. */
export function stepMaxMs({ window, rate }: SignalSpec, inputRate: number): number {
  const periodMs = 1000 / Math.min(inputRate, rate);
  return periodMs + Math.max(BRIDGED_SAMPLES_MIN * periodMs, (BRIDGED_SHARE_OF_WINDOW * window * 1000) / rate);
}

/** Drops the partial window, so that no window spans a gap. Slow channels keep their last value. */
export function breakRun(cutter: Cutter): void {
  cutter.resampler = null;
  cutter.filled = 0;
}

/** Takes a reading of a slow channel that came apart from the samples. */
export function pushReading(cutter: Cutter, channel: number, timeMs: number, value: number): void {
  const slow = cutter.slow.find((candidate) => candidate.channel === channel);
  if (!slow || Number.isNaN(value)) return;
  slow.ahead.push({ timeMs, value });
  if (slow.ahead.length > READINGS_AHEAD_MAX) advance(slow, slow.ahead[0].timeMs);
}

/**
 * Takes one sample of every channel from a sensor that runs at about `inputRate`, and hands `emit` each window that
 * it completes. The place in `row` of a slow channel, or of one that holds, is NaN when it has no new reading.
 */
export function pushSample(
  spec: SignalSpec,
  cutter: Cutter,
  { timeMs, row, inputRate }: { timeMs: number; row: ArrayLike<number>; inputRate: number },
  emit: (window: Window) => void,
): void {
  for (const { channel } of cutter.slow) pushReading(cutter, channel, timeMs, row[channel]);
  cutter.resampler ??= createResampler(inputRate, spec.rate, spec.channels.length);
  const emitCopy = ({ firstMs, lastMs, channels }: Window): void =>
    emit({ firstMs, lastMs, channels: channels.map((samples) => samples.slice()) });
  const whole = cutter.held ? holdRow(spec, cutter.held, timeMs, row) : row;
  resample(cutter.resampler, timeMs, whole, rowSink(spec, cutter, cutter.resampler, emitCopy));
}

/**
 * Takes a whole frame, and lends `emit` the windows that it completes: exactly those of `pushSample` for each sample in turn.
 * A frame that carries on along the grid is copied in blocks, and any other is resampled. `channels` has a place for
 * every channel of the spec. A slow channel's is not read: call `pushReading` with its readings first. A channel
 * that holds has to come filled in.
 */
export function pushFrame(
  spec: SignalSpec,
  cutter: Cutter,
  frame: Stretch & { inputRate: number },
  emit: (window: Window) => void,
): void {
  const { length, startMs, periodMs, inputRate } = frame;
  if (length === 0) return;
  const channels = spec.channels.map((channel, index) => (isSlow(channel, spec) ? null : frame.channels[index]));
  cutter.resampler ??= createResampler(inputRate, spec.rate, channels.length);
  const { resampler } = cutter;
  const firstIndex = resampler.emitted;

  if (passUnchanged(resampler, { channels, length, startMs, periodMs })) {
    for (let at = 0; at < length; ) {
      const count = Math.min(length - at, spec.window - cutter.filled);
      copyBlock(spec, cutter, channels, at, count);
      const window = finishRows(spec, cutter, resampler, firstIndex + at, count);
      if (window) emit(window);
      at += count;
    }
    return;
  }

  const row = channels.map(() => Number.NaN);
  const sink = rowSink(spec, cutter, resampler, emit);
  for (let at = 0; at < length; at++) {
    for (let channel = 0; channel < row.length; channel++) {
      const samples = channels[channel];
      if (samples) row[channel] = samples[at];
    }
    resample(resampler, startMs + at * periodMs, row, sink);
  }
}

function rowSink(spec: SignalSpec, cutter: Cutter, resampler: Resampler, emit: (window: Window) => void): SampleSink {
  return (_, row) => {
    const { samples, filled } = cutter;
    for (let channel = 0; channel < row.length; channel++) samples[channel * spec.window + filled] = clip(row[channel]);
    const window = finishRows(spec, cutter, resampler, resampler.emitted, 1);
    if (window) emit(window);
  };
}

function copyBlock(
  { window }: SignalSpec,
  { samples, filled }: Cutter,
  channels: Stretch['channels'],
  from: number,
  count: number,
): void {
  for (let channel = 0; channel < channels.length; channel++) {
    const source = channels[channel];
    const start = channel * window + filled;
    if (source) for (let at = 0; at < count; at++) samples[start + at] = clip(source[from + at]);
    else samples.fill(Number.NaN, start, start + count);
  }
}

/** Adds the slow channels to `count` rows that have the others, from a place on the grid on. Gives the window that they fill. */
function finishRows(
  spec: SignalSpec,
  cutter: Cutter,
  resampler: Resampler,
  place: number,
  count: number,
): Window | undefined {
  for (const slow of cutter.slow) {
    const start = slow.channel * spec.window + cutter.filled;
    for (let at = 0; at < count; at++) {
      cutter.samples[start + at] = clip(advance(slow, gridTimeMs(resampler, place + at) + 500 / spec.rate));
    }
  }
  cutter.filled += count;
  return cutter.filled === spec.window ? cut(spec, cutter, gridTimeMs(resampler, place + count - 1)) : undefined;
}

export function clip(value: number): number {
  return Math.abs(value) > SAMPLE_MAGNITUDE_MAX ? Math.sign(value) * SAMPLE_MAGNITUDE_MAX : value;
}

function advance(slow: SlowChannel, timeMs: number): number {
  while (slow.ahead.length > 0 && slow.ahead[0].timeMs <= timeMs) {
    slow.value = slow.ahead[0].value;
    slow.ahead.shift();
  }
  return slow.value;
}

function cut(spec: SignalSpec, cutter: Cutter, lastMs: number): Window {
  const { window, hop, rate } = spec;
  let lent = lentWindows.get(spec);
  if (!lent) {
    const samples = new Float32Array(cutter.samples.length);
    lent = {
      samples,
      channels: spec.channels.map((_, index) => samples.subarray(index * window, (index + 1) * window)),
    };
    lentWindows.set(spec, lent);
  }
  lent.samples.set(cutter.samples);
  // Each channel's tail takes the head of the next, which the coming samples overwrite.
  cutter.samples.copyWithin(0, hop);
  cutter.filled -= hop;
  return { firstMs: lastMs - ((window - 1) * 1000) / rate, lastMs, channels: lent.channels };
}
