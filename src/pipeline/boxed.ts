import type { Revision } from '../learn/revision.ts';
import { dropOrphanedReleases } from './release/personal.ts';
import type { Task } from './task.ts';

/** Carries a correction or an edit to the personal and the partial examples. Naming a device spares the others' boxes. */
export function reviseBoxed(task: Task, revise: Revision, device?: string): void {
  const { personalExamples, partialExamples, schooling, position, nowMs } = task;
  for (const owner of device ? [device] : personalExamples.all().map((box) => box.owner)) {
    if (personalExamples.revise(owner, revise, position)) dropOrphanedReleases(task);
  }
  for (const { owner } of partialExamples.all()) {
    if (partialExamples.revise(owner, revise, position)) schooling.noteOutsideChange(nowMs);
  }
}
