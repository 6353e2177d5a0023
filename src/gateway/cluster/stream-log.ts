import type { Entry, LogEvent } from '../../pipeline/entries.ts';
import type { Logged } from '../../store/log.ts';
import { type EntryLog, placeholderFor } from '../runtime/log.ts';
import { FoldError } from '../runtime/runner.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Cluster } from './connection.ts';
import type { Assignment } from './names.ts';
import { appendTo, readFrom } from './stream.ts';

/** A worker's hold on an assignment. */
export interface Lease {
  cluster: Cluster;
  assignment: Assignment;
  checkpoints: Checkpoints;
  /** Asks it to finish, and to save what it has. */
  leaving: AbortSignal;
  /** Ends all waiting for the cluster. */
  lost: AbortSignal;
  /** Gives the assignment up because of a fault. */
  abandon(fault: unknown): void;
}

/** The log of one of a cluster's assignments. It stops when the worker leaves. */
export class StreamLog implements EntryLog {
  readonly limits: EntryLog['limits'];
  end = 0;
  readonly #lease: Lease;
  #folded: number;
  /** A checkpoint on its way to the cluster, which only the next one waits for. */
  #uploading: Promise<void> | undefined;

  constructor(lease: Lease, logBytes: number) {
    // Leases are renewed on this thread, so it is never held for long. Only a checkpoint trims the log.
    this.limits = { stretchMs: 20, checkpointMs: 10_000, checkpointBytes: Math.min(32 * 2 ** 20, logBytes / 4) };
    this.#lease = lease;
    this.#folded = this.checkpointed;
  }

  get checkpointed(): number {
    return this.#lease.checkpoints.position;
  }

  append(_task: string, event: LogEvent): Promise<number> {
    const { cluster, assignment, lost } = this.#lease;
    return appendTo(cluster, assignment, event, lost);
  }

  unfolded(): number {
    return Math.max(0, this.end - this.#folded);
  }

  async *read(): AsyncGenerator<Logged<Entry>[]> {
    const { cluster, assignment, checkpoints, leaving } = this.#lease;
    for await (const batch of readFrom(cluster, assignment, this.#folded, leaving)) {
      for (const logged of batch)
        if (checkpoints.isSetAside(logged.position)) logged.entry = placeholderFor(logged.entry);
      yield batch;
      this.#folded = batch.at(-1)?.position ?? this.#folded;
    }
  }

  commit(): Promise<void> {
    return this.#lease.checkpoints.store.commit();
  }

  async checkpoint(position: number, save: () => void): Promise<void> {
    const { checkpoints, lost, abandon } = this.#lease;
    await this.#uploading;
    if (lost.aborted || position === this.checkpointed) return;
    this.#uploading = (await checkpoints.save(position, save)).committed.catch(abandon);
  }

  /** Waits for the last checkpoint too. An entry that the fold threw on is set aside, so that the next holder goes on. */
  async closeAfter(work: Promise<void>): Promise<void> {
    try {
      await work.finally(() => this.#uploading);
    } catch (error) {
      if (!(error instanceof FoldError)) throw error;
      await this.#lease.checkpoints.setAside(error.logged.position);
      throw new Error(`${error.account}. It is set aside`, { cause: error.cause });
    }
  }
}
