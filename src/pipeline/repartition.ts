// On a cluster, ingest runs in partitions and training at one learner. This is what passes between them.
import { sum } from 'd3-array';
import type { Encoding } from '../protocol/encoding.ts';
import type { Report } from '../protocol/parse.ts';
import { MessageError } from '../protocol/refusal.ts';
import { noteReport, type Reported, registerLabel } from './ingest/admit.ts';
import type { Ingest } from './ingest/ingest.ts';
import type { Labelled, NewExample } from './ingest/join.ts';
import { type LabelledSpan, takeCovered } from './ingest/spans.ts';
import { isPartial } from './plan.ts';

/** As the learner's log stores it. */
export type RepartitionRecord =
  | ({ type: 'lesson'; lesson: NewExample } & Pick<Labelled, 'samples' | 'isRecut'>)
  | LabelledSpan
  | { type: 'report'; device: string; encoding: Encoding; report: Report };

/**
 * A partition's fold is deterministic, so it numbers its records alike however often it is replayed, and by whom. It sends
 * them in order, and the learner takes each number once.
 */
export interface Repartitioned {
  type: 'handovers';
  partition: number;
  /** The number of the first. They count from 0. */
  first: number;
  items: RepartitionRecord[];
}

/** A vector that drift is measured on, with the class that the learner gave it. */
export interface SeenInput {
  type: 'input';
  device: string;
  label: string;
  values: Float32Array;
}

const STRETCH_BYTES = 100;

type Arrived = Reported | Labelled | LabelledSpan | SeenInput;

export function recordsOf(event: Reported | Labelled | LabelledSpan): RepartitionRecord[] {
  if (event.type === 'labelled') {
    const { example, ...rest } = event;
    return [{ ...rest, type: 'lesson', lesson: example }];
  }
  if (event.type === 'span') return [event];
  const { device, report } = event;
  return ['up/prediction', 'up/event', 'up/change'].includes(report.route)
    ? []
    : [{ type: 'report', device: device.name, encoding: device.encoding, report }];
}

/** Lazily, so that each record meets the state that the one before has left. */
export function* receiveRecords(ingest: Ingest, { partition, first, items }: Repartitioned): Generator<Arrived> {
  const counts = ingest.counters.handovers;
  const known = counts[partition] ?? 0;
  counts[partition] = Math.max(known, first + items.length);
  for (const item of items.slice(Math.max(0, known - first))) yield* receive(ingest, item);
}

function receive(ingest: Ingest, item: RepartitionRecord): Arrived[] {
  const { plan, devices, predictor, time } = ingest;
  if (item.type === 'report') {
    return [noteReport(Object.assign(devices.hear(item.device, time), { encoding: item.encoding }), item.report)];
  }
  if (!hasRoomFor(ingest, item.type === 'lesson' ? item.lesson.label : item.label)) return [];
  // The examples that an earlier span unlabelled wait here, and not with their partition.
  if (item.type === 'span') return [item, ...takeCovered(ingest, item)];
  const { device, values } = item.lesson;
  devices.hear(device, time);
  const { lesson: example, ...rest } = item;
  const labelled: Labelled = { ...rest, type: 'labelled', example };
  if (item.isRecut || isPartial(plan, example)) return [labelled];
  // These are the only inputs that the learner sees.
  return [{ type: 'input', device, values, label: predictor.learner.predict(values).label }, labelled];
}

/** Each partition keeps to the limit on classes, and all together may not. */
function hasRoomFor(ingest: Ingest, label: string | null): boolean {
  try {
    registerLabel(ingest, label);
    return true;
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    ingest.counters.refusals[error.reason]++;
    return false;
  }
}

/** About what a record takes in a log. */
export function bytesOfRecord(item: RepartitionRecord): number {
  if (item.type === 'span')
    return STRETCH_BYTES * (1 + item.book.spans.length + (item.recorded?.stretches.length ?? 0));
  const arrays = item.type === 'lesson' ? [item.lesson.values, ...(item.samples ?? [])] : [];
  return sum(arrays, ({ byteLength }) => byteLength) + STRETCH_BYTES;
}
