// Sends a client one copy of a message that fits several of its subscriptions.
//
// Aedes does that by dropping whatever is numbered below the last message that it sent. But QoS 0 overtakes QoS 1 on the way
// through it, so it would drop first copies too. Copies come one after another, so the last number is enough to tell them.
import type { AedesPublishPacket, Client } from 'aedes';

const lastSent = new WeakMap<Client, number>();

/** Call it for each message that aedes is about to forward. */
export function isFirstCopy(client: Client, { brokerId, brokerCounter, properties }: AedesPublishPacket): boolean {
  if (!brokerId) return true;
  (client as Client & { duplicates: Record<string, number> }).duplicates[brokerId] = 0;
  // A client that numbers its subscriptions, as Home Assistant does, tells by that number whom a copy is for.
  if (properties?.subscriptionIdentifier !== undefined) return true;
  if (lastSent.get(client) === brokerCounter) return false;
  lastSent.set(client, brokerCounter);
  return true;
}
