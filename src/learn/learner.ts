import type { Mixture } from '../dissimilarity/mixture.ts';
import type { MixtureSnapshot } from './mixture/snapshot.ts';
import type { Reservoir } from './reservoir.ts';
import { spaced } from './scaling.ts';
import type { SparseSnapshot } from './sparse-snapshot.ts';

/** A labelled window or vector. It never changes once made, so reservoirs and snapshots share it. */
export interface Example {
  /** Rises by 1 with each example of a task. */
  id: number;
  device: string;
  /** Which of the device's clocks the times are on. Examples from files have none. */
  clock?: number;
  /** The times of a window's first and last sample. They are equal for a vector. */
  firstMs: number;
  lastMs: number;
  label: string;
  /** NaN is a missing value. */
  values: Float32Array;
  /** It is a varied copy of the window that has the same id. */
  isCopy?: true;
}

export type Origin = Omit<Example, 'label' | 'values'>;

/** All that a learner knows, as plain data. `kind` tells which learner wrote it. */
export type LearnerSnapshot = SparseSnapshot | MixtureSnapshot;

export interface Learner<Snapshot extends LearnerSnapshot = LearnerSnapshot> {
  readonly features: readonly string[];
  /** In the order of their first examples. */
  readonly classes: readonly string[];
  /** The most classes that it has room for. */
  readonly classesMax: number;
  /** Takes one value for each feature; NaN is a missing one. Bad input throws, and changes nothing. */
  learn(vector: ArrayLike<number>, label: string, origin?: Origin): void;
  /** Changes nothing. Before the first example the label is `unknown`, with confidence 0. */
  predict(vector: ArrayLike<number>): { label: string; confidence: number };
  /**
   * Takes the chosen examples out of its memory and gives them, so that it neither replays nor compacts them. A class
   * that has none left is gone. What they taught it fades as it goes on learning.
   */
  forget(chosen: (example: Example) => boolean): Example[];
  /** A learner restored from it continues bit for bit. */
  snapshot(): Snapshot;
  /** For a stream that has drifted: the sparse learner replays more, and repeats a learned example until it is sure of it. */
  insist?(vector: ArrayLike<number>, label: string): void;
  /** Median and relational learners predict from this mixture from now on. `classes` are the ones it was fitted to. */
  adopt?(mixture: Mixture, classes: readonly string[]): void;
}

/** One of Whittle's own. A program's own `Learner` needs no more than the interface above. */
export interface BuiltInLearner<Snapshot extends LearnerSnapshot = LearnerSnapshot> extends Learner<Snapshot> {
  /** The examples that it remembers now. Unlike a snapshot's, they change as it learns. */
  readonly reservoir: Readonly<Reservoir>;
}

export const CLASSES_MAX = 255;

/** A checked copy of a caller's vector. Null counts as NaN. */
export function readVector(vector: ArrayLike<number | null>, features: readonly string[]): Float32Array {
  const values = checkVector(vector, features);
  return values === vector ? new Float32Array(values) : values;
}

/** The same for a vector that is not kept, and so need not be copied. */
export function checkVector(vector: ArrayLike<number | null>, features: readonly string[]): Float32Array {
  if (vector?.length !== features.length) {
    throw new RangeError(`expected ${features.length} values but got ${vector?.length ?? 'no array'}`);
  }
  const values = vector instanceof Float32Array ? vector : numbersOf(vector, features);
  for (let at = 0; at < values.length; at++) {
    if (Math.abs(values[at]) === Infinity) {
      throw new RangeError(`"${features[at]}" is ${vector[at]}, which is out of range (NaN marks a missing value)`);
    }
  }
  return values;
}

function numbersOf(vector: ArrayLike<number | null>, features: readonly string[]): Float32Array {
  const values = new Float32Array(features.length);
  for (let at = 0; at < values.length; at++) {
    const value = vector[at] === null ? Number.NaN : vector[at];
    if (typeof value !== 'number') throw new TypeError(`"${features[at]}" is not a number (NaN marks a missing value)`);
    values[at] = value;
  }
  return values;
}

export function checkLabel(label: string, classes: readonly string[]): void {
  if (typeof label !== 'string' || label === '') throw new TypeError('a label must be a string that is not empty');
  if (classes.length >= CLASSES_MAX && !classes.includes(label)) {
    throw new RangeError(`there is no room for the class "${label}": a task has at most ${CLASSES_MAX} classes`);
  }
}

/**
 * Takes an origin's own fields, whatever else its object holds. Without one, an example is known only by its number.
 * Spreading would give each example a hidden class of its own in V8, which slows every read of the reservoir.
 */
export function createExample(
  values: Float32Array,
  label: string,
  origin: Origin | undefined,
  number: number,
): Example {
  const { id, device, clock, firstMs, lastMs, isCopy } = origin ?? { id: number, device: '', firstMs: 0, lastMs: 0 };
  const example: Example =
    clock === undefined
      ? { id, device, firstMs, lastMs, label, values }
      : { id, device, clock, firstMs, lastMs, label, values };
  if (isCopy) example.isCopy = true;
  return example;
}

/** A copy with an even sample of each class's examples. A snapshot then predicts alike, and is cheaper to send. */
export function withFewerExamples<Owner extends { reservoir: Reservoir }>(owner: Owner, perClass: number): Owner {
  const classes = owner.reservoir.classes.map((sample) => ({
    ...sample,
    examples: spaced(sample.examples, perClass),
  }));
  return { ...owner, reservoir: { ...owner.reservoir, classes } };
}
