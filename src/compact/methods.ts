// The ways of fitting a given shape to given features.
import { matrixCountOf, type Shape } from '../kernel/parameters.ts';
import { leadingRows, solveDiscriminant } from '../learn/discriminant.ts';
import { selectMoments } from '../learn/moments.ts';
import type { Random } from '../learn/random.ts';
import { concatenate, matrixFrom, repeat } from '../learn/start.ts';
import { type Batch, type Fit, momentsIn, refit, ridgeOf, startFit } from './batch.ts';
import { withClusters } from './clusters.ts';

export const DESCENT = { epochs: 3, sparsity: 0 };
/** The length of the rows that a discriminant of lower rank leaves over, beside its own. */
const SPARE_ROWS = { unused: 0, descending: 0.3, clustering: 1 };

/** The class means under the discriminant, in closed form. */
export function fitDiscriminant(
  batch: Batch,
  features: number[],
  shape: Shape,
  random: Random,
  fill = SPARE_ROWS.unused,
): Fit {
  const moments = selectMoments(momentsIn(batch), features);
  const { means } = moments;
  const rank = Math.min(shape.rank, features.length);
  const rows = leadingRows(solveDiscriminant(moments, ridgeOf(batch, features.length)), means, rank);
  return {
    features,
    parameters: {
      ...shape,
      rank,
      featureCount: features.length,
      classCount: means.length,
      prototypes: concatenate(means.map((mean) => repeat(mean, shape.prototypesPerClass))),
      matrices: repeat(matrixFrom(rows, rank, features.length, random, fill), matrixCountOf(shape, means.length)),
    },
  };
}

/** Descent on the GLVQ cost from the discriminant, with each class's prototypes at its k-means. */
export function fitByDescent(batch: Batch, features: number[], shape: Shape, random: Random): Fit {
  if (shape.prototypesPerClass === 1) {
    return refit(batch, fitDiscriminant(batch, features, shape, random, SPARE_ROWS.descending), DESCENT, random);
  }
  const { parameters } = fitDiscriminant(batch, features, shape, random, SPARE_ROWS.clustering);
  const { prototypes } = startFit(batch, features, parameters, random).parameters;
  return refit(batch, withClusters(batch, { features, parameters: { ...parameters, prototypes } }), DESCENT, random);
}
