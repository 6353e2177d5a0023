// Chooses a model's shape and its number of features by validation. Whatever is more complex has to earn its place.
import { median, sum } from 'd3-array';
import type { Shape } from '../kernel/parameters.ts';
import { MOMENTS_FEATURES_MAX } from '../learn/moments.ts';
import type { Random } from '../learn/random.ts';
import { DEFAULT_SETTINGS } from '../learn/settings.ts';
import { allowsDiscriminant } from '../learn/sparse-snapshot.ts';
import { type Batch, columnsByRelevance, type Fit, momentsIn, refit, ridgeOf } from './batch.ts';
import { DEFAULT_FEATURES } from './budget.ts';
import { selectForwards } from './forward.ts';
import { DESCENT, fitByDescent, fitDiscriminant } from './methods.ts';
import { searchFit } from './search.ts';
import { stages } from './stages.ts';
import type { TrainingSet } from './training-set.ts';
import type { Trial } from './validation.ts';

export interface Choices {
  candidates: number[];
  countMax: number;
  /** A model reads every candidate, or does not exist. */
  isWhole: boolean;
  /** As much of the shape as the user chose. */
  fixed: Partial<Shape>;
  /** How many of these features, from the first, the budget has room for in this shape. */
  roomFor(shape: Shape, features: number[]): number;
  /** The learner's descent, if it predicts: a sign that the classes are not one cloud each. */
  descent?: { fit: Fit; sparsity: number };
}

/** Features from the best to the worst. Where each fold ranks them for itself, it validates their choice too. */
type Ranking = (batch: Batch) => number[];

export interface Design extends Trial {
  shape: Shape;
  ranking: Ranking;
  featureCount: number;
  /** How it comes about: in closed form, by descent from that, or by a search from the learner's descent. */
  origin: 'discriminant' | 'descent' | 'search';
}

/** The ranks that are tried for a shared Ω. */
const RANKS = [16, 12, 10, 8, 6, 5, 4, 3, 2, 1];
/** With a single row, each class is only a slab. */
const LOCAL_RANKS = [4, 3, 2];
const PROTOTYPE_COUNTS = [3, 6, 12];
/** A challenger has to lower the error by this much, and by what this many lucky examples would. */
const GAIN_MIN = { error: 0.001, examples: 2 };
/**
 * Fewer features are as good while the loss stays within this share of the least, and this much more. A search has seen
 * every fold, which flatters each of its features.
 */
const LOSS_SLACK = { share: 0.01, searchShare: 0.15, amount: 0.0002 };
/** The most recall that the devices which taught give up for a simpler design, beyond what a new device gains by it. */
const TAUGHT_LOSS_MAX = 0.1;
/**
 * With fewer examples than this in half of the classes, each is one short recording. Its parts resemble each other far
 * more than the next recording will, so validation cannot tell which real features are needless, and all are kept.
 */
const SCARCE_EXAMPLES = 32;
/** Fewer features are tried by this share, and then one at a time, until the loss has grown by this factor. */
const SHRINKING = { share: 0.75, singlyFrom: 8, lossFactorMax: 1.2 };

export class ModelSelection {
  readonly #set: TrainingSet;
  readonly #choices: Choices;
  readonly #random: Random;
  readonly #gainMin: number;
  readonly #isScarce: boolean;

  constructor(set: TrainingSet, choices: Choices, random: Random) {
    this.#set = set;
    this.#choices = choices;
    this.#random = random;
    this.#isScarce = !set.batch.isFleet && (median(set.batch.sizes) as number) < SCARCE_EXAMPLES;
    this.#gainMin = GAIN_MIN.error + GAIN_MIN.examples / sum(set.batch.sizes);
  }

