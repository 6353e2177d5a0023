// A sparse learner laid out on a plane, on which later windows can be placed too.
import type { Scaling } from '../kernel/parameters.ts';
import { spaced, standardScore } from '../learn/scaling.ts';
import type { SparseSnapshot } from '../learn/sparse-snapshot.ts';
import { splitRows } from '../learn/vectors.ts';
import { along, type Direction, leadingDirections } from './directions.ts';

type Point = [x: number, y: number];

export interface Plane {
  scaling: Scaling;
  axes: Direction[];
}

export interface Chart extends Plane {
  classes: { label: string; prototypes: Point[]; examples: Point[] }[];
}

const EXAMPLES_MAX = 600;
/** The decomposition costs rows² × features, so of very many Ω an even sample stands for all. */
const ROWS_MAX = 128;

export function chartOf({ features, scaling, matrices, prototypes, reservoir, settings }: SparseSnapshot): Chart {
  const centres = splitRows(prototypes, features.length);
  const entries = spaced(splitRows(matrices, features.length), ROWS_MAX).flatMap((row) => [...row]);
  // An eigenvector's sign is arbitrary. Keeping the first class at the lower left keeps the picture from flipping.
  const axes = leadingDirections(entries, features.length).map((axis) =>
    along(axis, centres[0]) > 0 ? { ...axis, vector: axis.vector.map((entry) => -entry) } : axis,
  );
  const { prototypesPerClass } = settings;
  const exampleCount = Math.ceil(EXAMPLES_MAX / reservoir.classes.length);
  const classes = reservoir.classes.map(({ label, examples }, index) => ({
    label,
    prototypes: centres
      .slice(index * prototypesPerClass, (index + 1) * prototypesPerClass)
      .map((at) => pointOf(axes, at)),
    examples: spaced(examples, exampleCount).map(({ values }) => placeOn({ scaling, axes }, values)),
  }));
  return { scaling, axes, classes };
}

/** Takes a vector in its raw units. */
export function placeOn({ scaling, axes }: Plane, values: Float32Array): Point {
  return pointOf(
    axes,
    scaling.gains.map((_, feature) => standardScore(scaling, feature, values[feature])),
  );
}

function pointOf(axes: Direction[], scores: Float32Array): Point {
  return axes.map((axis) => Math.round(1000 * along(axis, scores)) / 1000) as Point;
}
