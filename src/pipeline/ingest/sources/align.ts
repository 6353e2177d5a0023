// Aligns the tracks of one device in time, as frames on one even grid.
import { type Frame, UPSAMPLING_MAX } from '../../../protocol/parse.ts';
import { isSlow, SAMPLE_MAGNITUDE_MAX, type SignalSpec } from '../../../signal/spec.ts';
import { stepMaxMs } from '../../../signal/windows.ts';
import { firstAfter, forgetUpTo, heldAt, periodOf, type Reach, type Track, valueAt } from './track.ts';

export interface Alignment {
  tracks: Track[];
  /** The grid of the current unbroken run. */
  run: { originMs: number; rate: number; rows: number } | null;
  /** Nothing up to this time can be used any more. */
  doneMs: number;
}

type Run = NonNullable<Alignment['run']>;
type Input = Reach & { track: Track };
export type AlignedFrame = Pick<Frame, 'rate' | 'length' | 'channels'> & { t: number };

/** These two bound the rows that one reading can cause. */
const OVERSAMPLING_MAX = 16;
const BRIDGED_PERIODS_MAX = UPSAMPLING_MAX + 0.5;
/** A sensor that runs this little faster than the task needs no finer grid. */
const RATE_SLACK = 0.05;
const FRAME_ROWS_MAX = 4096;

/** Gives every row that no reading still to come could change. Up to `settledMs`, none is expected any more. */
export function align(alignment: Alignment, spec: SignalSpec, settledMs: number): AlignedFrame[] {
  const isFast = ({ channel }: Track): boolean => !isSlow(spec.channels[channel], spec);
  const inputs = alignment.tracks.filter(isFast).map((track): Input => {
    const periodMs = periodOf(track) ?? 1000 / spec.rate;
    const bridgeMs = Math.min(stepMaxMs(spec, 1000 / periodMs), (BRIDGED_PERIODS_MAX * 1000) / spec.rate);
    return { track, periodMs, bridgeMs, settledMs };
  });
  const slow = alignment.tracks.filter((track) => !isFast(track));

  const frames: AlignedFrame[] = [];
  for (let isAwaiting = false; !isAwaiting; ) {
    alignment.run ??= startRun(inputs, spec, alignment.doneMs);
    const { run } = alignment;
    if (!run) break;
    const t = nextTimeOf(run);
    const rows: number[][] = [];
    while (alignment.run && !isAwaiting && rows.length < FRAME_ROWS_MAX) {
      const timeMs = nextTimeOf(run);
      const row = rowAt(timeMs, inputs, slow, spec);
      isAwaiting = row === 'awaited';
      if (row === 'awaited') break;
      alignment.doneMs = timeMs;
      run.rows++;
      if (row === 'absent') alignment.run = null;
      else rows.push(row);
    }
    const channels = spec.channels.map((_, channel) => Float32Array.from(rows, (row) => row[channel]));
    if (rows.length > 0) frames.push({ t, rate: run.rate, length: rows.length, channels });
  }

  // A sensor that has fallen silent is not waited for again.
  const silent = inputs.filter(({ track, bridgeMs }) => firstAfter(track, alignment.doneMs - bridgeMs) === Infinity);
  alignment.tracks = alignment.tracks.filter((track) => !silent.some((input) => input.track === track));
  for (const track of alignment.tracks) forgetUpTo(track, alignment.doneMs);
  return frames;
}

/**
 * A run starts once the sensors that start together all have a reading. Its rate is the multiple of the task's that
 * keeps up with the fastest of them, so that the task's own low-pass filter sees everything that could alias.
 */
function startRun(inputs: Input[], spec: SignalSpec, doneMs: number): Run | null {
  const firsts = inputs.map(({ track }) => firstAfter(track, doneMs));
  const earliestMs = Math.min(...firsts);
  if (earliestMs === Infinity || earliestMs > inputs[0].settledMs) return null;
  const originMs = Math.max(...firsts.filter((firstMs, at) => firstMs - earliestMs <= inputs[at].bridgeMs));
  const fastest = 1000 / Math.min(...inputs.map(({ periodMs }) => periodMs));
  const multiple = Math.min(OVERSAMPLING_MAX, Math.max(1, Math.ceil(fastest / spec.rate - RATE_SLACK)));
  return { originMs, rate: multiple * spec.rate, rows: 0 };
}

function nextTimeOf({ originMs, rows, rate }: Run): number {
  return originMs + (rows * 1000) / rate;
}

function rowAt(timeMs: number, inputs: Input[], slow: Track[], spec: SignalSpec): number[] | 'absent' | 'awaited' {
  const sums = spec.channels.map(() => 0);
  const lacking = spec.channels.map(() => Number.NaN);
  const add = ({ channel, parts }: Track, value: number): void => {
    sums[channel] += value;
    lacking[channel] = (lacking[channel] || parts) - 1;
  };
  for (const input of inputs) {
    const value = valueAt(input.track, timeMs, input);
    if (value === 'awaited') return value;
    if (value !== 'absent') add(input.track, value);
  }
  if (lacking.every(Number.isNaN)) return 'absent';
  for (const track of slow) add(track, heldAt(track, timeMs));
  return sums.map((sum, channel) =>
    lacking[channel] === 0 && Math.abs(sum) <= SAMPLE_MAGNITUDE_MAX ? sum : Number.NaN,
  );
}
