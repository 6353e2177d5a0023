import type { Hono } from 'hono';
import type { MqttClient } from 'mqtt';
import type { Observable } from 'rxjs';
import type { Invitation } from '../../protocol/pairing.ts';
import { Credentials, type Policy } from '../access/credentials.ts';
import { openOperatorToken } from '../access/operator-token.ts';
import { Rules } from '../access/rules.ts';
import type { Settings } from '../config/config.ts';
import type { Logger } from '../link.ts';
import type { TurnedAway } from './broker/turned-away.ts';
import { type EmbeddedBroker, startBroker } from './embedded-broker.ts';
import { type HttpOptions, startHttp } from './http.ts';
import { Incidents, type NetworkCounts } from './incidents.ts';
import { openOwnCertificate, reachableName } from './lan.ts';
import { birthTopicsOf, connectEach, type LinkOptions, type Links, shareBroker, shareClient } from './links.ts';
import { isLoopback } from './listen.ts';
import { readTls } from './tls.ts';

/** Where a gateway listens, as URLs. It has `mqtt` and `websocket` when it runs its own broker. */
export interface Addresses {
  mqtt?: string;
  websocket?: string;
  http?: string;
  /** The same as `http`, for the local network. */
  lan?: string;
}

export interface Ports {
  addresses: Addresses;
  operatorToken: string;
  /** Where commands on this machine reach the HTTP routes, without TLS. */
  operatorUrl: string | undefined;
  /** Those of the embedded broker. An outside broker has its own. */
  credentials: Credentials;
  counts: NetworkCounts;
  turnedAway$: Observable<TurnedAway>;
  /** Where phones find their page and the broker. Absent without either. */
  phones: Omit<Invitation, 'id'> | undefined;
  /** Whether devices can reach every task. */
  isConnected(): boolean;
}

export type Network = Ports & Links;

export interface PortOptions {
  settings: Settings;
  /** The state folder. */
  folder: string;
  /** What the HTTP port serves. */
  routes: Hono;
  logger: Logger;
  /** Registers something to undo when the gateway closes, or fails to start. The last is undone first. */
  onClose(undo: () => unknown): void;
}

export interface NetworkOptions extends PortOptions, LinkOptions {
  client: MqttClient | undefined;
}

/** Opens the broker, or the connections to one, and the HTTP port. From then on messages go into the log. */
export async function openNetwork(options: NetworkOptions): Promise<Network> {
  const { settings, client } = options;
  const { prefix, tasks } = settings;
  const rules = new Rules({ prefix, tasks, birthTopics: birthTopicsOf(tasks) });
  const isEmbedded = !client && !settings.broker;
  const { broker, ...ports } = await openPorts(
    options,
    isEmbedded ? (access) => openBroker(options, { ...access, rules }) : undefined,
  );
  if (broker) return { ...ports, ...shareBroker(broker, rules) };
  return { ...ports, ...(await (client ? shareClient(client, options) : connectEach(options))) };
}

export async function openPorts(
  options: PortOptions,
  embed?: (access: { credentials: Credentials; incidents: Incidents }) => Promise<EmbeddedBroker>,
): Promise<Omit<Ports, 'isConnected'> & { broker?: EmbeddedBroker }> {
  const { settings, folder, logger, onClose } = options;
  const incidents = new Incidents(logger);
  const operatorToken = await openOperatorToken(folder);
  const credentials = await Credentials.open(folder, policyOf(settings), logger);
  onClose(() => credentials.close());

  const broker = await embed?.({ credentials, incidents });
  const shared = { operatorToken, incidents, onSocket: broker?.handle };
  const { url, operatorUrl } = await openHttp(options, shared);
  const lan = await openLan(options, shared);
  return {
    broker,
    operatorToken,
    operatorUrl,
    credentials,
    counts: incidents.counts,
    turnedAway$: incidents.turnedAway$,
    phones: broker && phonesAt(settings, lan, url),
    addresses: {
      ...(broker && { mqtt: broker.url }),
      ...(broker && url && { websocket: url.replace('http', 'ws') }),
      ...(url && { http: url }),
      ...(lan && { lan }),
    },
  };
}

