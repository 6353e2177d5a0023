import { type Counters, ERROR_REASONS } from '../../protocol/messages.ts';

export interface Tally extends Counters {
  /** Unlabelled windows that went into the backlog. */
  kept: number;
  /** Every label that was accepted, whether or not a window has had it yet. */
  labels: string[];
  /** On a cluster, by partition: how many handovers it has sent, or the learner has taken from it. */
  handovers: Record<number, number>;
  /** A change of inputs has left the task no example, and it has had none since. */
  isEmptied?: boolean;
}

export function createTally(): Tally {
  const refusals = Object.fromEntries(ERROR_REASONS.map((reason) => [reason, 0])) as Counters['refusals'];
  return { accepted: 0, rejected: 0, duplicates: 0, gaps: 0, shed: 0, refusals, kept: 0, labels: [], handovers: {} };
}

export function countersOf({ accepted, rejected, duplicates, gaps, shed, refusals }: Tally): Counters {
  return { accepted, rejected, duplicates, gaps, shed, refusals: { ...refusals } };
}
