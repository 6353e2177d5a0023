import { type Counters, ERROR_REASONS } from '../../protocol/messages.ts';

export type UnusedReason = 'shed' | 'late' | 'run-too-short' | 'label-unmatched' | 'unpublished';

export interface IngestCounters extends Counters {
  /** Unlabelled windows that went into the backlog. */
  kept: number;
  /** Frames, vectors and labels that gave a window, a reading or a label, and those that gave nothing. */
  used: number;
  unused: Partial<Record<UnusedReason, number>>;
  /** Stray classes that gave up their places. */
  evicted?: { count: number; latest: string; atMs: number };
  /** Every label that was accepted, whether or not a window has had it yet. */
  labels: string[];
  /** On a cluster, by partition: how many records it has sent, or the learner has taken from it. */
  handovers: Record<number, number>;
}

const COUNTS = ['accepted', 'rejected', 'duplicates', 'gaps', 'shed'] as const;

export function createCounters(): IngestCounters {
  return { ...totalOf([]), kept: 0, used: 0, unused: {}, labels: [], handovers: {} };
}

export function countUnused({ unused }: IngestCounters, reason: UnusedReason, count = 1): void {
  if (count > 0) unused[reason] = (unused[reason] ?? 0) + count;
}

export function totalOf(all: readonly Counters[]): Counters {
  const sums = <Key extends string>(
    keys: readonly Key[],
    records: readonly Record<Key, number>[],
  ): Record<Key, number> =>
    Object.fromEntries(keys.map((key) => [key, records.reduce((sum, each) => sum + each[key], 0)])) as Record<
      Key,
      number
    >;
  const refusals = all.map((counters) => counters.refusals);
  return { ...sums(COUNTS, all), refusals: sums(ERROR_REASONS, refusals) };
}
