// A model of one class: a projection whose Ω whitens that class, so that its distance is Mahalanobis's.
import { mean } from 'd3-array';
import { CholeskyDecomposition, inverse } from 'ml-matrix';
import type { Scaling } from '../kernel/parameters.ts';
import { assignFolds, splitFold } from '../learn/folds.ts';
import type { Example } from '../learn/learner.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { inOrder } from '../learn/revision.ts';
import { measureScaling, standardScore } from '../learn/scaling.ts';
import { pick } from '../learn/vectors.ts';
import { confidenceTable } from '../model/decision.ts';
import type { Guard } from '../model/guard.ts';
import { columnsOf, selectInputs } from '../model/inputs.ts';
import { distancesOf, type ProjectionClassifier, quantiseFeatures } from '../model/projection.ts';
import type { FeatureKind } from '../signal/kinds.ts';
import { allowedFeatures, CompactionError, featuresMaxOf, fitsBudget, formatOf } from './budget.ts';
import type { Candidate, Order } from './compactor.ts';
import { spendingOf } from './costs.ts';
import { Coverage } from './coverage.ts';
import { blankGuard, radiusFor } from './guard.ts';
import { blankClassifier, quantise } from './quantise.ts';

/** Fewer examples say too little about what is normal. */
const NOVELTY_EXAMPLES_MIN = 100;

/** Ω is square, so its size grows as the square of this. */
const NOVELTY_FEATURES_MAX = 64;
const FOLDS = 5;
/** Added to every variance, so that a relation which merely held so far is not taken for a law. */
const VARIANCE_FLOOR = 0.02;
/** What has never varied is taken to vary by this share of its value, or by this much around 0. */
const CONSTANT_DEVIATION = 0.001;
/** Whatever is added to a signal moves its level or its energy in some band. Other features only see shapes. */
const LEVEL_KINDS: readonly FeatureKind[] = ['logMeanSquare', 'last'];
const ENERGY_KINDS: readonly FeatureKind[] = ['logVariance', 'band', 'envelope'];

/** Makes novelty models, which answer their one class or `unknown`. The budget's `reject` is their false-alarm rate. */
export class NoveltyCompactor {
  readonly #order: Order;
  readonly #label: string;
  readonly #examples: Example[];
  readonly #scaling: Scaling;

  constructor(order: Order, { label, examples, seen }: ClassSample) {
    if (seen < NOVELTY_EXAMPLES_MIN) {
      throw new CompactionError(`a model of one class needs ${NOVELTY_EXAMPLES_MIN} examples, and has ${seen}`);
    }
    this.#order = order;
    this.#label = label;
    this.#examples = inOrder(examples);
    const { offsets, gains } = measureScaling([examples.map(({ values }) => values)]);
    const constantGain = (offset: number): number => 1 / (CONSTANT_DEVIATION * Math.max(Math.abs(offset), 1)) || 0;
    this.#scaling = { offsets, gains: gains.map((gain, feature) => gain || constantGain(offsets[feature])) };
  }

  /** The model with the most features that fits the budget. Throws a `CompactionError` when there is none. */
  select(): Candidate {
    const { ranked, countMin } = this.#rank();
    for (let count = ranked.length; count >= countMin; count--) {
      const candidate = this.keep(ranked.slice(0, count).sort((a, b) => a - b));
      if (candidate) return candidate;
    }
    throw new CompactionError(
      'no model of one class that reads every channel fits the budget: allow more, or name channels',
    );
  }

