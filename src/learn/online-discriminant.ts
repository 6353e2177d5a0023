import type { Scaling } from '../kernel/parameters.ts';
import { Scatter, type ScatterSums } from '../kernel/scatter.ts';
import { vectorBytes, type Workspace } from '../kernel/workspace.ts';
import { leadingRows, solveDiscriminant } from './discriminant.ts';
import { measureMeans, measureScatter, rescaleScatter } from './moments.ts';
import { rescale } from './scaling.ts';
import { concatenate } from './start.ts';
import { dot } from './vectors.ts';

/** What a stream has summed of all its examples, remembered or not, in standard scores. Plain data. */
export interface RunningMoments {
  /** For each class, and how many examples it stands for. */
  running: { mean: Float32Array; count: number }[];
  scatter: ScatterSums;
}

/** Those sums up to the latest example, with the prototypes and the rows of Ω as they were last solved. */
export interface DiscriminantState extends RunningMoments {
  means: Float32Array[];
  rows: Float32Array[];
}

/** Sums, with the scaling that they are in. */
export type Carried = RunningMoments & { scaling: Scaling };

/** The sums stand for at most this many examples, so older ones fade. */
const MEMORY = { classExamples: 4096, examples: 32_768 };
/** A running mean counts as at most this many examples beside the remembered ones, among which no device can crowd out the rest. */
const RUNNING_WEIGHT_MAX = 256;
const RIDGE = { min: 0.02, max: 1, perFeature: 0.1 };

/** The class means and the sums under a new scaling. `vectors` are the remembered ones of each class, which serve without `carried`. */
export function renewMoments(
  vectors: readonly Float32Array[][],
  scaling: Scaling,
  carried?: Carried,
): Omit<DiscriminantState, 'rows'> {
  const remembered = measureMeans(vectors, scaling);
  const running = remembered.map((mean, at) => {
    const before = carried?.running[at];
    const count = vectors[at].length;
    return before && before.count > count
      ? { mean: rescale(before.mean, carried.scaling, scaling), count: before.count }
      : { mean, count };
  });
  const means = remembered.map((mean, at) => {
    const weight = runningWeightOf(running[at].count, vectors[at].length);
    const share = weight / (weight + vectors[at].length);
    return mean.map((score, feature) => score + share * (running[at].mean[feature] - score));
  });
  const scatter = carried
    ? rescaleScatter(carried.scatter, carried.scaling, scaling, Math.min(1, MEMORY.examples / carried.scatter.weight))
    : measureScatter(vectors, scaling, means);
  return { means, running, scatter };
}

/** How many examples a running mean of `count` adds to those of its class that are remembered. */
export function runningWeightOf(count: number, remembered: number): number {
  return Math.min(RUNNING_WEIGHT_MAX, count - remembered);
}

export function solveRows({ means, scatter }: Omit<DiscriminantState, 'rows'>, rankMax = Infinity): Float32Array[] {
  const ridge = Math.min(RIDGE.max, RIDGE.min + (RIDGE.perFeature * means[0].length) / scatter.weight);
  // The products are the covariance times their weight, which only scales Ω.
  const rows = solveDiscriminant({ means, covariance: scatter.products }, ridge * scatter.weight);
  return rows.length > rankMax ? leadingRows(rows, means, rankMax) : rows;
}

/** A solved discriminant in a workspace. It predicts, and sums each new example for the next solution. */
export class OnlineDiscriminant {
  readonly #solved: Pick<DiscriminantState, 'means' | 'rows'>;
  readonly #running: RunningMoments['running'];
  readonly #scatter: Scatter;
  readonly #workspace: Workspace;
  readonly #width: number;
  readonly #omega: number;
  readonly #projection: number;
  /** Ωw for each class. */
  readonly #places: Float32Array[];

  constructor(workspace: Workspace, { means, rows, running, scatter }: DiscriminantState) {
    this.#solved = structuredClone({ means, rows });
    this.#running = structuredClone(running);
    this.#scatter = new Scatter(workspace, scatter, concatenate(means));
    this.#workspace = workspace;
    this.#width = means[0].length;
    this.#omega = workspace.store(concatenate(rows), this.#width);
    this.#projection = workspace.allocate(rows.length);
    this.#places = means.map((mean) => Float32Array.from(rows, (row) => dot(row, mean)));
  }

  /** Takes the address of a standardised vector. */
  add(vector: number, classIndex: number): void {
    this.#scatter.add(vector, classIndex);
    const own = this.#running[classIndex];
    own.count = Math.min(MEMORY.classExamples, own.count + 1);
    const { mean } = own;
    const share = 1 / own.count;
    const scores = this.#workspace.view(vector, this.#width);
    for (let at = 0; at < mean.length; at++) mean[at] += share * (scores[at] - mean[at]);
  }

  /** After a class has lost examples, its mean starts again from those that are left. */
  restart(classIndex: number): void {
    this.#running[classIndex].count = 0;
  }

  /** From the standardised vector at an address to each class. */
  distances(vector: number): Float32Array {
    const rank = this.#solved.rows.length;
    this.#workspace.routines.project(this.#projection, this.#omega, rank, vectorBytes(this.#width), vector);
    const point = this.#workspace.view(this.#projection, rank);
    const distances = new Float32Array(this.#places.length);
    for (let at = 0; at < distances.length; at++) {
      const place = this.#places[at];
      for (let row = 0; row < rank; row++) distances[at] += (point[row] - place[row]) ** 2;
    }
    return distances;
  }

  /** With every example among the products. */
  flushed(): RunningMoments {
    return { running: this.#running, scatter: this.#scatter.flush().sums() };
  }

  state(): DiscriminantState {
    return { ...structuredClone({ ...this.#solved, running: this.#running }), scatter: this.#scatter.sums() };
  }
}
