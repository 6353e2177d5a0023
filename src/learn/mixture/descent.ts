import type { Component } from '../../dissimilarity/mixture.ts';
import { measureScaling } from '../scaling.ts';
import { Contest, type Distances, GENTLE } from './cost.ts';
import type { DistanceFunction } from './distance-function.ts';
import { DISTANCE_MAX } from './problem.ts';

/** An example as each component sees it. Components that are switched off, or that miss a value, have no entry. */
export type Prepared = readonly (Float64Array | undefined)[];

export interface DescentContext {
  components: readonly Component[];
  distanceFns: readonly DistanceFunction[];
  /** Each prototype's class. */
  owners: Int32Array;
  /** Of each feature. Steps are taken in z-scores, so that units do not matter. */
  deviations: Float32Array;
}

/** Examples far from any border move nothing. */
const STAKE_MIN = 0.01;

/** Prototypes that are free vectors, and their stochastic gradient descent: equation 4 of the paper. */
export class Descent {
  readonly vectors: Float32Array[];
  readonly #context: DescentContext;
  /** `prepared[p][k]`, made when first needed after prototype p has moved. */
  readonly #prepared: (Float64Array | undefined)[][];

  constructor(context: DescentContext, vectors: readonly Float32Array[]) {
    this.#context = context;
    this.vectors = vectors.map((values) => values.slice());
    this.#prepared = vectors.map(() => []);
  }

  distances(samples: readonly Prepared[]): Distances {
    const { components, distanceFns } = this.#context;
    return distanceFns.map((fn, k) => {
      const column = new Float64Array(this.vectors.length * samples.length);
      for (let at = 0; at < column.length; at++) {
        const x = samples[at % samples.length][k];
        if (!x) continue;
        const w = this.#support(Math.floor(at / samples.length), k);
        column[at] = Math.min(DISTANCE_MAX, components[k].gain * fn.between(x, w));
      }
      return column;
    });
  }

  /** ∂cost/∂w, given ∂cost/∂dₖ for each component. */
  gradient(x: Prepared, prototype: number, pulls: readonly number[]): Float64Array {
    const { components, distanceFns } = this.#context;
    const gradient = new Float64Array(this.vectors[prototype].length);
    for (const [k, { features, gain }] of components.entries()) {
      const part = x[k] && pulls[k] !== 0 && distanceFns[k].gradient?.(x[k], this.#support(prototype, k));
      if (part) for (let at = 0; at < part.length; at++) gradient[features[at]] += pulls[k] * gain * part[at];
    }
    return gradient;
  }

  /** Draws the nearest own prototype towards the example and pushes the nearest rival off. Gives the contest before. */
  step(x: Prepared, classIndex: number, mixing: Float64Array, rate: number): Contest {
    const { owners } = this.#context;
    const distances = this.distances([x]);
    // Under the steep cost, a prototype that is pushed too far would feel no pull back.
    const contest = new Contest({ labels: Int32Array.of(classIndex), owners }, distances, mixing, GENTLE);
    const byDistances = contest.byDistances();
    for (const [side, prototype] of contest.pairs.entries()) {
      const pulls = byDistances.map((column) => column[side]);
      // δ is quadratic in d, so this is 2δ · ∂cost/∂δ: how much the cost cares for a relative change.
      const stake = Math.abs(pulls.reduce((sum, pull, k) => sum + pull * distances[k][prototype], 0));
      if (stake < STAKE_MIN) continue;
      this.#move(x, prototype, pulls, stake, rate * stake);
    }
    return contest;
  }

  /** A step down the gradient that is `share` of the way to x long, as the mixture itself measures lengths. */
  #move(x: Prepared, prototype: number, pulls: readonly number[], stake: number, share: number): void {
    const { components, distanceFns, deviations } = this.#context;
    const vector = this.vectors[prototype];
    const gradient = this.gradient(x, prototype, pulls);
    const moved = (length: number): Float32Array => {
      const result = vector.slice();
      for (let at = 0; at < result.length; at++) result[at] -= length * deviations[at] * deviations[at] * gradient[at];
      return result;
    };
    let squares = 0;
    for (let at = 0; at < gradient.length; at++) squares += (deviations[at] * gradient[at]) ** 2;
    // Polyak's length is right where the measure curves alike in all directions.
    const length = (2 * share * stake) / squares;
    if (!Number.isFinite(length)) return;
    // Elsewhere, as under Sobolev on smooth spectra, it overshoots by far, which a trial step shows.
    const trial = moved(length);
    const reach = distanceFns.reduce((sum, fn, k) => {
      if (!x[k] || pulls[k] === 0) return sum;
      return sum + Math.abs(pulls[k]) * components[k].gain * fn.between(this.#support(prototype, k), fn.support(trial));
    }, 0);
    const result = moved(length * Math.min(1, share * Math.sqrt(stake / reach)));
    if (!result.every(Number.isFinite)) return;
    vector.set(result);
    this.#prepared[prototype] = [];
  }

  #support(prototype: number, k: number): Float64Array {
    this.#prepared[prototype][k] ??= this.#context.distanceFns[k].support(this.vectors[prototype]);
    return this.#prepared[prototype][k];
  }
}

export function deviationsOf(vectors: readonly Float32Array[][]): Float32Array {
  return measureScaling(vectors).gains.map((gain) => (gain > 0 ? 1 / gain : 0));
}
