// The one way from examples to a model, for the gate, `train`, `evaluate`, `compact` and the dashboard's sizes.
import type { Example } from '../learn/learner.ts';
import { createDistanceCache, type DistanceCache } from '../learn/mixture/fit.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { type Budget, CompactionError, checkBudget } from './budget.ts';
import { Compactor, type Order } from './compactor.ts';
import { MixtureCompactor } from './mixture-compactor.ts';
import { NoveltyCompactor } from './novelty.ts';
import { disputedExamples, excessExamples } from './screen.ts';
import { createTrainingSet, type TrainingSet } from './training-set.ts';

export type AnyCompactor = Compactor | MixtureCompactor | NoveltyCompactor;

export interface TrainingInput extends Omit<Order, 'budget'> {
  /** By default all of the learner's. */
  classes?: readonly ClassSample[];
  /** Examples that no model is fitted to. They are screened with the rest. */
  heldOut?: readonly Example[];
  /** Lets a mixture reuse the dissimilarities of earlier fits. */
  cache?: DistanceCache;
}

/** Screens a learner's examples once, and then makes candidates of them under any budget. The learner keeps them all. */
export class CandidateBuilder {
  readonly classes: readonly ClassSample[];
  readonly heldOut: readonly Example[];
  /** The examples, held-out ones too, that were left out as mislabelled. */
  readonly disputed: readonly Example[] = [];
  readonly #order: Omit<Order, 'budget'>;
  readonly #cache: DistanceCache;
  readonly #set: TrainingSet | undefined;

  constructor({ classes: given, heldOut = [], cache = createDistanceCache(), ...order }: TrainingInput) {
    const { learner, space, seed } = order;
    const [learned, offered] = [learner.features.length, space.names.length];
    if (learned !== offered) throw new RangeError(`the learner has ${learned} features but the task has ${offered}`);
    this.#order = order;
    this.#cache = cache;
    const all = given ?? learner.reservoir.classes;
    const unwanted = new Set(all.length > 1 ? excessExamples(all, heldOut) : []);
    const isKept = (example: Example): boolean => !unwanted.has(example);
    const keptClasses = (): ClassSample[] =>
      all.map((sample) =>
        sample.examples.some(isKept) ? { ...sample, examples: sample.examples.filter(isKept) } : sample,
      );

    // Labels are screened with a sparse model, which is unreliable on data that needs a mixture's dissimilarities.
    if (learner.kind === 'sparse' && all.length > 1) {
      this.#set = createTrainingSet(learner, keptClasses(), seed);
      this.disputed = disputedExamples(learner, this.#set, heldOut.filter(isKept), seed);
      for (const example of this.disputed) unwanted.add(example);
      if (this.disputed.length > 0) {
        const [before, after] = [this.#set.classes, keptClasses()];
        const undisputedShares = after.map(({ examples }, at) => examples.length / before[at].examples.length);
        this.#set = { ...createTrainingSet(learner, after, seed), undisputedShares };
      }
    }
    this.classes = keptClasses();
    this.heldOut = heldOut.filter(isKept);
  }

  /** Throws a `CompactionError` when there are too few classes, or the budget does not suit the learner. */
  compactorFor(budget: Budget): AnyCompactor {
    const { learner, ...rest } = this.#order;
    const { classes } = this;
    const order = { ...rest, budget };
    checkBudget(budget, order.space);
    if (learner.kind === 'sparse') {
      if (this.#set) return new Compactor({ ...order, learner }, this.#set);
      if (classes.length === 1 && budget.reject !== undefined)
        return new NoveltyCompactor({ ...order, learner }, classes[0]);
    } else if (classes.length > 1) return new MixtureCompactor({ ...order, learner }, classes, this.#cache);
    throw new CompactionError('a model needs examples of at least two classes');
  }
}
