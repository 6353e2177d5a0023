// What a label or an edit does to recordings, and to the classes that their windows are counted under.
import { group, rollups } from 'd3-array';
import type { Example } from '../../../learn/learner.ts';
import type { FeatureSpace } from '../../../model/inputs.ts';
import type { Stretch } from '../../../protocol/recordings.ts';
import type { Ingest } from '../ingest.ts';
import { type LabelTrack, labelCovering, replaceLabels, SLACK_MS, setLabel } from '../labels.ts';
import { type Chunk, classesOf, labelChunk, trackOf } from './chunk.ts';
import { rowAt, sliceFrame } from './frames.ts';

/** Of the examples that a change takes back, those that recordings account for. Plain data, which a cluster's logs hold. */
export interface Recorded {
  /** How many left each class, whether or not a learner remembers them. */
  counts: [label: string, count: number][];
  /** An example is among them if it ends in one of these. */
  stretches: Stretch[];
}

/** A recorded window that is now to be counted under another class, or under none. */
export interface Relabelled {
  chunk: Chunk;
  index: number;
  before: string | null;
  after: string | null;
}

/** From a window's first sample to its last. */
export function lengthMsOf({ bank }: FeatureSpace): number {
  return bank ? ((bank.spec.window - 1) * 1000) / bank.spec.rate : 0;
}

/** Labels the recorded part of a stretch. Gives the labels around it, and the windows whose class that changes. */
export function labelRecordings(
  { plan, recordings, windowMs }: Ingest,
  stretch: Stretch,
  label: string | null,
): { track: LabelTrack; chunks: Chunk[]; windows: Relabelled[] } {
  const { clock, fromMs, toMs } = stretch;
  recordings.keepWithinLimits();
  const marginMs = windowMs + 2 * SLACK_MS;
  const chunks = recordings
    .within({ ...stretch, fromMs: fromMs - marginMs, toMs: toMs + marginMs })
    .filter(({ isUnused }) => !isUnused);
  if (plan.space.bank) for (const chunk of chunks) labelChunk(chunk, label, fromMs, toMs);
  const track = trackOf(chunks, clock);
  setLabel(track, label, fromMs, toMs);
  const lengthMs = lengthMsOf(plan.space);
  const isContradicted = (firstMs: number, before: string | null): boolean =>
    before !== label && overlaps({ firstMs, lastMs: firstMs + lengthMs }, stretch);
  return { track, chunks, windows: chunks.flatMap((chunk) => changesIn(chunk, track, lengthMs, isContradicted)) };
}

/** Gives some classes another name, or with null none. Gives the unlabelled windows that two spans now cover together. */
export function renameInRecordings(
  { plan, recordings, windowMs }: Ingest,
  labels: string[],
  by: string | null,
): Relabelled[] {
  const chunks = recordings
    .all()
    .filter((chunk) => classesOf(chunk).some((label) => labels.includes(label) || label === by));
  for (const chunk of chunks) {
    replaceLabels(chunk, labels, by);
    chunk.windowLabels = chunk.windowLabels.map((label) => (label !== null && labels.includes(label) ? by : label));
    recordings.changed(chunk);
  }
  return chunks.flatMap((chunk) => {
    const track = trackOf(recordings.within({ ...chunk, fromMs: chunk.fromMs - windowMs }), chunk.clock);
    return changesIn(chunk, track, lengthMsOf(plan.space), (_, before) => before === null);
  });
}

/** Deletes the samples of a stretch, with the windows that hold any of them. */
export function eraseRecordings({ plan, recordings, windowMs }: Ingest, stretch: Stretch): Recorded {
  const { fromMs, toMs } = stretch;
  const chunks = recordings.within({ ...stretch, toMs: toMs + windowMs });
  const lengthMs = lengthMsOf(plan.space);
  const isErased = (firstMs: number): boolean => overlaps({ firstMs, lastMs: firstMs + lengthMs }, stretch);
  const recorded = recordedIn(chunks, isErased);
  for (const chunk of chunks) {
    chunk.runs = chunk.runs
      .flatMap(([from, to]): Chunk['runs'] => [
        [from, Math.min(to, fromMs)],
        [Math.max(from, toMs), to],
      ])
      .filter(([from, to]) => to - from > SLACK_MS);
    if (chunk.runs.length === 0) {
      recordings.drop(chunk);
      continue;
    }
    labelChunk(chunk, null, fromMs, toMs);
    recordings.keepWindows(chunk, (firstMs) => !isErased(firstMs));
    const frames = [...recordings.framesOf(chunk)].flatMap((frame) => {
      if (frame.length === 0) return frame.startMs >= fromMs && frame.startMs < toMs ? [] : [frame];
      const rests = [sliceFrame(frame, 0, rowAt(frame, fromMs)), sliceFrame(frame, rowAt(frame, toMs), frame.length)];
      return rests.filter(({ length }) => length > 0);
    });
    recordings.replaceFrames(chunk, frames);
  }
  return recorded;
}

/** For taking back the windows that begin at the chosen times, by default all. */
export function recordedIn(chunks: readonly Chunk[], isChosen = (_firstMs: number): boolean => true): Recorded {
  const labels = chunks.flatMap(({ isUnused, windowLabels, windowStarts }) =>
    isUnused ? [] : windowLabels.filter((_, at) => isChosen(windowStarts[at])),
  );
  return recordedOf(chunks, labels);
}

/** `labels` are those that the windows which are taken back were counted under. */
export function recordedOf(chunks: readonly Chunk[], labels: readonly (string | null)[]): Recorded {
  return {
    counts: rollups(
      labels.filter((label) => label !== null),
      ({ length }) => length,
      (label) => label,
    ),
    stretches: chunks.map(({ device, clock, fromMs, toMs }) => ({ device, clock, fromMs, toMs })),
  };
}

export function overlaps(
  { firstMs, lastMs }: { firstMs: number; lastMs: number },
  { fromMs, toMs }: Pick<Stretch, 'fromMs' | 'toMs'>,
): boolean {
  return firstMs + SLACK_MS < toMs && lastMs + SLACK_MS >= fromMs;
}

function changesIn(
  chunk: Chunk,
  track: LabelTrack,
  lengthMs: number,
  isOpen: (firstMs: number, before: string | null) => boolean,
): Relabelled[] {
  return chunk.windowStarts.flatMap((firstMs, index) => {
    const before = chunk.windowLabels[index];
    const after = isOpen(firstMs, before) ? (labelCovering(track, firstMs, firstMs + lengthMs) ?? null) : before;
    return after === before ? [] : { chunk, index, before, after };
  });
}

/** Gives a test of whether the recordings account for an example, or for the window that it is a copy of. */
export function recordedTest(
  recorded: Recorded | undefined,
): (example: Omit<Example, 'id' | 'label' | 'values'>) => boolean {
  const byDevice = group(recorded?.stretches ?? [], ({ device }) => device);
  return ({ device, clock, lastMs }) =>
    byDevice.get(device)?.some((each) => each.clock === clock && overlaps({ firstMs: lastMs, lastMs }, each)) ?? false;
}
