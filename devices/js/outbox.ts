export interface OutgoingMessage {
  topic: string;
  payload: Uint8Array;
  /**
   * On a message that is also kept elsewhere, within a limit of its own, and so is never dropped for room. It is called
   * after the acknowledgement, and the message counts as on its way until it resolves. That bounds what a restart repeats.
   */
  forget?(): Promise<void>;
}

/** Publishes a message, and calls `done` once the broker has acknowledged it or turned it down. */
export type Publish = (outgoing: OutgoingMessage, done: (delivered: boolean) => void) => void;

interface Entry {
  outgoing: OutgoingMessage;
  serial: number;
}

interface Waiter {
  isOver(): boolean;
  resolve(): void;
}

/** Enough to fill a link that acknowledges in batches, and few enough to send again quickly after a reconnect. */
const IN_FLIGHT_MAX = 32;

/**
 * Holds messages until they are acknowledged. mqtt.js would queue them without limit, so it is handed only a few at a
 * time, and only while connected. When the outbox is full, the oldest message that is not on its way is dropped.
 */
export class Outbox {
  readonly #publish: Publish;
  readonly #bytesMax: number;
  readonly #queued: Entry[] = [];
  readonly #inFlight = new Set<Entry>();
  readonly #waiters = new Set<Waiter>();
  #online = false;
  #added = 0;
  #bytes = 0;
  #delivered = 0;
  #dropped = 0;

  constructor(publish: Publish, bytesMax: number) {
    this.#publish = publish;
    this.#bytesMax = bytesMax;
  }

  get counts(): { messages: number; bytes: number; delivered: number; dropped: number } {
    return {
      messages: this.#queued.length + this.#inFlight.size,
      bytes: this.#bytes,
      delivered: this.#delivered,
      dropped: this.#dropped,
    };
  }

  setOnline(online: boolean): void {
    this.#online = online;
    this.#advance();
  }

  add(outgoing: OutgoingMessage): void {
    this.#queued.push({ outgoing, serial: this.#added++ });
    this.#bytes += outgoing.payload.length;
    this.#advance();
  }

  /** Drops those of the messages that are not on their way. */
  withdraw(messages: ReadonlySet<OutgoingMessage>): void {
    for (const entry of this.#queued.splice(0)) {
      if (messages.has(entry.outgoing)) this.#retire(entry, false);
      else this.#queued.push(entry);
    }
    this.#advance();
  }

  /** Resolves once nothing is queued behind the messages in flight. */
  ready(): Promise<void> {
    return this.#until(() => this.#queued.length === 0);
  }

  /** Resolves once every message added so far has left. Later ones do not hold it up. */
  flushed(): Promise<void> {
    const added = this.#added;
    return this.#until(() => {
      const [oldest = this.#queued.at(0)] = this.#inFlight;
      return oldest === undefined || oldest.serial >= added;
    });
  }

  /** Drops everything, which releases whoever waits. */
  abandon(): void {
    for (const entry of [...this.#inFlight, ...this.#queued.splice(0)]) this.#retire(entry, false);
    this.#inFlight.clear();
    this.setOnline(false);
  }

  #advance(): void {
    while (this.#online && this.#inFlight.size < IN_FLIGHT_MAX && this.#queued.length > 0) {
      this.#dispatch(this.#queued.shift() as Entry);
    }
    this.#makeRoom();
    for (const waiter of this.#waiters) {
      if (!waiter.isOver()) continue;
      this.#waiters.delete(waiter);
      waiter.resolve();
    }
  }

  #makeRoom(): void {
    while (this.#bytes > this.#bytesMax) {
      const oldest = this.#queued.findIndex(({ outgoing }) => !outgoing.forget);
      if (oldest < 0) return;
      this.#retire(this.#queued.splice(oldest, 1)[0], false);
    }
  }

  #dispatch(entry: Entry): void {
    const { outgoing } = entry;
    this.#inFlight.add(entry);
    this.#publish(outgoing, async (delivered) => {
      if (delivered && outgoing.forget) await outgoing.forget();
      if (!this.#inFlight.delete(entry)) return;
      this.#retire(entry, delivered);
      this.#advance();
    });
  }

  #retire({ outgoing }: Entry, delivered: boolean): void {
    this.#bytes -= outgoing.payload.length;
    if (delivered) this.#delivered++;
    else this.#dropped++;
  }

  #until(isOver: () => boolean): Promise<void> {
    return isOver() ? Promise.resolve() : new Promise((resolve) => this.#waiters.add({ isOver, resolve }));
  }
}
