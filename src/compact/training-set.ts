import { measureClassScaling } from '../learn/class-scaling.ts';
import { momentsOf } from '../learn/moments.ts';
import { renewMoments } from '../learn/online-discriminant.ts';
import { createRandom } from '../learn/random.ts';
import { type ClassSample, vectorsOf } from '../learn/reservoir.ts';
import type { SparseSnapshot } from '../learn/sparse-snapshot.ts';
import { type Batch, createBatch } from './batch.ts';
import { isFromFleet, toppedUp } from './fleet.ts';
import { withExactRanges } from './quantise.ts';
import { sizesOf, Validation } from './validation.ts';

/** Some of a learner's classes, ready to be fitted under any budget. */
export interface TrainingSet {
  classes: readonly ClassSample[];
  batch: Batch;
  validation: Validation;
}

/** With fewer examples, the latest ones matter, and the covariance takes no time to measure. */
const INHERITED_EXAMPLES_MIN = 1024;

/** Takes two or more classes. */
export function createTrainingSet(learner: SparseSnapshot, classes: readonly ClassSample[], seed: number): TrainingSet {
  const random = createRandom(seed, 'training set');
  const vectors = toppedUp(classes, random);
  const scaling = withExactRanges(measureClassScaling(classes.map(vectorsOf)));
  const batch = createBatch(vectors, { scaling, isFleet: classes.some(isFromFleet), sizes: sizesOf(classes) });
  // The learner's moments have every example that it was taught, and so also any that these classes leave out.
  const { discriminant } = learner;
  const isWhole = learner.reservoir.classes.every(
    ({ examples }, at) => examples.length === classes[at]?.examples.length,
  );
  if (discriminant && isWhole && discriminant.scatter.weight >= INHERITED_EXAMPLES_MIN) {
    const { means, scatter } = renewMoments(vectors, scaling, { ...discriminant, scaling: learner.scaling });
    batch.moments = momentsOf(means, scatter);
  }
  return { classes, batch, validation: new Validation(classes, batch, random) };
}