  /** Undefined when the budget has no room for any. `report` hears how much is done, from 0 to 1. */
  best(report?: (share: number) => void): Design | undefined {
    if (this.#set.batch.table.featureCount > MOMENTS_FEATURES_MAX) return this.#searched(report);
    report?.(0.1);
    const ranking = this.#forwardRanking();
    let best = this.#withFewerFeatures(this.#firstDesign(ranking));
    report?.(0.3);
    if (best?.origin === 'discriminant') {
      const { shape, featureCount } = best;
      best = this.#challenge(best, () => this.#try('descent', shape, ranking, featureCount));
    }
    if (this.#choices.fixed.metric === undefined)
      best = this.#challenge(best, () => this.#local(ranking, best?.featureCount));
    report?.(0.5);
    if (this.#choices.descent) best = this.#challenge(best, () => this.#searched((share) => report?.((1 + share) / 2)));
    return best && this.#withMorePrototypes(best);
  }

  #forwardRanking(): Ranking {
    const { candidates, countMax, isWhole } = this.#choices;
    if (isWhole) return () => candidates;
    const rankings = new Map<Batch, number[]>();
    return (batch) => {
      const forward = {
        candidates,
        countMax,
        ridge: ridgeOf(batch, Math.min(countMax, DEFAULT_FEATURES)),
        sizes: momentsIn(batch).sizes,
        keepsRedundant: this.#isScarce,
      };
      if (!rankings.has(batch)) rankings.set(batch, selectForwards(momentsIn(batch), forward));
      return rankings.get(batch) as number[];
    };
  }

  /** A shared Ω of the best rank, unless the user asked for another shape. Each row costs bytes that could buy features. */
  #firstDesign(ranking: Ranking): Design | undefined {
    const { fixed } = this.#choices;
    if (fixed.metric !== undefined && fixed.metric !== 'global') return this.#local(ranking);
    const origin = allowsDiscriminant(fixed) ? 'discriminant' : 'descent';
    const features = ranking(this.#set.batch);
    const spanned = Math.min(features.length, this.#set.classes.length * (fixed.prototypesPerClass ?? 1) - 1, RANKS[0]);
    let best: Design | undefined;
    // From the lowest rank up, until one is worse than the one before.
    for (const rank of fixed.rank ? [fixed.rank] : this.#ranksWorthTrying(spanned, features)) {
      const design = this.#try(origin, this.#shape({ rank }), ranking);
      if (best && (!design || design.error > best.error + this.#gainMin)) break;
      if (!best || (design && design.error <= best.error)) best = design;
    }
    return best;
  }

  /** In rising order. A rank is worthless if a higher one has room for as many features. */
  #ranksWorthTrying(spanned: number, features: number[]): number[] {
    const falling = [spanned, ...RANKS.filter((rank) => rank < spanned)];
    const rooms = falling.map((rank) => this.#choices.roomFor(this.#shape({ rank }), features));
    return falling
      .filter(
        (rank, at) => rooms[at] >= rank && (at === 0 || rooms[at] > rooms[at - 1] || rooms[at - 1] < falling[at - 1]),
      )
      .reverse();
  }

  /** An Ω for each class, of the highest rank that has room for the features, or else of the lowest. */
  #local(ranking: Ranking, countMax?: number): Design | undefined {
    const shapes = LOCAL_RANKS.map((rank) => this.#shape({ rank, metric: 'class' }));
    return this.#try(
      'descent',
      this.#largestAffordable(shapes, ranking(this.#set.batch), countMax ?? DEFAULT_FEATURES),
      ranking,
      countMax,
    );
  }

  /** Staged selection from the learner's own prototypes and Ω, which finds features that say nothing about the means. */
  #searched(onProgress?: (share: number) => void): Design | undefined {
    const { candidates, isWhole, descent } = this.#choices;
    const likeliest = descent
      ? columnsByRelevance(descent.fit.parameters).map((column) => descent.fit.features[column])
      : candidates;
    const shapes = (['class', 'global'] as const).flatMap((metric) =>
      [...LOCAL_RANKS, ...(metric === 'global' ? [1] : [])].map((rank) => this.#shape({ rank, metric })),
    );
    const shape = this.#largestAffordable(shapes, likeliest, DEFAULT_FEATURES);
    const featureCount = this.#countFor(shape, likeliest);
    if (featureCount === 0) return undefined;
    const plan = { ...shape, rank: Math.min(shape.rank, featureCount), featureCount };
    const sparsity = isWhole ? 0 : (descent?.sparsity ?? DEFAULT_SETTINGS.sparsity);
    const search = { candidates, plan, sparsity, warmStart: descent?.fit, onProgress };
    const { batch, validation } = this.#set;
    const designOf = (fit: Fit): Design => {
      const ranked = columnsByRelevance(fit.parameters).map((column) => fit.features[column]);
      // A few epochs are enough for the fit to forget the examples that a fold holds out.
      const trial = validation.run((taught) => refit(taught, fit, DESCENT, this.#random));
      return {
        ...trial,
        method: () => fit,
        shape,
        ranking: () => ranked,
        featureCount: ranked.length,
        origin: 'search',
      };
    };
    return this.#withFewerFeatures(designOf(searchFit(batch, search, this.#random)), ({ method }, count) => {
      const smaller = [...stages(batch, method(batch), { featureCount: count, sparsity }, this.#random)].at(-1) as Fit;
      return designOf(refit(batch, smaller, DESCENT, this.#random));
    });
  }

  /** Takes features away for as long as validation does not miss them. */
  #withFewerFeatures(
    design: Design | undefined,
    shrink = ({ origin, shape, ranking }: Design, count: number) => this.#try(origin, shape, ranking, count) as Design,
  ): Design | undefined {
    if (!design || this.#choices.isWhole || (this.#isScarce && design.origin !== 'search')) return design;
    const tried = [design];
    for (let last = design; last.featureCount > 1; tried.push(last)) {
      const { featureCount } = last;
      last = shrink(
        last,
        featureCount > SHRINKING.singlyFrom ? Math.floor(SHRINKING.share * featureCount) : featureCount - 1,
      );
      // Losses wander, so the first rise is no reason to stop.
      if (last.loss > SHRINKING.lossFactorMax * leastLossOf(tried) + LOSS_SLACK.amount) break;
    }
    const share = design.origin === 'search' ? LOSS_SLACK.searchShare : LOSS_SLACK.share;
    const least = tried.find(({ loss }) => loss === leastLossOf(tried)) as Design;
    const lossMax = (1 + share) * least.loss + LOSS_SLACK.amount;
    const isEnough = ({ error, loss }: Design): boolean => loss <= lossMax && error <= least.error + this.#gainMin;
    const fewest = tried.findLast(isEnough) as Design;
    return this.#failsTaughtDevices(fewest, design) ? design : fewest;
  }

  /** Where devices have little in common, no design helps a new one, but those that taught still need a model. */
  #failsTaughtDevices(design: Design, rival: Design): boolean {
    if (!this.#set.batch.isFleet || design === rival || design.error < TAUGHT_LOSS_MAX) return false;
    return design.taughtError() - rival.taughtError() > TAUGHT_LOSS_MAX + Math.max(0, rival.error - design.error);
  }

  #withMorePrototypes(design: Design): Design {
    let best = design;
    for (const prototypesPerClass of this.#choices.fixed.prototypesPerClass ? [] : PROTOTYPE_COUNTS) {
      const shape = this.#shape({ rank: Math.max(design.shape.rank, DEFAULT_SETTINGS.rank), prototypesPerClass });
      const winner = this.#challenge(best, () => this.#try('descent', shape, design.ranking, design.featureCount));
      // Where the classes are known not to be one cloud each, more prototypes may help although a few did not.
      if (winner === best && !this.#choices.descent) break;
      best = winner as Design;
    }
    return best === design ? best : (this.#withFewerFeatures(best) as Design);
  }

  #challenge(holder: Design | undefined, enter: () => Design | undefined): Design | undefined {
    if (holder && holder.error <= this.#gainMin) return holder;
    const challenger = enter();
    if (!holder || !challenger) return holder ?? challenger;
    const wins = gainOf(challenger, holder) > this.#gainMin || this.#failsTaughtDevices(holder, challenger);
    return wins ? challenger : holder;
  }

  #try(origin: Design['origin'], shape: Shape, ranking: Ranking, countMax = Infinity): Design | undefined {
    const featureCount = Math.min(countMax, this.#countFor(shape, ranking(this.#set.batch)));
    if (featureCount === 0) return undefined;
    const fitOn = origin === 'discriminant' ? fitDiscriminant : fitByDescent;
    const trial = this.#set.validation.run((batch) =>
      fitOn(batch, ranking(batch).slice(0, featureCount), shape, this.#random),
    );
    return { ...trial, shape, ranking, featureCount, origin };
  }

  #countFor(shape: Shape, features: number[]): number {
    const { roomFor, countMax, isWhole } = this.#choices;
    const room = roomFor(shape, features.slice(0, countMax));
    return isWhole && room < features.length ? 0 : room;
  }

  #largestAffordable(shapes: Shape[], features: number[], wanted: number): Shape {
    const counts = shapes.map((shape) => Math.min(wanted, this.#countFor(shape, features)));
    return shapes[counts.indexOf(Math.max(...counts))];
  }

  #shape(open: Partial<Shape> & { rank: number }): Shape {
    return { metric: 'global', prototypesPerClass: 1, ...open, ...this.#choices.fixed };
  }
}

/** The error moves in jumps, so between designs of one shape its fall is averaged with that of the loss. */
function gainOf(challenger: Design, holder: Design): number {
  const fall = holder.error - challenger.error;
  return challenger.shape === holder.shape && fall >= 0
    ? Math.max(fall, (fall + holder.loss - challenger.loss) / 2)
    : fall;
}

function leastLossOf(designs: readonly Design[]): number {
  return Math.min(...designs.map(({ loss }) => loss));
}
