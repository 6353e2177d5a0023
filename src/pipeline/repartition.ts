// On a cluster the two halves run on different machines, and this is what passes between them.
import { applyReport } from '../fleet/shadow.ts';
import type { Encoding } from '../protocol/encoding.ts';
import type { Report } from '../protocol/parse.ts';
import { MessageError } from '../protocol/refusal.ts';
import { enrol, type Reported } from './ingest/admit.ts';
import { watchInput } from './training/drift.ts';
import { takeCovered } from './ingest/join.ts';
import { study, type Teaching } from './training/train.ts';
import { isPartial } from './partial.ts';
import type { Task } from './task.ts';

export type Handover = Teaching | { type: 'report'; device: string; encoding: Encoding; report: Report };

/**
 * A partition's fold is deterministic, so it numbers its handovers alike however often it is replayed, and by whom. It sends
 * them in order, and the learner takes each number once.
 */
export interface Handovers {
  type: 'handovers';
  partition: number;
  /** The number of the first. They count from 0. */
  first: number;
  items: Handover[];
}

export function receiveHandovers(task: Task, { partition, first, items }: Handovers): Reported[] {
  const counts = task.tally.handovers;
  const known = counts[partition] ?? 0;
  counts[partition] = Math.max(known, first + items.length);
  return items.slice(Math.max(0, known - first)).flatMap((item) => receive(task, item));
}

function receive(task: Task, item: Handover): Reported[] {
  const { devices, schooling, nowMs } = task;
  if (item.type === 'report') {
    const device = Object.assign(devices.hear(item.device, task), { encoding: item.encoding });
    applyReport(device.standing, item.report);
    return [{ type: 'reported', device, report: item.report }];
  }
  if (!hasRoomFor(task, item.type === 'lesson' ? item.lesson.label : item.label)) return [];
  if (item.type === 'span') {
    // The examples that an earlier span unlabelled wait here, and not with their partition.
    for (const teaching of [item, ...takeCovered(task, item)]) study(task, teaching);
    return [];
  }
  const { device, values } = item.lesson;
  devices.hear(device, task);
  // These are the only inputs that the learner sees.
  if (!isPartial(task, item.lesson)) {
    watchInput(schooling.drift, schooling, { device, values, label: schooling.learner.predict(values).label }, nowMs);
  }
  return study(task, item);
}

/** Each partition keeps to the limit on classes, and all together may not. */
function hasRoomFor(task: Task, label: string | null): boolean {
  try {
    enrol(task, label);
    return true;
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    task.tally.refusals[error.reason]++;
    return false;
  }
}
