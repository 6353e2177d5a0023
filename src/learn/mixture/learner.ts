import { sum } from 'd3-array';
import type { Mixture } from '../../dissimilarity/mixture.ts';
import { type BuiltInLearner, checkLabel, createExample, type Example, type Origin, readVector } from '../learner.ts';
import { offer, type Reservoir, withdraw } from '../reservoir.ts';
import { type Classifier, createClassifier } from './classify.ts';
import type { CustomMeasures } from './distance-function.ts';
import { classesMaxOf } from './settings.ts';
import { copySnapshot, type MixtureSnapshot } from './snapshot.ts';

/** A fit is stale once some class has grown by this factor. */
const GROWTH = 1.5;
/** It waits until this share of the reservoir's size has arrived, so its cost per example is bounded. */
const ARRIVALS_MIN = 1 / 8;

/**
 * What the three learners of Kaden, Nebel and Villmann, "Adaptive dissimilarity weighting for prototype-based
 * classification", have in common: checked input, a reservoir, and prediction from a mixture.
 */
export abstract class MixtureLearner implements BuiltInLearner {
  readonly features: readonly string[];
  readonly classesMax: number;
  protected readonly state: MixtureSnapshot;
  protected readonly customs: CustomMeasures;
  #classes: readonly string[];
  #classifier: Classifier | undefined;

  constructor(snapshot: MixtureSnapshot, customs: CustomMeasures) {
    this.features = Object.freeze([...snapshot.features]);
    this.classesMax = classesMaxOf(snapshot.settings);
    this.state = copySnapshot(snapshot);
    this.customs = customs;
    this.#classes = Object.freeze(snapshot.reservoir.classes.map(({ label }) => label));
  }

  get reservoir(): Readonly<Reservoir> {
    return this.state.reservoir;
  }

  get classes(): readonly string[] {
    return this.#classes;
  }

  learn(vector: ArrayLike<number>, label: string, origin?: Origin): void {
    const values = this.#read(vector);
    this.#checkNumbered(values);
    checkLabel(label, this.#classes);
    if (!this.#classes.includes(label)) this.#admit(label);

    const { reservoir, random } = this.state;
    this.update(values, offer(reservoir, createExample(values, label, origin, this.exampleCount()), random));
  }

  predict(vector: ArrayLike<number>): { label: string; confidence: number } {
    const values = this.#read(vector);
    if (!this.state.mixture) return { label: 'unknown', confidence: 0 };
    this.#classifier ??= createClassifier(this.state.mixture, this.#classes, this.customs);
    return this.#classifier(values);
  }

  forget(chosen: (example: Example) => boolean): Example[] {
    const { state } = this;
    const forgotten = withdraw(state.reservoir, chosen);
    const { classes } = state.reservoir;
    if (classes.length === this.#classes.length) {
      state.seenAtFit = state.seenAtFit.map((seen, at) => Math.min(seen, classes[at].seen));
      if (forgotten.length > 0 && state.mixture) this.dropCopies(state.mixture, forgotten);
      return forgotten;
    }
    // Components may belong to a class, so the mixture starts afresh from the classes that remain.
    this.#classes = Object.freeze(classes.map(({ label }) => label));
    state.mixture = null;
    state.seenAtFit = [];
    if (classes.length > 0) this.update(classes[0].examples[0].values, 0);
    return forgotten;
  }

  snapshot(): MixtureSnapshot {
    return copySnapshot(this.state);
  }

  /** Follows an example that has just been offered to the reservoir. */
  protected abstract update(values: Float32Array, classIndex: number): void;

  /** Takes copies of forgotten examples out of the mixture. Every class still has examples. */
  protected abstract dropCopies(mixture: Mixture, forgotten: readonly Example[]): void;

  protected use(mixture: Mixture): void {
    this.state.mixture = mixture;
    this.#classifier = undefined;
  }

  protected exampleCount(): number {
    return sum(this.state.reservoir.classes, ({ seen }) => seen);
  }

  protected isStale(): boolean {
    const { reservoir, seenAtFit } = this.state;
    const held = sum(reservoir.classes, ({ examples }) => examples.length);
    const arrivals = this.exampleCount() - sum(seenAtFit);
    const hasGrown = reservoir.classes.some(({ seen }, at) => seen >= GROWTH * (seenAtFit[at] ?? 0));
    return hasGrown && arrivals >= ARRIVALS_MIN * held;
  }

  protected markFresh(): void {
    this.state.seenAtFit = this.state.reservoir.classes.map(({ seen }) => seen);
  }

  #admit(label: string): void {
    if (this.#classes.length >= this.classesMax) {
      const advice = 'use fewer prototypes, or no mahalanobis for each class';
      throw new RangeError(`there is no room for the class "${label}" beside ${this.classesMax} others: ${advice}`);
    }
    this.#classes = Object.freeze([...this.#classes, label]);
  }

  #read(vector: ArrayLike<number>): Float32Array {
    const values = readVector(vector, this.features);
    for (const { measure, features } of this.state.settings.dissimilarities) {
      const negative = measure.kind === 'given' ? features.find((feature) => values[feature] < 0) : undefined;
      if (negative !== undefined) {
        throw new RangeError(`"${this.features[negative]}" is ${values[negative]}, but no dissimilarity is negative`);
      }
    }
    return values;
  }

  #checkNumbered(values: Float32Array): void {
    for (const { measure, features } of this.state.settings.dissimilarities) {
      if (measure.kind !== 'given' || features[values[measure.place]] !== undefined) continue;
      throw new RangeError(
        `"${this.features[measure.place]}" must be the sample's number, from 0 to ${features.length - 1}, ` +
          `not ${values[measure.place]}: a sample outside the matrix can only be predicted`,
      );
    }
  }
}
