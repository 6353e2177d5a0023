// A worker as a task's learner: it does all that a single gateway does, but for ingest.
import { concatMap, ignoreElements, merge } from 'rxjs';
import { ofType } from '../../pipeline/stages.ts';
import { encode } from '../../protocol/encoding.ts';
import { topicOf } from '../../protocol/topics.ts';
import { taskRoutes } from '../api/task-routes.ts';
import type { GatewayContext } from '../assembly.ts';
import type { Settings } from '../config/config.ts';
import type { Login } from '../network/login.ts';
import { Runner } from '../runtime/runner.ts';
import { publishOver } from '../service/occurrences.ts';
import { ServedTask } from '../service/served-task.ts';
import { publishOffline, serveTask } from '../service/service.ts';
import type { Signer } from '../state/keys.ts';
import { loadTask } from '../state/plans.ts';
import { warmStart } from '../state/warm-start.ts';
import { snapshotSharer } from './broadcast.ts';
import { persist } from './connection.ts';
import { every } from './every.ts';
import { LearnerLink } from './link.ts';
import { RemotePartitions } from './partitions.ts';
import { answerPublications, answerRequests } from './relay.ts';
import type { Lease, StreamLog } from './stream-log.ts';

export interface WorkerContext extends GatewayContext {
  signer: Signer;
  broker: Pick<Login, 'options'> & { url?: string };
}

const LAG_MS = 500;
const STATUS_MS = 10_000;
const SNAPSHOT_MS = 1000;

export async function serveLearner(
  lease: Lease,
  log: StreamLog,
  plan: Settings['tasks'][number],
  context: WorkerContext,
): Promise<void> {
  const { cluster, checkpoints, leaving } = lease;
  const { logger } = cluster;
  const task = loadTask(checkpoints.store, plan);
  if (plan.start && checkpoints.position === 0 && task.learned === 0) {
    await warmStart(task, plan.start, logger);
    await (await checkpoints.save(0, () => task.save())).committed;
  }
  const runner = new Runner(log);
  const partitions = new RemotePartitions(lease, task.ingest.shape);
  const served = new ServedTask(task, { ...context, runner, partitions });
  await persist(() => partitions.measureLag(log), leaving);
  const following = runner.run();
  // The rest of the log is folded before anything is published, or an older release would be.
  const isCurrent = await Promise.race([
    runner.folded().then(
      () => true,
      () => false,
    ),
    following,
  ]);
  if (!isCurrent) return following;

  const link = new LearnerLink(cluster, plan.name, context.broker);
  const serving = { ...context, address: cluster.names.address(plan.name), link };
  const running = merge(
    serveTask(served, serving),
    answerRequests(cluster, plan.name, taskRoutes(served, context)),
    answerPublications(cluster, plan.name, (publication) => publishOver(link, serving.address, publication)),
    served.outputs$.pipe(
      ofType('moved'),
      concatMap(() => partitions.noteNumber(task.releases.lastNumber)),
      ignoreElements(),
    ),
    every(LAG_MS, () => partitions.measureLag(log)),
    // The will of a machine that died may be published long after this learner has taken over.
    every(STATUS_MS, () => link.retain(topicOf(serving.address, 'status'), encode(served.status(), 'json'))),
    every(SNAPSHOT_MS, snapshotSharer(cluster, task)),
  ).subscribe({ next: context.announce, error: (error) => lease.abandon(error) });
  try {
    await following;
    if (!lease.lost.aborted) await publishOffline(served, serving);
  } finally {
    running.unsubscribe();
    await link.close();
  }
}
