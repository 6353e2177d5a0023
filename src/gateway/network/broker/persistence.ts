// Sessions and retained messages in the shape that aedes asks for. Its own store keeps every client id for ever.
import { Readable } from 'node:stream';
import type { Message, Retained } from './retained.ts';
import type { Delivery, Session, SessionClient, Sessions } from './sessions.ts';

/** Of QoS 2 messages that a session has sent and not released. Beyond it, the oldest could be delivered twice. */
const UNRELEASED_MAX = 1000;

type Numbered = { messageId: number };

export function persistenceOf(sessions: Sessions, retained: Retained): object {
  const nothing = async (): Promise<void> => {};
  return {
    setup: nothing,

    // The broker's hooks take clients' retained messages and subscriptions in, because they may refuse them.
    storeRetained: async (message: Message) => retained.keepForGateway(message),
    createRetainedStreamCombi: (filters: string[]) => Readable.from(retained.find(filters), { highWaterMark: 1 }),
    addSubscriptions: nothing,
    cleanSubscriptions: nothing,
    async removeSubscriptions(holder: SessionClient, filters: string[]) {
      for (const filter of filters) sessions.unsubscribe(holder, filter);
    },
    subscriptionsByClient: async ({ id }: SessionClient) =>
      [...(sessions.get(id)?.subscriptions.values() ?? [])].map(({ session: _, ...subscription }) => subscription),

    // Aedes only hands this list back, by when a session on it may have ended. So they are found in the second step.
    subscriptionsByTopic: async () => [],
    outgoingEnqueueCombi: async (_: unknown, delivery: Delivery) =>
      sessions.enqueue(sessions.subscribersOf(delivery.topic), delivery),
    outgoingStream: ({ id }: SessionClient) => Readable.from([...(sessions.get(id)?.queue ?? [])]),
    /** A message has been given its id, or has got as far as PUBREL. One that a full queue has lost is still sent. */
    async outgoingUpdate({ id }: SessionClient, packet: Delivery) {
      const session = sessions.get(id);
      const queued = session?.queue[placeOf(session, packet, packet.cmd === 'publish')];
      if (queued) Object.assign(queued, { cmd: packet.cmd, messageId: packet.messageId });
    },
    async outgoingClearMessageId({ id }: SessionClient, packet: Delivery) {
      const session = sessions.get(id);
      const at = session ? placeOf(session, packet, packet.messageId === undefined) : -1;
      if (session && at >= 0) sessions.dequeue(session, at);
    },

    async incomingStorePacket(holder: SessionClient, { messageId }: Numbered) {
      const unreleased = sessions.of(holder)?.unreleased.add(messageId);
      if (unreleased && unreleased.size > UNRELEASED_MAX) unreleased.delete([...unreleased][0]);
    },
    async incomingGetPacket({ id }: SessionClient, packet: Numbered) {
      if (!sessions.get(id)?.unreleased.has(packet.messageId)) throw new Error('no such packet');
      return packet;
    },
    incomingDelPacket: async ({ id }: SessionClient, { messageId }: Numbered) =>
      sessions.get(id)?.unreleased.delete(messageId),

    // Wills are stored for the other brokers of a cluster, and there are none.
    putWill: nothing,
    delWill: nothing,
    streamWill: () => Readable.from([]),
  };
}

function placeOf({ queue }: Session, packet: Delivery, isUnnumbered: boolean): number {
  const key = isUnnumbered ? 'brokerCounter' : 'messageId';
  return queue.findIndex((queued) => queued[key] === packet[key]);
}
