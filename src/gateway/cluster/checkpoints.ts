import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../../pipeline/entries.ts';
import { STATE_FORMAT, Store } from '../../store/store.ts';
import type { Change } from '../../store/table.ts';
import { type Cluster, persist } from './connection.ts';
import { type Assignment, keyOf } from './names.ts';

/** What an assignment's state is made of. It changes only by compare-and-set, which shuts out a worker that has lost the assignment. */
interface Manifest {
  format: number;
  /** Who last took the assignment. */
  holder: string;
  /** Of the last entry that the state includes. */
  position: number;
  /** Objects of changes, to be applied in order. The first holds the whole state. */
  parts: { name: string; bytes: number }[];
  /** The positions of later entries that the fold has thrown on. */
  setAside: number[];
}

export class LeaseLost extends Error {
  constructor() {
    super('another worker has taken the assignment');
  }
}

/** The whole state is written again once its changes are this many, or this many times its size. */
const PARTS_MAX = 64;
const GROWTH_MAX = 4;
const SET_ASIDE_MAX = 100;

/**
 * An assignment's state: in the object store, where it counts, and in a local store that the pipeline works on as a single
 * gateway's does, and that is thrown away with the assignment.
 */
export class Checkpoints {
  readonly store: Store<Entry>;
  readonly #cluster: Cluster;
  readonly #assignment: Assignment;
  readonly #folder: string;
  readonly #signal: AbortSignal;
  #manifest: Manifest = { format: STATE_FORMAT, holder: '', position: 0, parts: [], setAside: [] };
  #revision = 0;
  #changes: Change[] = [];

  /** `folder` must not hold a store yet. `signal` ends all waiting for the cluster. */
  constructor(cluster: Cluster, assignment: Assignment, folder: string, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#assignment = assignment;
    this.#folder = folder;
    this.#signal = signal;
    this.store = new Store(folder, (change) => this.#changes.push(change));
  }

  get position(): number {
    return this.#manifest.position;
  }

  isSetAside(position: number): boolean {
    return this.#manifest.setAside.includes(position);
  }

  /** Takes the state over, after which its last holder can no longer change or delete any of it. */
  async load(): Promise<void> {
    const { records, objects } = this.#cluster;
    const { value = this.#manifest, revision } = await records.get<Manifest>(this.#key);
    if (value.format > STATE_FORMAT)
      throw new Error(`its state has format ${value.format}, which needs a newer Whittle`);
    this.#revision = revision;
    // Listed first, so that nothing of a later holder's can be among them.
    const stored = await objects.list(`${this.#key}.`);
    await this.#commit({ ...value, format: STATE_FORMAT, holder: randomUUID() });
    for (const { name } of value.parts) await this.store.apply(await objects.get<Change[]>(name));
    await this.#discard(stored);
  }

  /** Takes what `save` writes as the state at this position. The fold may go on while that is `committed`, but not save again. */
  async save(position: number, save: () => void): Promise<{ committed: Promise<void> }> {
    await this.store.checkpoint(0, save);
    const { parts } = this.#manifest;
    const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
    const kept = parts.length < PARTS_MAX && bytes <= GROWTH_MAX * (parts[0]?.bytes ?? 0) ? parts : [];
    const changes = kept.length > 0 ? this.#changes : this.store.contents();
    this.#changes = [];
    return { committed: this.#upload(position, kept, changes) };
  }

  async #upload(position: number, kept: Manifest['parts'], changes: Change[]): Promise<void> {
    const { objects, streams, names } = this.#cluster;
    const { parts, setAside } = this.#manifest;
    const name = `${this.#key}.${randomUUID()}`;
    const part = { name, bytes: await persist(() => objects.put(name, changes), this.#signal) };
    await this.#commit({
      ...this.#manifest,
      position,
      parts: [...kept, part],
      setAside: setAside.filter((at) => at > position),
    });
    // The next checkpoint, or the next holder, makes up for any of this that fails.
    // To NATS 2.9, a cut before the first entry means all of them.
    if (position > 0) await streams.purge(names.stream(this.#assignment), { seq: position + 1 }).catch(() => {});
    await this.#discard(parts.map((each) => each.name));
  }

  /** So that the next holder goes on without this entry. Very many are no fault of single entries, and are not set aside. */
  async setAside(position: number): Promise<void> {
    const { setAside } = this.#manifest;
    if (setAside.length < SET_ASIDE_MAX) await this.#commit({ ...this.#manifest, setAside: [...setAside, position] });
  }

  async close(): Promise<void> {
    await this.store.close();
    await rm(this.#folder, { recursive: true, force: true });
  }

  get #key(): string {
    return `state.${keyOf(this.#assignment)}`;
  }

  async #commit(manifest: Manifest): Promise<void> {
    const { records } = this.#cluster;
    const revision = await persist(async () => {
      const written = await records.replace(this.#key, manifest, this.#revision);
      if (written !== undefined) return written;
      // What got in between may be an earlier attempt of this one, whose answer was lost.
      const found = await records.get<Manifest>(this.#key);
      return isDeepStrictEqual(found.value, manifest) ? found.revision : undefined;
    }, this.#signal);
    if (revision === undefined) throw new LeaseLost();
    [this.#manifest, this.#revision] = [manifest, revision];
  }

  async #discard(names: string[]): Promise<void> {
    const unused = names.filter((name) => !this.#manifest.parts.some((part) => part.name === name));
    await Promise.allSettled(unused.map((name) => this.#cluster.objects.remove(name)));
  }
}
