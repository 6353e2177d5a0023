// A worker in a learner's seat: it does for the task all that a single gateway does, but for the per-device half.
import { concatMap, ignoreElements, merge } from 'rxjs';
import { ofType } from '../../pipeline/stages.ts';
import { encode } from '../../protocol/encoding.ts';
import { topicOf } from '../../protocol/topics.ts';
import { deskOf, taskRoutes } from '../api/task-routes.ts';
import type { JobThread } from '../compaction/job-thread.ts';
import type { Settings } from '../config/config.ts';
import type { Login } from '../network/login.ts';
import { type Announcement, sayGoodbye, serveTask } from '../service/service.ts';
import { giveHeadStart } from '../state/warm-start.ts';
import type { Signer } from '../state/keys.ts';
import { loadTask } from '../state/plans.ts';
import { snapshotSharer } from './broadcast.ts';
import { persist } from './connection.ts';
import { every } from './every.ts';
import { LearnerLink } from './link.ts';
import { answerRequests } from './relay.ts';
import { SpreadTask } from './partitions.ts';
import { StreamJournal, type Tenure } from './stream-log.ts';

/** What a worker lends to each of its learners. */
export interface Equipment {
  signer: Signer;
  compactor: JobThread;
  sweeper: JobThread;
  broker: Pick<Login, 'options'> & { url?: string };
  announce(news: Announcement): void;
}

const CENSUS_MS = 500;
const STATUS_MS = 10_000;
const SNAPSHOT_MS = 1000;

export async function serveLearner(
  tenure: Tenure,
  plan: Settings['tasks'][number],
  equipment: Equipment,
): Promise<void> {
  const { cluster, checkpoints, leaving } = tenure;
  const { logger } = cluster;
  const task = loadTask(checkpoints.store, plan);
  if (plan.start && checkpoints.position === 0 && task.schooling.learned === 0) {
    await giveHeadStart(task, plan.start, logger);
    await (await checkpoints.save(0, () => task.save())).committed;
  }
  const journal = new StreamJournal(tenure);
  const served = new SpreadTask(task, journal, equipment.signer, tenure);
  await persist(() => served.takeCensus(), leaving);
  const following = journal.follow(task);
  // The rest of the log is folded before anything is published, or an older release would be.
  const isCurrent = await Promise.race([
    journal.folded(journal.end).then(
      () => true,
      () => false,
    ),
    following,
  ]);
  if (!isCurrent) return following;

  const link = new LearnerLink(cluster, plan.name, equipment.broker);
  const around = { address: cluster.names.address(plan.name), link, compactor: equipment.compactor, logger };
  const desk = deskOf(served, equipment.sweeper);
  const running = merge(
    serveTask(served, around),
    answerRequests(cluster, plan.name, taskRoutes(desk, logger)),
    served.outputs$.pipe(
      ofType('moved'),
      concatMap(() => served.noteNumber()),
      ignoreElements(),
    ),
    every(CENSUS_MS, async () => {
      await served.takeCensus();
      desk.lookout.refusals.splice(0, Infinity, ...served.refusals);
    }),
    // The will of a machine that died may be published long after this learner has taken over.
    every(STATUS_MS, () => link.retain(topicOf(around.address, 'status'), encode(served.status(), 'json'))),
    every(SNAPSHOT_MS, snapshotSharer(cluster, task)),
  ).subscribe({ next: equipment.announce, error: (error) => tenure.abandon(error) });
  try {
    await following;
    if (!tenure.lost.aborted) await sayGoodbye(served, around);
  } finally {
    running.unsubscribe();
    await link.close();
  }
}
