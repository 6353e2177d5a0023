import type { Example } from '../../learn/learner.ts';
import { type Revision, revised } from '../../learn/revision.ts';
import type { Shelf } from '../../store/store.ts';

/** The latest examples of each class that belong to one device, or to one profile. Plain data. */
export interface Box {
  owner: string;
  /** How many examples it was given, and the time and the log position of the latest. */
  offered: number;
  offeredAtMs: number;
  position: number;
  /** The log position of its latest change of any kind. */
  changedAt: number;
  /** Oldest first. */
  examples: Example[];
}

export interface BoxLimits {
  /** Past this, the box that has had no example for longest is dropped. */
  boxesMax: number;
  examplesPerClass: number;
  /** Of one box. Its fullest class gives way. */
  valuesMax: number;
}

/** Examples that are kept apart from the task's learner. Only the boxes that changed are written to a checkpoint. */
export class Boxes {
  readonly #shelf: Shelf;
  readonly #section: string;
  readonly #limits: BoxLimits;
  /** In the order of their latest examples. */
  readonly #byOwner: Map<string, Box>;
  readonly #changed = new Set<string>();

  constructor(shelf: Shelf, section: string, limits: BoxLimits) {
    this.#shelf = shelf;
    this.#section = section;
    this.#limits = limits;
    const saved = shelf.list<Box>(section).sort((a, b) => a.position - b.position);
    this.#byOwner = new Map(saved.map((box) => [box.owner, box]));
  }

  all(): Box[] {
    return [...this.#byOwner.values()];
  }

  get(owner: string): Box | undefined {
    return this.#byOwner.get(owner);
  }

  add(owner: string, example: Omit<Example, 'id'>, { nowMs, position }: { nowMs: number; position: number }): void {
    const { offered = 0, examples = [] } = this.get(owner) ?? {};
    examples.push({ ...example, id: offered });
    this.#trim(examples);
    this.#drop(owner);
    if (this.#byOwner.size >= this.#limits.boxesMax) this.#drop(this.all()[0].owner);
    this.#byOwner.set(owner, {
      owner,
      offered: offered + 1,
      offeredAtMs: nowMs,
      position,
      changedAt: position,
      examples,
    });
  }

  /** Relabels or removes a box's examples, and drops a box that is left empty. Tells whether anything changed. */
  revise(owner: string, revise: Revision, position: number): boolean {
    const box = this.get(owner);
    if (!box?.examples.some((example) => revise(example) !== example.label)) return false;
    box.examples = revised(box.examples, revise);
    box.changedAt = position;
    this.#changed.add(owner);
    if (box.examples.length === 0) this.#drop(owner);
    return true;
  }

  save(): void {
    for (const owner of this.#changed) {
      const box = this.get(owner);
      if (box) this.#shelf.put(this.#section, owner, box);
      else this.#shelf.remove(this.#section, owner);
    }
    this.#changed.clear();
  }

  #drop(owner: string): void {
    this.#byOwner.delete(owner);
    this.#changed.add(owner);
  }

  #trim(examples: Example[]): void {
    const { examplesPerClass, valuesMax } = this.#limits;
    const [[fullest, count]] = [...countByClass(examples)].sort((a, b) => b[1] - a[1]);
    if (count <= examplesPerClass && examples.length * examples[0].values.length <= valuesMax) return;
    examples.splice(
      examples.findIndex(({ label }) => label === fullest),
      1,
    );
  }
}

/** Adds to the counts that it is given, if any. */
export function countByClass(
  examples: readonly Example[],
  before: Iterable<[string, number]> = [],
): Map<string, number> {
  const counts = new Map(before);
  for (const { label } of examples) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}
