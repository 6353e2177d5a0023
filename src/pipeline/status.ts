import { summariseFleet } from '../fleet/shadow.ts';
import type { Counters } from '../protocol/messages.ts';
import type { StatusMessage } from '../protocol/status.ts';
import { totalOf } from './ingest/counters.ts';
import { unevaluated } from './release/candidates.ts';
import { formatWarnings } from './release/formats.ts';
import { wearersBehind } from './release/personal.ts';
import { profileStatus } from './release/status.ts';
import type { Task } from './task.ts';
import { driftStatus } from './training/drift.ts';

/**
 * `inFlight` is what the task cannot see for itself: messages still in the log, and releases not yet published.
 * `elsewhere` are the counters of a cluster's partitions.
 */
export function statusOf(
  task: Task,
  inFlight: number,
  elsewhere: Counters[] = [],
): Omit<StatusMessage, 'online' | 'publicKey'> {
  const { ingest, trainer, manager, devices, releases, plan } = task;
  const profiles = plan.profiles.map((profile) => [profile.name, profileStatus(manager, profile)] as const);
  return {
    ...totalOf([ingest.counters, ...elsewhere]),
    learned: trainer.learned,
    pending:
      inFlight +
      devices.held +
      wearersBehind(manager).length +
      Math.max(...plan.profiles.map((profile) => unevaluated(manager, profile))),
    releases: Object.fromEntries(profiles.flatMap(([name, { release }]) => (release ? [[name, release]] : []))),
    classes: Object.fromEntries(trainer.classCounts),
    profiles: Object.fromEntries(profiles),
    devices: summariseFleet(devices.all(), releases),
    drift: driftStatus(trainer.drift),
    warnings: formatWarnings(manager),
  };
}
