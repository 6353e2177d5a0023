// Makes the streams that are the assignments' logs. JetStream reserves each one's whole size at once.
import { randomUUID } from 'node:crypto';
import { DiscardPolicy, JetStreamApiError } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import { type Cluster, settle } from './connection.ts';
import type { Assignment } from './names.ts';

const MEGABYTE = 2 ** 20;
/** Room for two of the largest entries. */
const LOG_MEGABYTES_MIN = 16;
/** JetStream's codes for "no suitable peers", "insufficient resources" and "insufficient storage". */
const NO_ROOM = [10_005, 10_023, 10_047];

/** A task's share goes in equal parts to its partitions and its learner. A full log takes no more, and loses nothing. */
export function bytesOfLog(taskMegabytes: number, partitions: number): number {
  return Math.max(LOG_MEGABYTES_MIN, Math.floor(taskMegabytes / (partitions + 1))) * MEGABYTE;
}

/** One that exists stays as it is, since an operator may have given it more room. */
export async function createLogs(cluster: Cluster, assignments: readonly Assignment[], bytes: number): Promise<void> {
  const { streams, names } = cluster;
  const outcomes = await Promise.all(
    assignments.map((assignment) => settle(() => createLog(cluster, assignment, bytes))),
  );
  if (!outcomes.includes('no room')) return;

  // They would keep their size, and so take the room of the smaller ones that the operator asks for next.
  const made = assignments.filter((_, at) => outcomes[at] === 'made').map((assignment) => names.stream(assignment));
  for (const name of made) if ((await streams.info(name)).state.last_seq === 0) await streams.delete(name);
  const count = outcomes.filter((outcome) => outcome !== 'found').length;
  throw new Error(
    `JetStream has no room for the tasks' logs: ${count} of ${bytes / MEGABYTE} MB need ${(count * bytes) / MEGABYTE} MB on each ` +
      'server. Free that much on their disks, raise their max_file_store, or lower "limits.logMegabytes"',
  );
}

async function createLog(
  cluster: Cluster,
  assignment: Assignment,
  bytes: number,
): Promise<'found' | 'made' | 'no room'> {
  const { streams, names, replicas } = cluster;
  const name = names.stream(assignment);
  if (await streams.info(name).catch(() => undefined)) return 'found';
  const config = {
    name,
    subjects: [`${names.log(assignment)}.>`],
    num_replicas: replicas,
    max_bytes: bytes,
    discard: DiscardPolicy.New,
    duplicate_window: nanos(120_000),
  };
  const fits = (): Promise<boolean> =>
    streams
      .add(config)
      .then(Boolean, (error) =>
        error instanceof JetStreamApiError && NO_ROOM.includes(error.code) ? false : Promise.reject(error),
      );
  if (await fits()) return 'made';
  // The same codes come while servers are missing, but then a stream of no size is refused too.
  const probe = `${name}-probe-${randomUUID()}`;
  await streams.add({ name: probe, num_replicas: replicas, max_bytes: 1 });
  await streams.delete(probe);
  return (await fits()) ? 'made' : 'no room';
}
