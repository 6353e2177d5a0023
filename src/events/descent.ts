// GLVQ with one shared Ω and any number of prototypes for each class, which lie in the space that Ω projects to.
import { below, type Random } from '../learn/random.ts';
import { addScaled, dot } from '../learn/vectors.ts';

export interface Projection {
  /** The rows of Ω, and Ωw for each prototype w. */
  rows: Float32Array[];
  prototypes: Float32Array[];
  prototypeClasses: number[];
}

export interface Point {
  scores: Float32Array;
  classIndex: number;
}

const [STEPS, BATCH, RATE] = [600, 48, 0.01];
/** Of the cost ln(1 + exp(−slope · margin)). */
export const SLOPE = 4;
/** Every distance grows by what noise of this variance on each score would add on average, which keeps Ω small. */
export const NOISE = 0.3;
const ADAM = { momentum: 0.9, memory: 0.999, floor: 1e-8 };

/** (d₂ − d₁) / (d₂ + d₁), with d₁ the distance to the point's own class and d₂ that to any other. Negative where it is wrong. */
export function marginOf(projection: Projection, point: Point): number {
  const { own, rival } = nearestPair(projection, point);
  return (rival.distance - own.distance) / (rival.distance + own.distance) || 0;
}

/** Adam, in place. Each batch draws from the pools in turn, and so weighs them equally. */
export function descend(projection: Projection, pools: readonly (readonly Point[])[], random: Random): void {
  const vectors = [...projection.rows, ...projection.prototypes];
  const [means, squares] = [0, 1].map(() => vectors.map(({ length }) => new Float32Array(length)));
  for (let step = 1; step <= STEPS; step++) {
    const batch = Array.from({ length: BATCH }, (_, at) => {
      const pool = pools[(step * BATCH + at) % pools.length];
      return pool[below(random, pool.length)];
    });
    const { rows, prototypes } = gradientOf(projection, batch);
    const rate = (RATE * (1 - step / STEPS) * Math.sqrt(1 - ADAM.memory ** step)) / (1 - ADAM.momentum ** step);
    for (const [index, gradient] of [...rows, ...prototypes].entries()) {
      const [vector, mean, square] = [vectors[index], means[index], squares[index]];
      for (let at = 0; at < vector.length; at++) {
        mean[at] += (1 - ADAM.momentum) * (gradient[at] - mean[at]);
        square[at] += (1 - ADAM.memory) * (gradient[at] ** 2 - square[at]);
        vector[at] -= (rate * mean[at]) / (Math.sqrt(square[at]) + ADAM.floor);
      }
    }
  }
}

/** Of the summed cost of the points. */
export function gradientOf(projection: Projection, points: readonly Point[]): Omit<Projection, 'prototypeClasses'> {
  const [rows, prototypes] = [projection.rows, projection.prototypes].map((vectors) =>
    vectors.map(({ length }) => new Float32Array(length)),
  );
  const noise = NOISE * projection.rows.reduce((sum, row) => sum + dot(row, row), 0);
  let byNoise = 0;
  for (const point of points) {
    const { place, own, rival } = nearestPair(projection, point);
    const [near, far] = [own.distance + noise, rival.distance + noise];
    const factor = (2 * SLOPE) / (1 + Math.exp((SLOPE * (far - near)) / (far + near))) / (far + near) ** 2 || 0;
    const [byNear, byFar] = [factor * far, -factor * near];
    byNoise += byNear + byFar;
    for (let row = 0; row < rows.length; row++) {
      const pull = 2 * byNear * (place[row] - projection.prototypes[own.index][row]);
      const push = 2 * byFar * (place[row] - projection.prototypes[rival.index][row]);
      addScaled(rows[row], point.scores, pull + push);
      prototypes[own.index][row] -= pull;
      prototypes[rival.index][row] -= push;
    }
  }
  for (const [at, row] of projection.rows.entries()) addScaled(rows[at], row, 2 * NOISE * byNoise);
  return { rows, prototypes };
}

interface Neighbour {
  index: number;
  distance: number;
}

function nearestPair(
  { rows, prototypes, prototypeClasses }: Projection,
  { scores, classIndex }: Point,
): { place: number[]; own: Neighbour; rival: Neighbour } {
  const place = rows.map((row) => dot(row, scores));
  const [own, rival] = [
    { index: 0, distance: Infinity },
    { index: 0, distance: Infinity },
  ];
  for (let index = 0; index < prototypes.length; index++) {
    let distance = 0;
    for (let row = 0; row < place.length; row++) distance += (place[row] - prototypes[index][row]) ** 2;
    const nearest = prototypeClasses[index] === classIndex ? own : rival;
    if (distance >= nearest.distance) continue;
    nearest.index = index;
    nearest.distance = distance;
  }
  return { place, own, rival };
}
