import { setImmediate as nextTurn } from 'node:timers/promises';
import { BehaviorSubject, filter, firstValueFrom, Subject } from 'rxjs';
import { explainDamage } from '../../store/failures.ts';
import type { Logged } from '../../store/log.ts';
import type { Store } from '../../store/store.ts';
import type { Entry, Happening, Received } from '../../pipeline/entries.ts';
import type { Task } from '../../pipeline/task.ts';

const BATCH_SIZE = 50;
/** While entries wait, the fold keeps the thread for this long. What it leaves unread waits more cheaply in the sockets. */
const STRETCH_MS = 100;
/** Past this many unfolded entries, or bytes, acknowledgements wait, which slows the senders. */
const UNFOLDED_MAX = 10_000;
const UNFOLDED_BYTES_MAX = 64 * 2 ** 20;
/** Senders that wait for no acknowledgement go on, and past this their messages are not stored. */
const OVERFLOW_BYTES = 256 * 2 ** 20;
/** What the log adds to a payload. */
const ENTRY_OVERHEAD_BYTES = 200;
const CHECKPOINT_INTERVAL_MS = 10_000;
const CHECKPOINT_ENTRIES_MAX = 100_000;
const CHECKPOINT_BYTES_MAX = 64 * 2 ** 20;
/** From this share of any of those limits on, examples and devices are written in slices, which leaves the checkpoint short. */
const RIPENESS_MIN = 0.8;

/** A log that is being folded, as those see it who add to it. */
export type Ledger = Pick<Journal, 'entries$' | 'append' | 'unfolded' | 'fail'> & {
  folded(position: number): Promise<void>;
};

interface Held {
  isNear(): boolean;
  resolve(): void;
  reject(error: unknown): void;
}

/** The fold threw, and would again on every restart while this entry is in the log. */
export class FoldError extends Error {
  readonly logged: Logged<Entry>;
  /** Which entry it is, and what went wrong. */
  readonly account: string;

  constructor(logged: Logged<Entry>, cause: unknown) {
    const { position, entry } = logged;
    const what =
      entry.type === 'received'
        ? `a message on ${JSON.stringify(entry.topic ?? `${entry.route}/${entry.device}`)}`
        : `a ${entry.type}`;
    const account = `task "${entry.task}" failed on entry ${position} of the log, ${what}: ${(cause as Error)?.message}`;
    super(`${account}. Start the gateway again: it sets that entry aside, and keeps the rest`, { cause });
    this.logged = logged;
    this.account = account;
  }
}

/**
 * Writes the log, reads it back to the pipeline in bounded batches, and checkpoints between two batches. It is the only
 * queue: RxJS has no back-pressure, so nothing reaches the pipeline that is not pulled from here.
 */
export class Journal {
  /** Every entry after the checkpoint, in order. */
  readonly entries$ = new Subject<Logged<Entry>>();
  readonly #store: Store<Entry>;
  readonly #tasks: Task[];
  readonly #folded$: BehaviorSubject<number>;
  readonly #unfolded = new Map<string, number>();
  /** Acknowledgements that wait for the fold, in order. */
  readonly #held: Held[] = [];
  readonly #onOverflow: () => void;
  /** Entries up to here were in the log before this journal. */
  readonly #inherited: number;
  /** The sizes of all messages since then. */
  readonly #bytes = { appended: 0, folded: 0 };
  #folding: Logged<Entry> | undefined;
  #wake = (): void => {};
  #stopping = false;
  #checkpointed: number;
  #bytesSinceCheckpoint = 0;

