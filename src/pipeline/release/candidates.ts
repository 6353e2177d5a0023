// Around the gate: how far a profile is behind, what to evaluate, and what to log about it.

import { type Job, needsRelease, type Verdict } from '../../compact/gate.ts';
import { locateFeatures } from '../../compact/metrics.ts';
import type { FittedMixture } from '../../dissimilarity/mixture.ts';
import { type EventJob, eventsToRelease, whyDetectorDue } from '../../events/gate.ts';
import type { StatesJob } from '../../events/states/gate.ts';
import { type Decision, newestOf, recordOf, withheldClasses } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import type { Example } from '../../learn/learner.ts';
import { type CompactModel, encodeModel } from '../../model/format.ts';
import type { Bank } from '../../signal/bank.ts';
import type { Profile, TaskPlan } from '../plan.ts';
import { modelOf } from '../running.ts';
import { countByClass } from '../training/buffers.ts';
import { budgetOf } from './budgets.ts';
import type { ReleaseManager } from './manager.ts';
import type { Lag } from './schedule.ts';

export interface Decided {
  type: 'decision';
  decision: Decision;
  /** What a median or relational learner predicts with from here on. */
  fitted: FittedMixture | null;
}

export type GateJob = (Job & { kind: 'classes' }) | (StatesJob & { kind: 'states' }) | (EventJob & { kind: 'events' });

/** Past this many labels a task has no need of guesses. */
const GUESSING_EXAMPLES_MAX = 1000;

/** Under a changed budget, nothing has been evaluated yet. */
export function unevaluated(manager: ReleaseManager, profile: Profile): number {
  const decision = recordOf(manager.releases, profile.name)?.decision;
  const { format, personal, ...limits } = budgetOf(manager, profile);
  // A decision from before there were formats names only the limits, and an upgrade is no reason for a release.
  const spellings = [{ ...limits, format, personal }, ...(format === 1 ? [limits] : [])];
  const isSameBudget = spellings.some((budget) => termsOf(manager.plan, budget) === decision?.budget);
  return manager.inputs.trainer.progress - (decision && isSameBudget ? decision.learned : 0);
}

/** All that a decision depends on besides the examples, as text. */
function termsOf({ events, states }: TaskPlan, budget: object): string {
  return JSON.stringify({ ...budget, events, states });
}

export function lagOf(manager: ReleaseManager, profile: Profile, nowMs: number): Lag {
  const record = recordOf(manager.releases, profile.name);
  // After the wall clock has been set back, everything counts as long ago.
  const since = (thenMs?: number): number => (thenMs === undefined || thenMs > nowMs ? Infinity : nowMs - thenMs);
  const fresh = unevaluated(manager, profile);
  const { label: ended } = manager.labelEnd;
  const isCutShort = ended !== undefined && (newestOf(record)?.unvalidated.includes(ended) ?? false);
  return {
    evaluated: manager.inputs.trainer.progress - fresh,
    unevaluated: fresh,
    urgent: fresh > 0 && !record?.decision.stuck && (isCutShort || isNeeded(manager, profile)),
    hasLabelEnded: ended !== undefined,
    sinceLearnedMs: since(manager.inputs.trainer.learnedAtMs),
    sinceEvaluatedMs: since(record?.decidedAtMs),
    sinceReleasedMs: since(newestOf(record)?.releasedAtMs),
  };
}

