// MQTT topic matching, and an index that narrows down what has to be matched.
import matches from 'mqtt-match';

/** Filters that start with a wildcard do not match the broker's own topics, which start with `$`. */
export function fits(filter: string, topic: string): boolean {
  return (topic[0] !== '$' || filter[0] === '$') && matches(filter, topic);
}

/** Filters and topics are filed under their first levels, so that each is tried only against those that start alike. */
const STEM_LEVELS_MAX = 4;

/** The levels before the first wildcard. */
export function stemOf(filter: string): string {
  const levels = filter.split('/', STEM_LEVELS_MAX);
  const wildcard = levels.findIndex((level) => level === '+' || level === '#');
  return (wildcard < 0 ? levels : levels.slice(0, wildcard)).join('/');
}

/** The stems of all filters that a topic could fit. */
export function stemsOf(topic: string): string[] {
  const levels = topic.split('/', STEM_LEVELS_MAX);
  return ['', ...levels.map((_, at) => levels.slice(0, at + 1).join('/'))];
}

/** Sets by stem. An empty one takes no memory. */
export class StemIndex<T> {
  readonly #byStem = new Map<string, Set<T>>();

  get isEmpty(): boolean {
    return this.#byStem.size === 0;
  }

  add(stem: string, item: T): void {
    this.#byStem.set(stem, (this.#byStem.get(stem) ?? new Set<T>()).add(item));
  }

  delete(stem: string, item: T): void {
    const items = this.#byStem.get(stem);
    if (items?.delete(item) && items.size === 0) this.#byStem.delete(stem);
  }

  get(stem: string): T[] {
    return [...(this.#byStem.get(stem) ?? [])];
  }
}
