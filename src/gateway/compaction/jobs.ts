// What a worker thread can be asked to do.
import { evaluateCandidate, type Job, type Verdict } from '../../compact/gate.ts';
import { personalise } from '../../compact/personalise.ts';
import { assess, type SizeFinding, type SizeJob, trySize } from '../../evaluate/assess.ts';
import { evaluateDetector } from '../../events/gate.ts';
import { evaluateStates } from '../../events/states/gate.ts';
import { createDistanceCache, type DistanceCache } from '../../learn/mixture/fit.ts';
import type { GateJob } from '../../pipeline/release/candidates.ts';

/** By task. Between two fits of a mixture most examples stay, and so do their dissimilarities. */
const caches = new Map<string, DistanceCache>();

export const JOBS = {
  evaluate(job: GateJob): Verdict {
    if (job.kind === 'events') return evaluateDetector(job);
    return job.kind === 'states' ? evaluateStates(job, cacheFor(job)) : evaluateCandidate(job, cacheFor(job));
  },
  trySize: (job: SizeJob): SizeFinding => trySize(job, cacheFor(job)),
  personalise,
  assess,
};

export type Jobs = typeof JOBS;

function cacheFor({ learner, envelope: { task } }: Job | SizeJob): DistanceCache | undefined {
  if (learner.kind !== 'sparse' && !caches.has(task)) caches.set(task, createDistanceCache());
  return caches.get(task);
}
