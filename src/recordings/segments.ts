// Reads one recording as runs of samples at the task's rate, with each run of one label as a span.
import type { LabelledExtent, Segment } from '../signal/segment.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { stepMaxMs } from '../signal/windows.ts';
import { RecordingError } from './errors.ts';
import type { Plan } from './rows.ts';
import { sampleRows } from './sampling.ts';
import { cutWindows } from './windows.ts';

/** Its device is its group, or else its file. */
export interface RecordedSegment extends Segment {
  file: string;
  /** For each sample, the number of the nearest row. */
  rows: Uint32Array;
}

interface Growing {
  device: string;
  channels: number[][];
  spans: LabelledExtent[];
  rows: number[];
  lastMs: number;
}

/** Segments are held whole. This is two days of three channels at 50 Hz, or 100 MB. */
export const SEGMENT_VALUES_MAX = 25_000_000;

export async function readSegments(plan: Plan, signal: SignalSpec): Promise<RecordedSegment[]> {
  const file = plan.recording.path;
  const { rows, periodMs } = sampleRows(plan, signal);
  const sampling = { periodMs, isTimed: plan.unitsMs.size > 0, gapMs: stepMaxMs(signal, 1000 / periodMs) };
  const samplePeriodMs = 1000 / signal.rate;
  const segments: Growing[] = [];
  const latest = new Map<string, Growing>();
  let valueCount = 0;

  for await (const samples of cutWindows(rows, { ...signal, window: 1, hop: 1 }, sampling)) {
    for (const { channels, label, group: device = file, firstRow, firstMs } of samples) {
      let segment = latest.get(device);
      if (!segment || Math.abs(firstMs - segment.lastMs - samplePeriodMs) > samplePeriodMs / 2) {
        segment = { device, channels: channels.map(() => []), spans: [], rows: [], lastMs: firstMs };
        segments.push(segment);
        latest.set(device, segment);
      }
      const [place, span] = [segment.rows.length, segment.spans.at(-1)];
      if (span && span.label === label && span.to === place) span.to++;
      else if (label !== undefined) segment.spans.push({ label, from: place, to: place + 1 });
      for (const [at, [value]] of channels.entries()) segment.channels[at].push(value);
      segment.rows.push(firstRow);
      segment.lastMs = firstMs;
    }
    valueCount += samples.length * signal.channels.length;
    if (valueCount > SEGMENT_VALUES_MAX)
      throw new RecordingError(
        file,
        `over ${SEGMENT_VALUES_MAX} values are too many to find events in. Split the file`,
      );
  }
  return segments.map(({ device, channels, spans, rows }) => ({
    device,
    file,
    channels: channels.map((samples) => Float32Array.from(samples)),
    spans,
    rows: Uint32Array.from(rows),
  }));
}
