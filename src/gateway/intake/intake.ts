// The way into the log, which stays the same for a connection while a reload replaces the log and the tasks behind it.
import type { Settings } from '../config/config.ts';
import type { Inbox } from '../link.ts';
import { fits } from '../network/broker/filters.ts';
import { filtersOf, type InboxOptions, inboxOf } from './inbox.ts';

interface Hold {
  /** Of the messages that wait. Others are not the gateway's. */
  filters: string[];
  /** Each sends one on its way, in the order of their arrival. */
  waiting: (() => void)[];
  bytes: number;
}

/** Senders that wait for no acknowledgement go on during a hold, and past this their messages are not stored. */
const HELD_BYTES_MAX = 128 * 2 ** 20;
const MESSAGE_OVERHEAD_BYTES = 500;

export class Intake {
  readonly #inboxes = new Map<string | undefined, Inbox>();
  #options: InboxOptions;
  #hold: Hold | undefined;

  constructor(options: InboxOptions) {
    this.#options = options;
  }

  /** For a connection that serves one task, or else all that there are. */
  inboxFor(task?: string): Inbox {
    return (topic, payload, patience) => {
      const hold = this.#hold;
      if (!hold) return this.#current(task)(topic, payload, patience);
      if (!hold.filters.some((filter) => fits(filter, topic))) return undefined;
      const bytes = payload.length + MESSAGE_OVERHEAD_BYTES;
      if (hold.bytes + bytes > HELD_BYTES_MAX) return Promise.reject(new Error('too much waits for the reload'));
      hold.bytes += bytes;
      return new Promise((resolve) => hold.waiting.push(() => resolve(this.#current(task)(topic, payload))));
    };
  }

  /** From now on, messages for these tasks wait unacknowledged. */
  hold(tasks: Settings['tasks']): void {
    this.#hold = { filters: filtersOf(tasks, this.#options.settings.prefix), waiting: [], bytes: 0 };
  }

  /** What has waited goes on as if it came now. */
  resume(next: Pick<InboxOptions, 'settings' | 'log'>): void {
    const waiting = this.#hold?.waiting ?? [];
    this.#options = { ...this.#options, settings: next.settings, log: next.log };
    this.#inboxes.clear();
    this.#hold = undefined;
    for (const send of waiting) send();
  }

  #current(task: string | undefined): Inbox {
    let inbox = this.#inboxes.get(task);
    if (!inbox) {
      const tasks = this.#options.settings.tasks.filter(({ name }) => name === (task ?? name));
      inbox = inboxOf(tasks, this.#options);
      this.#inboxes.set(task, inbox);
    }
    return inbox;
  }
}