  /** `onOverflow` hears of each message that is turned away because the log is full. */
  constructor(store: Store<Entry>, tasks: Task[], onOverflow = (): void => {}) {
    this.#onOverflow = onOverflow;
    this.#inherited = store.log.end;
    this.#store = store;
    this.#tasks = tasks;
    this.#checkpointed = store.checkpointed;
    this.#folded$ = new BehaviorSubject(store.checkpointed);
    this.#folded$.subscribe({
      next: () => this.#release(),
      error: (error) => {
        for (const { reject } of this.#held.splice(0)) reject(error);
      },
    });
  }

  /** Resolves with the entry's position once it is on disk, and may be acknowledged. */
  async append(task: string, happening: Happening): Promise<number> {
    if (this.#stopping) throw new DOMException('the gateway is closing', 'AbortError');
    if (happening.type === 'received') this.#admit(task, sizeOf(happening));
    const foldedBytesMin = this.#bytes.appended - UNFOLDED_BYTES_MAX;
    let position: number;
    try {
      position = await this.#store.log.append(Object.assign({ task, atMs: Date.now() }, happening));
    } catch (error) {
      this.fail(error);
      throw error;
    }
    this.#wake();
    // Every acknowledgement waits for the same distance, so that they keep their order.
    const isNear = (): boolean =>
      this.#folded$.value >= position - UNFOLDED_MAX && this.#bytes.folded >= foldedBytesMin;
    if (!isNear()) await new Promise<void>((resolve, reject) => this.#held.push({ isNear, resolve, reject }));
    return position;
  }

  /** How many of a task's messages the pipeline has yet to see. */
  unfolded(task: string): number {
    return this.#unfolded.get(task) ?? 0;
  }

  /** Resolves once the pipeline has seen the entry at this position, by default the latest. */
  async folded(position = this.#store.log.end): Promise<void> {
    await firstValueFrom(this.#folded$.pipe(filter((folded) => folded >= position)));
  }

  /** Follows the log until `stop`. Rejects when the state can no longer be trusted or saved. */
  async follow(): Promise<void> {
    let checkpointAtMs = performance.now();
    let ahead: Iterator<void> | undefined;
    try {
      while (!this.#stopping || this.#folded$.value < this.#store.log.end) {
        const busy = this.#foldStretch();
        const ripeness = this.#ripeness(performance.now() - checkpointAtMs);
        if (ripeness < RIPENESS_MIN) {
          await (busy ? nextTurn() : this.#idle());
          continue;
        }
        ahead ??= this.#saveAhead();
        if (ripeness < 1 && !ahead.next().done) await this.#store.commit();
        else {
          await this.#checkpoint();
          [checkpointAtMs, ahead] = [performance.now(), undefined];
        }
      }
      await this.#checkpoint();
    } catch (cause) {
      const error = explainDamage(cause) ?? cause;
      this.#folded$.error(error);
      throw error;
    }
  }

  /** Takes no more entries. `follow` ends when it has folded and saved those that it has. */
  stop(): void {
    this.#stopping = true;
    this.#wake();
  }

  /** Ends `follow` without another checkpoint, so that a restart starts from the last sound state. */
  fail(error: unknown): void {
    this.#folded$.error(explainDamage(error) ?? (this.#folding ? new FoldError(this.#folding, error) : error));
    this.stop();
  }

  #admit(task: string, bytes: number): void {
    if (this.#bytes.appended + bytes - this.#bytes.folded > OVERFLOW_BYTES) {
      this.#onOverflow();
      throw new Error('the log is full');
    }
    this.#bytes.appended += bytes;
    this.#unfolded.set(task, this.unfolded(task) + 1);
  }

  #release(): void {
    const count = this.#held.findIndex(({ isNear }) => !isNear());
    for (const { resolve } of this.#held.splice(0, count < 0 ? Infinity : count)) resolve();
  }

  /** Tells whether there was anything to fold. */
  #foldStretch(): boolean {
    const endMs = performance.now() + STRETCH_MS;
    const busy = this.#foldBatch();
    while (performance.now() < endMs && this.#foldBatch());
    return busy;
  }

  #foldBatch(): boolean {
    const batch = this.#store.log.read(this.#folded$.value, BATCH_SIZE);
    for (const logged of batch) {
      const { position, entry } = logged;
      this.#folding = logged;
      this.entries$.next(logged);
      this.#folding = undefined;
      if (this.#folded$.hasError) break;
      if (entry.type !== 'received') continue;
      this.#unfolded.set(entry.task, Math.max(0, this.unfolded(entry.task) - 1));
      this.#bytesSinceCheckpoint += sizeOf(entry);
      if (position > this.#inherited) this.#bytes.folded += sizeOf(entry);
    }
    if (batch.length > 0) this.#folded$.next(batch[batch.length - 1].position);
    return batch.length > 0;
  }

  /** A checkpoint is due at 1. */
  #ripeness(elapsedMs: number): number {
    const entries = this.#folded$.value - this.#checkpointed;
    const bytes = this.#tasks.reduce((sum, { backlog }) => sum + backlog.changedBytes, this.#bytesSinceCheckpoint);
    const shares = [elapsedMs / CHECKPOINT_INTERVAL_MS, entries / CHECKPOINT_ENTRIES_MAX, bytes / CHECKPOINT_BYTES_MAX];
    return entries > 0 ? Math.max(...shares) : 0;
  }

  *#saveAhead(): Generator<void> {
    for (const { schooling } of this.#tasks) yield* schooling.saveAhead();
    for (const { devices } of this.#tasks) yield* devices.saveAhead();
  }

  #checkpoint(): Promise<void> {
    this.#bytesSinceCheckpoint = 0;
    this.#checkpointed = this.#folded$.value;
    return this.#store.checkpoint(this.#folded$.value, () => {
      for (const task of this.#tasks) task.save();
    });
  }

  #idle(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, CHECKPOINT_INTERVAL_MS);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

function sizeOf({ payload }: Received): number {
  return payload.length + ENTRY_OVERHEAD_BYTES;
}
