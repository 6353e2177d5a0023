import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  BehaviorSubject,
  catchError,
  EMPTY,
  filter,
  firstValueFrom,
  type Observable,
  type OperatorFunction,
  Subject,
} from 'rxjs';
import type { Entry, LogEvent } from '../../pipeline/entries.ts';
import { explainDamage } from '../../store/failures.ts';
import type { Logged } from '../../store/log.ts';
import { bytesOf, type EntryLog } from './log.ts';

/** The state of a fold. */
export interface Checkpointed {
  readonly unsavedBytes: number;
  /** Does most of the next `save` in slices, and pauses after each. */
  saveAhead(): Generator<void>;
  save(): void;
}

const CHECKPOINT_ENTRIES_MAX = 100_000;
/** From this share of any limit on, the state is written in slices, which leaves the checkpoint short. */
const SAVING_AHEAD_FROM = 0.8;
/** A fold that is further behind has no promptness to keep, and would change the slices before the checkpoint. */
const SAVING_AHEAD_LAG_MAX = 500;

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
 * Reads a log to its tasks' pipelines, and checkpoints between two batches. The log is the only queue: RxJS has no
 * back-pressure, so nothing reaches a pipeline that is not pulled from there.
 */
export class Runner {
  readonly log: EntryLog;
  readonly #tasks = new Map<string, { state: Checkpointed; entries$: Subject<Logged<Entry>> }>();
  readonly #folded$: BehaviorSubject<number>;
  #fault: { cause: unknown } | undefined;
  #restedAtMs = performance.now();
  #saved: { position: number; atMs: number; bytesSince: number; ahead?: Iterator<void> };

  constructor(log: EntryLog) {
    this.log = log;
    this.#folded$ = new BehaviorSubject(log.checkpointed);
    this.#saved = { position: log.checkpointed, atMs: performance.now(), bytesSince: 0 };
  }

  /** Fires at once, and then after each batch, for as long as the fold runs. */
  get batches$(): Observable<unknown> {
    return this.#folded$.pipe(catchError(() => EMPTY));
  }

  /** Folds a task's entries from here on, and gives what the fold says. It goes on whether or not anyone listens. */
  start<Output>(task: string, state: Checkpointed, fold: OperatorFunction<Logged<Entry>, Output>): Observable<Output> {
    const [entries$, outputs$] = [new Subject<Logged<Entry>>(), new Subject<Output>()];
    entries$
      .pipe(fold)
      .subscribe({ next: (output) => outputs$.next(output), error: (cause) => (this.#fault = { cause }) });
    this.#tasks.set(task, { state, entries$ });
    return outputs$;
  }

  /** Resolves once the entry at this position has been folded. */
  async folded(position = this.log.end): Promise<void> {
    await firstValueFrom(this.#folded$.pipe(filter((folded) => folded >= position)));
  }

  /** Logs something, and resolves with its position once it has been folded. */
  async record(task: string, event: LogEvent): Promise<number> {
    const position = await this.log.append(task, event);
    await this.folded(position);
    return position;
  }

  /**
   * Follows the log until that is stopped. What a batch gave has to be safe once `afterBatch` resolves. After a fault it
   * rejects without another checkpoint, so that a restart starts from the last sound state.
   */
  async run(afterBatch?: (position: number) => Promise<void>): Promise<void> {
    try {
      for await (const batch of this.log.read()) {
        await this.#fold(batch);
        const position = batch.at(-1)?.position ?? this.#folded$.value;
        await afterBatch?.(position);
        this.#folded$.next(position);
        await this.#saveWhenDue();
      }
      await this.#checkpoint();
      this.#folded$.error(new DOMException('the task has stopped here', 'AbortError'));
    } catch (cause) {
      const error = explainDamage(cause) ?? cause;
      this.#folded$.error(error);
      throw error;
    }
  }

  async #fold(batch: Logged<Entry>[]): Promise<void> {
    for (const logged of batch) {
      this.#tasks.get(logged.entry.task)?.entries$.next(logged);
      if (this.#fault) throw explainDamage(this.#fault.cause) ?? new FoldError(logged, this.#fault.cause);
      this.#saved.bytesSince += bytesOf(logged.entry);
      if (performance.now() - this.#restedAtMs < this.log.limits.stretchMs) continue;
      await nextTurn();
      this.#restedAtMs = performance.now();
    }
  }

  async #saveWhenDue(): Promise<void> {
    const saved = this.#saved;
    const entries = this.#folded$.value - saved.position;
    const bytes = this.#states().reduce((sum, { unsavedBytes }) => sum + unsavedBytes, saved.bytesSince);
    const elapsedMs = performance.now() - saved.atMs;
    const share = Math.max(
      elapsedMs / this.log.limits.checkpointMs,
      entries / CHECKPOINT_ENTRIES_MAX,
      bytes / this.log.limits.checkpointBytes,
    );
    if (entries === 0 || share < SAVING_AHEAD_FROM) return;
    if (share >= 1) return this.#checkpoint();
    if (this.log.end - this.#folded$.value > SAVING_AHEAD_LAG_MAX) return;
    saved.ahead ??= this.#saveAhead();
    if (saved.ahead.next().done) return this.#checkpoint();
    // A failure fails every later commit too, and is reported there.
    this.log.commit().catch(() => {});
  }

  *#saveAhead(): Generator<void> {
    for (const state of this.#states()) yield* state.saveAhead();
  }

  async #checkpoint(): Promise<void> {
    const position = this.#folded$.value;
    await this.log.checkpoint(position, () => {
      for (const state of this.#states()) state.save();
    });
    this.#saved = { position, atMs: performance.now(), bytesSince: 0 };
  }

  #states(): Checkpointed[] {
    return [...this.#tasks.values()].map(({ state }) => state);
  }
}
