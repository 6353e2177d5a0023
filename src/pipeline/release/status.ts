import { confirmedAmong, judge, type Trial } from '../../fleet/canaries.ts';
import { builtOn } from '../../fleet/personal.ts';
import { type ProfileRecord, recordOf } from '../../fleet/releases.ts';
import { canariesOf } from '../../fleet/rollout.ts';
import { featureNames } from '../../model/inputs.ts';
import type { ProfileStatus, TrialStatus } from '../../protocol/status.ts';
import type { Profile } from '../plan.ts';
import { modelOf } from '../running.ts';
import type { ReleaseManager } from './manager.ts';
export function profileStatus(manager: ReleaseManager, profile: Profile): ProfileStatus {
  const record = recordOf(manager.releases, profile.name);
  if (!record) return { reason: 'waiting for examples of two classes', ...(profile.personal && { personal: 0 }) };
  const { decision, release, waiting, trial, paused } = record;
  const status: ProfileStatus = {
    reason: reasonOf(record),
    ...(waiting && { waiting: waiting.number }),
    ...(trial && { canary: trialStatus(manager, profile, trial) }),
    ...(paused !== null && { paused }),
    ...(profile.personal && { personal: builtOn(manager.releases, release?.number).length }),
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

/** Later candidates are judged against a release that waits, so their failure is not why the devices get nothing. */
function reasonOf({ decision, waiting, trial }: ProfileRecord): string {
  if (!waiting || decision.stuck || decision.reason === waiting.reason) return decision.reason;
  return `release ${waiting.number} awaits ${trial ? 'its turn' : 'approval'}: ${waiting.reason}`;
}

function trialStatus(
  { inputs: { devices }, time: { nowMs } }: ReleaseManager,
  { rollout }: Profile,
  trial: Trial,
): TrialStatus {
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
