// A task's releases, and who should run which. Plain data, and part of the stored format.
import { greatest } from 'd3-array';
import type { Calibration } from '../model/decision.ts';
import { decodeModel, encodeModel } from '../model/format.ts';
import type { Size } from '../protocol/commands.ts';
import type { Trial } from './canaries.ts';
import { type PersonalRecord, personalRecordOf } from './personal.ts';

export interface Release {
  number: number;
  bytes: Uint8Array;
  releasedAtMs: number;
}

/** A release for the devices of a profile. */
export interface SharedRelease extends Release {
  /** The number that its model was first given. */
  origin: number;
  /** As in the decision that made its model. */
  learned: number;
  nextId?: number;
  /** As the gate last measured them. */
  score: number | null;
  unvalidated: string[];
  /** Why it was made or, once it is past, why it ended. */
  reason: string;
}

export interface PastRelease extends SharedRelease {
  /** One that was `skipped` never reached the whole profile. */
  fate: 'replaced' | 'rolledBack' | 'skipped';
}

/** The outcome of evaluating a profile's candidate against its newest release. */
export interface Decision {
  profile: string;
  /** What was evaluated: how many examples and revisions the task had taken in, and the budget as text. */
  learned: number;
  budget: string;
  /** The id of the first example that came after it. */
  nextId?: number;
  reason: string;
  /** A release was needed whatever the gain, yet none could be made. */
  stuck: boolean;
  /** Of whichever model is newest afterwards. */
  score: number | null;
  unvalidated: string[];
  disputed: number;
  disputedDevice?: string;
  /** The new classes that look like established ones, and the devices whose examples were set aside. */
  withheld?: { classes: { label: string; like: string }[]; devices: { device: string; examples: number }[] };
  newDeviceScore?: number;
  /** The format in which no model fitted the budget's bytes, if that is why there is none. */
  misfit?: number;
  release: { number: number; bytes: Uint8Array } | null;
  calibration?: Calibration;
}

/** A release moves from `waiting` through `trial` to `release`, and ends among the `past`. */
export interface ProfileRecord {
  waiting: SharedRelease | null;
  trial: Trial | null;
  /** What the profile's topic retains. */
  release: SharedRelease | null;
  /** The latest last. */
  past: PastRelease[];
  /** Why releases wait for an operator, if they do. */
  paused: string | null;
  /** The pause is a pin. */
  isPinned?: boolean;
  decision: Omit<Decision, 'release'>;
  decidedAtMs: number;
}

/** One counter numbers the releases of all profiles and devices. */
export interface Releases {
  lastNumber: number;
  profiles: ProfileRecord[];
  personal: PersonalRecord[];
  /** What operators chose in place of the configured budgets, which `over` holds as text. */
  sizes?: { profile: string; over: string; size: Size }[];
  /** The profiles whose bytes hold no model of format 1, and under what that was found. */
  misfits?: { profile: string; under: string }[];
  /** What an operator has let in, whatever it looks like. */
  admitted?: { classes: string[]; devices: string[] };
  /** For the learner's own predictions, as the gate last measured it. */
  calibration?: Calibration;
}

export function createReleases(): Releases {
  return { lastNumber: 0, profiles: [], personal: [] };
}

/** Drops every model, for a task whose inputs they no longer fit. The counter goes on. */
export function withdrawReleases(releases: Releases): void {
  Object.assign(releases, { profiles: [], personal: [], calibration: undefined });
}

export function recordOf({ profiles }: Releases, profile: string): ProfileRecord | undefined {
  return profiles.find(({ decision }) => decision.profile === profile);
}

/** By the latest decision, less what an operator has let in since. */
export function withheldClasses({ profiles, admitted }: Releases): { label: string; like: string }[] {
  return latestDecision(profiles)?.withheld?.classes.filter(({ label }) => !admitted?.classes.includes(label)) ?? [];
}

export function latestDecision(profiles: ProfileRecord[]): ProfileRecord['decision'] | undefined {
  return greatest(profiles, ({ decision }) => decision.learned)?.decision;
}

/** What a candidate has to beat. */
export function newestOf(record: ProfileRecord | undefined): SharedRelease | null {
  return record?.waiting ?? record?.trial?.release ?? record?.release ?? null;
}

/**
 * What a roll-back takes back, and what it goes to: the model that was current before. It passes over one only if that
 * has been rolled back since it was current.
 */
export function rollBackOf({ trial, release, past }: ProfileRecord): { from?: SharedRelease; to?: SharedRelease } {
  if (!release) return {};
  if (trial) return { from: trial.release, to: release };
  const isSound = ({ origin }: PastRelease, at: number): boolean =>
    origin !== release.origin &&
    !past.slice(at).some((later) => later.origin === origin && later.fate === 'rolledBack');
  return { from: release, to: past.findLast((each, at) => each.fate === 'replaced' && isSound(each, at)) };
}

/** The newest first. */
export function allOf({ waiting, trial, release, past }: ProfileRecord): SharedRelease[] {
  return [waiting, trial?.release, release, ...past].filter((each) => !!each).sort((a, b) => b.number - a.number);
}

/**
 * Gives a model the next number, or the one that it proposes if that is still free. A worker proposes one, and an
 * operator may take it before the worker is done.
 */
export function takeNumber(releases: Releases, model: { number: number; bytes: Uint8Array }, atMs: number): Release {
  const number = Math.max(releases.lastNumber + 1, model.number);
  releases.lastNumber = number;
  const { envelope, ...content } = decodeModel(model.bytes);
  const bytes =
    number === envelope.number ? model.bytes : encodeModel({ ...content, envelope: { ...envelope, number } });
  return { number, bytes, releasedAtMs: atMs };
}

/**
 * The one place that says which release a device should run. A personal one holds only while the release that it was
 * built on does: the profile's next has a higher number, so the device takes that anyway.
 */
export function releaseFor(
  releases: Releases,
  { name, shadow }: { name: string; shadow: { profile: string; personal: boolean } },
): Release | null {
  const record = recordOf(releases, shadow.profile);
  if (record?.trial?.canaries.includes(name)) return record.trial.release;
  const shared = record?.release ?? null;
  const own = shadow.personal ? personalRecordOf(releases, name) : undefined;
  return own?.release && own.decision.base === shared?.number ? own.release : shared;
}
