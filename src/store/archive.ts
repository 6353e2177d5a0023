import { Bundled } from './bundled.ts';
import type { StateStore } from './store.ts';

interface Filed<Item> {
  /** Its number. */
  name: string;
  item: Item;
}

/**
 * A section of a state store for objects that never change and mostly stay from one checkpoint to the next. Those that stay are
 * not written again, and other records refer to them by number.
 */
export class Archive<Item extends object> {
  readonly #bundled: Bundled<Filed<Item>>;
  readonly #byName = new Map<string, Filed<Item>>();
  readonly #byItem = new Map<Item, Filed<Item>>();
  #nextNumber = 0;

  constructor(store: StateStore, section: string) {
    this.#bundled = new Bundled(store, section);
    for (const filed of this.#bundled.load()) this.#file(filed);
  }

  itemAt(number: number): Item {
    return (this.#byName.get(String(number)) as Filed<Item>).item;
  }

  /** Of an item that was given to the last `save`. */
  numberOf(item: Item): number {
    return Number((this.#byItem.get(item) as Filed<Item>).name);
  }

  /** Does most of the next `save` in slices. */
  saveAhead(items: Item[]): Generator<void> {
    this.#keepOnly(items);
    return this.#bundled.saveAhead([...this.#byName.keys()], this.#byName);
  }

  /** Takes all that it is to hold from now on. */
  save(items: Item[]): void {
    this.#keepOnly(items);
    this.#bundled.save([...this.#byName.values()]);
  }

  #keepOnly(items: Item[]): void {
    const kept = new Set(items);
    for (const { name, item } of this.#byName.values()) {
      if (kept.delete(item)) continue;
      this.#byName.delete(name);
      this.#byItem.delete(item);
      this.#bundled.outdate(name);
    }
    for (const item of kept) this.#file({ name: String(this.#nextNumber), item });
  }

  #file(filed: Filed<Item>): void {
    this.#byName.set(filed.name, filed);
    this.#byItem.set(filed.item, filed);
    this.#nextNumber = Math.max(this.#nextNumber, Number(filed.name) + 1);
  }
}
