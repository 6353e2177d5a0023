// Features that tell known classes apart are blind to much else. These are chosen to notice the rest.
import type { Scaling } from '../kernel/parameters.ts';
import { spaced, standardScore } from '../learn/scaling.ts';
import { addScaled, dot } from '../learn/vectors.ts';
import { meanOf } from './validation.ts';

const ROWS_MAX = 1024;
/** Keeps a feature that is constant in one class from outweighing all others. */
const VARIANCE_MIN = 0.01;

/** Picks features one at a time: those that the chosen ones explain least, and that vary least within a class. */
export class Coverage {
  readonly chosen: number[] = [];
  /** For each feature that is left: what the chosen ones do not explain of it, and its typical variance in a class. */
  readonly #left = new Map<number, { rest: Float32Array; variance: number }>();

  /** Takes the raw vectors of each class. */
  constructor(vectors: readonly Float32Array[][], scaling: Scaling, candidates: readonly number[]) {
    const classes = vectors.map((members) => spaced(members, Math.ceil(ROWS_MAX / vectors.length)));
    for (const feature of candidates) {
      const scores = classes.map((rows) => rows.map((row) => standardScore(scaling, feature, row[feature])));
      const logVariance = meanOf(scores.map((some) => Math.log(VARIANCE_MIN + varianceOf(some))));
      this.#left.set(feature, { rest: Float32Array.from(scores.flat()), variance: Math.exp(logVariance) });
    }
  }

  take(feature: number): void {
    const taken = this.#left.get(feature)?.rest;
    this.#left.delete(feature);
    this.chosen.push(feature);
    const square = taken ? dot(taken, taken) : 0;
    if (!taken || square === 0) return;
    for (const { rest } of this.#left.values()) addScaled(rest, taken, -dot(rest, taken) / square);
  }

  /** Takes the best of the features that `suits` accepts, each counted `weightOf` times. Gives false if there is none. */
  takeBest(suits: (feature: number) => boolean = () => true, weightOf: (feature: number) => number = () => 1): boolean {
    const [best] = [...this.#left]
      .filter(([feature]) => suits(feature))
      .map(([feature, { rest, variance }]) => ({
        feature,
        worth: (weightOf(feature) * Math.sqrt(dot(rest, rest))) / variance,
      }))
      .sort((a, b) => b.worth - a.worth);
    if (best) this.take(best.feature);
    return best !== undefined;
  }
}

function varianceOf(values: number[]): number {
  const centre = meanOf(values);
  return meanOf(values.map((value) => (value - centre) ** 2));
}
