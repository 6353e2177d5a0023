import { LRUCache } from 'lru-cache';
import { UNHURRIED } from './committer.ts';
import type { StateStore } from './store.ts';

/** Readers go through neighbouring values again and again. */
const CACHED_MAX = 64;

/**
 * A section of a state store for large values that never change and are rarely read. Each is written at once, which keeps
 * checkpoints short. One that no checkpoint refers to yet is written again, alike, when the log is replayed.
 */
export class Blobs<Value extends object> {
  readonly #store: StateStore;
  readonly #section: string;
  /** Written, and not yet readable. */
  readonly #underWay = new Map<string, Value>();
  readonly #cache = new LRUCache<string, Value>({ max: CACHED_MAX });
  #removed: string[] = [];

  constructor(store: StateStore, section: string) {
    this.#store = store;
    this.#section = section;
  }

  get(name: string): Value {
    const value = this.#underWay.get(name) ?? this.#cache.get(name) ?? (this.#store.get(this.#section, name) as Value);
    this.#cache.set(name, value);
    return value;
  }

  put(name: string, value: Value): void {
    this.#store.put(this.#section, name, value);
    this.#underWay.set(name, value);
    // A failure fails every later commit too, and is reported there.
    this.#store.commit(UNHURRIED).then(
      () => this.#underWay.delete(name),
      () => {},
    );
  }

  /** It stays on disk until the next `save`, since the last checkpoint still refers to it. */
  remove(name: string): void {
    this.#cache.delete(name);
    this.#removed.push(name);
  }

  /** Belongs inside a checkpoint. */
  save(): void {
    for (const name of this.#removed) this.#store.remove(this.#section, name);
    this.#removed = [];
  }
}
