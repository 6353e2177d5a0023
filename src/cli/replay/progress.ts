// A broker's acknowledgement does not say that the gateway has seen a message. The gateway's own counters do.
import { setTimeout as sleep } from 'node:timers/promises';
import type { StatusMessage } from '../../protocol/status.ts';
import type { RemoteTask } from '../remote-task.ts';

/** Mosquitto by default keeps 1,000 messages for a subscriber that lags, and silently drops the rest. */
const LEAD_MESSAGES_MAX = 800;
const PATIENCE_MS = 30_000;
const POLL_MS = 10;

/** How far a task's counters have risen since this was made. Every wait fails when the gateway makes no progress. */
export class Progress {
  readonly #remote: RemoteTask;
  readonly #start: StatusMessage;
  #latest: StatusMessage;

  constructor(remote: RemoteTask) {
    this.#remote = remote;
    this.#start = this.#latest = remote.status as StatusMessage;
  }

  get gains(): { handled: number; rejected: number; learned: number } {
    // The status that a broker publishes for a gateway that has crashed holds no counters.
    if (this.#remote.status?.accepted !== undefined) this.#latest = this.#remote.status;
    const gain = (key: 'accepted' | 'rejected' | 'duplicates' | 'learned'): number =>
      this.#latest[key] - this.#start[key];
    const rejected = gain('rejected');
    return { handled: gain('accepted') + gain('duplicates') + rejected, rejected, learned: gain('learned') };
  }

  /** Resolves when the gateway is not far behind this many messages. */
  keepUpWith(messages: number): Promise<void> {
    return this.reach(messages - LEAD_MESSAGES_MAX);
  }

  async reach(messages: number): Promise<void> {
    let [handled, sinceMs] = [this.gains.handled, performance.now()];
    while (handled < messages) {
      await sleep(POLL_MS);
      if (this.gains.handled !== handled) [handled, sinceMs] = [this.gains.handled, performance.now()];
      else if (performance.now() - sinceMs > PATIENCE_MS) throw this.#stalled();
    }
  }

  /** For work that would wait through an outage for ever. */
  within(work: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(this.#stalled()), PATIENCE_MS);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  #stalled(): Error {
    const silence = `the gateway at ${this.#remote.shownUrl} has taken nothing for ${PATIENCE_MS / 1000} s`;
    return new Error(`${silence}, after ${this.gains.handled} messages. Check that it and its broker are running`);
  }
}
