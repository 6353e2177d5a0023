// Teaching that the gateway has yet to acknowledge. It is kept in IndexedDB, so that it outlasts the page.
import { createStore, delMany, entries, set, type UseStore } from 'idb-keyval';
import type { Membership } from '../../src/protocol/pairing.ts';
import { topicOf } from '../../src/protocol/topics.ts';
import type { Span } from '../js/index.ts';
import type { OutgoingMessage } from '../js/outbox.ts';

/** What a message says about a span: a labelled frame its class, and an undo null. */
export interface Teaching extends Span {
  label: string | null;
}

/** The stored format, under a key that counts up. */
interface StoredMessage extends Teaching {
  topic: string;
  payload: Uint8Array;
}

type KeptMessage = StoredMessage & OutgoingMessage;

/** About 20 minutes of six channels at 50 Hz. The page takes no more teaching while this much waits. */
const BYTES_MAX = 2 * 1024 * 1024;

export class Unsent {
  /** False once the browser has failed to store something. It then waits only as long as the page is open. */
  isDurable = true;
  /** Teaching that was left by an earlier pairing, under whose name this one cannot send. */
  discardedSeconds = 0;
  readonly #store: UseStore = createStore('whittle-phone', 'unsent');
  readonly #messages = new Map<number, KeptMessage>();
  #nextKey = 0;
  #bytes = 0;

  static async open(membership: Membership): Promise<Unsent> {
    const unsent = new Unsent();
    await unsent.#attempt(() => unsent.#load(membership));
    return unsent;
  }

  /** Oldest first. */
  get messages(): OutgoingMessage[] {
    return [...this.#messages.values()];
  }

  get isFull(): boolean {
    return this.#bytes >= BYTES_MAX;
  }

  get hasUndo(): boolean {
    return [...this.#messages.values()].some(({ label }) => label === null);
  }

  /** Of one class, or of all. */
  secondsOf(label?: string): number {
    return secondsIn([...this.#messages.values()].filter((each) => label === undefined || each.label === label));
  }

  /** Gives the message for the outbox, which has it forgotten here once it is acknowledged. */
  keep({ topic, payload }: OutgoingMessage, teaching: Teaching): OutgoingMessage {
    const [key, stored] = [this.#nextKey++, { topic, payload, ...teaching }];
    void this.#attempt(() => set(key, stored, this.#store));
    return this.#hold(key, stored);
  }

  /** Forgets the frames that lie in a span, and gives them. */
  withdraw(span: Span): OutgoingMessage[] {
    const within = [...this.#messages].filter(
      ([, { label, from, to }]) => label !== null && from >= span.from && to <= span.to,
    );
    void this.#forget(within.map(([key]) => key));
    return within.map(([, message]) => message);
  }

  async #load(membership: Membership): Promise<void> {
    const topics = (['samples', 'labels'] as const).map((route) => topicOf(membership, route, membership.device));
    const all = await entries<number, StoredMessage>(this.#store);
    const foreign = all.filter(([, { topic }]) => !topics.includes(topic));
    for (const [key, stored] of all) if (topics.includes(stored.topic)) this.#hold(key, stored);
    this.#nextKey = (all.at(-1)?.[0] ?? -1) + 1;
    this.discardedSeconds = secondsIn(foreign.map(([, stored]) => stored));
    await this.#forget(foreign.map(([key]) => key));
  }

  #hold(key: number, stored: StoredMessage): KeptMessage {
    const message = { ...stored, forget: () => this.#forget([key]) };
    this.#messages.set(key, message);
    this.#bytes += stored.payload.length;
    return message;
  }

  #forget(keys: number[]): Promise<void> {
    for (const key of keys) {
      this.#bytes -= this.#messages.get(key)?.payload.length ?? 0;
      this.#messages.delete(key);
    }
    return this.#attempt(() => delMany(keys, this.#store));
  }

  async #attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch {
      this.isDurable = false;
    }
  }
}

function secondsIn(messages: Teaching[]): number {
  return messages.reduce((sum, { label, from, to }) => sum + (label === null ? 0 : to - from), 0) / 1000;
}
