// Decides, packet by packet, what each connection to the embedded broker may do.
import type { AuthenticateError, Client, ConnectPacket, Subscription } from 'aedes';
import { type Certificate, type Credentials, type Proof, proofOf } from '../../access/credentials.ts';
import { ANONYMOUS, type Identity } from '../../access/roles.ts';
import type { Rules } from '../../access/rules.ts';
import type { Incidents } from '../incidents.ts';
import type { BrokerLimits } from './limits.ts';
import type { Sessions } from './sessions.ts';
import { shownName, shownTopic, type TurnedAway, whyNotConnected, whyNotPublished } from './turned-away.ts';

/** The other end of a connection. */
export interface Peer {
  address?: string;
  certificate?: Certificate;
  isRemote?: boolean;
}

export interface Access {
  credentials: Pick<Credentials, 'identify' | 'knows' | 'changed$'>;
  rules: Rules;
  incidents: Incidents;
}

interface Connection extends Peer {
  proof?: Proof;
  willTopic?: string;
  startsClean?: boolean;
  /** Set once the client is let in. */
  identity?: Identity;
  isRevoked?: boolean;
  filters: Set<string>;
}

type Reason = Exclude<TurnedAway['reason'], 'forbidden'>;

const RETURN_CODES: Partial<Record<Reason, number>> = { limit: 3, password: 4 };
const NOT_AUTHORISED = 5;

export class Authoriser {
  readonly #access: Access;
  readonly #limits: BrokerLimits;
  readonly #sessions: Sessions;
  /** Outlasts the connection, for its will. */
  readonly #connections = new WeakMap<Client, Connection>();
  readonly #admitted = new Set<Client>();
  readonly #connectionsByName = new Map<string, number>();
  #subscriptions = 0;

  constructor(access: Access, limits: BrokerLimits, sessions: Sessions) {
    this.#access = access;
    this.#limits = limits;
    this.#sessions = sessions;
  }

  register(client: Client, peer: Peer): void {
    this.#connections.set(client, { filters: new Set(), ...peer });
  }

  readConnect(client: Client, { username, password, will, clean }: ConnectPacket): void {
    const connection = this.#connectionOf(client);
    connection.proof = {
      certificate: connection.certificate,
      isRemote: connection.isRemote,
      ...proofOf(username, password),
    };
    connection.willTopic = will?.topic;
    connection.startsClean = clean;
  }

  authenticate(client: Client): AuthenticateError | null {
    const connection = this.#connectionOf(client);
    const identity = this.#identify(connection);
    const isRefused = typeof identity === 'string';
    // Ids are apart for each name, so nobody can take over another's connection or session. No name has "/" or "!".
    (client as { id: string }).id = `${isRefused ? '!' : identity.name}/${client.id}`;
    if (isRefused) {
      this.#noteRefusedConnection(client, identity);
      return Object.assign(new Error('refused'), { returnCode: RETURN_CODES[identity] ?? NOT_AUTHORISED });
    }
    connection.identity = identity;
    if (client.conn.destroyed) return null;
    this.#admitted.add(client);
    this.#count(identity.name, 1);
    this.#sessions.arrive(client, connection.startsClean ?? true);
    return null;
  }

