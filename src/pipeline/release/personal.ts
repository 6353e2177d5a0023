// Around the gate for personal releases: which device is due, and what to log about it.
import type { PersonalJob, PersonalVerdict } from '../../compact/personalise.ts';
import { type PersonalDecision, personalRecordOf, recordPersonalDecision } from '../../fleet/personal.ts';
import { type Release, recordOf, takeNumber } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import { encodeModel, personalAudience } from '../../model/format.ts';
import { type Profile, profileOf } from '../plan.ts';
import type { ExampleBuffer } from '../training/buffers.ts';
import { budgetOf } from './budgets.ts';
import { nextNumber } from './candidates.ts';
import type { ReleaseManager } from './manager.ts';

/** A device whose examples have not been evaluated against its profile's current release. */
export interface Wearer {
  buffer: ExampleBuffer;
  profile: Profile;
  base: Release;
}

export interface PersonallyDecided {
  type: 'personalDecision';
  decision: PersonalDecision;
}

export interface Personalised {
  type: 'personalised';
  device: string;
}

const QUIET_MS = 2000;
/** Labels that never go quiet are evaluated this often. */
const PATIENCE_MS = 60_000;

export function notePersonalDecision(
  manager: ReleaseManager,
  { release, ...decision }: PersonalDecision,
): Personalised[] {
  const {
    releases,
    time: { nowMs },
  } = manager;
  recordPersonalDecision(releases, decision, release && takeNumber(releases, release, nowMs), nowMs);
  dropOrphanedReleases(manager);
  return release ? [{ type: 'personalised', device: decision.device }] : [];
}

/** A personal release is kept only while its device's examples are, which bounds their number. */
export function dropOrphanedReleases({ releases, inputs: { trainer } }: ReleaseManager): void {
  releases.personal = releases.personal.filter(({ decision }) => trainer.personalExamples.get(decision.device));
}

export function wearersBehind(manager: ReleaseManager): Wearer[] {
  return manager.inputs.trainer.personalExamples.all().flatMap((buffer) => {
    const profile = personalProfileOf(manager, buffer.owner);
    const base = profile && recordOf(manager.releases, profile.name)?.release;
    if (!profile || !base) return [];
    const decision = personalRecordOf(manager.releases, buffer.owner)?.decision;
    return decision?.base === base.number && decision.changedAt === buffer.changedAt ? [] : [{ buffer, profile, base }];
  });
}

/** Of those whose labels have gone quiet or have waited long enough, the one who was evaluated longest ago. */
export function dueWearer(manager: ReleaseManager, nowMs: number): Wearer | undefined {
  const evaluatedAtMs = ({ buffer }: Wearer): number =>
    personalRecordOf(manager.releases, buffer.owner)?.decidedAtMs ?? 0;
  // After the wall clock has been set back, everything counts as long ago.
  const hasPassed = (waitMs: number, thenMs: number): boolean => thenMs > nowMs || nowMs - thenMs >= waitMs;
  return wearersBehind(manager)
    .filter((wearer) => hasPassed(QUIET_MS, wearer.buffer.offeredAtMs) || hasPassed(PATIENCE_MS, evaluatedAtMs(wearer)))
    .sort((a, b) => evaluatedAtMs(a) - evaluatedAtMs(b))[0];
}

/** Has the gate fit a release to a wearer's examples, and gives the entry for the log. No other evaluation may run meanwhile. */
export async function decidePersonally(
  manager: ReleaseManager,
  { buffer: { owner: device, changedAt, examples }, profile, base }: Wearer,
  gate: (job: PersonalJob) => Promise<PersonalVerdict>,
): Promise<PersonallyDecided> {
  const number = nextNumber(manager);
  const record = personalRecordOf(manager.releases, device);
  const { release, reason } = await gate({
    base: base.bytes,
    current: record?.decision.base === base.number ? (record.release?.bytes ?? null) : null,
    examples: [...examples],
    heldOut: heldExamples(manager.inputs.trainer.holdOut),
    space: manager.plan.space,
    budget: budgetOf(manager, profile),
    envelope: { task: manager.plan.name, audience: personalAudience(profile.name, device), number },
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

function personalProfileOf({ plan, inputs }: ReleaseManager, name: string): Profile | undefined {
  const shadow = inputs.devices.get(name)?.shadow;
  const profile = profileOf(plan, shadow);
  return profile?.personal && shadow?.personal ? profile : undefined;
}
