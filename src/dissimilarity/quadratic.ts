// Dissimilarities of the form ‖A(x − w)‖², whose gradient by w is −2Aᵀ·A(x − w).
import type { Measure } from './measure.ts';

type LinearMap = (values: ArrayLike<number>) => Float64Array;

const copy: LinearMap = (values) => Float64Array.from(values);

export const euclidean: Measure = quadratic(copy, copy);

/** Compares slopes, and so ignores an offset: A takes first differences. */
export const sobolev: Measure = quadratic(
  (values) => new Float64Array(values.length - 1).map((_, at) => values[at + 1] - values[at]),
  (steps) => new Float64Array(steps.length + 1).map((_, at) => (steps[at - 1] ?? 0) - (steps[at] ?? 0)),
);

/** With WᵀW = Σ⁻¹ this is the squared Mahalanobis distance under the covariance Σ. */
export function mahalanobis(whitening: Float32Array, length: number): Measure {
  if (whitening.length === length) {
    const weigh: LinearMap = (values) => copy(values).map((value, at) => value * whitening[at]);
    return quadratic(weigh, weigh);
  }
  const rowCount = whitening.length / length;
  return quadratic(
    (values) => {
      const rows = new Float64Array(rowCount);
      for (let row = 0, at = 0; row < rowCount; row++) {
        for (let column = 0; column < length; column++) rows[row] += whitening[at++] * values[column];
      }
      return rows;
    },
    (rows) => {
      const values = new Float64Array(length);
      for (let row = 0, at = 0; row < rowCount; row++) {
        for (let column = 0; column < length; column++) values[column] += whitening[at++] * rows[row];
      }
      return values;
    },
  );
}

function quadratic(map: LinearMap, transposed: LinearMap): Measure {
  return {
    prepare: map,
    between(x, w) {
      let sum = 0;
      for (let at = 0; at < x.length; at++) sum += (x[at] - w[at]) * (x[at] - w[at]);
      return sum;
    },
    gradient: (x, w) => transposed(x.map((value, at) => 2 * (w[at] - value))),
  };
}
