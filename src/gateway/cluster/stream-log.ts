import { setImmediate as nextTurn } from 'node:timers/promises';
import { BehaviorSubject, filter, firstValueFrom, Subject } from 'rxjs';
import type { Entry, Happening } from '../../pipeline/entries.ts';
import { FoldError, type Ledger } from '../runtime/local-log.ts';
import type { Task } from '../../pipeline/task.ts';
import type { Logged } from '../../store/log.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Cluster } from './connection.ts';
import type { Seat } from './names.ts';
import { appendTo, readFrom } from './stream.ts';

/** A worker's time in a seat. */
export interface Tenure {
  cluster: Cluster;
  seat: Seat;
  checkpoints: Checkpoints;
  /** Asks it to finish, and to save what it has. */
  leaving: AbortSignal;
  /** Ends all waiting for the cluster. */
  lost: AbortSignal;
  /** Gives the seat up because of a fault. */
  abandon(fault: unknown): void;
}

/** Leases are renewed on this thread, so it is never held for much longer. */
const STRETCH_MS = 20;
const CHECKPOINT = { intervalMs: 10_000, bytesMax: 32 * 2 ** 20 };

/** What the journal is to a single gateway: it reads a seat's log to its pipeline, and checkpoints between two batches. */
export class StreamJournal implements Ledger {
  readonly entries$ = new Subject<Logged<Entry>>();
  readonly #tenure: Tenure;
  readonly #folded$: BehaviorSubject<number>;
  /** A checkpoint on its way to the cluster, which the fold does not wait for. */
  #committing: Promise<void> | undefined;
  #fault: { cause: unknown } | undefined;
  /** How far the log was last known to reach. */
  end = 0;

  constructor(tenure: Tenure) {
    this.#tenure = tenure;
    this.#folded$ = new BehaviorSubject(tenure.checkpoints.position);
  }

  append(_task: string, happening: Happening): Promise<number> {
    const { cluster, seat, lost } = this.#tenure;
    return appendTo(cluster, seat, happening, lost);
  }

  async folded(position: number): Promise<void> {
    await firstValueFrom(this.#folded$.pipe(filter((folded) => folded >= position)));
  }

  unfolded(): number {
    return this.#folded$.hasError ? 0 : Math.max(0, this.end - this.#folded$.value);
  }

  fail(cause: unknown): void {
    this.#fault ??= { cause };
  }

  /** Follows the log until the worker leaves. What a batch gave has to be safe once `afterBatch` resolves. */
  async follow(task: Task, afterBatch: (position: number) => unknown = () => {}): Promise<void> {
    const { cluster, seat, checkpoints, leaving, lost } = this.#tenure;
    let [savedAtMs, bytes] = [performance.now(), 0];
    const save = async (): Promise<void> => {
      [savedAtMs, bytes] = [performance.now(), 0];
      if (this.#folded$.value === checkpoints.position) return;
      const { committed } = await checkpoints.save(this.#folded$.value, () => task.save());
      this.#committing = committed.catch(this.#tenure.abandon).then(() => {
        this.#committing = undefined;
      });
    };
    try {
      for await (const batch of readFrom(cluster, seat, checkpoints.position, leaving)) {
        await this.#fold(batch);
        const position = batch.at(-1)?.position ?? this.#folded$.value;
        await afterBatch(position);
        this.#folded$.next(position);
        for (const { entry } of batch) bytes += weightOf(entry, task);
        const isDue = performance.now() - savedAtMs >= CHECKPOINT.intervalMs || bytes >= CHECKPOINT.bytesMax;
        if (isDue && !this.#committing) await save();
      }
      await this.#committing;
      if (!lost.aborted) await save();
      await this.#committing;
    } finally {
      this.#folded$.error(new DOMException('the task has moved to another worker', 'AbortError'));
    }
  }

  async #fold(batch: Logged<Entry>[]): Promise<void> {
    const { checkpoints } = this.#tenure;
    let restedAtMs = performance.now();
    for (const logged of batch) {
      if (performance.now() - restedAtMs > STRETCH_MS) restedAtMs = await nextTurn().then(() => performance.now());
      if (!checkpoints.isSetAside(logged.position)) this.entries$.next(logged);
      if (!this.#fault) continue;
      await this.#committing;
      await checkpoints.setAside(logged.position);
      throw new Error(`${new FoldError(logged, this.#fault.cause).account}. It is set aside`, this.#fault);
    }
  }
}

/** About what an entry takes in the log. */
function weightOf(entry: Entry, { plan }: Task): number {
  if (entry.type === 'handovers') return entry.items.length * 4 * plan.space.names.length;
  return entry.type === 'received' ? entry.payload.length : 0;
}
