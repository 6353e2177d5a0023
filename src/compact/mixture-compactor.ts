import { type FittedMixture, type Mixture, weightsOf } from '../dissimilarity/mixture.ts';
import type { Example } from '../learn/learner.ts';
import { type DistanceCache, type FitOptions, fitMixture } from '../learn/mixture/fit.ts';
import type { MixtureSnapshot } from '../learn/mixture/snapshot.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { spaced } from '../learn/scaling.ts';
import { pick } from '../learn/vectors.ts';
import { ModelError } from '../model/fields.ts';
import { type CompactModel, decodeModel, encodeModel, MODEL_BYTES_MAX } from '../model/format.ts';
import { selectInputs } from '../model/inputs.ts';
import { SUPPORTS_MAX } from '../model/mixture.ts';
import { classify } from '../model/model.ts';
import { allowedFeatures, CompactionError, fitsBudget, formatOf } from './budget.ts';
import { calibratedTable, RAW_TABLE } from './calibration.ts';
import type { Candidate, Order } from './compactor.ts';
import { locateFeatures, metricsOf } from './metrics.ts';
import { packMixture, survivorsOf, type Width } from './pack-mixture.ts';

/** What a smaller mixture gives up. */
type Limits = Required<Pick<FitOptions, 'components' | 'prototypesPerClass' | 'termsMax'>>;

interface Attempt {
  limits: Limits;
  mixture: Mixture;
  loss: number;
  /** Absent when it is over budget. */
  model?: CompactModel;
  /** Why the format cannot hold it, if not for its size. A mixture of other components may still do. */
  error?: ModelError;
}

/** A relational prototype keeps this many of its largest coefficients, or fewer to fit a budget. */
const TERMS_KEPT = 8;
/** Supports are stored in fewer bits when that adds less than this to the loss. */
const ROUNDING_LOSS_MAX = 0.002;
const SCORING_EXAMPLES = 300;

/** Makes compact models of some of a mixture learner's classes, from the examples that it remembers. */
export class MixtureCompactor {
  readonly #order: Order<MixtureSnapshot>;
  readonly #classes: string[];
  readonly #scoringExamples: Example[][];
  readonly #cache: DistanceCache;
  #full: Mixture | undefined;

