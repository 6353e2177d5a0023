import type { Committer, Patience } from './committer.ts';
import { packValue, type Table, unpackValue } from './table.ts';

export interface Logged<Entry> {
  position: number;
  entry: Entry;
}

/** Packed entries that were appended together, and are one record under the position of the last. */
type Bundle = Uint8Array[];

const BUNDLE_BYTES_MAX = 2 ** 15;
/** A reader that is no further behind than this gets its entries from memory. */
const UNREAD_BYTES_MAX = 16 * 2 ** 20;

/** The one ordered record of everything that changes state. Positions count from 1 and never repeat. */
export class Log<Entry> {
  readonly #bundles: Table<Bundle, number>;
  readonly #committer: Committer;
  /** The key of each bundle, in order. */
  readonly #keys: number[];
  /** The latest entries, which nobody has read yet. */
  readonly #unread: (Logged<Entry> & { bytes: number })[] = [];
  #unreadBytes = 0;
  #open: { bundle: Bundle; bytes: number } = { bundle: [], bytes: 0 };
  #end: number;
  #committed: number;

  /** `checkpointed` is where an emptied log had got to. */
  constructor(bundles: Table<Bundle, number>, committer: Committer, checkpointed: number) {
    this.#bundles = bundles;
    this.#committer = committer;
    this.#keys = [...bundles.keys({})];
    this.#end = this.#committed = this.#keys.at(-1) ?? checkpointed;
    committer.beforeEach(() => this.#closeBundle());
  }

  /** The position of the latest entry, which may still be on its way to the disk. */
  get end(): number {
    return this.#end;
  }

  /** Resolves once the entry is on disk. Entries appended close together share one commit. It must not change afterwards. */
  append(entry: Entry, patience?: Patience): Promise<number> {
    const packed = packValue(entry);
    const isFull = this.#open.bytes + packed.length > BUNDLE_BYTES_MAX;
    if (isFull) this.#closeBundle();
    this.#open.bundle.push(packed);
    this.#open.bytes += packed.length;
    const position = ++this.#end;
    this.#unread.push({ position, entry, bytes: packed.length });
    this.#unreadBytes += packed.length;
    if (this.#unreadBytes > UNREAD_BYTES_MAX) this.#forgetThrough(position);
    return this.#committer.commit(isFull ? undefined : patience).then(() => (this.#committed = position));
  }

  replace(position: number, entry: Entry): Promise<void> {
    const [{ key, value: bundle }] = this.#bundles.range({ start: position, limit: 1 });
    this.#forgetThrough(position);
    this.#bundles.put(key, bundle.with(position - key - 1, packValue(entry)));
    return this.#committer.commit();
  }

  /**
   * About `enough` of the entries that follow a position and are on disk. Those that are still on their way there are given
   * too, up to the first that `mayLead` refuses.
   */
  read(after: number, enough: number, mayLead?: (entry: Entry) => boolean): Logged<Entry>[] {
    const read: Logged<Entry>[] = [];
    let position = after;
    const isOnDiskOnly = (): boolean => position + 1 < (this.#unread[0]?.position ?? Infinity);
    while (isOnDiskOnly()) {
      const bundle = position < this.#committed && read.length < enough && this.#readFrom(position + 1);
      if (!bundle) return read;
      for (const packed of bundle) read.push({ position: ++position, entry: unpackValue(packed) });
    }
    this.#forgetThrough(position);
    for (const { entry } of this.#unread) {
      if (read.length >= enough || (position >= this.#committed && !mayLead?.(entry))) break;
      read.push({ position: ++position, entry });
    }
    this.#forgetThrough(position);
    return read;
  }

  /** A bundle that reaches past the position stays whole. */
  trimThrough(position: number): void {
    const count = this.#keys.findLastIndex((key) => key <= position) + 1;
    for (const key of this.#keys.splice(0, count)) this.#bundles.remove(key);
    this.#forgetThrough(position);
  }

  #closeBundle(): void {
    const { bundle } = this.#open;
    if (bundle.length === 0) return;
    this.#bundles.put(this.#end, bundle);
    this.#keys.push(this.#end);
    this.#open = { bundle: [], bytes: 0 };
  }

  #forgetThrough(position: number): void {
    const count = position + 1 - (this.#unread[0]?.position ?? Infinity);
    if (count > 0) for (const { bytes } of this.#unread.splice(0, count)) this.#unreadBytes -= bytes;
  }

  /** The rest of the bundle that holds a position, unless that has been trimmed. */
  #readFrom(position: number): Bundle | undefined {
    const [found] = this.#bundles.range({ start: position, limit: 1 });
    return found && found.key - found.value.length < position ? found.value.slice(position - found.key - 1) : undefined;
  }
}
