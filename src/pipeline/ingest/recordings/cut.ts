// Cuts windows from recorded frames, as they were cut when the frames came.
import { computeBank } from '../../../kernel/bank.ts';
import { concatenate } from '../../../learn/start.ts';
import { splitRows } from '../../../learn/vectors.ts';
import type { FeatureSpace } from '../../../model/inputs.ts';
import { UPSAMPLING_MAX } from '../../../protocol/parse.ts';
import { newestMsOf } from '../../../signal/resample.ts';
import { isSlow, type SignalSpec } from '../../../signal/spec.ts';
import {
  breakRun,
  type Cutter,
  createCutter,
  pushFrame,
  pushReading,
  stepMaxMs,
  type Window,
} from '../../../signal/windows.ts';
import type { Unlabelled } from '../../../store/blocks.ts';
import { converterOf, matchFeatures } from '../../conversion.ts';
import type { TaskPlan } from '../../plan.ts';
import { SLACK_MS } from '../labels.ts';
import type { Chunk, Layout } from './chunk.ts';
import { type RecordedFrame, rowAt, sliceFrame } from './frames.ts';
import type { Recordings } from './recordings.ts';

/** Interpolation reads this many samples beyond a window. */
const READ_AHEAD_SAMPLES = 4;

const withLead = new WeakMap<SignalSpec, SignalSpec>();

/** Gives a frame to a cutter, and lends `emit` each window that it completes. */
export function cutFrame(spec: SignalSpec, cutter: Cutter, frame: RecordedFrame, emit: (window: Window) => void): void {
  const { startMs, periodMs, length, channels } = frame;
  if (!frame.joins && length > 0) breakRun(cutter);
  for (const { channel } of cutter.slow) {
    const readings = channels[channel];
    if (!readings) continue;
    // Firmware that samples all its channels in one loop repeats a slow one in every row.
    const stepMs = readings.length === length ? periodMs : 1000 / (spec.channels[channel].rate as number);
    for (const [at, value] of readings.entries()) pushReading(cutter, channel, startMs + at * stepMs, value);
  }
  pushFrame(spec, cutter, { channels, length, startMs, periodMs, inputRate: frame.rate }, emit);
}

/** The same for recorded frames, between which some may have been dropped or erased. */
export function cutRecorded(
  spec: SignalSpec,
  cutter: Cutter,
  frame: RecordedFrame,
  emit: (window: Window) => void,
): void {
  const stepMs = cutter.resampler ? frame.startMs - newestMsOf(cutter.resampler) : 0;
  cutFrame(spec, cutter, stepMs > stepMaxMs(spec, frame.rate) + SLACK_MS ? { ...frame, joins: false } : frame, emit);
}

/** A chunk's frames as the task's present inputs have them. Those that lack every input, or are far too slow, are left out. */
export function* framesFor(
  { space }: TaskPlan,
  recordings: Recordings,
  chunk: Chunk,
  ...span: [fromMs?: number, toMs?: number]
): Generator<RecordedFrame> {
  const recorded = recordings.catalogue.layouts[chunk.layout];
  const places = placesOf(recorded, space);
  if (places.every((place) => place < 0)) return;
  for (const frame of recordings.framesOf(chunk, ...span)) {
    if (!space.bank) yield { ...frame, channels: [converterOf(places)(frame.channels[0] as Float32Array)] };
    else if (UPSAMPLING_MAX * frame.rate >= space.bank.spec.rate) {
      yield { ...frame, channels: places.map((place) => frame.channels[place] ?? null) };
    }
  }
}

/** The window that begins at a time, with `withHop` after the hop of samples before it. Undefined unless all are kept. */
export function windowAt(
  plan: TaskPlan,
  recordings: Recordings,
  { device, clock, firstMs }: Pick<Unlabelled, 'device' | 'clock' | 'firstMs'>,
  withHop = false,
): Float32Array[] | undefined {
  const own = plan.space.bank?.spec as SignalSpec;
  if (withHop && !withLead.has(own)) withLead.set(own, { ...own, window: own.window + own.hop });
  const spec = withHop ? (withLead.get(own) as SignalSpec) : own;
  const periodMs = 1000 / spec.rate;
  const fromMs = firstMs - (withHop ? spec.hop * periodMs : 0);
  const toMs = fromMs + (spec.window + READ_AHEAD_SAMPLES * UPSAMPLING_MAX) * periodMs;
  const cutter = createCutter(spec);
  let found: Window | undefined;
  for (const chunk of recordings.within({ device, clock, fromMs, toMs })) {
    for (const frame of framesFor(plan, recordings, chunk, fromMs - periodMs, toMs)) {
      const rest = sliceFrame(frame, rowAt(frame, fromMs - frame.periodMs / 2), frame.length);
      cutRecorded(spec, cutter, rest, (window) => {
        found ??= { ...window, channels: splitRows(concatenate(window.channels), spec.window) };
      });
      if (found)
        return Math.abs(found.firstMs - fromMs) <= Math.max(periodMs, frame.periodMs) ? found.channels : undefined;
    }
  }
  return undefined;
}

/** The features of a recorded window, or the vector, that is the chunk's `index`th. */
export function valuesAt(
  plan: TaskPlan,
  recordings: Recordings,
  chunk: Chunk,
  index: number,
): Float32Array | undefined {
  const { bank } = plan.space;
  const firstMs = chunk.windowStarts[index];
  if (bank) {
    const channels = windowAt(plan, recordings, { ...chunk, firstMs });
    return channels && computeBank(bank, channels);
  }
  const twins = [...framesFor(plan, recordings, chunk, firstMs, firstMs + 1)].filter(
    ({ startMs }) => startMs === firstMs,
  );
  const before = chunk.windowStarts.slice(0, index).filter((startMs) => startMs === firstMs).length;
  return twins[before]?.channels[0] ?? undefined;
}

/** For each of the task's inputs, its place among the recorded ones, or −1. */
function placesOf({ isVector, channels }: Layout, { names, bank }: FeatureSpace): number[] {
  if (isVector === Boolean(bank)) return [];
  if (!bank) return matchFeatures({ names: channels.map(({ name }) => name) }, { names });
  return bank.spec.channels.map((wanted) =>
    channels.findIndex(
      ({ name, unit, rate }) =>
        name === wanted.name && (unit ?? wanted.unit) === (wanted.unit ?? unit) && (!rate || isSlow(wanted, bank.spec)),
    ),
  );
}
