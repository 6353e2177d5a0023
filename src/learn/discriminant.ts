// Linear discriminant analysis as a prototype model: the class means under one Ω that whitens the classes' common spread.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { withWhitening } from '../kernel/whitening.ts';
import type { Moments } from './moments.ts';
import { addScaled, dot, orthonormal } from './vectors.ts';

/**
 * The rows of Ω, such that ‖Ω(x − w)‖² differs between the means w as Mahalanobis's distance under covariance + ridge·I
 * does. The means of C classes span at most C − 1 directions, and there is a row for each.
 */
export function solveDiscriminant({ means, covariance }: Moments, ridge: number): Float32Array[] {
  return withWhitening(covariance, ridge, ({ whiten, pullBack }) => {
    const basis: Float32Array[] = [];
    for (const mean of means.slice(1)) {
      const axis = orthonormal(whiten(mean.map((score, at) => score - means[0][at])), basis);
      if (axis.some(Boolean) && basis.length < mean.length) basis.push(axis);
    }
    return basis.map(pullBack);
  });
}

/**
 * The `rank` combinations of the rows that keep most of the directions between pairs of means, the best first. Every pair
 * counts the same, however far apart it is, or else one distant class would take a row from two that are alike.
 */
export function leadingRows(
  rows: readonly Float32Array[],
  means: readonly Float32Array[],
  rank: number,
): Float32Array[] {
  if (rows.length === 0) return [];
  const points = new Matrix(means.map((mean) => rows.map((row) => dot(row, mean))));
  // Σ (a − b)(a − b)ᵀ / ‖a − b‖² is PᵀLP, with L the Laplacian of those weights.
  const laplacian = Matrix.zeros(means.length, means.length);
  const coordinates = points.to2DArray();
  for (const [a, first] of coordinates.entries()) {
    for (const [b, second] of coordinates.entries()) {
      const square = first.reduce((sum, value, at) => sum + (value - second[at]) ** 2, 0);
      if (square < 1e-6) continue;
      laplacian.set(a, b, -1 / square).set(a, a, laplacian.get(a, a) + 1 / square);
    }
  }
  const spread = points.transpose().mmul(laplacian).mmul(points);
  // The eigenvalues come in rising order.
  const { eigenvectorMatrix } = new EigenvalueDecomposition(spread, { assumeSymmetric: true });
  return Array.from({ length: Math.min(rank, rows.length) }, (_, place) => {
    const combined = new Float32Array(rows[0].length);
    for (const [at, row] of rows.entries())
      addScaled(combined, row, eigenvectorMatrix.get(at, rows.length - 1 - place));
    return combined;
  });
}
