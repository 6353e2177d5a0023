// What can be asked of a task's recordings. Asking changes nothing, and every answer is plain data of a bounded size.
import { extent } from 'd3-array';
import type { RecordingPlot, RecordingReport, SamplePage, Stretch } from '../../../protocol/recordings.ts';
import type { Ingest } from '../ingest.ts';
import { labelCovering, SLACK_MS } from '../labels.ts';
import { type Chunk, layoutOf } from './chunk.ts';
import { framesFor } from './cut.ts';
import { endOf, type RecordedFrame, rowAt, sliceFrame } from './frames.ts';
import { VECTOR_PAUSE_MS } from './record.ts';
import type { Recordings } from './recordings.ts';

export interface RecordingFilter {
  device?: string;
  label?: string;
  unlabelled?: boolean;
}

/** Undefined for a clock of which nothing is kept here. */
export const RECORDING_VIEWS = { list, plot, samples };

export type RecordingViews = typeof RECORDING_VIEWS;

const CHANNELS_PLOTTED_MAX = 12;
const PAGE_VALUES = 50_000;
/** Where a plot has several chunks to a point, this share of each stands for it. */
const SKIMMED_SHARE = 1 / 8;
const ALL_TIME = { fromMs: -Infinity, toMs: Infinity };

/** For each clock in the order of time. */
function list({ recordings, clock }: Ingest, { device, label, unlabelled }: RecordingFilter): RecordingReport[] {
  const reports: RecordingReport[] = [];
  const latest = new Map<string, RecordingReport>();
  for (const chunk of recordings.all()) {
    if (device !== undefined && chunk.device !== device) continue;
    const { isVector } = recordings.catalogue.layouts[chunk.layout];
    const [before, firstNew] = [latest.get(chunk.device), reports.length];
    for (const piece of isVector ? vectorsIn(chunk) : piecesOf(chunk)) {
      const last = latest.get(chunk.device);
      const pauseMs = last?.clock === chunk.clock && last.label === piece.label ? piece.fromMs - last.toMs : Infinity;
      if (last && Math.abs(pauseMs) <= (isVector ? VECTOR_PAUSE_MS : SLACK_MS)) {
        Object.assign(last, { toMs: Math.max(last.toMs, piece.toMs), windows: last.windows + piece.windows });
      } else {
        reports.push({
          device: chunk.device,
          clock: chunk.clock,
          atMs: Math.round(clock.skewMs + chunk.atMs - chunk.toMs + piece.fromMs),
          ...piece,
        });
        latest.set(chunk.device, reports[reports.length - 1]);
      }
    }
    // Resampling reads ahead, so a chunk's first windows can lie wholly in the recording before it.
    if (!isVector)
      countWindows(chunk, [...(before?.clock === chunk.clock ? [before] : []), ...reports.slice(firstNew)]);
  }
  return reports.filter((report) =>
    report.label === null ? unlabelled : label === undefined || report.label === label,
  );
}

type Piece = Pick<RecordingReport, 'label' | 'fromMs' | 'toMs' | 'windows'>;

function vectorsIn({ windowStarts, windowLabels }: Chunk): Piece[] {
  return windowStarts.map((fromMs, at) => ({ label: windowLabels[at], fromMs, toMs: fromMs + 1, windows: 1 }));
}

/** Its runs, cut wherever the label changes. */
function piecesOf({ runs, spans }: Chunk): Piece[] {
  return runs.flatMap(([start, end]) => {
    const cuts = spans.flatMap(({ fromMs, toMs }) => [fromMs, toMs]).filter((ms) => ms > start && ms < end);
    return [start, ...cuts]
      .map((fromMs, at) => ({ fromMs, toMs: cuts[at] ?? end }))
      .filter(({ fromMs, toMs }) => toMs - fromMs > SLACK_MS)
      .map((span) => ({ ...span, label: labelCovering({ spans }, span.fromMs, span.fromMs) ?? null, windows: 0 }));
  });
}

function countWindows({ windowStarts, windowLabels }: Chunk, pieces: Piece[]): void {
  for (const [at, firstMs] of windowStarts.entries()) {
    const piece = pieces.find(({ label, toMs }) => label === windowLabels[at] && toMs > firstMs + SLACK_MS);
    if (piece) piece.windows++;
  }
}

function plot(ingest: Ingest, { points, ...asked }: Stretch & { points: number }): RecordingPlot | undefined {
  const { plan, recordings } = ingest;
  const all = recordings.within({ ...asked, ...ALL_TIME });
  if (all.length === 0) return undefined;
  const [firstMs, lastMs] = extent(all.flatMap((chunk) => [chunk.fromMs, chunk.toMs])) as number[];
  const stretch = { ...asked, fromMs: Math.max(asked.fromMs, firstMs), toMs: Math.min(asked.toMs, lastMs) };
  const channels = layoutOf(plan.space)
    .channels.slice(0, CHANNELS_PLOTTED_MAX)
    .map(({ name }) => name);
  const chunks = recordings.within(stretch);
  const frames = chunks.flatMap((chunk) => {
    const toMs = chunks.length > points ? chunk.fromMs + SKIMMED_SHARE * (chunk.toMs - chunk.fromMs) : stretch.toMs;
    return [...framesFor(plan, recordings, chunk, stretch.fromMs, toMs)].map((frame) => {
      const some = sliceFrame(frame, rowAt(frame, stretch.fromMs), rowAt(frame, stretch.toMs));
      const values = plan.space.bank
        ? some.channels
        : channels.map((_, at) => frame.channels[0]?.subarray(at, at + 1) ?? null);
      return { ...some, channels: values.slice(0, channels.length) };
    });
  });
  const labels = list(ingest, stretch).filter(
    ({ clock, fromMs, toMs }) => clock === asked.clock && fromMs < stretch.toMs && toMs > stretch.fromMs,
  );
  return {
    channels,
    extent: { fromMs: firstMs, toMs: lastMs },
    pieces: thinned(
      frames.filter(({ length }) => length > 0),
      stretch,
      points,
    ),
    labels: labels.map(({ label, fromMs, toMs }) => ({ label: label as string, fromMs, toMs })),
  };
}

