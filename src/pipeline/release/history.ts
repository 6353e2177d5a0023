// How well a task has done over time. Nothing that it learns or releases depends on this.
import type { Assessment, AssessmentJob } from '../../evaluate/assess.ts';
import type { Chart } from '../../evaluate/class-plane.ts';
import { recordOf } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import { withFewerExamples } from '../../learn/learner.ts';
import type { LearningReport, ScorePoint } from '../../protocol/api.ts';
import type { Attributed } from '../ingest/join.ts';
import { isPartial } from '../plan.ts';
import type { ReleaseManager } from './manager.ts';

/** What a profile was assessed at: the task's progress at the gate's latest decision, and the current release. */
interface Occasion {
  profile: string;
  /** The progress, under its stored name. */
  weighed: number;
  release: number | null;
}

export interface Assessed {
  type: 'assessment';
  occasion: Occasion;
  /** Null when the worker failed. */
  assessment: Assessment | null;
}

/** Plain data, and part of the stored format. */
export interface MetricHistory {
  /** For each class, how often an example had the label of its device's example before. Older ones count less. */
  repeats: { label: string; hits: number; total: number }[];
  profiles: (LearningReport & { occasion: Occasion })[];
  chart: Chart | null;
}

const ASSESSED_PER_CLASS = 200;
const HISTORY_MAX = 240;
/** About as many examples of a class as are held out. */
const MEMORY_EXAMPLES = 400;

export function historyOf({ history }: ReleaseManager, profile: string): MetricHistory['profiles'][number] | undefined {
  return history.profiles.find(({ occasion }) => occasion.profile === profile);
}

/** Scores the baseline that says "the same as last time", which is hard to beat on a slowly changing stream. */
export function countRepeat(
  { plan, history: { repeats } }: ReleaseManager,
  { example, sender, repeatsLabel }: Attributed,
): void {
  if (!sender || isPartial(plan, example)) return;
  const { label } = example;
  const known = repeats.find((each) => each.label === label);
  const count = known ?? { label, hits: 0, total: 0 };
  if (!known) repeats.push(count);
  const kept = 1 - 1 / MEMORY_EXAMPLES;
  count.hits = kept * count.hits + Number(repeatsLabel);
  count.total = kept * count.total + 1;
}

/** Undefined while the profile's latest assessment still holds. */
export function dueOccasion(manager: ReleaseManager, profile: string): Occasion | undefined {
  const record = recordOf(manager.releases, profile);
  if (!record || manager.inputs.trainer.learner.classes.length === 0) return undefined;
  const due = { profile, weighed: record.decision.learned, release: record.release?.number ?? null };
  const last = historyOf(manager, profile)?.occasion;
  return last?.weighed === due.weighed && last.release === due.release ? undefined : due;
}

export function assessmentJob({ inputs: { trainer }, plan, releases }: ReleaseManager, profile: string): AssessmentJob {
  return {
    learner: withFewerExamples(trainer.learner.snapshot(), ASSESSED_PER_CLASS),
    heldOut: heldExamples(trainer.holdOut),
    space: plan.space,
    seed: plan.seed,
    admitted: releases.admitted,
    release: recordOf(releases, profile)?.release?.bytes ?? null,
  };
}

export function noteAssessment(manager: ReleaseManager, { occasion, assessment }: Assessed): void {
  const {
    history,
    inputs: { trainer },
    time: { nowMs },
  } = manager;
  const known = historyOf(manager, occasion.profile);
  const report = Object.assign(known ?? { history: [], confusion: null }, {
    occasion,
  }) as MetricHistory['profiles'][number];
  if (!known) history.profiles.push(report);
  if (!assessment) return;

  const { full, released, validated, chart } = assessment;
  const repeats = history.repeats.filter(({ label }) => trainer.classCounts.has(label));
  const release = released && occasion.release;
  report.confusion = { release, labels: (released ?? full).labels, counts: (released ?? full).confusion };
  report.history = thinned(report.history).concat({
    atMs: nowMs,
    learned: trainer.learned,
    release,
    full: full.meanRecall,
    released: released?.meanRecall ?? null,
    lastLabel:
      repeats.length > 0 ? repeats.reduce((sum, { hits, total }) => sum + hits / total, 0) / repeats.length : null,
    validated,
  });
  Object.assign(history, { repeats, chart });
}

/** A full history loses every other point of its older half, so it reaches back ever further and stays fine at its end. */
function thinned(history: ScorePoint[]): ScorePoint[] {
  return history.length < HISTORY_MAX ? history : history.filter((_, at) => at % 2 === 0 || at >= HISTORY_MAX / 2);
}