export function policyOf({ host, allowAnonymous, mqtt: { tls } }: Settings): Policy {
  return {
    openness: allowAnonymous ? 'always' : isLoopback(host) && !tls?.clientCa ? 'at first' : 'never',
    requireCertificate: tls?.requireCertificate ?? false,
  };
}

async function openBroker(
  options: NetworkOptions,
  { credentials, incidents, rules }: { credentials: Credentials; incidents: Incidents; rules: Rules },
): Promise<EmbeddedBroker> {
  const { settings, intake, logger, onClose } = options;
  const { host, mqtt } = settings;
  const tls = mqtt.tls && (await readTls(mqtt.tls, 'mqtt.tls'));
  const broker = await startBroker(intake.inboxFor(), {
    host,
    port: mqtt.port,
    tls,
    access: { credentials, incidents, rules },
    limits: mqtt.connectionsMax ? { connections: mqtt.connectionsMax } : {},
  });
  onClose(broker.close);

  if (credentials.isOpen && !isLoopback(host)) logger.warn({ host }, 'anyone who reaches the broker can teach it');
  if (!credentials.isOpen && !tls?.clientCa && credentials.list().every(({ revoked }) => revoked)) {
    logger.warn({}, 'no device can connect yet: give each a credential with "whittle device add NAME"');
  }
  return broker;
}

type Shared = Pick<HttpOptions, 'operatorToken' | 'incidents' | 'onSocket'>;

async function serveHttp({ routes, onClose }: PortOptions, options: Omit<HttpOptions, 'routes'>): Promise<string> {
  const server = await startHttp({ ...options, routes });
  // The server waits for its WebSockets to end, which they do when the broker closes.
  onClose(() => void server.close());
  return server.url;
}

async function openHttp(options: PortOptions, shared: Shared): Promise<{ url?: string; operatorUrl?: string }> {
  const { host, http, mqtt } = options.settings;
  if (!http) return {};
  const tls = http.tls && (await readTls(http.tls, 'http.tls'));
  const url = await serveHttp(options, { ...shared, ...http, host, tls, socketsMax: mqtt.connectionsMax });
  // A certificate seldom names loopback, so commands on this machine get a plain port of their own.
  const local = { host: '127.0.0.1', port: 0, hosts: [], origins: [], onSocket: undefined };
  return { url, operatorUrl: tls ? await serveHttp(options, { ...shared, ...local }) : url };
}

/** One more port with the same routes and the same broker, over HTTPS and for those with a credential. */
async function openLan(options: PortOptions, { onSocket, ...shared }: Shared): Promise<string | undefined> {
  const { lan, http } = options.settings;
  if (!lan) return undefined;
  const own = lan.tls && (await readTls(lan.tls, 'lan.tls'));
  const name = reachableName(lan.host, own);
  const url = await serveHttp(options, {
    ...shared,
    ...lan,
    flag: '--lan-port',
    hosts: http?.hosts ?? [],
    origins: http?.origins ?? [],
    tls: own ?? (await openOwnCertificate(options.folder, name)),
    onSocket: onSocket && ((connection, peer) => onSocket(connection, { ...peer, isRemote: true })),
  });
  return withHost(url, name);
}

function phonesAt({ host, http, lan }: Settings, lanUrl?: string, httpUrl?: string): Ports['phones'] {
  const url = lanUrl ?? (httpUrl && withHost(httpUrl, http?.hosts[0] ?? reachableName(host, undefined)));
  if (!url) return undefined;
  const isReachable = url.startsWith('https:') && !isLoopback(new URL(url).hostname);
  return { url, isReachable, isCertificateGenerated: lan !== undefined && !lan.tls };
}

function withHost(url: string, name: string): string {
  return Object.assign(new URL(url), { hostname: name.includes(':') ? `[${name}]` : name }).origin;
}
