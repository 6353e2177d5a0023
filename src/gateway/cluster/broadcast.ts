// Broadcast state: what a task's learner and its partitions tell each other, apart from the logs. Only the latest of each matters.
import type { Releases } from '../../fleet/releases.ts';
import { restoreLearner } from '../../learn/create.ts';
import { type LearnerSnapshot, withFewerExamples } from '../../learn/learner.ts';
import type { Models } from '../../pipeline/predictor.ts';
import type { IngestStatus } from '../../pipeline/status.ts';
import type { Task } from '../../pipeline/task.ts';
import { OFF_THREAD } from '../../pipeline/training/trainer.ts';
import type { RefusalReport } from '../../protocol/api.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import { packValue } from '../../store/table.ts';
import type { Cluster } from './connection.ts';
import { type Assignment, keyOf } from './names.ts';

/** From the learner: what a partition needs in order to predict. */
interface Snapshot {
  learner: LearnerSnapshot;
  learned: number;
  releases: Releases;
}

/** From a partition, in the key-value store. All that came of the entries up to `position` has reached the learner's log. */
export interface Progress extends IngestStatus {
  position: number;
  /** Frames that wait for stragglers. */
  held: number;
  wanted: WantedMessage['windows'];
  refusals: RefusalReport[];
}

/** Says that there is another snapshot, and where. Reading an object costs the servers a consumer, so only a large one is one. */
interface Notice {
  position: number;
  store: 'records' | 'objects';
}

const RECORD_BYTES_MAX = 2 ** 20;

/** Gives the job that shares the learner's snapshot if it has changed. */
export function snapshotSharer(cluster: Cluster, task: Task): () => Promise<void> {
  const name = `snapshot.${task.plan.name}`;
  let shared: number | undefined;
  return async () => {
    const { position } = task.time;
    if (position === shared) return;
    const snapshot = snapshotOf(task);
    const notice: Notice = { position, store: packValue(snapshot).length <= RECORD_BYTES_MAX ? 'records' : 'objects' };
    await cluster[notice.store].put(name, snapshot);
    await cluster.records.put(`${name}.notice`, notice);
    shared = position;
  };
}

/** Gives the job that keeps a partition's `models` at the latest snapshot. */
export function snapshotFollower({ records, objects }: Cluster, task: string, models: Models): () => Promise<void> {
  const name = `snapshot.${task}`;
  let adopted = 0;
  return async () => {
    const { value: notice, revision } = await records.get<Notice>(`${name}.notice`);
    if (!notice || revision === adopted) return;
    const snapshot =
      notice.store === 'objects' ? await objects.get<Snapshot>(name) : (await records.get<Snapshot>(name)).value;
    if (snapshot) Object.assign(models, snapshot, { learner: restoreLearner(snapshot.learner, OFF_THREAD) });
    adopted = revision;
  };
}

export function progressKey(assignment: Assignment): string {
  return `progress.${keyOf(assignment)}`;
}

function snapshotOf({ trainer, releases }: Task): Snapshot {
  return {
    // A class exists for as long as it has an example.
    learner: withFewerExamples(trainer.learner.snapshot(), 1),
    learned: trainer.learned,
    releases: { ...releases, profiles: releases.profiles.map((record) => ({ ...record, waiting: null, past: [] })) },
  };
}
