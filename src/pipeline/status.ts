import { groups, rollup, sum } from 'd3-array';
import { summariseFleet } from '../fleet/shadow.ts';
import type { Counters } from '../protocol/messages.ts';
import type { RecordingsStatus } from '../protocol/recordings.ts';
import { quote } from '../protocol/refusal.ts';
import { type StatusMessage, WARNINGS_OF_A_KIND_MAX, type Warning } from '../protocol/status.ts';
import { totalOf } from './ingest/counters.ts';
import type { Ingest } from './ingest/ingest.ts';
import { CHUNK_BYTES } from './ingest/recordings/recordings.ts';
import { troubleWarnings } from './ingest/troubles.ts';
import type { TaskPlan } from './plan.ts';
import { admissionWarnings } from './release/admission.ts';
import { unevaluated } from './release/candidates.ts';
import { formatWarnings } from './release/formats.ts';
import { wearersBehind } from './release/personal.ts';
import { profileStatus } from './release/status.ts';
import type { Task } from './task.ts';
import { driftStatus } from './training/drift.ts';

/** A cluster's worker of an earlier release tells only its counters. */
export interface IngestStatus extends Partial<Pick<StatusMessage, 'recordings' | 'used' | 'unused' | 'warnings'>> {
  counters: Counters;
}

export function ingestStatusOf(ingest: Ingest): IngestStatus {
  const { counters, recordings } = ingest;
  const { used, unused } = counters;
  return {
    counters: totalOf([counters]),
    used,
    unused: { ...unused },
    recordings: recordings.status,
    warnings: troubleWarnings(ingest),
  };
}

/** A limit that was raised has room again, and its warning goes. */
const FULL_SHARE = 0.5;
const EVICTION_SHOWN_MS = 3_600_000;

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
  const ingests = [ingestStatusOf(ingest), ...elsewhere];
  const kept = ingests.flatMap(({ recordings }) => recordings ?? []);
  const total = (key: keyof RecordingsStatus): number => sum(kept, (status) => status[key]);
  const recordings = {
    labelledBytes: total('labelledBytes'),
    unlabelledBytes: total('unlabelledBytes'),
    droppedBytes: total('droppedBytes'),
  };
  const profiles = plan.profiles.map((profile) => [profile.name, profileStatus(manager, profile)] as const);
  return {
    ...totalOf(ingests.map(({ counters }) => counters)),
    learned: trainer.learned,
    pending:
      inFlight +
      devices.held +
      ingest.history.outbox.waiting.length +
      wearersBehind(manager).length +
      Math.max(...plan.profiles.map((profile) => unevaluated(manager, profile))),
    releases: Object.fromEntries(profiles.flatMap(([name, { release }]) => (release ? [[name, release]] : []))),
    classes: Object.fromEntries(trainer.classCounts),
    remembered: trainer.rememberedCount,
    ...(plan.recordings && { recordings }),
    profiles: Object.fromEntries(profiles),
    devices: summariseFleet(devices.all(), releases),
    drift: driftStatus(trainer.drift),
    used: sum(ingests, ({ used }) => used),
    unused: Object.fromEntries(
      rollup(
        ingests.flatMap(({ unused = {} }) => Object.entries(unused)),
        (counts) => sum(counts, ([, count]) => count),
        ([reason]) => reason,
      ),
    ),
    warnings: bounded([
      ...ingests.flatMap(({ warnings = [] }) => warnings),
      ...admissionWarnings(manager),
      ...evictionWarnings(ingest),
      ...formatWarnings(manager),
      ...recordingWarnings(plan, recordings),
    ]),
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

function evictionWarnings({ counters: { evicted }, time }: Ingest): Warning[] {
  if (!evicted || time.nowMs - evicted.atMs > EVICTION_SHOWN_MS) return [];
  const message =
    `the places for classes ran out, so ${evicted.count} that were in no release, such as ${quote(evicted.latest)}, have ` +
    'lost their labels. Look for a device that sends a new label each time';
  return [{ code: 'stray-classes', message, count: evicted.count }];
}

function bounded(warnings: Warning[]): Warning[] {
  return groups(warnings, ({ code }) => code).flatMap(([, some]) => some.slice(0, WARNINGS_OF_A_KIND_MAX));
}
