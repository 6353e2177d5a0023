import type { StateStore } from './store.ts';

interface Bundle<Item> {
  number: number;
  items: Item[];
}

const BUNDLE_LENGTH = 16;
/** So many items take a millisecond or two to write. */
const SLICE_LENGTH = 2 * BUNDLE_LENGTH;
const ENDS = 'bundle-ends';

/**
 * A section of a state store that holds very many named items, several to a record. A bundle is never changed: its items are
 * written again after all others, so pages fill up. It counts from the next `save` on, and so may be written ahead.
 */
export class Bundled<Item extends { name: string }> {
  readonly #store: StateStore;
  readonly #section: string;
  readonly #toStored: ((item: Item) => unknown) | undefined;
  /** For each item that is as it was written. */
  readonly #bundleOf = new Map<string, { number: number; names: string[] }>();
  #outdated: number[] = [];
  #nextNumber = 0;

  /** `toStored` gives what is written for an item, where that differs. */
  constructor(store: StateStore, section: string, toStored?: (item: Item) => unknown) {
    this.#toStored = toStored;
    this.#store = store;
    this.#section = section;
  }

  /** Comes before all else. */
  load(): Item[] {
    const end = this.#store.get<number>(ENDS, this.#section) ?? 0;
    return this.#store.list<Bundle<Item>>(this.#section).flatMap((bundle) => {
      this.#nextNumber = bundle.number + 1;
      if (bundle.number < end) this.#note(bundle);
      else this.#outdated.push(bundle.number);
      return bundle.number < end ? bundle.items : [];
    });
  }

  /** The item has changed, or is gone. */
  outdate(name: string): void {
    const bundle = this.#bundleOf.get(name);
    if (!bundle) return;
    this.#outdated.push(bundle.number);
    for (const member of bundle.names) this.#bundleOf.delete(member);
  }

  /** Does most of the next `save` in slices, and pauses after each. Items may change or go meanwhile. */
  *saveAhead(names: string[], items: ReadonlyMap<string, Item>): Generator<void> {
    const unwritten = names.filter((name) => !this.#bundleOf.has(name));
    for (let at = 0; at + SLICE_LENGTH <= unwritten.length; at += SLICE_LENGTH) {
      this.#write(unwritten.slice(at, at + SLICE_LENGTH).flatMap((name) => items.get(name) ?? []));
      yield;
    }
  }

  /** Takes all items, in an order that has those together that will change together. */
  save(items: Item[]): void {
    this.#write(items);
    for (const number of this.#outdated) this.#store.remove(this.#section, keyOf(number));
    this.#outdated = [];
    this.#store.put(ENDS, this.#section, this.#nextNumber);
  }

  #write(items: Item[]): void {
    const unwritten = items.filter(({ name }) => !this.#bundleOf.has(name));
    for (let at = 0; at < unwritten.length; at += BUNDLE_LENGTH) {
      const bundle = { number: this.#nextNumber++, items: unwritten.slice(at, at + BUNDLE_LENGTH) };
      const stored = this.#toStored ? { ...bundle, items: bundle.items.map(this.#toStored) } : bundle;
      this.#store.put(this.#section, keyOf(bundle.number), stored);
      this.#note(bundle);
    }
  }

  #note({ number, items }: Bundle<Item>): void {
    const bundle = { number, names: items.map(({ name }) => name) };
    for (const name of bundle.names) this.#bundleOf.set(name, bundle);
  }
}

/** Sorts as the numbers do. */
function keyOf(number: number): string {
  return String(number).padStart(16, '0');
}
