import { sum } from 'd3-array';
import type { Edit } from '../../pipeline/ingest/edits.ts';
import type { RecordingViews } from '../../pipeline/ingest/recordings/views.ts';
import { WANTED_MAX } from '../../pipeline/ingest/wanted.ts';
import type { IngestStatus } from '../../pipeline/status.ts';
import type { RefusalReport } from '../../protocol/api.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import { parseMessage, readPayload, type SampleShape } from '../../protocol/parse.ts';
import { MessageError } from '../../protocol/refusal.ts';
import { isName, NAME_RULE } from '../../protocol/topics.ts';
import type { Partitions } from '../service/served-task.ts';
import { type Progress, progressKey } from './broadcast.ts';
import { persist } from './connection.ts';
import type { Assignment } from './names.ts';
import { askView } from './relay.ts';
import { appendTo, endOf } from './stream.ts';
import type { Lease, StreamLog } from './stream-log.ts';

/** A task's partitions, as its learner sees them. */
export class RemotePartitions implements Partitions {
  lag = 0;
  readonly #lease: Lease;
  readonly #shape: SampleShape;
  readonly #partitions: Assignment[];
  #progress: Progress[] = [];

  constructor(lease: Lease, shape: SampleShape) {
    this.#lease = lease;
    this.#shape = shape;
    this.#partitions = Array.from({ length: lease.cluster.partitions }, (_, partition) => ({
      ...lease.assignment,
      partition,
    }));
  }

  /** Asks in the order that work flows, so that none of it is missed on its way from one log to the next. */
  async measureLag(own: StreamLog): Promise<void> {
    const { cluster, assignment } = this.#lease;
    const found = await Promise.all(
      this.#partitions.map(async (partition) => ({
        end: await endOf(cluster, partition),
        progress: (await cluster.records.get<Progress>(progressKey(partition))).value,
      })),
    );
    own.end = await endOf(cluster, assignment);
    this.#progress = found.flatMap(({ progress }) => progress ?? []);
    this.lag = sum(found, ({ end, progress }) => Math.max(0, end - (progress?.position ?? 0)) + (progress?.held ?? 0));
  }

  get refusals(): RefusalReport[] {
    return this.#progress.flatMap(({ refusals }) => refusals).sort((a, b) => a.atMs - b.atMs);
  }

  get statuses(): IngestStatus[] {
    return this.#progress;
  }

  view(name: keyof RecordingViews, query: object): Promise<unknown[]> {
    return Promise.all(this.#partitions.map((partition) => askView(this.#lease.cluster, partition, name, query)));
  }

  /** Each partition's first, then each one's second, and so on. */
  wanted(): WantedMessage {
    const ranks = Array.from({ length: WANTED_MAX }, (_, rank) =>
      this.#progress.flatMap(({ wanted }) => wanted[rank] ?? []),
    );
    return { windows: ranks.flat().slice(0, WANTED_MAX) };
  }

  edit(command: Edit): Promise<unknown> {
    const { cluster, lost } = this.#lease;
    return Promise.all(
      this.#partitions.map((partition) => appendTo(cluster, partition, { type: 'command', command }, lost)),
    );
  }

  /** It goes the way of the device's own labels, since only the servers know its partition. */
  async label(device: string, payload: Uint8Array): Promise<void> {
    const { jetstream, names } = this.#lease.cluster;
    if (!isName(device) || device.includes('.'))
      throw new MessageError('topic', `a device's name is ${NAME_RULE}, and here without "."`);
    parseMessage('labels', readPayload(payload), this.#shape);
    await jetstream.publish(names.labels(this.#lease.assignment.task, device), payload);
  }

  /** By compare-and-set, so that numbers rise even if the learner's own state were lost. */
  claimNumber(atLeast: number): Promise<number> {
    return this.#changeCounter((last) => Math.max(last + 1, atLeast));
  }

  /** The fold numbers roll-backs and pins by itself, and the shared counter follows. */
  noteNumber(number: number): Promise<number> {
    return this.#changeCounter((last) => Math.max(last, number));
  }

  #changeCounter(next: (last: number) => number): Promise<number> {
    const { cluster, lost } = this.#lease;
    return persist(
      () => cluster.records.change<number>(`number.${this.#lease.assignment.task}`, (last = 0) => next(last)),
      lost,
    );
  }
}
