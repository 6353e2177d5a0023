import type { Format } from './kinds.ts';

export interface Channel {
  name: string;
  unit?: string;
  /** What one raw count is worth, in the channel's unit. */
  scale?: number;
  /** Readings a second, for a channel that is slower than the task. It holds its last value between readings. */
  rate?: number;
  /** It keeps its last value through silence, for at most this long. Unlike a slow channel it has all the features. */
  hold?: { seconds: number };
}

/** How a task turns raw samples into windows and features. */
export interface SignalSpec {
  /** Samples a second. */
  rate: number;
  /** Samples in a window. */
  window: number;
  /** Samples from the start of one window to the start of the next. */
  hop: number;
  channels: Channel[];
  /** Edges of the spectral bands, in Hz. */
  bands?: number[];
  /** Edges of the bands of the envelope's spectrum, in Hz. */
  envelopeBands?: number[];
  /** Lags of the autocorrelation, in samples. */
  lags?: number[];
  /** With 2 the signal has the features of bank 2. Read it with `formatOfSignal`. */
  format?: Format;
  /** With `any` it has only features that do not depend on how its three-axis sensors are mounted. Default `fixed`. */
  orientation?: Orientation;
}

export const ORIENTATIONS = ['fixed', 'any'] as const;
export type Orientation = (typeof ORIENTATIONS)[number];

export const WINDOW_MIN = 4;
export const WINDOW_MAX = 16_384;
export const CHANNELS_MAX = 64;

/** Larger samples are clipped. Below this, no feature overflows float32 on a microcontroller. */
export const SAMPLE_MAGNITUDE_MAX = 1e12;

/** Without `format`, a signal has the lowest that its settings need. */
export function formatOfSignal({
  format,
  orientation,
  channels,
}: Partial<Pick<SignalSpec, 'format' | 'orientation' | 'channels'>>): Format {
  return format ?? (orientation === 'any' || channels?.some(({ hold }) => hold) ? 2 : 1);
}

export function isSlow(channel: Channel, spec: SignalSpec): boolean {
  return channel.rate !== undefined && channel.rate < spec.rate;
}

/** Whether no channel streams, so that samples have to be made from the readings that hold. */
export function holdsOnly(spec: SignalSpec): boolean {
  return spec.channels.every((channel) => channel.hold || isSlow(channel, spec));
}
