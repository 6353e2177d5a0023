// How well a task has done over time. Nothing that it learns or releases depends on this.
import type { Assessment, AssessmentJob } from '../../evaluate/assess.ts';
import type { Chart } from '../../evaluate/chart.ts';
import { recordOf } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import { withFewerExamples } from '../../learn/learner.ts';
import type { LearningReport, Standings } from '../../protocol/api.ts';
import type { Lesson } from '../ingest/join.ts';
import type { Task } from '../task.ts';

/** What a profile was assessed at: the task's progress at the gate's latest decision, and the current release. */
interface Occasion {
  profile: string;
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
export interface Chronicle {
  /** For each class, how often an example had the label of its device's example before. Older ones count less. */
  repeats: { label: string; hits: number; total: number }[];
  profiles: (LearningReport & { occasion: Occasion })[];
  chart: Chart | null;
}

const ASSESSED_PER_CLASS = 200;
const HISTORY_MAX = 240;
/** About as many examples of a class as are held out. */
const MEMORY_EXAMPLES = 400;

export function createChronicle(): Chronicle {
  return { repeats: [], profiles: [], chart: null };
}

export function chronicleOf({ chronicle }: Task, profile: string): Chronicle['profiles'][number] | undefined {
  return chronicle.profiles.find(({ occasion }) => occasion.profile === profile);
}

/** Scores the baseline that says "the same as last time", which is hard to beat on a slowly changing stream. */
export function noteLesson({ chronicle: { repeats }, devices, nowMs }: Task, { device, label }: Lesson): void {
  const teacher = devices.get(device);
  if (!teacher) return;
  const { standing } = teacher;
  const known = repeats.find((each) => each.label === label);
  const count = known ?? { label, hits: 0, total: 0 };
  if (!known) repeats.push(count);
  const kept = 1 - 1 / MEMORY_EXAMPLES;
  count.hits = kept * count.hits + Number(standing.taught?.label === label);
  count.total = kept * count.total + 1;
  standing.taught = { label, atMs: nowMs };
  devices.changed(teacher);
}

/** Undefined while the profile's latest assessment still holds. */
export function dueOccasion(task: Task, profile: string): Occasion | undefined {
  const record = recordOf(task.releases, profile);
  if (!record || task.schooling.learner.classes.length === 0) return undefined;
  const due = { profile, weighed: record.decision.learned, release: record.release?.number ?? null };
  const last = chronicleOf(task, profile)?.occasion;
  return last?.weighed === due.weighed && last.release === due.release ? undefined : due;
}

export function assessmentJob({ schooling, plan, releases }: Task, profile: string): AssessmentJob {
  return {
    learner: withFewerExamples(schooling.learner.snapshot(), ASSESSED_PER_CLASS),
    heldOut: heldExamples(schooling.holdOut),
    space: plan.space,
    release: recordOf(releases, profile)?.release?.bytes ?? null,
  };
}

export function noteAssessment(task: Task, { occasion, assessment }: Assessed): never[] {
  const { chronicle, schooling, nowMs } = task;
  const known = chronicleOf(task, occasion.profile);
  const page = Object.assign(known ?? { history: [], confusion: null }, { occasion }) as Chronicle['profiles'][number];
  if (!known) chronicle.profiles.push(page);
  if (!assessment) return [];

  const { full, released, validated, chart } = assessment;
  const repeats = chronicle.repeats.filter(({ label }) => schooling.classCounts.has(label));
  const release = released && occasion.release;
  page.confusion = { release, labels: (released ?? full).labels, counts: (released ?? full).confusion };
  page.history = thinned(page.history).concat({
    atMs: nowMs,
    learned: schooling.learned,
    release,
    full: full.meanRecall,
    released: released?.meanRecall ?? null,
    lastLabel:
      repeats.length > 0 ? repeats.reduce((sum, { hits, total }) => sum + hits / total, 0) / repeats.length : null,
    validated,
  });
  Object.assign(chronicle, { repeats, chart });
  return [];
}

/** A full history loses every other point of its older half, so it reaches back ever further and stays fine at its end. */
function thinned(history: Standings[]): Standings[] {
  return history.length < HISTORY_MAX ? history : history.filter((_, at) => at % 2 === 0 || at >= HISTORY_MAX / 2);
}
