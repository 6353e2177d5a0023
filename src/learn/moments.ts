// Class means, and the covariance within classes: all that the discriminant and forward selection need of the examples.
import { createStandardiser } from '../kernel/lvq.ts';
import type { Scaling } from '../kernel/parameters.ts';
import { emptyScatter, Scatter, type ScatterSums } from '../kernel/scatter.ts';
import { scratchWorkspace, vectorBytes } from '../kernel/workspace.ts';
import { spaced } from './scaling.ts';
import { concatenate } from './start.ts';

export interface Moments {
  /** Of each class, in standard scores. */
  means: Float32Array[];
  /** Row by row. Only the upper triangle counts. */
  covariance: Float32Array;
}

/** The covariance grows as the square of this, to 4 MB. With more features there is only descent. */
export const MOMENTS_FEATURES_MAX = 1024;
const VECTORS_AVERAGED = 1024;

/** Takes the raw vectors of each class. */
export function measureMeans(vectors: readonly Float32Array[][], scaling: Scaling): Float32Array[] {
  const workspace = scratchWorkspace();
  const width = scaling.gains.length;
  return workspace.scoped(() => {
    const standardise = createStandardiser(workspace, scaling);
    return vectors.map((members) => {
      const sample = spaced(members, VECTORS_AVERAGED);
      const [sum, share] = [workspace.allocate(width), workspace.store(Float32Array.of(1 / sample.length))];
      for (const values of sample) workspace.routines.combine(sum, standardise(values), 1, vectorBytes(width), share);
      return workspace.read(sum, width);
    });
  });
}

export function measureScatter(
  vectors: readonly Float32Array[][],
  scaling: Scaling,
  means: Float32Array[],
): ScatterSums {
  const workspace = scratchWorkspace();
  return workspace.scoped(() => {
    const standardise = createStandardiser(workspace, scaling);
    const scatter = new Scatter(workspace, emptyScatter(scaling.gains.length), concatenate(means));
    for (const [classIndex, members] of vectors.entries())
      for (const values of members) scatter.add(standardise(values), classIndex);
    return scatter.flush().sums();
  });
}

/** The sums under another scaling, and `share` times as heavy. Pending rows are left out. */
export function rescaleScatter({ products, weight }: ScatterSums, from: Scaling, to: Scaling, share = 1): ScatterSums {
  const ratios = to.gains.map((gain, feature) => (from.gains[feature] > 0 ? gain / from.gains[feature] : 0));
  const width = ratios.length;
  const scaled = emptyScatter(width);
  for (let i = 0; i < width; i++) {
    const factor = share * ratios[i];
    for (let j = i; j < width; j++) scaled.products[i * width + j] = products[i * width + j] * factor * ratios[j];
  }
  return { ...scaled, weight: share * weight };
}

export function momentsOf(means: Float32Array[], { products, weight }: ScatterSums): Moments {
  const covariance = new Float32Array(products.length);
  const [width, share] = [means[0].length, 1 / weight];
  for (let i = 0; i < width; i++) {
    for (let at = i * width + i; at < (i + 1) * width; at++) covariance[at] = products[at] * share;
  }
  return { means, covariance };
}

export function covarianceBetween({ means, covariance }: Moments, i: number, j: number): number {
  return covariance[Math.min(i, j) * means[0].length + Math.max(i, j)];
}

/** The moments of some features, in the given order. */
export function selectMoments(moments: Moments, features: readonly number[]): Moments {
  const width = features.length;
  const covariance = new Float32Array(width * width);
  for (let i = 0; i < width; i++) {
    for (let j = i; j < width; j++) covariance[i * width + j] = covarianceBetween(moments, features[i], features[j]);
  }
  return { means: moments.means.map((mean) => Float32Array.from(features, (feature) => mean[feature])), covariance };
}
