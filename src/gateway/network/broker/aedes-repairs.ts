// What aedes 2.0.0-beta.1 gets wrong. These reach into its private parts, which is why its version is pinned.
import type { EventEmitter } from 'node:events';
import type { Aedes, Client, SubscribePacket } from 'aedes';

interface Internals {
  subscriptions: object;
  _parser: EventEmitter;
  pause(): void;
}

/** Sessions end in `Sessions`. Aedes would hold on to every MQTT 5 client that has ever asked for one. */
export function leaveSessionsAlone(aedes: Aedes): void {
  Object.assign(aedes, { scheduleSessionExpiry() {} });
}

/** Aedes keeps filters as the keys of plain objects, and throws at one such as "constructor". */
export function takeAnyFilter(client: Client, refused: string): void {
  const internals = client as unknown as Internals;
  internals.subscriptions = Object.create(null);
  internals._parser.prependListener('packet', ({ subscriptions }: Partial<SubscribePacket>) => {
    if (!subscriptions) return;
    for (const subscription of subscriptions) if (subscription.topic === '__proto__') subscription.topic = refused;
  });
}

/**
 * A client need not wait for CONNACK. Aedes would handle what it sends meanwhile before it knows who the client is, and so
 * acknowledge and drop it. It resumes by itself once the client is in.
 */
export function pauseUntilAdmitted(client: Client): void {
  (client as unknown as Internals).pause();
}
