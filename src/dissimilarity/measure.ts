import { gammaDivergence } from './gamma.ts';
import { euclidean, mahalanobis, sobolev } from './quadratic.ts';
import { warping } from './warping.ts';

/** A dissimilarity with all its parameters, as plain data. These are the ones that devices compute. */
export type MeasureSpec =
  | { kind: 'euclidean' }
  | { kind: 'sobolev' }
  /** `shift` is added to every value, to lift data that is not positive. */
  | { kind: 'gamma'; gamma: number; shift: number }
  /** W in ‖W(x − w)‖², row by row; or one weight for each value, which stands for a diagonal W. */
  | { kind: 'mahalanobis'; whitening: Float32Array }
  /** How many samples a match may lie off the diagonal. */
  | { kind: 'warping'; band: number };

/**
 * How unlike a sample x is to a prototype w: 0 for equal ones, and never negative or NaN for finite values. It comes in
 * two steps, because most of the work concerns one vector alone and need not be done again for each pair.
 */
export interface Measure {
  prepare(values: ArrayLike<number>): Float64Array;
  between(x: Float64Array, w: Float64Array): number;
  /** The derivative by each raw value of w, from the prepared vectors. Absent where there is none. */
  gradient?(x: Float64Array, w: Float64Array): Float64Array;
}

export function createMeasure(spec: MeasureSpec, length: number): Measure {
  switch (spec.kind) {
    case 'euclidean':
      return euclidean;
    case 'sobolev':
      return sobolev;
    case 'gamma':
      return gammaDivergence(spec.gamma, spec.shift);
    case 'mahalanobis':
      return mahalanobis(spec.whitening, length);
    case 'warping':
      return warping(spec.band);
  }
}
