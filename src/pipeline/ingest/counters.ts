import { type Counters, ERROR_REASONS } from '../../protocol/messages.ts';

export interface IngestCounters extends Counters {
  /** Unlabelled windows that went into the backlog. */
  kept: number;
  /** Every label that was accepted, whether or not a window has had it yet. */
  labels: string[];
  /** On a cluster, by partition: how many records it has sent, or the learner has taken from it. */
  handovers: Record<number, number>;
}

const COUNTS = ['accepted', 'rejected', 'duplicates', 'gaps', 'shed'] as const;

export function createCounters(): IngestCounters {
  return { ...totalOf([]), kept: 0, labels: [], handovers: {} };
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
