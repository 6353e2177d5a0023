// Fits the classifier inside a detector: a few features, one Ω, and more prototypes for the background than for an event.
import { median } from 'd3-array';
import { selectForwards } from '../compact/forward.ts';
import { quantise } from '../compact/quantise.ts';
import type { Scaling } from '../kernel/parameters.ts';
import { leadingRows, solveDiscriminant } from '../learn/discriminant.ts';
import { measureMeans, measureScatter, momentsOf, selectMoments } from '../learn/moments.ts';
import type { Random } from '../learn/random.ts';
import { spaced } from '../learn/scaling.ts';
import { concatenate } from '../learn/start.ts';
import { addScaled, dot, orthonormal } from '../learn/vectors.ts';
import { confidenceTable } from '../model/decision.ts';
import { roundPrototypes } from '../model/packing.ts';
import type { ProjectionClassifier } from '../model/projection.ts';
import { descend, marginOf, type Point, type Projection } from './descent.ts';
import { kMeans } from './k-means.ts';

/** The features of windows. */
export interface EventExamples {
  /** For each class of event. */
  positives: Float32Array[][];
  background: Float32Array[];
  /** Background that a person has pointed out, which weighs as much as all the rest. */
  stated: Float32Array[];
  /** Unlabelled windows that resemble an event. Each counts as background once the classifier doubts that it is one. */
  doubtful: Float32Array[];
}

export interface Terms {
  scaling: Required<Scaling>;
  candidates: number[];
  countMax: number;
  /** Whether a model with this classifier fits the budget. */
  fits(fitted: FittedClassifier): boolean;
  random: Random;
}

export interface FittedClassifier {
  features: number[];
  classifier: ProjectionClassifier;
}

interface Fit extends Projection {
  features: number[];
}

const RANK = 6;
const RIDGE = 0.2;
/** The events share the first number of prototypes, and each class has at least one. */
const PROTOTYPES = { events: 4, background: 8 };
const CLUSTERED_MAX = 1200;
/** The background that lies nearest to the events is learned again: this share of it, within these counts. */
const HARD = { share: 0.05, min: 40, max: 600 };
/** A doubtful window stays an event if its margin is at least this share of the labelled ones'. */
const EVENT_MARGIN_SHARE = 0.5;
/** Evidence rises with the margin, but any vote counts for something. */
const CONFIDENCE = confidenceTable((margin) => 0.2 + 0.8 * Math.tanh(2 * margin));

/** Undefined when not even one feature fits. Also gives the doubtful windows that it has taken for unlabelled events. */
export function fitClassifier(
  examples: EventExamples,
  terms: Terms,
): (FittedClassifier & { unlabelledEvents: Set<Float32Array> }) | undefined {
  const { positives, stated, doubtful } = examples;
  const { scaling, random } = terms;
  const backgroundClass = positives.length;
  const perClass = Math.max(1, Math.floor(PROTOTYPES.events / positives.length));
  const eventClusters = positives.map((vectors) => cluster(vectors, perClass, terms));
  let [background, hard, unlabelledEvents] = [examples.background, stated, doubtful];
  let fit: Fit | undefined;

  // The first round finds the hard background, the second chooses features and prototypes for it, and the third refines.
  for (let round = 0; round < 3; round++) {
    if (round < 2) {
      const parts = [background, hard].filter(({ length }) => length > 0);
      const clusters = parts.flatMap((part) => cluster(part, PROTOTYPES.background / parts.length, terms));
      fit = startFit([...eventClusters, clusters], terms);
    }
    if (!fit) return undefined;
    const current = fit;
    const pointsOf = (vectors: Float32Array[], classIndex = backgroundClass): Point[] =>
      vectors.map((values) => ({ scores: scoresOf(values, scaling, current.features), classIndex }));
    const marginsOf = (points: Point[]): number[] => points.map((point) => marginOf(current, point));
    const events = positives.flatMap((vectors, classIndex) => pointsOf(vectors, classIndex));
    const pools = [events, pointsOf(background), events, pointsOf(hard), pointsOf(stated)];
    descend(
      current,
      pools.filter(({ length }) => length > 0),
      random,
    );
    if (round === 2) break;

    const marginMin = EVENT_MARGIN_SHARE * (median(marginsOf(events)) as number);
    const isEvent = marginsOf(pointsOf(unlabelledEvents)).map((margin) => -margin >= marginMin);
    background = [...background, ...unlabelledEvents.filter((_, at) => !isEvent[at])];
    unlabelledEvents = unlabelledEvents.filter((_, at) => isEvent[at]);
    const margins = marginsOf(pointsOf(background));
    const count = Math.max(HARD.min, Math.min(HARD.max, HARD.share * background.length));
    const hardest = [...background.keys()].sort((a, b) => margins[a] - margins[b]).slice(0, count);
    hard = [...new Set([...hard, ...hardest.map((at) => background[at])])];
  }
  return fit && { ...inIntegers(fit, scaling), unlabelledEvents: new Set(unlabelledEvents) };
}

