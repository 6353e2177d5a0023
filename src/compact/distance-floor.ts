// The margin (d₂ − d₁) / (d₂ + d₁) falls again beyond a prototype, so under an Ω of few rows an example that is far on the
// right side would get the confidence of one on the border. A constant in every distance mends that, and changes no class.
import type { Shape } from '../kernel/parameters.ts';
import { areRounded, roundPrototypes } from '../model/packing.ts';
import { COORDINATE_MAX, distancesOf, type ProjectionClassifier } from '../model/projection.ts';

/** With more rows, the spread of the examples along the others does the same. */
const RANK_MAX = 2;
/** As a multiple of the median distance to the nearest prototype. In one dimension that is about (4σ)². */
const FLOOR_DISTANCES = 32;

export function needsFloor({ rank, metric }: Shape, fixed: Partial<Shape>): boolean {
  return metric === 'global' && rank <= RANK_MAX && fixed.rank === undefined;
}

/** Adds a row of zeros to the one Ω, in which every prototype lies equally far out. `levels` are those of some examples. */
export function withFloor(classifier: ProjectionClassifier, levels: readonly Int16Array[]): ProjectionClassifier {
  const { rank, omega, rowScales, gains, prototypeClasses } = classifier;
  const nearest = Float64Array.from(levels, (each) => Math.min(...distancesOf(classifier, each))).sort();
  const height = Math.min(COORDINATE_MAX, Math.round(Math.sqrt(FLOOR_DISTANCES * nearest[nearest.length >> 1])));
  const prototypes = Int16Array.from(
    [...prototypeClasses.keys()].flatMap((at) => [
      ...classifier.prototypes.subarray(at * rank, (at + 1) * rank),
      height,
    ]),
  );
  return {
    ...classifier,
    rank: rank + 1,
    omega: Int8Array.of(...omega, ...new Int8Array(gains.length)),
    rowScales: Uint8Array.of(...rowScales, 0),
    prototypes: areRounded(classifier.prototypes) ? roundPrototypes(prototypes) : prototypes,
  };
}
