// Between a task's state and its roll-outs: what moves them, and what the canaries' examples say.
import { type Release, recordOf } from '../../fleet/releases.ts';
import { isUnderWay, Rollout, recordDecision } from '../../fleet/rollout.ts';
import type { Move } from '../../protocol/commands.ts';
import { MessageError, quote } from '../../protocol/refusal.ts';
import type { Decided } from '../entries.ts';
import { noteMisfit } from './formats.ts';
import type { Lesson } from '../ingest/join.ts';
import type { Profile } from '../plan.ts';
import { runRelease } from '../running.ts';
import type { Task } from '../task.ts';

export type Moved = { type: 'moved' } & Move;

export function noteDecision(task: Task, { decision: { release, ...decision }, fitted }: Decided): Moved[] {
  const profile = task.plan.profiles.find(({ name }) => name === decision.profile);
  if (!profile) return [];
  if (fitted) task.schooling.predictFrom(fitted, decision.learned);
  noteMisfit(task, profile, decision);
  recordDecision(task.releases, decision, task.nowMs);
  return steer(task, profile, (rollout) => rollout.offer(release));
}

export function rolloutsUnderWay({ plan, releases }: Task): Profile[] {
  return plan.profiles.filter(({ name, rollout }) => {
    const record = recordOf(releases, name);
    return record && isUnderWay(record, rollout);
  });
}

export function reviewRollouts(task: Task): Moved[] {
  return rolloutsUnderWay(task).flatMap((profile) => steer(task, profile, (rollout) => rollout.review(task.devices)));
}

/** Canaries cannot confirm to a broker that is down, so that time is not held against their release. */
export function giveCanariesTime({ releases }: Task): void {
  for (const { trial } of releases.profiles) if (trial) trial.confirmation = null;
}

/** Scores a canary's example with the release on trial and with the current one, so that both face the same data. */
export function examineCanary(task: Task, { device: name, label, values }: Lesson): void {
  const standing = task.devices.get(name)?.standing;
  if (!standing) return;
  const { trial, release } = recordOf(task.releases, standing.profile) ?? {};
  if (!trial || !release || standing.running !== trial.release.number) return;
  const hitsOf = (each: Release): number => Number(runRelease(each, task.plan.space, values)?.label === label);
  trial.examples++;
  trial.hits += hitsOf(trial.release);
  trial.baselineHits += hitsOf(release);
}

export function renumber(task: Task, from: number): Moved[] {
  const { releases, plan } = task;
  releases.lastNumber = Math.max(releases.lastNumber, from - 1);
  const weighed = plan.profiles.filter(({ name }) => recordOf(releases, name));
  return weighed.flatMap((profile) => steer(task, profile, (rollout) => rollout.renumber()));
}

export function steer({ releases, nowMs }: Task, profile: Profile, act: (rollout: Rollout) => void): Moved[] {
  const record = recordOf(releases, profile.name);
  if (!record) throw new MessageError('value', `the profile ${quote(profile.name)} has no release yet`);
  const rollout = new Rollout(releases, record, profile.rollout, nowMs);
  act(rollout);
  return rollout.moves.map((move) => ({ type: 'moved', ...move }));
}
