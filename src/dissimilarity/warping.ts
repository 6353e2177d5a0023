import type { Measure } from './measure.ts';

/**
 * Dynamic time warping in a Sakoe-Chiba band: the root of the least sum of squared differences over all alignments that
 * move no sample by more than `band` places.
 */
export function warping(band: number): Measure {
  return { prepare: (values) => Float64Array.from(values), between: (x, w) => warp(x, w, band) };
}

function warp(x: Float64Array, w: Float64Array, band: number): number {
  // costs[j + 1] is the least cost of aligning x up to the current sample with w up to j.
  const costs = new Float64Array(w.length + 1).fill(Infinity);
  costs[0] = 0;
  for (let i = 0; i < x.length; i++) {
    const first = Math.max(0, i - band);
    const last = Math.min(w.length - 1, i + band);
    let diagonal = costs[first];
    let left = Infinity;
    costs[first] = Infinity;
    for (let j = first; j <= last; j++) {
      const above = costs[j + 1];
      const difference = x[i] - w[j];
      left = difference * difference + Math.min(diagonal, above, left);
      costs[j + 1] = left;
      diagonal = above;
    }
  }
  return Math.sqrt(costs[w.length]);
}
