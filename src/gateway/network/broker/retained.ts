import type { PublishPacket } from 'aedes';
import { fits, StemIndex, stemOf, stemsOf } from './filters.ts';
import type { BrokerLimits } from './limits.ts';
import { bytesOfProperties } from './properties.ts';

export interface Message extends Pick<PublishPacket, 'cmd' | 'topic' | 'payload' | 'qos' | 'properties'> {
  /** When it expires, in milliseconds since 1970. Aedes reads it by this name. */
  messageExpiry?: number;
}

/** A copy of its own: a payload is a view of all that came with it, and Node's small buffers share a larger one. */
export function copyOf({ topic, payload, qos, properties, messageExpiry }: Message): Message {
  const copy = Buffer.allocUnsafeSlow(Buffer.byteLength(payload));
  const message: Message = { cmd: 'publish', topic, qos, payload: copy.length > 0 ? copy.fill(payload) : copy };
  if (!properties) return message;
  const seconds = properties.messageExpiryInterval;
  return {
    ...message,
    properties: { ...properties },
    messageExpiry: messageExpiry ?? (seconds ? Date.now() + 1000 * seconds : undefined),
  };
}

export function bytesOf({ topic, payload, properties }: Message): number {
  return topic.length + payload.length + bytesOfProperties(properties);
}

/** Retained messages. Those of clients have a limit, and never crowd out the gateway's. */
export class Retained {
  readonly #limits: BrokerLimits;
  readonly #byTopic = new Map<string, Message>();
  readonly #topics = new StemIndex<string>();
  readonly #ofClients = new Set<Message>();
  #clientBytes = 0;

  constructor(limits: BrokerLimits) {
    this.#limits = limits;
  }

  keepForGateway(message: Message): void {
    this.#forget(message.topic);
    if (message.payload.length > 0) this.#keep(message);
  }

  /** False when there is no room. The topic's earlier message is out of date either way. */
  keepForClient(message: Message): boolean {
    this.#forget(message.topic);
    if (message.payload.length === 0) return true;
    const { retained, retainedBytes } = this.#limits;
    if (this.#ofClients.size >= retained || this.#clientBytes + bytesOf(message) > retainedBytes) return false;
    this.#ofClients.add(this.#keep(message));
    this.#clientBytes += bytesOf(message);
    return true;
  }

  /** Looks as late as it can, so that a message that has been replaced meanwhile is not given. */
  *find(filters: string[]): Iterable<Message> {
    for (const filter of filters) {
      for (const topic of /[+#]/.test(filter) ? this.#topics.get(stemOf(filter)) : [filter]) {
        const message = this.#byTopic.get(topic);
        if (message && fits(filter, topic)) yield message;
      }
    }
  }

  #keep(message: Message): Message {
    const copy = copyOf(message);
    this.#byTopic.set(copy.topic, copy);
    for (const stem of stemsOf(copy.topic)) this.#topics.add(stem, copy.topic);
    return copy;
  }

  #forget(topic: string): void {
    const known = this.#byTopic.get(topic);
    if (!known) return;
    if (this.#ofClients.delete(known)) this.#clientBytes -= bytesOf(known);
    this.#byTopic.delete(topic);
    for (const stem of stemsOf(topic)) this.#topics.delete(stem, topic);
  }
}
