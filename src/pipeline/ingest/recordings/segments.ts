// The recordings as runs of samples at the task's rate, for what learns from whole runs: events, and the waits of states.
import { group, sort, sum } from 'd3-array';
import type { Bank } from '../../../signal/bank.ts';
import { type Segment, SegmentBuilder } from '../../../signal/segment.ts';
import { createCutter } from '../../../signal/windows.ts';
import type { TaskPlan } from '../../plan.ts';
import { type Chunk, trackOf } from './chunk.ts';
import { cutRecorded, framesFor } from './cut.ts';
import type { Recordings } from './recordings.ts';

/** The most values that are read at once: of chunks with labels, and of those without. The latest come first. */
const VALUES_MAX = { labelled: 4_000_000, unlabelled: 1_000_000 };
/** The cutter gives the samples in blocks, and keeps less than one back at each gap. */
const BLOCK = 4;

/** Each label's number of spans. A span that runs through several chunks counts once. */
export function countSpans(recordings: Recordings): Map<string, number> {
  const counts = new Map<string, number>();
  for (const chunks of byClock(recordings.all().filter(({ spans }) => spans.length > 0))) {
    for (const { label } of trackOf(chunks, chunks[0].clock).spans) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return counts;
}

export function recordedSegments(plan: TaskPlan, recordings: Recordings): Segment[] {
  const spec = { ...(plan.space.bank as Bank).spec, window: BLOCK, hop: BLOCK };
  const periodMs = 1000 / spec.rate;
  const room = { ...VALUES_MAX };
  const chosen = sort(recordings.all(), ({ serial }) => -serial).filter(({ spans, runs }) => {
    const kind = spans.length > 0 ? 'labelled' : 'unlabelled';
    room[kind] -= (spec.channels.length * sum(runs, ([fromMs, toMs]) => toMs - fromMs)) / periodMs;
    return room[kind] >= 0;
  });

  return byClock(chosen).flatMap((chunks) => {
    const [{ device, clock }] = chunks;
    const { spans } = trackOf(chunks, clock);
    const [cutter, builder] = [createCutter(spec), new SegmentBuilder(device, periodMs)];
    let next = 0;
    for (const frame of chunks.flatMap((chunk) => [...framesFor(plan, recordings, chunk)])) {
      cutRecorded(spec, cutter, frame, ({ firstMs, channels }) => {
        for (let at = 0; at < BLOCK; at++) {
          const timeMs = firstMs + at * periodMs;
          while (spans[next]?.toMs <= timeMs - periodMs / 2 || spans[next + 1]?.fromMs < timeMs - periodMs / 2) next++;
          const span = spans[next];
          // A span that is shorter than a sample, as a tap of a button is, falls to the nearest one.
          const isWithin =
            span?.fromMs < timeMs + periodMs / 2 &&
            (span.toMs > timeMs + periodMs / 2 || span.fromMs >= timeMs - periodMs / 2);
          builder.add(timeMs, channels, at, isWithin ? span.label : undefined);
        }
      });
    }
    return builder.finish();
  });
}

/** In the order of time. */
function byClock(chunks: Chunk[]): Chunk[][] {
  const groups = group(chunks, ({ device, clock }) => `${clock} ${device}`);
  return [...groups.values()].map((own) => sort(own, ({ fromMs }) => fromMs));
}
