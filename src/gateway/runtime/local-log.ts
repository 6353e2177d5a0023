import { asyncScheduler, type TimestampProvider } from 'rxjs';
import type { Entry, LogEvent } from '../../pipeline/entries.ts';
import { STEP_MIN_MS } from '../../pipeline/ingest/steady-clock.ts';
import type { Patience } from '../../store/committer.ts';
import type { Logged } from '../../store/log.ts';
import type { Store } from '../../store/store.ts';
import { bytesOf, type EntryLog } from './log.ts';

const BATCH_SIZE = 50;
const IDLE_MS = 1000;
/** Past this many unfolded entries, or bytes, acknowledgements wait, which slows the senders. */
const UNFOLDED_MAX = 10_000;
const UNFOLDED_BYTES_MAX = 64 * 2 ** 20;
/** Senders that wait for no acknowledgement go on, and past this their messages are not stored. */
const OVERFLOW_BYTES = 256 * 2 ** 20;

interface Held {
  isNear(): boolean;
  resolve(): void;
  reject(error: unknown): void;
}

interface LocalLogOptions {
  clock?: TimestampProvider;
  /** Hears of each message that is turned away because the log is full. */
  onOverflow?(): void;
}

/** The log of a single gateway, in its state folder. It holds acknowledgements back while its reader is far behind. */
export class LocalLog implements EntryLog {
  /** What the runner leaves unread meanwhile waits more cheaply in the sockets. */
  readonly limits = { stretchMs: 100, checkpointMs: 30_000, checkpointBytes: 64 * 2 ** 20 };
  readonly #store: Store<Entry>;
  readonly #options: LocalLogOptions;
  readonly #unfolded = new Map<string, number>();
  /** Acknowledgements that wait for the reader, in order. */
  readonly #held: Held[] = [];
  /** Entries up to here were in the log when it was opened. */
  readonly #inherited: number;
  /** The sizes of all messages since then. */
  readonly #bytes = { appended: 0, folded: 0 };
  /** The wall clock less the monotonic one: when the log was opened, and at each task's latest step. */
  readonly #skewMs = Date.now() - uptimeMs();
  readonly #skews = new Map<string, number>();
  #folded: number;
  #wake = (): void => {};
  #isStopping = false;
  #fault: { cause: unknown } | undefined;

  constructor(store: Store<Entry>, options: LocalLogOptions = {}) {
    this.#store = store;
    this.#options = options;
    this.#inherited = store.log.end;
    this.#folded = store.checkpointed;
  }

  get checkpointed(): number {
    return this.#store.checkpointed;
  }

  get end(): number {
    return this.#store.log.end;
  }

  async append(task: string, event: LogEvent, patience?: Patience): Promise<number> {
    if (this.#isStopping) throw closing();
    if (event.type === 'received') this.#admit(task, bytesOf(event));
    const foldedBytesMin = this.#bytes.appended - UNFOLDED_BYTES_MAX;
    const atMs = (this.#options.clock ?? asyncScheduler).now();
    let position: number;
    try {
      const entry = Object.assign({ task, atMs }, event, this.#stepFor(task, atMs));
      const stored = this.#store.log.append(entry, mayLead(entry) ? patience : undefined);
      this.#wake();
      position = await stored;
    } catch (cause) {
      this.#fault ??= { cause };
      this.stop();
      throw cause;
    }
    if (this.#folded < position) this.#wake();
    // Every acknowledgement waits for the same distance, so that they keep their order.
    const isNear = (): boolean => this.#folded >= position - UNFOLDED_MAX && this.#bytes.folded >= foldedBytesMin;
    if (!isNear()) await new Promise<void>((resolve, reject) => this.#held.push({ isNear, resolve, reject }));
    return position;
  }

  unfolded(task: string): number {
    return this.#unfolded.get(task) ?? 0;
  }

  async *read(): AsyncGenerator<Logged<Entry>[]> {
    try {
      while (!this.#fault && (!this.#isStopping || this.#folded < this.end)) {
        const batch = this.#store.log.read(this.#folded, BATCH_SIZE, mayLead);
        if (batch.length === 0 && (await this.#isWoken())) continue;
        yield batch;
        this.#noteFolded(batch);
      }
      if (this.#fault) throw this.#fault.cause;
    } finally {
      this.#isStopping = true;
      for (const { reject } of this.#held.splice(0)) reject(closing());
    }
  }

  commit(): Promise<void> {
    return this.#store.commit();
  }

  checkpoint(position: number, save: () => void): Promise<void> {
    return this.#store.checkpoint(position, save);
  }

  /** Takes no more entries. `read` ends when it has given those that it has. */
  stop(): void {
    this.#isStopping = true;
    this.#wake();
  }

  #stepFor(task: string, atMs: number): Pick<Entry, 'stepMs'> | undefined {
    if ((this.#options.clock ?? asyncScheduler) !== asyncScheduler) return undefined;
    const skewMs = atMs - uptimeMs();
    const stepMs = Math.round(skewMs - (this.#skews.get(task) ?? this.#skewMs));
    if (Math.abs(stepMs) < STEP_MIN_MS) return undefined;
    this.#skews.set(task, skewMs);
    return { stepMs };
  }

  #admit(task: string, bytes: number): void {
    if (this.#bytes.appended + bytes - this.#bytes.folded > OVERFLOW_BYTES) {
      this.#options.onOverflow?.();
      throw new Error('the log is full');
    }
    this.#bytes.appended += bytes;
    this.#unfolded.set(task, this.unfolded(task) + 1);
  }

  #noteFolded(batch: Logged<Entry>[]): void {
    for (const { position, entry } of batch) {
      this.#folded = position;
      if (entry.type !== 'received' || position <= this.#inherited) continue;
      this.#unfolded.set(entry.task, this.unfolded(entry.task) - 1);
      this.#bytes.folded += bytesOf(entry);
    }
    const count = this.#held.findIndex(({ isNear }) => !isNear());
    for (const { resolve } of this.#held.splice(0, count < 0 ? Infinity : count)) resolve();
  }

  /** False when nothing has happened for a while. */
  #isWoken(): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, IDLE_MS, false);
      this.#wake = () => {
        this.#wake = () => {};
        clearTimeout(timer);
        // What the other sockets have brought in this turn joins the batch.
        setImmediate(resolve, true);
      };
    });
  }
}

/**
 * Samples are folded while they are on their way to the disk, so that a prediction does not wait for it. If they never get
 * there they were not acknowledged, and come again. Whatever can move a release waits, and so does all that follows it.
 */
function mayLead(entry: Entry): boolean {
  return entry.type === 'received' && entry.route === 'samples';
}

function uptimeMs(): number {
  return 1000 * process.uptime();
}

function closing(): Error {
  return new DOMException('the gateway is closing', 'AbortError');
}
