import { matrixCountOf, type Shape } from '../kernel/parameters.ts';
import type { LearnerSnapshot } from '../learn/learner.ts';
import { createRandom, type Random } from '../learn/random.ts';
import { measureScaling, rescale, spaced } from '../learn/scaling.ts';
import { fixedShapeOf, parametersOf, type SparseSnapshot } from '../learn/sparse-snapshot.ts';
import { keepClasses } from '../learn/start.ts';
import { budgetedBytes, type CompactModel, type Envelope } from '../model/format.ts';
import { type FeatureSpace, selectInputs } from '../model/inputs.ts';
import { MATRICES_MAX, type ProjectionClassifier } from '../model/projection.ts';
import { type Fit, inTaskOrder, keepColumns } from './batch.ts';
import {
  allowedFeatures,
  type Budget,
  bytesMaxOf,
  CompactionError,
  DEFAULT_FEATURES,
  featuresWantedOf,
  formatOf,
  OverBudgetError,
  reservedBytes,
} from './budget.ts';
import { Coverage } from './coverage.ts';
import { needsFloor } from './distance-floor.ts';
import { finishFit } from './finish.ts';
import { isFromFleet } from './fleet.ts';
import { blankGuard } from './guard.ts';
import { type Choices, type Design, ModelSelection } from './model-selection.ts';
import { blankClassifier } from './quantise.ts';
import { improveFit } from './search.ts';
import { searchSpaceFor } from './search-space.ts';
import { stages } from './stages.ts';
import type { TrainingSet } from './training-set.ts';
import { meanOf } from './validation.ts';

export interface Order<Snapshot extends LearnerSnapshot = LearnerSnapshot> {
  learner: Snapshot;
  space: FeatureSpace;
  budget: Budget;
  envelope: Envelope;
  seed: number;
}

export interface Candidate {
  model: CompactModel;
  /** The mean per-class recall on devices that were held out whole. Only when three or more have sent every class. */
  newDeviceScore?: number;
}

type Limits = Pick<Choices, 'candidates' | 'countMax' | 'isWhole'>;

/** A model that rejects spends at least this share of its features on noticing what its classes have in common. */
const COVERAGE_SHARE = 0.25;
const SUBSAMPLE_SIZE = 16;

/** Makes compact models of some of a sparse learner's classes, from the examples that it remembers. */
export class Compactor {
  readonly #order: Order<SparseSnapshot>;
  readonly #set: TrainingSet;
  readonly #classes: string[];
  readonly #fixed: Partial<Shape>;

  constructor(order: Order<SparseSnapshot>, set: TrainingSet) {
    this.#order = order;
    this.#set = set;
    this.#classes = set.classes.map(({ label }) => label);
    this.#fixed = fixedShapeOf(order.learner);
  }

