import { dot } from '../vectors.ts';

export interface Trial<Point> {
  point: Point;
  value: number;
  /** Gives the way downhill from here, as a function of the step's length. */
  downhill(): (length: number) => Point;
}

const GROWTH = 1.5;
const SHRINKAGE = 0.3;
const LENGTH_MIN = 1e-4;

/** Descent whose steps lengthen while they succeed. One that fails is taken back, so the value never rises. */
export function minimise<Point>(
  start: Point,
  attempt: (point: Point) => Trial<Point>,
  { steps, length }: { steps: number; length: number },
): Trial<Point> {
  let best = attempt(start);
  let move: ((length: number) => Point) | undefined;
  for (let step = 0; step < steps && length > LENGTH_MIN; step++) {
    move ??= best.downhill();
    const trial = attempt(move(length));
    if (trial.value < best.value) [best, move, length] = [trial, undefined, length * GROWTH];
    else length *= SHRINKAGE;
  }
  return best;
}

export function normOf(values: Float64Array): number {
  return Math.sqrt(dot(values, values));
}

export function least<Item>(items: readonly Item[], measure: (item: Item) => number): Item {
  const values = items.map(measure);
  return items[values.reduce((best, value, at) => (value < values[best] ? at : best), 0)];
}
