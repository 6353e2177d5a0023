import { sum } from 'd3-array';
import { measureClassScaling } from '../learn/class-scaling.ts';
import { momentsOf } from '../learn/moments.ts';
import { renewMoments, runningWeightOf } from '../learn/online-discriminant.ts';
import { createRandom } from '../learn/random.ts';
import { type ClassSample, vectorsOf } from '../learn/reservoir.ts';
import type { SparseSnapshot } from '../learn/sparse-snapshot.ts';
import { type Batch, type CountedMoments, createBatch } from './batch.ts';
import { isFromFleet, toppedUp } from './fleet.ts';
import { withExactRanges } from './quantise.ts';
import { sizesOf, Validation } from './validation.ts';

/** Some of a learner's classes, ready to be fitted under any budget. */
export interface TrainingSet {
  classes: readonly ClassSample[];
  batch: Batch;
  validation: Validation;
  /** Of each class, the share of its examples that was not left out as mislabelled. */
  undisputedShares: number[];
}

/** With fewer examples, the latest ones matter, and the covariance takes no time to measure. */
const INHERITED_EXAMPLES_MIN = 1024;
/** Where more is left out, as mislabelled or to be tested on, the learner's moments hold too much of that. */
const KEPT_SHARE_MIN = 0.95;

/** Takes two or more classes. */
export function createTrainingSet(learner: SparseSnapshot, classes: readonly ClassSample[], seed: number): TrainingSet {
  const random = createRandom(seed, 'training set');
  const vectors = toppedUp(classes, random);
  const scaling = withExactRanges(measureClassScaling(classes.map(vectorsOf)));
  const batch = createBatch(vectors, { scaling, isFleet: classes.some(isFromFleet), sizes: sizesOf(classes) });
  batch.moments = inheritedMoments(learner, classes, batch);
  return { classes, batch, validation: new Validation(classes, batch, random), undisputedShares: classes.map(() => 1) };
}

/** The learner's running means and covariance, which also hold the examples that it no longer remembers. */
function inheritedMoments(
  { discriminant, reservoir, scaling }: SparseSnapshot,
  classes: readonly ClassSample[],
  batch: Batch,
): CountedMoments | undefined {
  if (!discriminant || discriminant.scatter.weight < INHERITED_EXAMPLES_MIN) return undefined;
  if (rememberedIn(classes) < KEPT_SHARE_MIN * rememberedIn(reservoir.classes)) return undefined;
  const running = classes.map(({ label, examples }) => {
    const place = reservoir.classes.findIndex((sample) => sample.label === label);
    const own = discriminant.running[place];
    // The running mean is of use for what was forgotten, and not for what was left out on purpose.
    return own && { ...own, count: own.count - reservoir.classes[place].examples.length + examples.length };
  });
  const renewed = renewMoments(batch.vectors, batch.scaling, { running, scatter: discriminant.scatter, scaling });
  const sizes = batch.vectors.map(
    ({ length }, at) => batch.sizes[at] * (1 + runningWeightOf(renewed.running[at].count, length) / length),
  );
  return { ...momentsOf(renewed.means, renewed.scatter), sizes };
}

function rememberedIn(classes: readonly ClassSample[]): number {
  return sum(classes, ({ examples }) => examples.length);
}
