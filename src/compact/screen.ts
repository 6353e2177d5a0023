// Finds wrong labels, and any one device's flood of examples, so that they stay out of a model.
import { sum } from 'd3-array';
import { euclidean } from '../dissimilarity/quadratic.ts';
import type { Scaling } from '../kernel/parameters.ts';
import { loadTable } from '../kernel/table.ts';
import type { Example } from '../learn/learner.ts';
import { measureMeans } from '../learn/moments.ts';
import { createRandom } from '../learn/random.ts';
import { type ClassSample, vectorsOf } from '../learn/reservoir.ts';
import { inOrder } from '../learn/revision.ts';
import { spaced } from '../learn/scaling.ts';
import type { SparseSnapshot } from '../learn/sparse-snapshot.ts';
import { type Batch, type Fit, refit, startFit } from './batch.ts';
import { byDevice } from './fleet.ts';
import { DESCENT, fitDiscriminant } from './methods.ts';
import type { TrainingSet } from './training-set.ts';
import { contestsOn } from './validation.ts';

/** Examples of one class that one device sent without a break, whose labels are likely to be all right or all wrong. */
interface Span {
  classIndex: number;
  examples: Example[];
}

interface CentredSpan extends Span {
  device: Example['device'];
  mean: Float64Array;
}

/** A device counts for this many times the median device of a class, or else for this many examples. */
const FLOOD = { medians: 4, examples: 128, devicesMin: 3 };
const SPAN_EXAMPLES = { min: 4, max: 32 };
/** The share of a span's examples that must be disputed. */
const DISPUTE_MIN = 0.7;
/** Fewer disputed examples than this share are the hard cases that any data has. More mean that the screening model is at fault. */
const DISPUTED_SHARE = { min: 0.03, max: 1 / 3 };
/** A wrong label spoils a whole span. If this share of the examples elsewhere is also missed, the data is just hard. */
const STRAY_ERRORS_MAX = 0.08;
const SCREENING_RANK_MAX = 16;
const NOVELTY = { medians: 2, spansMeasured: 64 };

/** The examples by which a device exceeds its share of a class. */
export function excessExamples(classes: readonly ClassSample[], heldOut: readonly Example[]): Example[] {
  return classes.flatMap((sample) => {
    const holdings = byDevice(membersOf(sample, heldOut)).sort((a, b) => a.length - b.length);
    if (holdings.length < FLOOD.devicesMin) return [];
    const limit = Math.max(FLOOD.examples, FLOOD.medians * holdings[Math.floor(holdings.length / 2)].length);
    return holdings.flatMap((own) => {
      const kept = new Set(spaced(own, limit));
      return own.filter((example) => !kept.has(example));
    });
  });
}

/** The spans that a model fitted without them mostly disputes. A class in which those are the majority keeps them. */
export function disputedExamples(
  learner: SparseSnapshot,
  set: TrainingSet,
  heldOut: readonly Example[],
  seed: number,
): Example[] {
  const spans = set.classes.flatMap((sample, classIndex) =>
    spansOf(membersOf(sample, heldOut), classIndex, Math.max(1, sample.seen / sample.examples.length)),
  );
  const shares = crossValidateSpans(learner, set, spans, seed);
  const doubted = spans.filter(({ examples }, at) => examples.length >= SPAN_EXAMPLES.min && shares[at] >= DISPUTE_MIN);
  const sizeOf = (some: Span[], of?: number): number =>
    sum(some, ({ classIndex, examples }) => (of === undefined || of === classIndex ? examples.length : 0));
  const isMinority = set.classes.map((_, of) => 2 * sizeOf(doubted, of) < sizeOf(spans, of));
  const disputed = doubted.filter(({ classIndex }) => isMinority[classIndex]);
  const total = sizeOf(spans);
  const strayErrors = sum(spans, ({ examples }, at) => (shares[at] < DISPUTE_MIN ? shares[at] * examples.length : 0));
  const isCredible =
    sizeOf(disputed) >= Math.max(DISPUTED_SHARE.min * total, strayErrors) &&
    sizeOf(doubted) <= DISPUTED_SHARE.max * total &&
    strayErrors <= STRAY_ERRORS_MAX * total;
  if (!isCredible) return [];
  const trusted = spans.filter((_, at) => shares[at] < DISPUTE_MIN);
  return withoutNovelties(disputed, trusted, set.batch.scaling).flatMap(({ examples }) => examples);
}

