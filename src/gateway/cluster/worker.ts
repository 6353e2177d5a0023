// A gateway as one of a cluster's workers. Its state folder holds nothing that the cluster needs.
import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { NatsConnection } from '@nats-io/transport-node';
import { lockFolder } from '../../store/lock.ts';
import type { Assembly, GatewayContext } from '../assembly.ts';
import type { Settings } from '../config/config.ts';
import type { Lifetime } from '../lifetime.ts';
import { type Login, readLogin } from '../network/login.ts';
import { openPorts } from '../network/network.ts';
import { temporaryFolder } from '../state/open.ts';
import { agreeOnKey, agreeOnTasks, checkFit } from './agreement.ts';
import { Checkpoints } from './checkpoints.ts';
import { connectNats, openCluster } from './connection.ts';
import { serveLearner } from './learner.ts';
import { Leases, type Work } from './leases.ts';
import { bytesOfLog, createLogs } from './logs.ts';
import { type Assignment, SCRATCH_FOLDER } from './names.ts';
import { servePartition } from './partition.ts';
import { remoteTask } from './relay.ts';
import { type Lease, StreamLog } from './stream-log.ts';

export async function assembleWorker(
  settings: Settings,
  servers: string[],
  context: GatewayContext,
): Promise<Assembly> {
  const { lifetime, logger } = context;
  const { tasks, prefix, broker, brokerLogin = {} } = settings;
  checkFit(settings);
  if (context.client) throw new Error('nats: a worker makes its own connections, and takes no client');
  const folder = context.state ?? (await temporaryFolder(lifetime));
  lifetime.onEnd(await lockFolder(folder));
  await rm(join(folder, SCRATCH_FOLDER), { recursive: true, force: true });
  await mkdir(join(folder, SCRATCH_FOLDER));

  const logIn = (url: string): Promise<Login> => readLogin(url, brokerLogin, (key) => `brokerLogin.${key}`);
  const logins = await Promise.all(servers.map(logIn));
  const nats = await connectNats(logins);
  liveWith(nats, lifetime);
  const cluster = await openCluster(nats, prefix, logger);
  await agreeOnTasks(cluster, tasks);
  const signer = await agreeOnKey(cluster, folder, settings.signingKey);
  const shared = { ...context, signer, broker: broker ? await logIn(broker) : { options: logins[0].options } };

  const places: Assignment['partition'][] = ['learner', ...Array(cluster.partitions).keys()];
  const assignments = places.flatMap((partition) => tasks.map(({ name }) => ({ task: name, partition })));
  const logBytes = bytesOfLog(settings.limits.logMegabytes, cluster.partitions);
  await createLogs(cluster, assignments, logBytes);

  const work: Work = async (assignment, { leaving, lost }) => {
    const plan = tasks.find(({ name }) => name === assignment.task) as Settings['tasks'][number];
    const fault = new AbortController();
    const unless = (signal: AbortSignal): AbortSignal => AbortSignal.any([signal, fault.signal]);
    const checkpoints = new Checkpoints(cluster, assignment, join(folder, SCRATCH_FOLDER, randomUUID()), unless(lost));
    const lease: Lease = {
      cluster,
      assignment,
      checkpoints,
      leaving: unless(leaving),
      lost: unless(lost),
      abandon: (error) => fault.abort(error),
    };
    const serve = assignment.partition === 'learner' ? serveLearner : servePartition;
    try {
      await checkpoints.load();
      const log = new StreamLog(lease, logBytes);
      await log.closeAfter(serve(lease, log, plan, shared));
      if (fault.signal.reason?.name !== 'AbortError') fault.signal.throwIfAborted();
    } finally {
      await checkpoints.close();
    }
  };
  const leases = new Leases(cluster, assignments, work);
  return {
    folder,
    signer,
    tasks: tasks.map((plan) => remoteTask(cluster, plan)),
    async start(routes) {
      const ports = await openPorts({ settings, folder, routes, logger, onClose: (undo) => lifetime.onEnd(undo) });
      leases.start();
      lifetime.onEnd(() => leases.close());
      return { ...ports, isConnected: () => leases.isAlive };
    },
  };
}

/** Either ends the other. The client also gives up without an error, on what it cannot parse. */
function liveWith(nats: NatsConnection, lifetime: Lifetime): void {
  let isWanted = true;
  lifetime.onEnd(() => {
    isWanted = false;
    return nats.close();
  });
  void nats.closed().then((error) => {
    const cause = error?.message ?? 'it carried something unreadable';
    if (isWanted) lifetime.fail(new Error(`the connection to NATS has ended: ${cause}`));
  });
}