/** Has the gate evaluate a snapshot of the learner, which goes on learning meanwhile, and gives the entry for the log. */
export async function decide(
  manager: ReleaseManager,
  profile: Profile,
  gate: (job: GateJob) => Promise<Verdict>,
): Promise<Decided> {
  const {
    plan,
    releases,
    inputs: { trainer },
  } = manager;
  const { progress: learned, nextId } = trainer;
  const last = recordOf(releases, profile.name)?.decision;
  const needed = isNeeded(manager, profile);
  const number = nextNumber(manager);
  const budget = budgetOf(manager, profile);
  const heldOut = heldExamples(trainer.holdOut);
  const guesses = plan.unlabelled.guess && trainer.learned < GUESSING_EXAMPLES_MAX;
  const unlabelled = guesses ? manager.inputs.unlabelled() : [];
  const terms = termsOf(plan, budget);
  const job: Job = {
    learner: trainer.learner.snapshot(),
    heldOut,
    partial: partialFor(manager, profile.name, newestModel(manager, profile.name)),
    unlabelled,
    space: plan.space,
    budget,
    envelope: { task: plan.name, audience: profile.name, number },
    current: newestOf(recordOf(releases, profile.name))?.bytes ?? null,
    outdated: isOutdated(manager, profile),
    admitted: releases.admitted,
    unseenFrom: last?.budget === terms ? last.nextId : undefined,
    unreleasedFrom: newestOf(recordOf(releases, profile.name))?.nextId,
    seed: plan.seed,
  };
  const {
    release,
    reason,
    score,
    currentScore,
    unvalidated,
    disputed = 0,
    disputedDevice,
    withheld,
    newDeviceScore,
    isOverBudget,
    calibration,
    fitted = null,
  } = await gate(gateJobOf(manager, job, last?.budget !== terms));
  const decision: Decision = {
    profile: profile.name,
    learned,
    nextId,
    budget: terms,
    reason,
    stuck: needed && !release,
    score: release ? score : currentScore,
    unvalidated,
    disputed,
    ...(disputedDevice !== undefined && { disputedDevice }),
    ...(withheld && { withheld }),
    ...(newDeviceScore !== undefined && unlabelled.length === 0 && { newDeviceScore }),
    ...(isOverBudget && { misfit: budget.format }),
    ...(calibration && { calibration }),
    release: release && { number, bytes: encodeModel(release) },
  };
  if (unlabelled.length > 0) {
    // Agreeing with the learner's guesses is no score, and validates no class.
    decision.score = null;
    decision.unvalidated = trainer.learner.classes.filter((name) => !heldOut.some(({ label }) => label === name));
  }
  return { type: 'decision', decision, fitted };
}

function gateJobOf(
  { plan: { events, states, space }, inputs }: ReleaseManager,
  job: Job,
  hasNewTerms: boolean,
): GateJob {
  if (states) return { kind: 'states', ...job, ...states, segments: inputs.segments() };
  if (!events) return { kind: 'classes', ...job };
  const { budget, envelope, seed, current, outdated } = job;
  const { window, hop, ...signal } = (space.bank as Bank).spec;
  return {
    kind: 'events',
    segments: inputs.segments(),
    signal: { ...signal, ...(events.isWindowGiven && { window }), ...(events.isHopGiven && { hop }) },
    falseAlarmsPerHour: events.falseAlarmsPerHour,
    outdated: outdated || hasNewTerms,
    ...{ budget, envelope, seed, current },
  };
}

/** A proposal: the fold has the last word. */
export function nextNumber({ plan, releases }: ReleaseManager): number {
  return Math.max(releases.lastNumber + 1, plan.releases.numberFrom);
}

function isNeeded(manager: ReleaseManager, profile: Profile): boolean {
  const model = newestModel(manager, profile.name);
  if (manager.plan.events) {
    const labels = eventsToRelease(manager.inputs.trainer.classCounts);
    const current = isOutdated(manager, profile) ? null : model;
    return labels.length > 0 && whyDetectorDue(current, labels, budgetOf(manager, profile)) !== undefined;
  }
  const counts = countByClass(partialFor(manager, profile.name, model), manager.inputs.trainer.classCounts);
  for (const { label } of withheldClasses(manager.releases)) counts.delete(label);
  return needsRelease(isOutdated(manager, profile) ? null : model, counts, budgetOf(manager, profile));
}

/** Those of a profile's partial vectors that hold every feature of its release. */
function partialFor({ plan, inputs }: ReleaseManager, profile: string, model: CompactModel | null): Example[] {
  const examples = inputs.trainer.partialExamples.get(profile)?.examples;
  const features = examples && model && locateFeatures(model, plan.space);
  return features ? examples.filter(({ values }) => features.every((feature) => !Number.isNaN(values[feature]))) : [];
}

function newestModel({ releases }: ReleaseManager, profile: string): CompactModel | null {
  const release = newestOf(recordOf(releases, profile));
  return release ? modelOf(release) : null;
}

function isOutdated({ releases, inputs: { trainer } }: ReleaseManager, { name }: Profile): boolean {
  const release = newestOf(recordOf(releases, name));
  return release ? release.learned < trainer.editedAt : false;
}