/**
 * A span with a wrong label lies as near to another class as spans usually lie to their own, from another device if
 * possible. One that resembles nothing is a new variety, such as another machine's, at which the model could only guess.
 */
function withoutNovelties(suspects: Span[], trusted: Span[], scaling: Scaling): Span[] {
  const centred = (spans: Span[]): CentredSpan[] =>
    measureMeans(spans.map(vectorsOf), scaling).map((mean, at) => ({
      ...spans[at],
      device: spans[at].examples[0].device,
      mean: Float64Array.from(mean),
    }));
  const distanceOf = ({ mean }: CentredSpan, others: CentredSpan[]): number =>
    Math.sqrt(others.reduce((least, other) => Math.min(least, euclidean.between(mean, other.mean)), Infinity));
  const known = centred(trusted);
  const distances = spaced(known, NOVELTY.spansMeasured).map((span) => {
    const siblings = known.filter((other) => other !== span && other.classIndex === span.classIndex);
    const foreign = siblings.filter(({ device }) => device !== span.device);
    return distanceOf(span, foreign.length > 0 ? foreign : siblings);
  });
  const distanceMax = NOVELTY.medians * distances.sort((a, b) => a - b)[distances.length >> 1];
  return centred(suspects).filter((span) => {
    const rivals = known.filter(({ classIndex }) => classIndex !== span.classIndex);
    return distanceOf(span, rivals) <= distanceMax;
  });
}

function membersOf({ label, examples }: ClassSample, heldOut: readonly Example[]): Example[] {
  return [...examples, ...heldOut.filter((held) => held.label === label)];
}

/** `thinning` is how many examples each kept one stands for, which widens the gaps within a span. */
function spansOf(examples: Example[], classIndex: number, thinning: number): Span[] {
  const follows = (last: Example, next: Example): boolean =>
    next.clock === last.clock &&
    // Vectors have no length to measure a gap by.
    (last.firstMs === last.lastMs || next.firstMs - last.lastMs <= thinning * (last.lastMs - last.firstMs));
  return byDevice(examples).flatMap((own) => {
    const runs: Example[][] = [];
    for (const example of inOrder(own)) {
      const run = runs.at(-1) ?? [];
      const last = run.at(-1);
      // A window stays with its copies.
      if (last && (last.id === example.id || (run.length < SPAN_EXAMPLES.max && follows(last, example))))
        run.push(example);
      else runs.push([example]);
    }
    return runs.map((run) => ({ classIndex, examples: run }));
  });
}

/** For each span, the share of its examples that are taken for another class by the fold that holds it out. */
function crossValidateSpans(
  learner: SparseSnapshot,
  { classes, batch, validation }: TrainingSet,
  spans: Span[],
  seed: number,
): number[] {
  const random = createRandom(seed, 'screen');
  const features = [...learner.features.keys()];
  const shared = {
    rank: Math.min(classes.length - 1, SCREENING_RANK_MAX),
    metric: 'global',
    prototypesPerClass: 1,
  } as const;
  const fitTo = (training: Batch): Fit =>
    learner.mode === 'descent'
      ? refit(training, startFit(training, features, learner.settings, random), DESCENT, random)
      : fitDiscriminant(training, features, shared, random);

  const foldOf = new Map(validation.folds.flatMap(({ held }, fold) => held.flat().map((example) => [example, fold])));
  // No fold is fitted to a held-out example, which goes with its neighbours.
  const folds = spans.map(({ examples }) => {
    const known = examples.find((example) => foldOf.has(example));
    return examples.map((example) => foldOf.get(example) ?? (known ? foldOf.get(known) : 0));
  });
  const shares = spans.map(() => 0);
  const { workspace } = batch.table;
  for (const [fold, { batch: training }] of validation.folds.entries()) {
    const rows = spans.flatMap(({ classIndex, examples }, span) =>
      examples.filter((_, at) => folds[span][at] === fold).map(({ values }) => ({ classIndex, span, values })),
    );
    const vectors = classes.map((_, of) =>
      rows.filter(({ classIndex }) => classIndex === of).map(({ values }) => values),
    );
    const { margins } = workspace.scoped(() =>
      contestsOn(loadTable(workspace, vectors, batch.scaling), training, fitTo(training)),
    );
    for (const [row, { span }] of rows.entries()) if (margins[row] > 0) shares[span] += 1 / spans[span].examples.length;
  }
  return shares;
}
