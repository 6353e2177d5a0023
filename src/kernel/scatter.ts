import { vectorBytes, type Workspace } from './workspace.ts';

/** A sum of rrᵀ, with r an example's difference from the mean of its class. Plain data. */
export interface ScatterSums {
  /** Row by row. Only the upper triangle counts. */
  products: Float32Array;
  /** How many examples those stand for. */
  weight: number;
  /** The latest r, end to end, which are not among the products yet. */
  pending: Float32Array;
}

/** Products of many rows are several times faster than those of one after another. */
const BATCH_ROWS = 32;
/** An outlier, or a class that is far wider than the others, counts as this many standard scores at most. */
const RESIDUAL_MAX = 6;

export function emptyScatter(width: number): ScatterSums {
  return { products: new Float32Array(width * width), weight: 0, pending: new Float32Array() };
}

/** The scatter within classes, summed in a workspace one example at a time. */
export class Scatter {
  readonly #workspace: Workspace;
  readonly #width: number;
  readonly #products: number;
  readonly #batch: number;
  readonly #means: number;
  readonly #ones: number;
  readonly #limits: number;
  readonly #packed: number;
  #weight: number;
  #pendingCount: number;

  /** `means` are those of each class, end to end. */
  constructor(workspace: Workspace, { products, weight, pending }: ScatterSums, means: Float32Array) {
    const width = Math.sqrt(products.length);
    this.#workspace = workspace;
    this.#width = width;
    this.#products = workspace.store(products, width);
    // The kernel writes whole tiles of four rows.
    workspace.allocate(width, 3);
    this.#batch = workspace.store(pending, width);
    this.#pendingCount = pending.length / width;
    workspace.allocate(width, BATCH_ROWS - this.#pendingCount);
    this.#means = workspace.store(means, width);
    this.#ones = workspace.store(new Float32Array(width).fill(1));
    this.#limits = workspace.store(new Float32Array(width).fill(RESIDUAL_MAX));
    this.#packed = workspace.allocate(width, BATCH_ROWS / 2);
    this.#weight = weight;
  }

  /** Takes the address of a standardised vector. */
  add(vector: number, classIndex: number): void {
    const size = vectorBytes(this.#width);
    const row = this.#batch + this.#pendingCount * size;
    this.#workspace.copy(row, vector, size);
    this.#workspace.routines.standardise(row, 1, size, this.#means + classIndex * size, this.#ones, this.#limits);
    if (++this.#pendingCount === BATCH_ROWS) this.flush();
  }

  /** Moves the pending rows into the products. */
  flush(): this {
    const size = vectorBytes(this.#width);
    this.#workspace.erase(this.#batch + this.#pendingCount * size, (BATCH_ROWS - this.#pendingCount) * size);
    if (this.#pendingCount > 0)
      this.#workspace.routines.addScatter(this.#products, this.#batch, size, RESIDUAL_MAX, this.#packed);
    this.#weight += this.#pendingCount;
    this.#pendingCount = 0;
    return this;
  }

  sums(): ScatterSums {
    return {
      products: this.#workspace.read(this.#products, this.#width, this.#width),
      weight: this.#weight,
      pending: this.#workspace.read(this.#batch, this.#width, this.#pendingCount),
    };
  }
}
