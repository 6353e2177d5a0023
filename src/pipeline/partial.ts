// Vectors of some of the features of a task of raw samples. They teach their device's profile, and nothing else: to
// the task's learner, and to a profile with other features, they would be mostly holes.
import { locateFeatures } from '../compact/metrics.ts';
import type { Example } from '../learn/learner.ts';
import type { CompactModel } from '../model/format.ts';
import type { Lesson } from './ingest/join.ts';
import { profileOf } from './plan.ts';
import type { Task } from './task.ts';

/** A window lasts, and a vector does not. */
export function isPartial({ plan }: Task, { firstMs, lastMs }: { firstMs: number; lastMs: number }): boolean {
  return plan.space.bank !== undefined && firstMs === lastMs;
}

export function keepPartial(task: Task, lesson: Lesson): void {
  const device = task.devices.get(lesson.device);
  const profile = device && profileOf(task.plan, device);
  if (!profile) return;
  task.partialExamples.add(profile.name, lesson, task);
  task.schooling.noteOutsideChange(task.nowMs);
}

/** Those of a profile's partial vectors that hold every feature of its release. */
export function partialFor({ plan, partialExamples }: Task, profile: string, model: CompactModel | null): Example[] {
  const examples = partialExamples.get(profile)?.examples;
  const features = examples && model && locateFeatures(model, plan.space);
  return features ? examples.filter(({ values }) => features.every((feature) => !Number.isNaN(values[feature]))) : [];
}