/** The samples themselves if they are few, and else the lowest and the highest in each of equal steps of time. */
function thinned(frames: RecordedFrame[], { fromMs, toMs }: Stretch, points: number): RecordingPlot['pieces'] {
  if (frames.reduce((sum, { length }) => sum + length, 0) <= points) {
    return frames.map((frame) => ({
      fromMs: frame.startMs,
      toMs: endOf(frame),
      values: frame.channels.map((samples) => Array.from(samples ?? [], written)),
    }));
  }
  const stepMs = (2 * (toMs - fromMs)) / points;
  const steps = new Map<number, number[][]>();
  for (const frame of frames) {
    for (const [channel, samples] of frame.channels.entries()) {
      samples?.forEach((sample, at) => {
        const step = Math.floor(
          (frame.startMs + (at * frame.length * frame.periodMs) / samples.length - fromMs) / stepMs,
        );
        if (!steps.has(step))
          steps.set(
            step,
            frame.channels.map(() => [Infinity, -Infinity]),
          );
        const range = (steps.get(step) as number[][])[channel];
        if (sample < range[0]) range[0] = sample;
        if (sample > range[1]) range[1] = sample;
      });
    }
  }
  const pieces: RecordingPlot['pieces'] = [];
  for (const [step, ranges] of [...steps].sort(([a], [b]) => a - b)) {
    if (!steps.has(step - 1)) pieces.push({ fromMs: fromMs + step * stepMs, toMs: 0, values: ranges.map(() => []) });
    const piece = pieces[pieces.length - 1];
    piece.toMs = fromMs + (step + 1) * stepMs;
    for (const [channel, range] of ranges.entries()) piece.values[channel].push(...range.map(written));
  }
  return pieces;
}

/** Under the names that they were recorded with. A slow channel holds its last reading in every row. */
function samples({ recordings }: Ingest, stretch: Stretch): SamplePage | undefined {
  const { layouts } = recordings.catalogue;
  const used = new Set(recordings.within({ ...stretch, ...ALL_TIME }).map(({ layout }) => layout));
  if (used.size === 0) return undefined;
  const channels = [...new Set([...used].flatMap((layout) => layouts[layout].channels.map(({ name }) => name)))];
  const rows: SamplePage['rows'] = [];
  for (const chunk of recordings.within(stretch)) {
    const places = channels.map((name) => layouts[chunk.layout].channels.findIndex((each) => each.name === name));
    for (const { t, values, label } of rowsOf(recordings, chunk)) {
      if (t + SLACK_MS < stretch.fromMs || t + SLACK_MS >= stretch.toMs) continue;
      if (rows.length * channels.length >= PAGE_VALUES && t > rows[rows.length - 1].t + SLACK_MS)
        return { channels, rows, next: t };
      rows.push({ t, values: places.map((place) => written(values[place])), label });
    }
  }
  return { channels, rows, next: null };
}

function* rowsOf(
  recordings: Recordings,
  chunk: Chunk,
): Generator<{ t: number; values: ArrayLike<number>; label: string | null }> {
  const { isVector, channels } = recordings.catalogue.layouts[chunk.layout];
  const held = channels.map(() => Number.NaN);
  let index = 0;
  for (const frame of recordings.framesOf(chunk)) {
    const valueAt = (channel: number, row: number): number => {
      const [readings, { rate }] = [frame.channels[channel], channels[channel]];
      if (!rate) return readings?.[row] ?? Number.NaN;
      const place = readings?.length === frame.length ? row : Math.floor((row * frame.periodMs * rate) / 1000);
      const reading = readings?.[Math.min(place, readings.length - 1)] ?? Number.NaN;
      if (!Number.isNaN(reading)) held[channel] = reading;
      return held[channel];
    };
    if (frame.length === 0) for (const channel of channels.keys()) valueAt(channel, 0);
    for (let row = 0; row < frame.length; row++) {
      const t = frame.startMs + row * frame.periodMs;
      if (isVector) yield { t, values: frame.channels[0] as Float32Array, label: chunk.windowLabels[index++] };
      else
        yield {
          t,
          values: channels.map((_, channel) => valueAt(channel, row)),
          label: labelCovering(chunk, t, t) ?? null,
        };
    }
  }
}

/** In as few digits as give the same float32. */
function written(value: number | undefined): number | null {
  if (value === undefined || !Number.isFinite(value)) return null;
  const short = Number(value.toPrecision(7));
  return Math.fround(short) === value ? short : Number(value.toPrecision(9));
}