  /** The model on exactly these features, if the budget has room for it. */
  keep(features: number[]): Candidate | undefined {
    const { envelope, space, budget } = this.#order;
    const guard = blankGuard(budget, 0) as Guard;
    const allowed = new Set(allowedFeatures(space, budget));
    if (!features.every((feature) => allowed.has(feature))) return undefined;
    const frame = {
      format: formatOf(budget, space),
      envelope,
      inputs: selectInputs(space, features),
      classes: [this.#label],
    };
    const blank = blankClassifier(shapeOf(features), features, this.#scaling, 1);
    if (!fitsBudget({ ...frame, classifier: { ...blank, guard } }, budget)) return undefined;

    const whitened = this.#whiten(this.#examples, features);
    const unit = meanOf(distancesFrom(whitened, features, this.#examples));
    const distances = this.#crossValidate(features).map((distance) => distance * unit);
    const classifier = {
      ...whitened,
      // With no rival there is no margin, and any input inside the radius is as good as another.
      confidence: confidenceTable(() => 1),
      guard: { ...guard, radius: radiusFor(distances, budget.reject as number) },
    };
    return { model: { ...frame, classifier } };
  }

  /** Features in the order of their worth. The first `countMin` cover every channel. */
  #rank(): { ranked: number[]; countMin: number } {
    const { space, budget } = this.#order;
    const candidates = allowedFeatures(space, budget).filter((feature) => this.#scaling.gains[feature] > 0);
    const coverage = new Coverage([this.#examples.map(({ values }) => values)], this.#scaling, candidates);
    const { chosen } = coverage;
    const { costs = {}, maxCost } = budget;
    const isAffordable = (feature: number): boolean =>
      maxCost === undefined || spendingOf(selectInputs(space, [...chosen, feature]), costs).total <= maxCost;
    const isOf = (kinds: readonly FeatureKind[], feature: number): boolean =>
      space.bank !== undefined && kinds.includes(space.bank.features[feature].kind);
    // Log-energies share a unit, so the steadiest is the one in which the least added energy shows.
    const takeEnergy = (suits: (feature: number) => boolean): boolean =>
      coverage.takeBest(
        (feature) => isOf(ENERGY_KINDS, feature) && suits(feature),
        (feature) => this.#scaling.gains[feature],
      );

    for (const { name } of space.bank?.spec.channels ?? []) {
      const isOwn = (feature: number): boolean =>
        columnsOf(space, feature).every((column) => column === name) && isAffordable(feature);
      coverage.takeBest((feature) => isOf(LEVEL_KINDS, feature) && isOwn(feature));
    }
    const countMin = Math.max(1, chosen.length);
    const countMax = Math.min(featuresMaxOf(budget), NOVELTY_FEATURES_MAX);
    while (chosen.length < countMax && takeEnergy(isAffordable));
    while (chosen.length < countMax && coverage.takeBest(isAffordable));
    return { ranked: chosen, countMin };
  }

  /**
   * The distance of each example from a model that has not seen its stretch of its device's time. Rounding gives every
   * model a unit of its own, so they are multiples of the mean distance of the examples that it did see.
   */
  #crossValidate(features: number[]): number[] {
    const examples = this.#examples;
    const byDevice = examples.map((example) => ({ ...example, label: example.device }));
    const folds = assignFolds(byDevice, FOLDS, 'run', this.#order.seed);
    return Array.from({ length: FOLDS }, (_, fold) => {
      const { train, test } = splitFold(examples, folds, fold);
      const seen = train.length > 0 ? train : examples;
      const foldModel = this.#whiten(seen, features);
      const unit = meanOf(distancesFrom(foldModel, features, seen));
      return distancesFrom(foldModel, features, test).map((distance) => distance / unit);
    }).flat();
  }

  #whiten(examples: Example[], features: number[]): ProjectionClassifier {
    const rows = examples.map(({ values }) => features.map((each) => standardScore(this.#scaling, each, values[each])));
    const centre = features.map((_, at) => mean(rows, (row) => row[at]) as number);
    const covariance = (i: number, j: number): number =>
      rows.reduce((sum, row) => sum + (row[i] - centre[i]) * (row[j] - centre[j]), 0) / rows.length +
      (i === j ? VARIANCE_FLOOR + features.length / rows.length : 0);
    // Ω = L⁻¹, where LLᵀ is the Cholesky factorisation of the covariance.
    const root = new CholeskyDecomposition(features.map((_, i) => features.map((_, j) => covariance(i, j))));
    const parameters = {
      ...shapeOf(features),
      featureCount: features.length,
      classCount: 1,
      prototypes: Float32Array.from(centre),
      matrices: Float32Array.from(inverse(root.lowerTriangularMatrix).to1DArray()),
    };
    return quantise({ features, parameters }, this.#scaling, formatOf(this.#order.budget, this.#order.space));
  }
}

function distancesFrom(classifier: ProjectionClassifier, features: number[], examples: Example[]): number[] {
  return examples.flatMap(({ values }) =>
    distancesOf(classifier, quantiseFeatures(classifier, pick(values, features))),
  );
}

/** At least 1, the smallest distance above none. */
function meanOf(distances: number[]): number {
  return Math.max(1, mean(distances) as number);
}

function shapeOf({ length }: number[]): { rank: number; metric: 'global'; prototypesPerClass: number } {
  return { rank: length, metric: 'global', prototypesPerClass: 1 };
}
