import { confirmedAmong, judge, type Trial } from '../fleet/canaries.ts';
import { builtOn } from '../fleet/personal.ts';
import { recordOf } from '../fleet/releases.ts';
import { canariesOf } from '../fleet/rollout.ts';
import { summariseFleet } from '../fleet/shadow.ts';
import { featureNames } from '../model/inputs.ts';
import type { ProfileStatus, StatusMessage, TrialStatus } from '../protocol/status.ts';
import { driftStatus } from './training/drift.ts';
import { formatWarnings } from './release/formats.ts';
import { unweighedWearers } from './release/personal.ts';
import type { Profile } from './plan.ts';
import { modelOf } from './running.ts';
import { countersOf } from './ingest/counters.ts';
import type { Task } from './task.ts';
import { unweighed } from './release/candidates.ts';

/** `inFlight` is what the task cannot see for itself: messages still in the log, and releases not yet published. */
export function statusOf(task: Task, inFlight: number): Omit<StatusMessage, 'online' | 'publicKey'> {
  const { tally, schooling, devices, releases, plan } = task;
  const profiles = plan.profiles.map((profile) => [profile.name, profileStatus(task, profile)] as const);
  return {
    ...countersOf(tally),
    learned: schooling.learned,
    pending:
      inFlight +
      devices.held +
      unweighedWearers(task).length +
      Math.max(...plan.profiles.map((profile) => unweighed(task, profile))),
    releases: Object.fromEntries(profiles.flatMap(([name, { release }]) => (release ? [[name, release]] : []))),
    classes: Object.fromEntries(schooling.classCounts),
    profiles: Object.fromEntries(profiles),
    devices: summariseFleet(devices.all(), releases),
    drift: driftStatus(schooling.drift),
    warnings: formatWarnings(task),
  };
}

function profileStatus(task: Task, profile: Profile): ProfileStatus {
  const record = recordOf(task.releases, profile.name);
  if (!record) return { reason: 'waiting for examples of two classes', ...(profile.personal && { personal: 0 }) };
  const { decision, release, waiting, trial, paused } = record;
  const status: ProfileStatus = {
    reason: decision.reason,
    ...(waiting && { waiting: waiting.number }),
    ...(trial && { canary: trialStatus(task, profile, trial) }),
    ...(paused !== null && { paused }),
    ...(profile.personal && { personal: builtOn(task.releases, release?.number).length }),
  };
  if (!release) return status;
  const { format, inputs, classes } = modelOf(release);
  return {
    ...status,
    release: release.number,
    format,
    bytes: release.bytes.length,
    features: featureNames(inputs),
    classes,
    score: release.score,
    ...(decision.newDeviceScore !== undefined && { newDeviceScore: decision.newDeviceScore }),
    unvalidated: release.unvalidated,
    disputed: decision.disputed,
  };
}

function trialStatus({ devices, nowMs }: Task, { rollout }: Profile, trial: Trial): TrialStatus {
  const { release, examples, hits, baselineHits } = trial;
  const canaries = canariesOf(trial, devices);
  return {
    release: release.number,
    reason: rollout.canary ? judge(trial, canaries, rollout.canary, nowMs).reason : 'about to widen',
    devices: trial.canaries.length,
    confirmed: confirmedAmong(canaries, trial).length,
    examples,
    accuracy: examples > 0 ? hits / examples : null,
    baseline: examples > 0 ? baselineHits / examples : null,
  };
}
