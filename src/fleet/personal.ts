// Releases for one device alone.
import type { Release, Releases } from './releases.ts';

/** The outcome of fitting a profile's release to one device's examples. */
export interface PersonalDecision {
  device: string;
  /** What was evaluated: the number of the profile's release, and the log position at which the device's examples last changed. */
  base: number;
  changedAt: number;
  reason: string;
  release: { number: number; bytes: Uint8Array } | null;
}

export interface PersonalRecord {
  /** Always built on the decision's `base`. */
  release: Release | null;
  decision: Omit<PersonalDecision, 'release'>;
  decidedAtMs: number;
}

export function personalRecordOf({ personal }: Releases, device: string): PersonalRecord | undefined {
  return personal.find(({ decision }) => decision.device === device);
}

/** The personal releases that were built on this one. */
export function builtOn({ personal }: Releases, base: number | undefined): Release[] {
  return personal.flatMap(({ release, decision }) => (release && decision.base === base ? [release] : []));
}

/** Without a new release, the one before stands for as long as its base does. */
export function recordPersonalDecision(
  releases: Releases,
  decision: PersonalRecord['decision'],
  release: Release | null,
  atMs: number,
): void {
  const before = personalRecordOf(releases, decision.device);
  const kept = before?.decision.base === decision.base ? before.release : null;
  releases.personal = [
    ...releases.personal.filter((record) => record !== before),
    { release: release ?? kept, decision, decidedAtMs: atMs },
  ];
}
