// Has an outside broker take messages at QoS 1, by default to retain them, and remembers why it would not.
import type { MqttClient } from 'mqtt';
import { asBuffer, type Logger } from '../link.ts';
import { excessOf, explainRefusal, IN_FLIGHT_MAX, lackIn, termsOf } from './broker-terms.ts';

/** Topics whose refusal is remembered, and so is logged only once. */
const REFUSALS_MAX = 1000;
/** A message of a size that cost the connection is not sent again for this long. */
const SIZE_HELD_MS = 30_000;
const WAITING_MAX = 100_000;
const BEHIND = `it has yet to take ${WAITING_MAX} earlier messages`;
const HUNG_UP = "the connection closed before it answered. Check its access list and its limit on a packet's size";
/** Mosquitto answers a message over its message_size_limit with a code that MQTT forbids there, and mqtt.js hangs up. */
const SIZE_REFUSAL = /Invalid puback reason code/;

export class Retainer {
  readonly #client: MqttClient;
  readonly #logger: Logger;
  readonly #refusals = new Map<string, string>();
  /** What the broker has yet to answer on this connection, and the way to stop waiting. */
  readonly #unanswered = new Map<Buffer, (cause: string) => void>();
  /** Those that wait for room under the broker's Receive Maximum, oldest first. */
  readonly #waiting: ((hasRoom: boolean) => void)[] = [];
  #inFlight = 0;
  #tooLarge: { bytes: number; untilMs: number } | undefined;

  constructor(client: MqttClient, logger: Logger) {
    this.#client = client.on('close', this.#onClose).on('error', this.#onError);
    this.#logger = logger;
  }

  async retain(topic: string, payload: Uint8Array, isRetained = true): Promise<boolean> {
    if (!this.#client.connected) return false;
    const cause = this.#foresee(topic, payload) ?? (await this.#publish(topic, asBuffer(payload), isRetained));
    const before = this.#refusals.get(topic);
    if (cause !== undefined && cause !== HUNG_UP && (before === undefined || before === HUNG_UP))
      this.#logger.warn({ topic, cause }, 'the broker refused a message');
    this.#refusals.delete(topic);
    if (cause !== undefined) this.#refusals.set(topic, cause);
    if (this.#refusals.size > REFUSALS_MAX) this.#refusals.delete(this.#refusals.keys().next().value as string);
    return cause === undefined;
  }

  refusalOf(topic: string): string | undefined {
    return this.#refusals.get(topic);
  }

  close(): void {
    this.#client.off('close', this.#onClose).off('error', this.#onError);
  }

  #foresee(topic: string, payload: Uint8Array): string | undefined {
    const { bytes = Infinity, untilMs = 0 } = this.#tooLarge ?? {};
    if (payload.length >= bytes && performance.now() < untilMs)
      return `it refused a message of ${bytes} bytes. Raise its limit on a message's size (Mosquitto: message_size_limit)`;
    const terms = termsOf(this.#client);
    return lackIn(terms) ?? excessOf(terms, topic, payload);
  }

  /** Resolves with why the broker did not take it, if it did not. */
  #publish(topic: string, payload: Buffer, retain: boolean): Promise<string | undefined> {
    return new Promise((resolve) => {
      if (this.#waiting.length >= WAITING_MAX) return resolve(BEHIND);
      this.#waiting.push((hasRoom) => (hasRoom ? this.#send(topic, payload, retain, resolve) : resolve(HUNG_UP)));
      this.#sendWaiting();
    });
  }

  /** mqtt.js does not heed the Receive Maximum, and a broker may hang up for that. */
  #sendWaiting(): void {
    const { receiveMaximum = IN_FLIGHT_MAX } = termsOf(this.#client);
    while (this.#inFlight < receiveMaximum && this.#waiting.length > 0) this.#waiting.shift()?.(true);
  }

  #send(topic: string, payload: Buffer, retain: boolean, resolve: (cause?: string) => void): void {
    const { stream } = this.#client;
    this.#inFlight++;
    this.#unanswered.set(payload, resolve);
    this.#client.publish(topic, payload, { qos: 1, retain }, (error) => {
      // Only the broker's own answer has a number.
      if (error && typeof (error as { code?: unknown }).code !== 'number') resolve(HUNG_UP);
      else {
        this.#unanswered.delete(payload);
        resolve(error ? explainRefusal(error) : undefined);
      }
      // Each connection counts from 0.
      if (this.#client.stream !== stream || !this.#client.connected) return;
      this.#inFlight--;
      this.#sendWaiting();
    });
  }

  readonly #onError = ({ message }: Error): void => {
    if (!SIZE_REFUSAL.test(message) || this.#unanswered.size === 0) return;
    const bytes = [...this.#unanswered.keys()].reduce((most, { length }) => Math.max(most, length), 0);
    this.#tooLarge = { bytes, untilMs: performance.now() + SIZE_HELD_MS };
  };

  readonly #onClose = (): void => {
    this.#inFlight = 0;
    for (const giveUp of this.#waiting.splice(0)) giveUp(false);
    const lost = new Map(this.#unanswered);
    this.#unanswered.clear();
    for (const giveUp of lost.values()) giveUp(HUNG_UP);
    if (lost.size === 0 || this.#client.disconnecting) return;
    // mqtt.js would send them first on each new connection, even if one of them is why the broker hung up.
    this.#client.outgoingStore.createStream().on('data', ({ payload, messageId }) => {
      if (payload && [...lost.keys()].some((own) => own.equals(Buffer.from(payload))))
        this.#client.removeOutgoingMessage(messageId);
    });
  };
}
