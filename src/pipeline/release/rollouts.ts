// What moves a task's roll-outs, and what the canaries' examples say.
import { type Release, recordOf } from '../../fleet/releases.ts';
import { isUnderWay, Rollout, recordDecision } from '../../fleet/rollout.ts';
import type { Move } from '../../protocol/commands.ts';
import { MessageError, quote } from '../../protocol/refusal.ts';
import type { Attributed } from '../ingest/join.ts';
import { isPartial, type Profile } from '../plan.ts';
import { runRelease } from '../running.ts';
import type { Decided } from './candidates.ts';
import { noteMisfit } from './formats.ts';
import type { ReleaseManager } from './manager.ts';

export type Moved = { type: 'moved' } & Move;

export function noteDecision(manager: ReleaseManager, { decision: { release, ...decision } }: Decided): Moved[] {
  const profile = manager.plan.profiles.find(({ name }) => name === decision.profile);
  if (!profile) return [];
  noteMisfit(manager, profile, decision);
  recordDecision(manager.releases, decision, manager.time.nowMs);
  return steer(manager, profile, (rollout) => rollout.offer(release));
}

export function rolloutsUnderWay({ plan, releases }: ReleaseManager): Profile[] {
  return plan.profiles.filter(({ name, rollout }) => {
    const record = recordOf(releases, name);
    return record && isUnderWay(record, rollout);
  });
}

export function reviewRollouts(manager: ReleaseManager): Moved[] {
  return rolloutsUnderWay(manager).flatMap((profile) =>
    steer(manager, profile, (rollout) => rollout.review(manager.inputs.devices)),
  );
}

/** Canaries cannot confirm to a broker that is down, so that time is not held against their release. */
export function giveCanariesTime({ releases }: ReleaseManager): void {
  for (const { trial } of releases.profiles) if (trial) trial.confirmation = null;
}

/** Scores a canary's example with the release on trial and with the current one, so that both face the same data. */
export function scoreCanary(manager: ReleaseManager, { example, sender: shadow }: Attributed): void {
  if (!shadow || isPartial(manager.plan, example)) return;
  const { label, values } = example;
  const { trial, release } = recordOf(manager.releases, shadow.profile) ?? {};
  if (!trial || !release || shadow.running !== trial.release.number) return;
  const hitsOf = (each: Release): number => Number(runRelease(each, manager.plan.space, values)?.label === label);
  trial.examples++;
  trial.hits += hitsOf(trial.release);
  trial.baselineHits += hitsOf(release);
}

export function renumber(manager: ReleaseManager, from: number): Moved[] {
  const { releases, plan } = manager;
  releases.lastNumber = Math.max(releases.lastNumber, from - 1);
  const decided = plan.profiles.filter(({ name }) => recordOf(releases, name));
  return decided.flatMap((profile) => steer(manager, profile, (rollout) => rollout.renumber()));
}

export function steer(
  { releases, time: { nowMs } }: ReleaseManager,
  profile: Profile,
  act: (rollout: Rollout) => void,
): Moved[] {
  const record = recordOf(releases, profile.name);
  if (!record) throw new MessageError('value', `the profile ${quote(profile.name)} has no release yet`);
  const rollout = new Rollout(releases, record, profile.rollout, nowMs);
  act(rollout);
  return rollout.moves.map((move) => ({ type: 'moved', ...move }));
}