export function scoresOf(
  values: Float32Array,
  { offsets, gains, limits }: Required<Scaling>,
  features: readonly number[],
): Float32Array {
  const scores = new Float32Array(features.length);
  for (let at = 0; at < scores.length; at++) {
    const feature = features[at];
    const score = (values[feature] - offsets[feature]) * gains[feature] || 0;
    scores[at] = Math.max(-limits[feature], Math.min(limits[feature], score));
  }
  return scores;
}

function cluster(vectors: Float32Array[], count: number, { scaling, candidates, random }: Terms): Float32Array[][] {
  const sample = spaced(vectors, CLUSTERED_MAX);
  const points = sample.map((values) => scoresOf(values, scaling, candidates));
  return kMeans(points, count, random).map((members) => members.map((at) => sample[at]));
}

/** The discriminant of each class's clusters, on as many features as fit. */
function startFit(byClass: Float32Array[][][], { scaling, candidates, countMax, fits }: Terms): Fit | undefined {
  const clusters = byClass.flat();
  const prototypeClasses = byClass.flatMap((own, classIndex) => own.map(() => classIndex));
  const means = measureMeans(clusters, scaling);
  const moments = momentsOf(means, measureScatter(clusters, scaling, means));
  const sizes = clusters.map(({ length }) => length);
  const forward = { candidates, countMax, ridge: RIDGE, sizes, classes: prototypeClasses, keepsRedundant: true };
  const ranked = selectForwards(moments, forward);

  for (let count = ranked.length; count > 0; count--) {
    const features = ranked.slice(0, count).sort((a, b) => a - b);
    const chosen = selectMoments(moments, features);
    const leading = leadingRows(solveDiscriminant(chosen, RIDGE), chosen.means, RANK);
    const rows = leading.length > 0 ? leading : [new Float32Array(count).fill(1)];
    const prototypes = chosen.means.map((mean) => Float32Array.from(rows, (row) => dot(row, mean)));
    const fit = { features, rows, prototypes, prototypeClasses };
    if (fits(inIntegers(fit, scaling))) return fit;
  }
  return undefined;
}

function inIntegers({ features, rows, prototypes, prototypeClasses }: Fit, scaling: Scaling): FittedClassifier {
  const parameters = {
    rank: rows.length,
    metric: 'global' as const,
    prototypesPerClass: 1,
    featureCount: features.length,
    classCount: prototypes.length,
    prototypes: concatenate(prototypes.map((prototype) => preimageOf(prototype, rows))),
    matrices: concatenate(rows),
  };
  const plain = quantise({ features, parameters }, scaling, 2);
  const classifier = {
    ...plain,
    prototypes: roundPrototypes(plain.prototypes),
    prototypeClasses: Uint8Array.from(prototypeClasses),
    confidence: CONFIDENCE,
  };
  return { features, classifier };
}

/** The shortest w with Ωw = place, by Gram–Schmidt on the rows of Ω. */
function preimageOf(place: Float32Array, rows: Float32Array[]): Float32Array {
  const scores = new Float32Array(rows[0].length);
  const basis: Float32Array[] = [];
  for (const [at, row] of rows.entries()) {
    const axis = orthonormal(row, basis);
    basis.push(axis);
    if (axis.some(Boolean)) addScaled(scores, axis, (place[at] - dot(row, scores)) / dot(row, axis));
  }
  return scores;
}
