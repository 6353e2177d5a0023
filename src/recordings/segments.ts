// Reads one recording as runs of samples at the task's rate, with each run of one label as a span.
import { lengthOf, type Segment, SegmentBuilder } from '../signal/segment.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { stepMaxMs } from '../signal/windows.ts';
import { RecordingError } from './errors.ts';
import type { Plan } from './rows.ts';
import type { SampledRows } from './sampling.ts';
import { cutWindows } from './windows.ts';

/** Its device is its group, or else its file. */
export interface RecordedSegment extends Segment {
  file: string;
  /** For each sample, the number of the nearest row. */
  rows: Uint32Array;
}

/** Segments are held whole. This is two days of three channels at 50 Hz, or 100 MB. */
export const SEGMENT_VALUES_MAX = 25_000_000;

export async function readSegments(
  plan: Plan,
  { rows, periodMs }: SampledRows,
  signal: SignalSpec,
): Promise<RecordedSegment[]> {
  const file = plan.recording.path;
  const sampling = { periodMs, isTimed: plan.clocks.size > 0, gapMs: stepMaxMs(signal, 1000 / periodMs) };
  const devices = new Map<string, { builder: SegmentBuilder; rows: number[] }>();
  let valueCount = 0;

  for await (const samples of cutWindows(rows, { ...signal, window: 1, hop: 1 }, sampling)) {
    for (const { channels, label, group: device = file, firstRow, firstMs } of samples) {
      const own = devices.get(device) ?? { builder: new SegmentBuilder(device, 1000 / signal.rate), rows: [] };
      devices.set(device, own);
      own.builder.add(firstMs, channels, 0, label);
      own.rows.push(firstRow);
    }
    valueCount += samples.length * signal.channels.length;
    if (valueCount > SEGMENT_VALUES_MAX)
      throw new RecordingError(
        file,
        `over ${SEGMENT_VALUES_MAX} values are too many to find events in. Split the file`,
      );
  }
  return [...devices.values()].flatMap(({ builder, rows }) => {
    let next = 0;
    return builder.finish().map((segment) => {
      const first = next;
      next += lengthOf(segment);
      return { ...segment, file, rows: Uint32Array.from(rows.slice(first, next)) };
    });
  });
}
