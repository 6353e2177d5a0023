import { sum } from 'd3-array';
import { summariseFleet } from '../fleet/shadow.ts';
import type { Counters } from '../protocol/messages.ts';
import type { RecordingsStatus } from '../protocol/recordings.ts';
import type { StatusMessage, Warning } from '../protocol/status.ts';
import { totalOf } from './ingest/counters.ts';
import { CHUNK_BYTES } from './ingest/recordings/recordings.ts';
import type { TaskPlan } from './plan.ts';
import { unevaluated } from './release/candidates.ts';
import { formatWarnings } from './release/formats.ts';
import { wearersBehind } from './release/personal.ts';
import { profileStatus } from './release/status.ts';
import type { Task } from './task.ts';
import { driftStatus } from './training/drift.ts';

export interface IngestStatus {
  counters: Counters;
  recordings?: RecordingsStatus;
}

/** A limit that was raised has room again, and its warning goes. */
const FULL_SHARE = 0.5;

/**
 * `inFlight` is what the task cannot see for itself: messages still in the log, and releases not yet published.
 * `elsewhere` are a cluster's partitions.
 */
export function statusOf(
  task: Task,
  inFlight: number,
  elsewhere: IngestStatus[] = [],
): Omit<StatusMessage, 'online' | 'publicKey'> {
  const { ingest, trainer, manager, devices, releases, plan } = task;
  const kept = [ingest.recordings.status, ...elsewhere.flatMap(({ recordings }) => recordings ?? [])];
  const total = (key: keyof RecordingsStatus): number => sum(kept, (status) => status[key]);
  const recordings = {
    labelledBytes: total('labelledBytes'),
    unlabelledBytes: total('unlabelledBytes'),
    droppedBytes: total('droppedBytes'),
  };
  const profiles = plan.profiles.map((profile) => [profile.name, profileStatus(manager, profile)] as const);
  return {
    ...totalOf([ingest.counters, ...elsewhere.map(({ counters }) => counters)]),
    learned: trainer.learned,
    pending:
      inFlight +
      devices.held +
      wearersBehind(manager).length +
      Math.max(...plan.profiles.map((profile) => unevaluated(manager, profile))),
    releases: Object.fromEntries(profiles.flatMap(([name, { release }]) => (release ? [[name, release]] : []))),
    classes: Object.fromEntries(trainer.classCounts),
    remembered: trainer.rememberedCount,
    ...(plan.recordings && { recordings }),
    profiles: Object.fromEntries(profiles),
    devices: summariseFleet(devices.all(), releases),
    drift: driftStatus(trainer.drift),
    warnings: [...formatWarnings(manager), ...recordingWarnings(plan, recordings)],
  };
}

function recordingWarnings({ recordings }: TaskPlan, { labelledBytes, droppedBytes }: RecordingsStatus): Warning[] {
  if (!recordings || droppedBytes === 0) return [];
  if (labelledBytes + CHUNK_BYTES < FULL_SHARE * recordings.megabytes * 2 ** 20) return [];
  const message =
    `labelled recordings fill their ${recordings.megabytes} MB, so the oldest of the largest classes give way. Their ` +
    'examples stay, but cannot be exported or cut again. Raise "recordings.megabytes" to keep more';
  return [{ code: 'recordings-full', message, count: Math.ceil(droppedBytes / 2 ** 20) }];
}