  constructor(order: Order<MixtureSnapshot>, classes: readonly ClassSample[], cache: DistanceCache) {
    if (order.budget.reject || order.budget.minConfidence) {
      throw new CompactionError('"reject" and "minConfidence" are for the sparse learner alone');
    }
    const own = order.learner.settings.dissimilarities.find(({ measure }) => measure.kind === 'custom');
    if (own) throw new CompactionError(`no device can compute "${own.name}", so only the learner itself can predict`);
    this.#order = order;
    this.#classes = classes.map(({ label }) => label);
    this.#scoringExamples = classes.map(({ examples }) =>
      spaced(examples, Math.ceil(SCORING_EXAMPLES / classes.length)),
    );
    this.#cache = cache;
  }

  /** The fit under no budget, for the learner to predict with. */
  full(onProgress?: (share: number) => void): FittedMixture {
    this.#full ??= this.#fit({ onProgress });
    return { mixture: this.#full, classes: this.#classes };
  }

  /** The best model that fits the budget. Throws a `CompactionError` when there is none. */
  select(onProgress?: (share: number) => void): Candidate {
    const { space, budget } = this.#order;
    if (budget.within !== undefined) throw new CompactionError('"within" is a budget for the sparse learner alone');
    this.full(onProgress);
    const { model, error } = this.#shrink(allowedFeatures(space, budget));
    if (model) return { model };
    if (error) throw new CompactionError(`the mixture cannot be stored, whatever the budget: ${error.message}`);
    throw new CompactionError(
      `no mixture of ${this.#classes.length} classes fits the budget: allow more, or compare smaller parts`,
    );
  }

  /** The best model that reads no other features than these, if the budget has room for one. */
  keep(features: number[]): Candidate | undefined {
    const { model } = this.#shrink(features);
    return model && { model };
  }

  /** Gives up one thing at a time, whichever costs least, until the model fits. */
  #shrink(features: number[]): Pick<Attempt, 'model' | 'error'> {
    const { mixture } = this.full();
    const allowed = new Set(features);
    const usable = mixture.components.filter(({ features }) => features.every((feature) => allowed.has(feature)));
    if (usable.length === 0) return {};
    const { prototypesPerClass } = this.#order.learner.settings;
    const limits = { components: usable.map(({ name }) => name), prototypesPerClass, termsMax: TERMS_KEPT };
    const isWhole = usable.length === mixture.components.length && termsOf(mixture) <= TERMS_KEPT;

    let attempt = this.#attempt(limits, isWhole ? mixture : undefined);
    while (!attempt.model) {
      const attempts: Attempt[] = tighter(attempt).map((each) => this.#attempt(each));
      if (attempts.length === 0) return attempt;
      [attempt] = attempts.sort((a, b) => a.loss - b.loss);
    }
    return { model: this.#calibrate(attempt.model) };
  }

  /** On its own examples: fitting a mixture is too slow to cross-validate. */
  #calibrate(model: CompactModel): CompactModel {
    const features = locateFeatures(model, this.#order.space) as number[];
    const outcomes = this.#scoringExamples.flat().map(({ values, label }) => {
      const answer = classify(model, pick(values, features));
      return { confidence: answer.confidence, right: answer.label === label };
    });
    return {
      ...model,
      classifier: {
        ...model.classifier,
        confidence: calibratedTable(outcomes, outcomes.length / this.#classes.length),
      },
    };
  }

  #attempt(limits: Limits, mixture = this.#fit(limits)): Attempt {
    const packings = ([1, 2, 4] as const).map((width) => this.#pack(mixture, width));
    const lossMax = packings[2].loss + ROUNDING_LOSS_MAX;
    const faithful = packings.slice(0, packings.findIndex(({ loss }) => loss <= lossMax) + 1);
    const fitting = faithful.findLast(({ model }) => model && fitsBudget(model, this.#order.budget));
    return { limits, mixture, loss: (fitting ?? packings[2]).loss, model: fitting?.model, error: packings[2].error };
  }

  #pack(mixture: Mixture, width: Width): Pick<Attempt, 'model' | 'loss' | 'error'> {
    const { envelope, space, budget } = this.#order;
    const { features, classifier } = packMixture(mixture, width, RAW_TABLE);
    const inputs = selectInputs(space, features);
    const bytes = encodeModel({
      format: formatOf(budget, space),
      envelope,
      inputs,
      classes: this.#classes,
      classifier,
    });
    if (bytes.length > MODEL_BYTES_MAX || classifier.supportCount > SUPPORTS_MAX) return { loss: Number.MAX_VALUE };
    try {
      // Decoded from its bytes, so that it is scored with the rounding that a device will see.
      const model = decodeModel(bytes);
      return { model, loss: metricsOf(model, features, this.#scoringExamples).loss };
    } catch (error) {
      if (error instanceof ModelError) return { loss: Number.MAX_VALUE, error };
      throw error;
    }
  }

  #fit(options: FitOptions): Mixture {
    const { learner, seed } = this.#order;
    return fitMixture(learner, { ...options, classes: this.#classes, seed, cache: this.#cache });
  }
}

/** Fewer terms, fewer prototypes, or without the lightest dissimilarity. */
function tighter({ limits, mixture }: Attempt): Limits[] {
  const weights = weightsOf(mixture.mixing);
  const survivors = survivorsOf(mixture).sort((a, b) => weights[b] - weights[a]);
  const lightest = mixture.components[survivors[survivors.length - 1]].name;
  const smaller = (count: number): number => Math.floor(0.67 * count);
  // A lone survivor may be the one that is too large, and then the others get their turn.
  const others = survivors.length > 1 ? survivors.map((index) => mixture.components[index].name) : limits.components;
  return [
    { ...limits, termsMax: smaller(termsOf(mixture)) },
    { ...limits, prototypesPerClass: smaller(limits.prototypesPerClass) },
    { ...limits, components: others.filter((name) => name !== lightest) },
  ].filter(
    ({ termsMax, prototypesPerClass, components }) => termsMax > 0 && prototypesPerClass > 0 && components.length > 0,
  );
}

function termsOf({ prototypes }: Mixture): number {
  return Math.max(...prototypes.map(({ terms }) => terms.length));
}
