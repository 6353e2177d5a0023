// A task's releases and devices, as the API tells of them.
import {
  allOf,
  type ProfileRecord,
  recordOf,
  releaseFor,
  rollBackOf,
  type SharedRelease,
} from '../../fleet/releases.ts';
import type { Member } from '../../fleet/shadow.ts';
import { featureCountOf } from '../../model/inputs.ts';
import { modelOf } from '../../pipeline/running.ts';
import type { Task } from '../../pipeline/task.ts';
import type { DeviceReport, ReleaseReport } from '../../protocol/api.ts';

/** The newest first. `running` counts devices by release number. */
export function reportReleases({ releases }: Task, running: Record<string, number>): ReleaseReport[] {
  const reports = releases.profiles.flatMap((record) =>
    allOf(record).map((release): ReleaseReport => {
      const { number, origin, releasedAtMs, reason, score, bytes } = release;
      const { inputs, classes } = modelOf(release);
      const { from, to } = rollBackOf(record);
      return {
        profile: record.decision.profile,
        number,
        stage: stageOf(record, release),
        origin,
        atMs: releasedAtMs,
        reason,
        score,
        bytes: bytes.length,
        features: featureCountOf(inputs),
        classes,
        running: running[number] ?? 0,
        ...(release === from && to && { rollsBackTo: to.number }),
      };
    }),
  );
  return reports.sort((a, b) => b.number - a.number);
}

function stageOf({ waiting, trial, past }: ProfileRecord, release: SharedRelease): ReleaseReport['stage'] {
  if (release === waiting) return 'waiting';
  if (release === trial?.release) return 'canary';
  return past.find((each) => each === release)?.fate ?? 'current';
}

export function reportDevice(
  { releases }: Task,
  device: Member & { heardAtMs: number },
  latest?: { label: string; atMs: number },
): DeviceReport {
  const { profile, online, hasSpoken, running, refusal, predicted } = device.shadow;
  const due = releaseFor(releases, device);
  // A canary is offered its profile's older release whenever it connects, and is right to refuse that.
  const matters = refusal && running !== due?.number && (refusal.number ?? due?.number) === due?.number;
  return {
    name: device.name,
    profile,
    online: hasSpoken ? online : null,
    lastSeenMs: device.heardAtMs || null,
    running,
    due: due?.number ?? null,
    canary: due !== null && due === recordOf(releases, profile)?.trial?.release,
    refusal: matters ? refusal.reason : null,
    predicted: latest?.label ?? predicted,
    predictedAtMs: latest?.atMs ?? null,
  };
}
