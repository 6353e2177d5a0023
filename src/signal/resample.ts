import { createLowPass, filterValue, type LowPass } from './low-pass.ts';

/**
 * Moves samples taken at any times onto an even grid that starts at the first of them. A sample that already lies on
 * the grid passes at once, and between samples a cubic Hermite spline interpolates.
 */
export interface Resampler {
  periodMs: number;
  originMs: number;
  emitted: number;
  /** The times of the last four samples, oldest first, then the four values of each channel. NaN until there are four. */
  recent: Float64Array;
  lowPass: LowPass | null;
}

/** Evenly spaced samples: sample `at` was taken at `startMs + at * periodMs`. */
export interface Stretch {
  /** At least `length` samples for each channel, or nothing for one that is missing. */
  channels: readonly (Float32Array | null | undefined)[];
  length: number;
  startMs: number;
  periodMs: number;
}

export type SampleSink = (timeMs: number, row: Float64Array) => void;

/** A clock that runs this little too fast folds nothing of note back into the band. */
const DECIMATION_MIN = 1.05;
const CUTOFF_PER_RATE = 0.4;
const ON_GRID_PERIODS = 0.01;
const KEPT = 4;
const NEWEST = KEPT - 1;

/** The row that is lent to a sink, by its length. All resamplers share it, so that none has to store one. */
const lentRows: Float64Array[] = [];

export function createResampler(inputRate: number, outputRate: number, channelCount: number): Resampler {
  const decimates = inputRate > DECIMATION_MIN * outputRate;
  return {
    periodMs: 1000 / outputRate,
    originMs: Number.NaN,
    emitted: 0,
    recent: new Float64Array(KEPT * (1 + channelCount)).fill(Number.NaN),
    lowPass: decimates ? createLowPass(CUTOFF_PER_RATE * outputRate, inputRate, channelCount) : null,
  };
}

/** Takes one sample, and lends `emit` each grid sample that it completes. A sample that is not newer is ignored. */
export function resample(resampler: Resampler, timeMs: number, row: ArrayLike<number>, emit: SampleSink): void {
  const { recent, lowPass, periodMs } = resampler;
  if (timeMs <= recent[NEWEST]) return;
  if (Number.isNaN(resampler.originMs)) resampler.originMs = timeMs;
  const channelCount = recent.length / KEPT - 1;
  remember(recent, 0, timeMs);
  for (let channel = 0; channel < channelCount; channel++) {
    remember(recent, placeOf(channel), lowPass ? filterValue(lowPass, channel, row[channel]) : row[channel]);
  }

  lentRows[channelCount] ??= new Float64Array(channelCount);
  const lent = lentRows[channelCount];
  for (;;) {
    const gridMs = gridTimeMs(resampler, resampler.emitted);
    if (Math.abs(gridMs - timeMs) <= ON_GRID_PERIODS * periodMs) copyNewest(lent, recent);
    else if (gridMs < recent[2]) interpolate(lent, recent, 1, gridMs);
    else if (gridMs < timeMs && isOnGrid(resampler, timeMs)) interpolate(lent, recent, 2, gridMs);
    else return;
    emit(gridMs, lent);
    resampler.emitted++;
  }
}

/**
 * Takes a whole stretch if `resample` would emit each of its samples unchanged, as the next on the grid, and leaves the
 * same state. Otherwise it takes nothing. Tells which it did.
 */
export function passUnchanged(resampler: Resampler, { channels, length, startMs, periodMs }: Stretch): boolean {
  const { recent, emitted, periodMs: gridPeriodMs } = resampler;
  if (resampler.lowPass || startMs <= recent[NEWEST]) return false;
  const originMs = Number.isNaN(resampler.originMs) ? startMs : resampler.originMs;
  for (let at = 0; at < length; at++) {
    const errorMs = originMs + (emitted + at) * gridPeriodMs - (startMs + at * periodMs);
    if (!(Math.abs(errorMs) <= ON_GRID_PERIODS * gridPeriodMs)) return false;
  }
  resampler.originMs = originMs;
  resampler.emitted += length;
  for (let at = Math.max(0, length - KEPT); at < length; at++) {
    remember(recent, 0, startMs + at * periodMs);
    for (let channel = 0; channel < channels.length; channel++) {
      const samples = channels[channel];
      remember(recent, placeOf(channel), samples ? samples[at] : Number.NaN);
    }
  }
  return true;
}

/** The time of the latest sample that it has taken. */
export function newestMsOf({ recent }: Resampler): number {
  return recent[NEWEST];
}

export function gridTimeMs({ originMs, periodMs }: Resampler, index: number): number {
  return originMs + index * periodMs;
}

function isOnGrid({ originMs, periodMs }: Resampler, timeMs: number): boolean {
  const periods = (timeMs - originMs) / periodMs;
  return Math.abs(periods - Math.round(periods)) <= ON_GRID_PERIODS;
}

function placeOf(channel: number): number {
  return KEPT * (1 + channel);
}

function remember(recent: Float64Array, place: number, value: number): void {
  recent[place] = recent[place + 1];
  recent[place + 1] = recent[place + 2];
  recent[place + 2] = recent[place + 3];
  recent[place + 3] = value;
}

function copyNewest(row: Float64Array, recent: Float64Array): void {
  for (let channel = 0; channel < row.length; channel++) row[channel] = recent[placeOf(channel) + NEWEST];
}

/** The spline between the remembered samples `left` and `left + 1`. */
function interpolate(row: Float64Array, recent: Float64Array, left: number, timeMs: number): void {
  const before = left - 1;
  const right = left + 1;
  const spanMs = recent[right] - recent[left];
  const u = (timeMs - recent[left]) / spanMs;
  for (let channel = 0; channel < row.length; channel++) {
    const place = placeOf(channel);
    const start = recent[place + left];
    const rise = recent[place + right] - start;
    const slopeIn = (recent[place + right] - recent[place + before]) / (recent[right] - recent[before]);
    const slopeOut = (recent[place + NEWEST] - start) / (recent[NEWEST] - recent[left]);
    const bend = (1 - u) * excess(slopeIn * spanMs, rise) - u * excess(slopeOut * spanMs, rise);
    row[channel] = start + u * rise + u * (1 - u) * bend;
  }
}

/** How far a tangent leaves the straight line. Next to a missing sample it follows the line. */
function excess(tangent: number, rise: number): number {
  return Number.isNaN(tangent) ? 0 : tangent - rise;
}
