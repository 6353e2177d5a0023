// The gate of a task with states.
import { evaluateCandidate, type Job, type Verdict } from '../../compact/gate.ts';
import type { DistanceCache } from '../../learn/mixture/fit.ts';
import { decodeModel, encodeModel } from '../../model/format.ts';
import type { Waits } from '../../model/states.ts';
import { bytesOfWaits } from '../../model/states-format.ts';
import type { Segment } from '../../signal/segment.ts';
import { withTransitions } from './transitions.ts';
import { learnWaits } from './waits.ts';

export interface StatesJob extends Job {
  segments: Segment[];
  minSeconds?: number;
}

/** Waits that differ from the release's by this factor are worth a release. */
const NEWS_FACTOR = 1.25;

/** The gate's verdict, with waits in the model. New waits alone are a reason for a release. */
export function evaluateStates(job: StatesJob, cache?: DistanceCache): Verdict {
  const current = job.current && decodeModel(job.current);
  const { maxBytes } = job.budget;
  const reserved = bytesOfWaits(job.learner.reservoir.classes.length);
  // The gate sees models without waits, and a budget without their bytes.
  const verdict = evaluateCandidate(
    {
      ...withTransitions(job, job.segments),
      budget: { ...job.budget, maxBytes: maxBytes && maxBytes - reserved },
      current: current && encodeModel({ ...current, waits: undefined }),
      outdated: job.outdated || (!!current && !current.waits),
    },
    cache,
  );
  const model = verdict.release ?? (current?.waits && current);
  if (!model) return verdict;

  const given =
    job.minSeconds === undefined ? undefined : model.classes.map(() => Math.round(1000 * (job.minSeconds as number)));
  const waits = given ? { leaveMs: given, enterMs: given } : learnWaits(model, job.segments);
  const release = { ...model, envelope: job.envelope, waits };
  if (verdict.release) return { ...verdict, release };
  if (!differ(waits, model.waits as Waits, given ? 1 : NEWS_FACTOR)) return verdict;
  return { ...verdict, release, reason: 'the states take other times', score: verdict.currentScore };
}

function differ(a: Waits, b: Waits, factor: number): boolean {
  const [these, those] = [a, b].map(({ leaveMs, enterMs }) => [...leaveMs, ...enterMs]);
  return these.some((ms, at) => Math.max(ms, those[at]) > factor * Math.min(ms, those[at]));
}
