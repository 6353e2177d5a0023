// The latest refusal of each device, and how many it has had.
import type { RefusalReport } from '../../protocol/api.ts';

/** Plain data, and part of the stored format. */
export interface Refusal extends RefusalReport {
  /** The task has taken a message under this name, or a credential has it. */
  isKnown: boolean;
}

/** Strangers have places of their own, and one address only some of those. */
export const REFUSED_MAX = { known: 1000, strangers: 200, ofAddress: 50 };
/** No name gives its place to another until it has not been refused for this long, so a flood pushes nobody out. */
export const PLACE_HELD_MS = 3_600_000;
/** Counts for all who found no place. No device can have this name. */
export const OTHERS = '(others)';
const LENGTH_MAX = { device: 80, error: 400 };

export class Refusals {
  /** Each in the order of their latest refusal. */
  readonly #known = new Map<string, Refusal>();
  readonly #strangers = new Map<string, Refusal>();
  #others: Refusal | undefined;

  constructor(saved: readonly Refusal[] = []) {
    for (const refusal of saved) this.#keep(refusal);
  }

  all(): Refusal[] {
    return [...this.#known.values(), ...this.#strangers.values(), ...(this.#others ? [this.#others] : [])];
  }

  note(refusal: Refusal): void {
    const name = refusal.device.slice(0, LENGTH_MAX.device);
    const had = this.#known.get(name) ?? this.#strangers.get(name);
    const hasPlace = name !== OTHERS && (had !== undefined || this.#makeRoom(refusal));
    const before = hasPlace ? had : this.#others;
    this.#keep({
      ...refusal,
      device: hasPlace ? name : OTHERS,
      error: refusal.error.slice(0, LENGTH_MAX.error),
      count: refusal.count + (before?.count ?? 0),
      isKnown: before?.isKnown || (refusal.isKnown && (!before || this.#makeRoom(refusal))),
    });
  }

  #keep(refusal: Refusal): void {
    if (refusal.device === OTHERS) {
      this.#others = refusal;
      return;
    }
    for (const places of [this.#known, this.#strangers]) places.delete(refusal.device);
    (refusal.isKnown ? this.#known : this.#strangers).set(refusal.device, refusal);
  }

  #makeRoom({ isKnown, address, atMs }: Refusal): boolean {
    const places = isKnown ? this.#known : this.#strangers;
    const own = isKnown || !address ? [] : [...places.values()].filter((each) => each.address === address);
    const isOverShare = own.length >= REFUSED_MAX.ofAddress;
    if (!isOverShare && places.size < REFUSED_MAX[isKnown ? 'known' : 'strangers']) return true;
    const [oldest] = isOverShare ? own : places.values();
    return atMs - oldest.atMs >= PLACE_HELD_MS && places.delete(oldest.device);
  }
}