  /** The best model that fits the budget. Throws a `CompactionError` when there is none. */
  select(onProgress?: (share: number) => void): Candidate {
    const { budget } = this.#order;
    const random = createRandom(this.#order.seed, 'select');
    const { candidates, countMax } = this.#searchSpace(random);
    // `within` asks for the fewest features that are accurate enough, which leaves none to spare.
    const covers = Boolean(budget.reject) && budget.within === undefined;
    const limits = {
      candidates,
      countMax: covers ? Math.ceil((1 - COVERAGE_SHARE) * countMax) : countMax,
      isWhole: false,
    };
    let design = this.#design(limits, random, (share) => onProgress?.(0.8 * share));
    let fit = design && this.#fit(design, limits, random);
    if (design && fit && covers) {
      const widened = { candidates: this.#widen(fit, candidates, countMax), countMax, isWhole: true };
      const wider = this.#design(widened, random);
      if (wider) [design, fit] = [wider, this.#fit(wider, widened, random)];
    }
    // The plan rested on a guess at the bytes, which depend on the chosen features and on the values too.
    while (design && fit) {
      const candidate = this.#finish(fit, design);
      if (this.#fits(candidate.model)) {
        onProgress?.(1);
        return candidate;
      }
      const featureCount: number = fit.features.length - 1;
      [fit] = featureCount > 0 ? stages(this.#set.batch, fit, { featureCount, sparsity: 0 }, random) : [];
    }
    throw new OverBudgetError(`no model of ${this.#classes.length} classes fits in ${bytesMaxOf(budget)} bytes`);
  }

  /** The best model on exactly these features, if the budget has room for one. */
  keep(features: number[]): Candidate | undefined {
    const { space, budget, seed } = this.#order;
    const allowed = new Set(allowedFeatures(space, budget));
    if (features.length > this.#countMax() || !features.every((feature) => allowed.has(feature))) return undefined;
    const random = createRandom(seed, 'keep');
    const limits = { candidates: features, countMax: features.length, isWhole: true };
    const design = this.#design(limits, random);
    const candidate = design && this.#finish(this.#fit(design, limits, random), design);
    return candidate && this.#fits(candidate.model) ? candidate : undefined;
  }

  /** The user's settings give way only if no model at all fits with them: first the metric, then the rank. */
  #design(limits: Limits, random: Random, report?: (share: number) => void): Design | undefined {
    const choices = {
      ...limits,
      descent: this.#descent(limits.candidates),
      roomFor: (shape: Shape, features: number[]) => this.#roomFor(shape, features),
    };
    const { metric, ...rankAndPrototypes } = this.#fixed;
    const { rank, ...prototypes } = rankAndPrototypes;
    for (const fixed of limits.isWhole ? [this.#fixed] : [this.#fixed, rankAndPrototypes, prototypes, {}]) {
      const design = new ModelSelection(this.#set, { ...choices, fixed }, random).best(report);
      if (design) return design;
    }
    return undefined;
  }

  #fit({ method, origin }: Design, { candidates }: Limits, random: Random): Fit {
    const { batch } = this.#set;
    return origin === 'descent' ? improveFit(batch, method(batch), candidates, random) : method(batch);
  }

  #widen({ features, parameters }: Fit, candidates: number[], countMax: number): number[] {
    const { vectors } = this.#set.batch;
    const coverage = new Coverage(vectors, measureScaling(vectors), candidates);
    for (const feature of features) coverage.take(feature);
    const wanted = Math.min(countMax, Math.max(DEFAULT_FEATURES, features.length / (1 - COVERAGE_SHARE)));
    while (coverage.chosen.length < wanted && coverage.takeBest());
    return coverage.chosen.slice(0, Math.max(1, this.#roomFor(parameters, coverage.chosen)));
  }

  #searchSpace(random: Random): Omit<Limits, 'isWhole'> {
    const { learner, space, budget } = this.#order;
    const { batch, classes } = this.#set;
    const varying = allowedFeatures(space, budget).filter((feature) => batch.scaling.gains[feature] > 0);
    if (varying.length === 0) throw new CompactionError('no feature that the budget allows ever varies');
    // A class that was taught before a feature existed would be told apart by lacking it.
    const subsample = classes.map(({ examples }) => spaced(examples, SUBSAMPLE_SIZE));
    const known = varying.filter((feature) =>
      subsample.every((some) => some.some(({ values }) => !Number.isNaN(values[feature]))),
    );
    const recallOf = (candidates: number[], countMax: number): number =>
      1 - (this.#design({ candidates, countMax, isWhole: false }, random)?.error ?? 1);
    const context = { batch, space, shape: learner.settings, random, recallOf };
    return searchSpaceFor(context, known.length > 0 ? known : varying, budget, this.#countMax());
  }

  #countMax(): number {
    const { budget, space } = this.#order;
    return featuresWantedOf(budget, formatOf(budget, space), this.#classes.length);
  }

  /** The learner's own prototypes and Ω of descent, if they predict, under the batch's scaling. */
  #descent(candidates: number[]): Choices['descent'] {
    const { learner } = this.#order;
    if (learner.mode !== 'descent') return undefined;
    const prototypes = rescale(learner.prototypes, learner.scaling, this.#set.batch.scaling);
    const places = this.#classes.map((label) =>
      learner.reservoir.classes.findIndex((sample) => sample.label === label),
    );
    const parameters = keepClasses({ ...parametersOf(learner), prototypes }, places);
    return {
      fit: keepColumns({ features: [...learner.features.keys()], parameters }, candidates),
      sparsity: learner.settings.sparsity,
    };
  }

  #roomFor(shape: Shape, features: number[]): number {
    const { budget } = this.#order;
    const classCount = this.#classes.length;
    if (matrixCountOf(shape, classCount) > MATRICES_MAX) return 0;
    let [most, fewestTooMany] = [0, features.length + 1];
    for (let count = features.length; most + 1 < fewestTooMany; count = Math.floor((most + fewestTooMany) / 2)) {
      const some = features.slice(0, count);
      const fitted = { ...shape, rank: Math.min(shape.rank, count) };
      const stored = { ...fitted, rank: fitted.rank + Number(needsFloor(fitted, this.#fixed)) };
      const blank = blankClassifier(stored, some, this.#set.batch.scaling, classCount);
      if (this.#fits(this.#assemble(some, { ...blank, guard: blankGuard(budget, count * classCount) }))) most = count;
      else fewestTooMany = count;
    }
    return most;
  }

  #fits(model: CompactModel): boolean {
    const { budget } = this.#order;
    return budgetedBytes(model) + reservedBytes(model, budget) <= bytesMaxOf(budget);
  }

  #finish(unordered: Fit, design: Design): Candidate {
    const { budget, space } = this.#order;
    const fit = inTaskOrder(unordered);
    const terms = { budget, format: formatOf(budget, space), fixed: this.#fixed };
    const model = this.#assemble(fit.features, finishFit(fit, design, this.#set, terms));
    // A disputed example may be a device's honest difference, so it counts as a miss.
    const newDeviceScore = meanOf(design.recalls.map((recall, at) => recall * this.#set.undisputedShares[at]));
    return { model, ...(this.#set.classes.every(isFromFleet) && { newDeviceScore }) };
  }

  #assemble(features: number[], classifier: ProjectionClassifier): CompactModel {
    const { envelope, space, budget } = this.#order;
    return {
      format: formatOf(budget, space),
      envelope,
      inputs: selectInputs(space, features),
      classes: this.#classes,
      classifier,
    };
  }
}
