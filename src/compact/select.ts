import { addScaled, dot } from '../learn/vectors.ts';

export interface Selection {
  /** In the order of choice. */
  chosen: number[];
  /** The least-squares substitute of each row, with one entry for each chosen feature. */
  rows: Float32Array;
}

/**
 * Orthogonal least squares, with one support for all rows. Chooses `count` of the `width` features so that each row ω
 * has a substitute ω′ on them alone with a small (ω − ω′)ᵀG(ω − ω′). G must be positive definite.
 *
 * Each turn takes the feature that removes the most error: its squared correlations with the residuals, divided by
 * the part of its norm that the chosen features do not explain. That is a pivoted Cholesky factorisation of G.
 */
export function selectFeatures(gram: Float64Array, rows: Float32Array, width: number, count: number): Selection {
  const correlations = correlate(gram, rows, width);
  const remaining = Float64Array.from({ length: width }, (_, feature) => gram[feature * width + feature]);
  const open = new Set(remaining.keys());
  const factors: Float64Array[] = [];
  const chosen: number[] = [];

  while (chosen.length < count) {
    let [best, bestGain] = [-1, -1];
    for (const feature of open) {
      const gain = dot(correlations[feature], correlations[feature]) / remaining[feature];
      if (gain > bestGain) [best, bestGain] = [feature, gain];
    }
    chosen.push(best);
    open.delete(best);

    const norm = Math.sqrt(remaining[best]);
    const factor = gram.slice(best * width, (best + 1) * width);
    for (const earlier of factors) addScaled(factor, earlier, -earlier[best]);
    for (let feature = 0; feature < width; feature++) factor[feature] /= norm;
    factors.push(factor);
    for (const feature of open) {
      remaining[feature] -= factor[feature] ** 2;
      addScaled(correlations[feature], correlations[best], -factor[feature] / norm);
    }
  }
  return { chosen, rows: substitute(chosen, factors, correlations) };
}

/** The search has done the forward half of the Cholesky solve, and this is the backward half. */
function substitute(chosen: number[], factors: Float64Array[], correlations: Float64Array[]): Float32Array {
  const count = chosen.length;
  const rows = new Float32Array(correlations[0].length * count);
  for (let turn = count - 1; turn >= 0; turn--) {
    const weights = correlations[chosen[turn]];
    const norm = factors[turn][chosen[turn]];
    for (let later = turn + 1; later < count; later++) {
      addScaled(weights, correlations[chosen[later]], -norm * factors[turn][chosen[later]]);
    }
    for (let row = 0; row < weights.length; row++) {
      weights[row] /= norm * norm;
      rows[row * count + turn] = weights[row];
    }
  }
  return rows;
}

/** Gω for every row, by feature. */
function correlate(gram: Float64Array, rows: Float32Array, width: number): Float64Array[] {
  return Array.from({ length: width }, (_, feature) => {
    const products = new Float64Array(rows.length / width);
    for (let row = 0; row < products.length; row++) {
      let sum = 0;
      for (let other = 0; other < width; other++) sum += gram[feature * width + other] * rows[row * width + other];
      products[row] = sum;
    }
    return products;
  });
}