  disconnect(client: Client): void {
    if (!this.#admitted.delete(client)) return;
    const { identity = ANONYMOUS, filters } = this.#connectionOf(client);
    this.#count(identity.name, -1);
    this.#subscriptions -= filters.size;
    filters.clear();
    this.#sessions.leave(client);
  }

  /** Disconnects everyone whom the credentials, as they are now, would not let in as they were. */
  review(): void {
    for (const client of this.#admitted) {
      const connection = this.#connectionOf(client);
      const now = this.#access.credentials.identify(connection.proof ?? {});
      if (isSame(now, connection.identity)) continue;
      connection.isRevoked = true;
      if (typeof now === 'string') this.#noteRefusedConnection(client, now);
      client.conn.destroy();
    }
  }

  mayPublish(client: Client, topic: string): boolean {
    const { rules, incidents, credentials } = this.#access;
    const connection = this.#connectionOf(client);
    // A will may be delayed, and `review` sees only those who are connected.
    if (connection.identity && !this.#admitted.has(client))
      connection.isRevoked ||= !isSame(credentials.identify(connection.proof ?? {}), connection.identity);
    const { identity, isRevoked } = connection;
    // A revoked device's will may still say that it has gone.
    if (identity && rules.mayPublish(identity, topic) && (!isRevoked || rules.isPresence(topic))) return true;
    incidents.note('publishesRefused', 'forbidden', { ...this.about(client), topic: shownTopic(topic) });
    if (identity && !isRevoked) {
      incidents.turnedAway$.next({
        ...this.#whoIs(client, topic),
        reason: 'forbidden',
        error: whyNotPublished(identity, topic),
      });
    }
    return false;
  }

  mayRead(client: Client, topic: string): boolean {
    const { identity, isRevoked } = this.#connectionOf(client);
    return identity !== undefined && !isRevoked && this.#access.rules.mayRead(identity, topic);
  }

  subscribe(client: Client, subscription: Subscription): boolean {
    if (!this.#admitted.has(client)) return false;
    const { topic } = subscription;
    const { filters } = this.#connectionOf(client);
    const { filterLength, subscriptions, subscriptionsEach } = this.#limits;
    const isFull = !filters.has(topic) && (filters.size >= subscriptionsEach || this.#subscriptions >= subscriptions);
    const refusal = !this.mayRead(client, topic) ? 'forbidden' : isFull || topic.length > filterLength ? 'limit' : null;
    if (refusal) {
      this.#access.incidents.note('subscriptionsRefused', refusal, { ...this.about(client), topic });
      this.#sessions.unsubscribe(client, topic);
      return false;
    }
    if (!filters.has(topic)) this.#subscriptions++;
    filters.add(topic);
    this.#sessions.subscribe(client, subscription);
    return true;
  }

  unsubscribe(client: Client, filter: string): void {
    if (this.#connectionOf(client).filters.delete(filter)) this.#subscriptions--;
  }

  /** For the log. */
  about(client: Client): { address?: string; name?: string } {
    const { address, identity, certificate, proof: { username = '' } = {} } = this.#connectionOf(client);
    const claimed = certificate?.name ?? (this.#access.credentials.knows(username) ? username : undefined);
    return { address, name: identity?.name ?? claimed };
  }

  #noteRefusedConnection(client: Client, reason: Reason): void {
    const { incidents } = this.#access;
    const { willTopic, proof } = this.#connectionOf(client);
    const error = whyNotConnected(reason, {
      isKnown: this.#access.credentials.knows(proof?.username ?? ''),
      willTopic,
    });
    incidents.note('connectionsRefused', reason, this.about(client));
    incidents.turnedAway$.next({ ...this.#whoIs(client, willTopic), reason, error });
  }

  /** By its credential, or else by the name that it gave or has in a topic. */
  #whoIs(client: Client, topic = ''): Omit<TurnedAway, 'reason' | 'error'> {
    const { credentials, rules } = this.#access;
    const { address, identity, certificate, proof } = this.#connectionOf(client);
    const inbound = rules.inboundOf(topic);
    const claimed = identity
      ? identity.name || inbound?.device
      : (certificate?.name ?? proof?.username ?? inbound?.device);
    const isKnown = claimed !== undefined && (claimed === identity?.name || credentials.knows(claimed));
    return {
      device: isKnown ? claimed : shownName(claimed),
      isKnown,
      task: inbound?.task,
      ...(address && { address }),
    };
  }

  #identify({ proof = {}, willTopic }: Connection): Identity | Reason {
    const { credentials, rules } = this.#access;
    const identity = credentials.identify(proof);
    if (typeof identity === 'string') return identity;
    if (willTopic !== undefined && !/^[^+#]+$/.test(willTopic)) return 'will';
    // A device under the wrong name finds out at once. Other firmware has wills of its own, which are merely dropped.
    if (willTopic !== undefined && rules.isOfTask(willTopic) && !rules.mayPublish(identity, willTopic)) return 'will';
    const connections = this.#connectionsByName.get(identity.name) ?? 0;
    return identity.role !== 'bridge' && connections >= this.#limits.connectionsEach ? 'limit' : identity;
  }

  #count(name: string, change: 1 | -1): void {
    const connections = (this.#connectionsByName.get(name) ?? 0) + change;
    if (connections > 0) this.#connectionsByName.set(name, connections);
    else this.#connectionsByName.delete(name);
    this.#access.incidents.counts.clientsConnected += change;
  }

  #connectionOf(client: Client): Connection {
    return this.#connections.get(client) as Connection;
  }
}

function isSame(now: Identity | string, before: Identity | undefined): boolean {
  return typeof now !== 'string' && now.name === before?.name && now.role === before.role;
}
