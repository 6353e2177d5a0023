// What the broker remembers of clients between their connections, within limits.
import type { Subscription } from 'aedes';
import type { Incidents } from '../incidents.ts';
import { fits, StemIndex, stemOf, stemsOf } from './filters.ts';
import type { BrokerLimits } from './limits.ts';
import { bytesOf, copyOf, type Message } from './retained.ts';

/** A message as aedes hands it over. It has a `messageId` once it has been sent. */
export interface Delivery extends Message {
  brokerId: string;
  brokerCounter: number;
  messageId?: number;
}

export interface SessionClient {
  readonly id: string;
  /** Its session ends with its connection. */
  readonly clean: boolean;
  /** In seconds. */
  readonly sessionExpiryInterval?: number;
}

interface Subscribed extends Subscription {
  session: Session;
}

export interface Session {
  subscriptions: Map<string, Subscribed>;
  /** Oldest first, each until it is acknowledged. */
  queue: Delivery[];
  queuedBytes: number;
  /** The ids of QoS 2 messages from the client that it has yet to release. */
  unreleased: Set<number>;
}

/** Roughly what a queued message costs beyond its topic and payload. */
const OVERHEAD_BYTES = 400;
/** A session that is to last longer, over 24 days, lasts until it has to make room. */
const TIMER_MS_MAX = 2 ** 31 - 1;

export class Sessions {
  readonly #limits: BrokerLimits;
  readonly #incidents: Incidents;
  readonly #byId = new Map<string, Session>();
  readonly #clients = new Map<string, SessionClient>();
  /** The longest away first, each with the timer that ends it. */
  readonly #away = new Map<string, NodeJS.Timeout | undefined>();
  readonly #index = new StemIndex<Subscribed>();
  #awaySubscriptions = 0;
  #queuedBytes = 0;

  constructor(limits: BrokerLimits, incidents: Incidents) {
    this.#limits = limits;
    this.#incidents = incidents;
  }

  get(id: string): Session | undefined {
    return this.#byId.get(id);
  }

  /** The session of a connected client, made when it first has something to remember. */
  of(client: SessionClient): Session | undefined {
    if (this.#clients.get(client.id) !== client) return undefined;
    const session = this.get(client.id) ?? {
      subscriptions: new Map(),
      queue: [],
      queuedBytes: 0,
      unreleased: new Set(),
    };
    this.#byId.set(client.id, session);
    return session;
  }

  /** In MQTT 5, a client that starts clean may still want its new session kept. */
  arrive(client: SessionClient, startsClean: boolean): void {
    if (startsClean || client.clean || this.#clients.get(client.id)?.clean) this.#end(client.id);
    this.#clients.set(client.id, client);
    this.#return(client.id);
  }

  leave(client: SessionClient): void {
    const { id } = client;
    // A newer connection may have taken the session over.
    if (this.#clients.get(id) !== client) return;
    this.#clients.delete(id);
    if (client.clean) this.#end(id);
    const session = this.get(id);
    if (!session) return;
    const expiryMs = 1000 * (client.sessionExpiryInterval ?? Number.POSITIVE_INFINITY);
    this.#away.set(id, expiryMs <= TIMER_MS_MAX ? setTimeout(() => this.#end(id), expiryMs).unref() : undefined);
    this.#awaySubscriptions += session.subscriptions.size;
    while (this.#away.size > this.#limits.sessions || this.#awaySubscriptions > this.#limits.subscriptions) {
      const [oldest] = this.#away.keys();
      this.#end(oldest);
      this.#incidents.note('dropped', 'session', { client: oldest });
    }
  }

  subscribe(client: SessionClient, subscription: Subscription): void {
    const { topic, qos } = subscription;
    const session = client.clean ? undefined : this.of(client);
    if (!session) return;
    this.unsubscribe(client, topic);
    const subscribed = { ...subscription, session };
    session.subscriptions.set(topic, subscribed);
    if (qos > 0) this.#index.add(stemOf(topic), subscribed);
  }

  unsubscribe(client: SessionClient, filter: string): void {
    const subscribed = this.of(client)?.subscriptions.get(filter);
    if (!subscribed) return;
    subscribed.session.subscriptions.delete(filter);
    this.#index.delete(stemOf(filter), subscribed);
  }

  subscribersOf(topic: string): Session[] {
    if (this.#index.isEmpty) return [];
    const near = stemsOf(topic).flatMap((stem) => this.#index.get(stem));
    return [...new Set(near.filter((subscribed) => fits(subscribed.topic, topic)).map(({ session }) => session))];
  }

  /** A full queue loses its oldest message, since the newest release or status is the one that matters. */
  enqueue(sessions: Session[], delivery: Delivery): void {
    if (sessions.length === 0) return;
    const { queuedEach, queuedBytesEach, queuedBytes } = this.#limits;
    const message = { ...copyOf(delivery), brokerId: delivery.brokerId, brokerCounter: delivery.brokerCounter };
    for (const session of sessions) {
      session.queue.push({ ...message });
      this.#account(session, message, 1);
      const isOver = (): boolean =>
        session.queue.length > queuedEach || session.queuedBytes > queuedBytesEach || this.#queuedBytes > queuedBytes;
      while (session.queue.length > 0 && isOver()) {
        this.#incidents.note('dropped', 'queued', { topic: session.queue[0].topic });
        this.dequeue(session, 0);
      }
    }
  }

  close(): void {
    for (const id of [...this.#away.keys()]) this.#end(id);
  }

  dequeue(session: Session, at: number): void {
    this.#account(session, session.queue.splice(at, 1)[0], -1);
  }

  #account(session: Session, message: Message, sign: 1 | -1): void {
    const bytes = sign * (bytesOf(message) + OVERHEAD_BYTES);
    session.queuedBytes += bytes;
    this.#queuedBytes += bytes;
  }

  #return(id: string): void {
    clearTimeout(this.#away.get(id));
    if (this.#away.delete(id)) this.#awaySubscriptions -= this.get(id)?.subscriptions.size ?? 0;
  }

  #end(id: string): void {
    const session = this.get(id);
    if (!session) return;
    this.#return(id);
    for (const [filter, subscribed] of session.subscriptions) this.#index.delete(stemOf(filter), subscribed);
    this.#queuedBytes -= session.queuedBytes;
    this.#byId.delete(id);
  }
}
