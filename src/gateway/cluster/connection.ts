// A worker's way into the cluster: the connection, and the stores that all workers share.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JetStreamClient, type JetStreamManager, jetstreamManager } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { connect, type NatsConnection } from '@nats-io/transport-node';
import type { Logger } from '../link.ts';
import type { Login } from '../network/login.ts';
import { Names } from './names.ts';
import { Objects } from './objects.ts';
import { Records } from './records.ts';

export interface Cluster {
  nats: NatsConnection;
  streams: JetStreamManager['streams'];
  consumers: JetStreamManager['consumers'];
  jetstream: JetStreamClient;
  names: Names;
  partitions: number;
  replicas: number;
  records: Records;
  objects: Objects;
  /** Its keys end by themselves. */
  leases: Records;
  logger: Logger;
}

export const LEASE_MS = 6000;

const REQUEST_TIMEOUT_MS = 3000;
/** Servers that have just started need a few seconds to elect their leaders. */
const SETTLING_MS = 60_000;
const RETRY_MS = 250;

export async function connectNats(logins: Login[]): Promise<NatsConnection> {
  const { username: user, password: pass, ca, cert, key } = logins[0].options;
  const isSecure = logins.some(({ url }) => url.startsWith('tls:'));
  return connect({
    servers: logins.map(({ url }) => new URL(url).host),
    user,
    pass: pass as string | undefined,
    tls: isSecure ? ({ ca, cert, key } as Record<string, string>) : undefined,
    noRandomize: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RETRY_MS,
    pingInterval: LEASE_MS / 3,
  }).catch(({ message, code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot use NATS at ${logins.map(({ shownUrl }) => shownUrl).join(', ')}: ${message || code}`);
  });
}

/** Makes whatever the cluster lacks. */
export async function openCluster(nats: NatsConnection, prefix: string, logger: Logger): Promise<Cluster> {
  const names = new Names(prefix);
  const { partitions } = await askLayout(nats, names);
  if (!nats.info?.jetstream) throw new Error('the NATS server runs without JetStream: see "whittle cluster config"');
  const replicas = nats.info.cluster ? 3 : 1;
  const manager = await jetstreamManager(nats, { timeout: REQUEST_TIMEOUT_MS, checkAPI: false });
  const { streams, consumers } = manager;
  const jetstream = manager.jetstream();
  // A direct read may come from a replica that is behind.
  async function bucket(name: string, ttl = 0): Promise<Records> {
    const kv = await settle(() => new Kvm(jetstream).create(name, { replicas, ttl, history: 1, allow_direct: false }));
    return new Records(kv, name, jetstream);
  }
  const [records, leases, objects] = await Promise.all([
    bucket(`${names.root}-records`),
    bucket(`${names.root}-leases`, LEASE_MS),
    settle(() => Objects.open(manager, `${names.root}-objects`, replicas)),
  ]);
  return { nats, streams, consumers, jetstream, names, partitions, replicas, records, objects, leases, logger };
}

/** Of the server that the connection is on now. */
export async function askLayout(nats: NatsConnection, names: Names): Promise<{ partitions: number; mqttPort: number }> {
  const question = `${names.layout}.${randomUUID()}`;
  const answers = nats.subscribe(`${question}.*.*`, { max: 1, timeout: REQUEST_TIMEOUT_MS });
  nats.publish(question);
  try {
    for await (const { subject } of answers) {
      const [partitions, mqttPort] = subject.split('.').slice(-2).map(Number);
      return { partitions, mqttPort };
    }
  } catch {
    // Silence is the answer of a server without the mapping.
  }
  throw new Error(
    `the NATS server is silent, or lacks the mappings for "${names.root}" that "whittle cluster config" prints`,
  );
}

/** Tries until it works, or until `signal` gives up and the last failure is thrown. */
export async function persist<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (signal.aborted) throw error;
      await sleep(RETRY_MS);
    }
  }
}

export function settle<T>(attempt: () => Promise<T>): Promise<T> {
  return persist(attempt, AbortSignal.timeout(SETTLING_MS)).catch(({ message }: Error) => {
    throw new Error(
      `JetStream was not ready within ${SETTLING_MS / 1000} s, and needs most of its servers: ${message}`,
    );
  });
}
