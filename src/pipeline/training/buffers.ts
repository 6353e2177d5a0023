import type { Example } from '../../learn/learner.ts';
import { type Revision, revised } from '../../learn/revision.ts';
import type { StateStore } from '../../store/store.ts';
import { type Convert, convertExamples } from '../conversion.ts';
import type { StreamTime } from '../plan.ts';

/** The latest examples of each class that belong to one device, or to one profile. Plain data. */
export interface ExampleBuffer {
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

export interface BufferLimits {
  /** Past this, the buffer that has had no example for longest is dropped. */
  buffersMax: number;
  examplesPerClass: number;
  /** Of one buffer. Its fullest class gives way. */
  valuesMax: number;
}

/** Examples that are kept apart from the task's learner. Only the buffers that changed are written to a checkpoint. */
export class ExampleBuffers {
  readonly #store: StateStore;
  readonly #section: string;
  readonly #limits: BufferLimits;
  /** In the order of their latest examples. */
  readonly #byOwner: Map<string, ExampleBuffer>;
  readonly #changed = new Set<string>();

  constructor(store: StateStore, section: string, limits: BufferLimits) {
    this.#store = store;
    this.#section = section;
    this.#limits = limits;
    const saved = store.list<ExampleBuffer>(section).sort((a, b) => a.position - b.position);
    this.#byOwner = new Map(saved.map((buffer) => [buffer.owner, buffer]));
  }

  all(): ExampleBuffer[] {
    return [...this.#byOwner.values()];
  }

  get(owner: string): ExampleBuffer | undefined {
    return this.#byOwner.get(owner);
  }

  add(owner: string, example: Omit<Example, 'id'>, { nowMs, position }: StreamTime): void {
    const { offered = 0, examples = [] } = this.get(owner) ?? {};
    examples.push({ ...example, id: offered });
    this.#trim(examples);
    this.#drop(owner);
    if (this.#byOwner.size >= this.#limits.buffersMax) this.#drop(this.all()[0].owner);
    this.#byOwner.set(owner, {
      owner,
      offered: offered + 1,
      offeredAtMs: nowMs,
      position,
      changedAt: position,
      examples,
    });
  }

  /** Relabels or removes a buffer's examples, and drops a buffer that is left empty. Tells whether anything changed. */
  revise(owner: string, revise: Revision, position: number): boolean {
    const buffer = this.get(owner);
    if (!buffer?.examples.some((example) => revise(example) !== example.label)) return false;
    buffer.examples = revised(buffer.examples, revise);
    buffer.changedAt = position;
    this.#changed.add(owner);
    if (buffer.examples.length === 0) this.#drop(owner);
    return true;
  }

  /** Gives the examples other values, or with null drops them. */
  convert(convert: Convert | null): void {
    for (const buffer of this.all()) {
      this.#changed.add(buffer.owner);
      if (convert) buffer.examples = convertExamples(buffer.examples, convert);
      else this.#drop(buffer.owner);
    }
  }

  save(): void {
    for (const owner of this.#changed) {
      const buffer = this.get(owner);
      if (buffer) this.#store.put(this.#section, owner, buffer);
      else this.#store.remove(this.#section, owner);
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
