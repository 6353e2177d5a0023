import { sum } from 'd3-array';
import type { Entry, LogEvent } from '../../pipeline/entries.ts';
import { bytesOfRecord } from '../../pipeline/repartition.ts';
import type { Patience } from '../../store/committer.ts';
import type { Logged } from '../../store/log.ts';

/** A durable log with its checkpoint: lmdb on a single gateway, and JetStream on a cluster. */
export interface EntryLog {
  /** The position that the saved state belongs to, and how far the log is known to reach. */
  readonly checkpointed: number;
  readonly end: number;
  /** How long its runner may keep the thread, and how long and how many bytes it may fold between two checkpoints. */
  readonly limits: { stretchMs: number; checkpointMs: number; checkpointBytes: number };
  /** Resolves with the entry's position once it is durable. */
  append(task: string, event: LogEvent, patience?: Patience): Promise<number>;
  /** How many of a task's entries wait to be folded. */
  unfolded(task: string): number;
  /**
   * Every entry after the checkpoint, until the log is stopped. A batch counts as folded once the next is asked for. An
   * idle log gives an empty one each second.
   */
  read(): AsyncIterable<Logged<Entry>[]>;
  /** Resolves once all that has been read, or saved ahead of a checkpoint, is durable. */
  commit(): Promise<void>;
  /** Takes whatever `save` writes as the state at this position, all or nothing. */
  checkpoint(position: number, save: () => void): Promise<void>;
}

/** What a log adds to a payload. */
const ENTRY_OVERHEAD_BYTES = 200;

/** About what an entry takes in a log, where that is much. */
export function bytesOf(event: LogEvent): number {
  if (event.type === 'received') return event.payload.length + ENTRY_OVERHEAD_BYTES;
  if (event.type !== 'handovers') return 0;
  return sum(event.items, bytesOfRecord);
}

/** Holds the place of an entry that was set aside. It belongs to no task. */
export function placeholderFor({ atMs }: Entry): Entry {
  return { type: 'tick', task: '', atMs };
}
