// Between a task's state and the gate: when a profile is behind, what to weigh, and what to log about it.
import { type Job, needsRelease, type Verdict } from '../../compact/gate.ts';
import { type Decision, newestOf, recordOf } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import { type CompactModel, encodeModel } from '../../model/format.ts';
import { countByClass } from '../training/buffers.ts';
import { budgetOf } from './budgets.ts';
import type { Decided } from '../entries.ts';
import { partialFor } from '../partial.ts';
import type { Profile } from '../plan.ts';
import { modelOf } from '../running.ts';
import type { Lag } from './schedule.ts';
import type { Task } from '../task.ts';
import { sampleBacklog } from '../ingest/wanted.ts';

/** Past this many labels a task has no need of guesses. */
const GUESSING_EXAMPLES_MAX = 1000;

/** Under a changed budget, nothing has been weighed yet. */
export function unweighed(task: Task, profile: Profile): number {
  const decision = recordOf(task.releases, profile.name)?.decision;
  const { format, personal, ...limits } = budgetOf(task, profile);
  // A decision from before there were formats names only the limits, and an upgrade is no reason for a release.
  const spellings = [{ ...limits, format, personal }, ...(format === 1 ? [limits] : [])];
  const isSameBudget = spellings.some((budget) => JSON.stringify(budget) === decision?.budget);
  return task.schooling.progress - (decision && isSameBudget ? decision.learned : 0);
}

export function lagOf(task: Task, profile: Profile, nowMs: number): Lag {
  const record = recordOf(task.releases, profile.name);
  // After the wall clock has been set back, everything counts as long ago.
  const since = (thenMs?: number): number => (thenMs === undefined || thenMs > nowMs ? Infinity : nowMs - thenMs);
  const fresh = unweighed(task, profile);
  return {
    weighed: task.schooling.progress - fresh,
    unweighed: fresh,
    urgent: fresh > 0 && !record?.decision.stuck && isNeeded(task, profile),
    sinceLearnedMs: since(task.schooling.learnedAtMs),
    sinceWeighedMs: since(record?.decidedAtMs),
    sinceReleasedMs: since(newestOf(record)?.releasedAtMs),
  };
}

/** Has a snapshot of the task weighed, and words the outcome for the log. The task goes on learning meanwhile. */
export async function decide(task: Task, profile: Profile, gate: (job: Job) => Promise<Verdict>): Promise<Decided> {
  const { plan, schooling, releases } = task;
  const learned = schooling.progress;
  const needed = isNeeded(task, profile);
  const number = nextNumber(task);
  const budget = budgetOf(task, profile);
  const heldOut = heldExamples(schooling.holdOut);
  const guesses = plan.unlabelled.guess && schooling.learned < GUESSING_EXAMPLES_MAX;
  const unlabelled = guesses ? sampleBacklog(task, task.nowMs) : [];
  const {
    release,
    reason,
    score,
    currentScore,
    unvalidated,
    disputed = 0,
    newDeviceScore,
    isOverBudget,
    calibration,
    fitted = null,
  } = await gate({
    learner: schooling.learner.snapshot(),
    heldOut,
    partial: partialFor(task, profile.name, newestModel(task, profile.name)),
    unlabelled,
    space: plan.space,
    budget,
    envelope: { task: plan.name, audience: profile.name, number },
    current: newestOf(recordOf(releases, profile.name))?.bytes ?? null,
    outdated: isOutdated(task, profile),
    seed: plan.seed,
  });
  const decision: Decision = {
    profile: profile.name,
    learned,
    budget: JSON.stringify(budget),
    reason,
    stuck: needed && !release,
    score: release ? score : currentScore,
    unvalidated,
    disputed,
    ...(newDeviceScore !== undefined && unlabelled.length === 0 && { newDeviceScore }),
    ...(isOverBudget && { misfit: budget.format }),
    ...(calibration && { calibration }),
    release: release && { number, bytes: encodeModel(release) },
  };
  if (unlabelled.length > 0) {
    // Agreeing with the learner's guesses is no score, and validates no class.
    decision.score = null;
    decision.unvalidated = schooling.learner.classes.filter((name) => !heldOut.some(({ label }) => label === name));
  }
  return { type: 'decision', decision, fitted };
}

/** A proposal: the fold has the last word. */
export function nextNumber({ plan, releases }: Task): number {
  return Math.max(releases.lastNumber + 1, plan.releases.numberFrom);
}

function isNeeded(task: Task, profile: Profile): boolean {
  const model = newestModel(task, profile.name);
  const counts = countByClass(partialFor(task, profile.name, model), task.schooling.classCounts);
  return needsRelease(isOutdated(task, profile) ? null : model, counts, budgetOf(task, profile));
}

function newestModel({ releases }: Task, profile: string): CompactModel | null {
  const release = newestOf(recordOf(releases, profile));
  return release ? modelOf(release) : null;
}

function isOutdated({ releases, schooling }: Task, { name }: Profile): boolean {
  const release = newestOf(recordOf(releases, name));
  return release ? release.learned < schooling.editedAt : false;
}
