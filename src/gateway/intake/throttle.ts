// Slows a sender by holding its acknowledgements, and marks the messages of one that does not slow down.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Received } from '../../pipeline/ingest/admit.ts';
import type { Patience } from '../../store/committer.ts';
import type { Logger } from '../link.ts';
import type { EntryLog } from '../runtime/log.ts';
import type { Limits } from './schema.ts';

export interface ThrottleOptions {
  limits: Limits;
  log: Pick<EntryLog, 'append' | 'unfolded'>;
  logger: Logger;
  /** Acknowledgements go to the senders themselves. To hold one on a broker's connection would slow every device. */
  isDirect: boolean;
}

interface Sender {
  /** When all that it has sent would have been due at the full rate. */
  dueMs: number;
  unacknowledged: number;
  /** Ends with the latest delay, which keeps its acknowledgements in order. */
  turn: Promise<unknown> | undefined;
}

/** A sender may be this far ahead of its rate before it is slowed. */
const BURST_MS = 1000;
/** One that gets ahead by both of these together is not waiting for its acknowledgements. */
const LEAD_MAX = { ms: 10_000, messages: 5000 };
/** A sender with no more unacknowledged messages than this is slowed by a full queue, and loses nothing to it. */
const IN_FLIGHT_MAX = 32;
const SWEEP_INTERVAL_MS = 1000;
const WARNING_INTERVAL_MS = 60_000;

/**
 * Appends one task's messages to the log. The fold may not look at the load, since it has to come out the same after a
 * restart, so each message is stamped here with whether it may be shed.
 */
export class Throttle {
  readonly #task: string;
  readonly #options: ThrottleOptions;
  readonly #senders = new Map<string, Sender>();
  #unacknowledgedBytes = 0;
  #sweptAtMs = 0;
  #warnedAtMs = -Infinity;

  constructor(task: string, options: ThrottleOptions) {
    this.#task = task;
    this.#options = options;
  }

  /** Resolves when the message may be acknowledged. */
  async append(received: Received, patience?: Patience): Promise<void> {
    const { limits, log, isDirect } = this.#options;
    const nowMs = performance.now();
    const name = received.topic ?? received.device;
    const sender = this.#senderOf(name, nowMs);
    const periodMs = 1000 / limits.messagesPerSecond;
    const isRunaway = sender.dueMs - nowMs > LEAD_MAX.ms + LEAD_MAX.messages * periodMs;
    if (!isRunaway) sender.dueMs = Math.max(sender.dueMs, nowMs) + periodMs;
    const acknowledgeAtMs = isDirect ? sender.dueMs - BURST_MS : 0;

    const limit = isRunaway ? 'messagesPerSecond' : sender.unacknowledged >= IN_FLIGHT_MAX && this.#exceededQueue();
    if (limit) this.#warn(name, limit, nowMs);
    const bytes = received.payload.length;
    sender.unacknowledged++;
    this.#unacknowledgedBytes += bytes;
    try {
      await log.append(this.#task, limit ? { overloaded: true, ...received } : received, patience);
      if (acknowledgeAtMs > nowMs) sender.turn = waitUntil(acknowledgeAtMs, sender.turn);
      if (sender.turn) await sender.turn;
    } finally {
      sender.unacknowledged--;
      this.#unacknowledgedBytes -= bytes;
    }
  }

  #exceededQueue(): keyof Limits | undefined {
    const { limits, log } = this.#options;
    if (log.unfolded(this.#task) >= limits.queuedMessages) return 'queuedMessages';
    return this.#unacknowledgedBytes >= limits.queuedMegabytes * 2 ** 20 ? 'queuedMegabytes' : undefined;
  }

  #senderOf(name: string, nowMs: number): Sender {
    if (nowMs - this.#sweptAtMs >= SWEEP_INTERVAL_MS) {
      this.#sweptAtMs = nowMs;
      for (const [other, { dueMs, unacknowledged }] of this.#senders) {
        if (dueMs <= nowMs && unacknowledged === 0) this.#senders.delete(other);
      }
    }
    let sender = this.#senders.get(name);
    if (!sender) {
      sender = { dueMs: nowMs, unacknowledged: 0, turn: undefined };
      this.#senders.set(name, sender);
    }
    return sender;
  }

  #warn(sender: string, limit: keyof Limits, nowMs: number): void {
    if (nowMs - this.#warnedAtMs < WARNING_INTERVAL_MS) return;
    this.#warnedAtMs = nowMs;
    this.#options.logger.warn({ task: this.#task, sender, limit }, 'overloaded, shedding unlabelled data');
  }
}

/** Does not keep a closing gateway alive: the message is stored, and is a duplicate if it comes again. */
async function waitUntil(atMs: number, before: Promise<unknown> | undefined): Promise<void> {
  await before;
  const delayMs = atMs - performance.now();
  if (delayMs > 0) await sleep(delayMs, undefined, { ref: false });
}
