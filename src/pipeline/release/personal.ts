// Between a task's state and the personal gate: whose examples are kept, who is due, and what to log about them.
import type { PersonalJob, PersonalVerdict } from '../../compact/personalise.ts';
import { type PersonalDecision, personalRecordOf, recordPersonalDecision } from '../../fleet/personal.ts';
import { type Release, recordOf, takeNumber } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import { encodeModel, personalAudience } from '../../model/format.ts';
import type { Box } from '../training/buffers.ts';
import { budgetOf } from './budgets.ts';
import type { PersonallyDecided } from '../entries.ts';
import type { Lesson } from '../ingest/join.ts';
import { type Profile, profileOf } from '../plan.ts';
import type { Task } from '../task.ts';
import { nextNumber } from './candidates.ts';

/** A device whose examples have not been weighed against its profile's current release. */
export interface Wearer {
  box: Box;
  profile: Profile;
  base: Release;
}

export interface Personalised {
  type: 'personalised';
  device: string;
}

const QUIET_MS = 2000;
/** Labels that never go quiet are weighed this often. */
const PATIENCE_MS = 60_000;

/** Keeps the example for its device, if both the device and its profile have opted in. */
export function keepPersonal(task: Task, lesson: Lesson): void {
  if (personalProfileOf(task, lesson.device)) task.personalExamples.add(lesson.device, lesson, task);
}

export function notePersonalDecision(task: Task, { release, ...decision }: PersonalDecision): Personalised[] {
  const { releases, nowMs } = task;
  recordPersonalDecision(releases, decision, release && takeNumber(releases, release, nowMs), nowMs);
  dropOrphanedReleases(task);
  return release ? [{ type: 'personalised', device: decision.device }] : [];
}

/** A personal release is kept only while its device's examples are, which bounds their number. */
export function dropOrphanedReleases({ releases, personalExamples }: Task): void {
  releases.personal = releases.personal.filter(({ decision }) => personalExamples.get(decision.device));
}

export function unweighedWearers(task: Task): Wearer[] {
  return task.personalExamples.all().flatMap((box) => {
    const profile = personalProfileOf(task, box.owner);
    const base = profile && recordOf(task.releases, profile.name)?.release;
    if (!profile || !base) return [];
    const decision = personalRecordOf(task.releases, box.owner)?.decision;
    return decision?.base === base.number && decision.changedAt === box.changedAt ? [] : [{ box, profile, base }];
  });
}

/** Of those whose labels have gone quiet or have waited long enough, the one who was weighed longest ago. */
export function dueWearer(task: Task, nowMs: number): Wearer | undefined {
  const weighedAtMs = ({ box }: Wearer): number => personalRecordOf(task.releases, box.owner)?.decidedAtMs ?? 0;
  // After the wall clock has been set back, everything counts as long ago.
  const hasPassed = (waitMs: number, thenMs: number): boolean => thenMs > nowMs || nowMs - thenMs >= waitMs;
  return unweighedWearers(task)
    .filter((wearer) => hasPassed(QUIET_MS, wearer.box.offeredAtMs) || hasPassed(PATIENCE_MS, weighedAtMs(wearer)))
    .sort((a, b) => weighedAtMs(a) - weighedAtMs(b))[0];
}

/** Has a wearer's examples weighed, and words the outcome for the log. No other weighing may run meanwhile. */
export async function decidePersonally(
  task: Task,
  { box: { owner: device, changedAt, examples }, profile, base }: Wearer,
  gate: (job: PersonalJob) => Promise<PersonalVerdict>,
): Promise<PersonallyDecided> {
  const number = nextNumber(task);
  const record = personalRecordOf(task.releases, device);
  const { release, reason } = await gate({
    base: base.bytes,
    current: record?.decision.base === base.number ? (record.release?.bytes ?? null) : null,
    examples: [...examples],
    heldOut: heldExamples(task.schooling.holdOut),
    space: task.plan.space,
    budget: budgetOf(task, profile),
    envelope: { task: task.plan.name, audience: personalAudience(profile.name, device), number },
  });
  const decision = {
    device,
    base: base.number,
    changedAt,
    reason,
    release: release && { number, bytes: encodeModel(release) },
  };
  return { type: 'personalDecision', decision };
}

function personalProfileOf({ plan, devices }: Task, name: string): Profile | undefined {
  const device = devices.get(name);
  const profile = device?.standing.personal ? profileOf(plan, device) : undefined;
  return profile?.personal ? profile : undefined;
}
