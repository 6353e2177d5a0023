// A release on trial: which devices try it, and what their experience says.

import crc32 from 'crc-32';
import { percent } from '../charts/numbers.ts';
import type { SharedRelease } from './releases.ts';
import type { Member } from './shadow.ts';

export interface CanaryPolicy {
  /** The share of the profile's online devices that tries a release first, unless `devices` names them. */
  share: number;
  devices?: string[];
  /** How many labelled examples the canaries must give, and how many points of accuracy the release may lose on them. */
  examples: number;
  maxDrop: number;
  /** How long they must run it, and how long they may fail to. */
  soakSeconds: number;
  confirmSeconds: number;
}

export interface Trial {
  release: SharedRelease;
  /** Empty until a device is online that can be one. */
  canaries: string[];
  /** Whether enough canaries run the release, and since when that has been so or not. Null before the first look. */
  confirmation: { holds: boolean; sinceMs: number } | null;
  /** The canaries' labelled examples, and how many of them this release and the profile's current one got right. */
  examples: number;
  hits: number;
  baselineHits: number;
}

export interface Finding {
  verdict: 'wait' | 'widen' | 'halt';
  reason: string;
}

export const CANARIES_MAX = 200;

/** Phones lose their signal, so a few silent canaries say nothing about a release. */
const QUORUM = 0.75;
const TAUGHT_LATELY_MS = 24 * 3_600_000;

export function createTrial(release: SharedRelease): Trial {
  return { release, canaries: [], confirmation: null, examples: 0, hits: 0, baselineHits: 0 };
}

/**
 * Chooses among the devices that took the current release, so that a refusal is about the new one. Those that give labels
 * come first. Canaries that go silent are not replaced, or a release that crashes devices would work through the fleet.
 */
export function chooseCanaries(
  members: Member[],
  { share, devices }: CanaryPolicy,
  { number, current, nowMs }: { number: number; current: number; nowMs: number },
): string[] {
  const online = members.filter(({ shadow }) => shadow.online);
  const able = online.filter(({ shadow }) => (shadow.running ?? 0) >= current);
  if (devices) return able.map(({ name }) => name).filter((name) => devices.includes(name));
  return able
    .map(({ name, shadow: { taught } }) => ({
      name,
      isMute: taught === null || nowMs - taught.atMs > TAUGHT_LATELY_MS,
      // A checksum is linear, so the second is taken of the first one's digits: each release then draws afresh.
      lot: crc32.str(`${crc32.str(`${number}/${name}`)}`),
    }))
    .sort((a, b) => Number(a.isMute) - Number(b.isMute) || a.lot - b.lot)
    .slice(0, Math.min(CANARIES_MAX, Math.ceil(share * online.length)))
    .map(({ name }) => name);
}

export function confirmedAmong(canaries: Member[], { release }: Trial): Member[] {
  return canaries.filter(({ shadow }) => shadow.online && shadow.running === release.number);
}

export function noteConfirmation(trial: Trial, canaries: Member[], nowMs: number): void {
  if (trial.canaries.length === 0) return;
  const holds = confirmedAmong(canaries, trial).length >= QUORUM * trial.canaries.length;
  const before = trial.confirmation;
  // The wall clock may have been set back.
  trial.confirmation = { holds, sinceMs: before?.holds === holds ? Math.min(before.sinceMs, nowMs) : nowMs };
}

export function judge(trial: Trial, canaries: Member[], policy: CanaryPolicy, nowMs: number): Finding {
  const { release, confirmation, examples, hits, baselineHits } = trial;
  if (!confirmation) return { verdict: 'wait', reason: 'waiting for canaries to come online' };
  const refuser = canaries.find(({ shadow }) => shadow.refusal?.number === release.number);
  if (refuser) return { verdict: 'halt', reason: `${refuser.name} refused it: ${refuser.shadow.refusal?.reason}` };

  const scores = `${percent(hits / examples)} against ${percent(baselineHits / examples)} on ${examples} labelled examples`;
  const isMeasured = policy.examples > 0 && examples >= policy.examples;
  if (isMeasured && 100 * (baselineHits - hits) > policy.maxDrop * examples) {
    return { verdict: 'halt', reason: `it scored ${scores} from canaries` };
  }

  const seconds = (nowMs - confirmation.sinceMs) / 1000;
  const running = `${confirmedAmong(canaries, trial).length} of ${trial.canaries.length} canaries run it`;
  if (!confirmation.holds) {
    return seconds < policy.confirmSeconds
      ? { verdict: 'wait', reason: running }
      : { verdict: 'halt', reason: `only ${running} after ${policy.confirmSeconds} s` };
  }
  if (examples < policy.examples) {
    return { verdict: 'wait', reason: `${running}, and gave ${examples} of ${policy.examples} labelled examples` };
  }
  if (seconds < policy.soakSeconds)
    return { verdict: 'wait', reason: `${running}, not yet for ${policy.soakSeconds} s` };
  return { verdict: 'widen', reason: isMeasured ? `${running}, and it scored ${scores}` : running };
}
