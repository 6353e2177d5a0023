// How a task's limits are shared. Unlabelled samples and the features of their windows have one limit together.
import type { TaskPlan } from '../plan.ts';
import type { RetentionLimits } from './recordings/retention.ts';

const MEGABYTE = 2 ** 20;
/** What the keys and the index add to each window in the backlog. */
const BACKLOG_OVERHEAD_BYTES = 250;
/** About what a recorded sample takes with its share of its frame, and what a vector takes beside its values. */
const [SAMPLE_BYTES, VECTOR_OVERHEAD_BYTES] = [2.5, 50];

export function waitingMsOf({ unlabelled }: TaskPlan): number {
  return unlabelled.hours * 3_600_000;
}

export function waitingWindowsMaxOf(plan: TaskPlan): number {
  const featureBytes = 4 * plan.space.names.length + BACKLOG_OVERHEAD_BYTES;
  return Math.floor((plan.unlabelled.megabytes * MEGABYTE) / (featureBytes + recordedBytesPerWindow(plan)));
}

export function retentionOf(plan: TaskPlan): RetentionLimits {
  return {
    labelledBytes: (plan.recordings?.megabytes ?? 0) * MEGABYTE,
    unlabelledBytes: waitingWindowsMaxOf(plan) * recordedBytesPerWindow(plan),
    unlabelledMs: waitingMsOf(plan),
  };
}

function recordedBytesPerWindow({ recordings, space: { bank, names } }: TaskPlan): number {
  if (!recordings) return 0;
  return bank ? SAMPLE_BYTES * bank.spec.hop * bank.spec.channels.length : 4 * names.length + VECTOR_OVERHEAD_BYTES;
}
