import {
  AT_REST,
  type Descent,
  limitsOf,
  matrixCountOf,
  type Pace,
  type Parameters,
  prototypesPerMatrix,
  type Scaling,
} from './parameters.ts';
import { rowAddress, type Table } from './table.ts';
import { vectorBytes, type Workspace } from './workspace.ts';

/** The `Model` of assembly/lvq.ts fits in this many four-byte words. */
const HEADER_WORDS = 28;
/** As in assembly/bands.ts. */
const BAND_ROWS = 6;

/** For each row of a table: the nearest prototype of its own class, the nearest of any other, and μ between the two. */
export interface Contests {
  owns: Float32Array;
  rivals: Float32Array;
  margins: Float32Array;
}

/** Parameters that have been copied into a workspace, where the kernel measures with them and moves them. */
export class Lvq {
  readonly #workspace: Workspace;
  readonly #dimensions: Omit<Parameters, 'prototypes' | 'matrices'>;
  readonly #prototypeCount: number;
  readonly #header: number;
  readonly #prototypes: number;
  readonly #matrices: number;
  readonly #distances: number;

  constructor(workspace: Workspace, parameters: Parameters, descent: Descent, pace: Pace = AT_REST) {
    const { prototypes, matrices, ...dimensions } = parameters;
    const { featureCount, classCount, rank, prototypesPerClass } = dimensions;
    this.#workspace = workspace;
    this.#dimensions = dimensions;
    this.#prototypeCount = classCount * prototypesPerClass;
    this.#header = workspace.allocate(HEADER_WORDS);
    this.#prototypes = workspace.store(prototypes, featureCount);
    this.#matrices = workspace.store(matrices, featureCount);
    this.#distances = workspace.allocate(this.#prototypeCount);
    const projections = workspace.allocate(this.#prototypeCount * rank + BAND_ROWS);
    const scratch = workspace.allocate(featureCount, BAND_ROWS);
    const places = workspace.allocate((this.#prototypeCount + 1) * (rank + BAND_ROWS));
    const zeros = workspace.allocate(featureCount);

    const { prototypeRate, matrixRate, sparsity, slope, noise } = descent;
    const reals = [
      pace.updates,
      pace.prototypePower,
      pace.matrixPower,
      prototypeRate,
      matrixRate,
      sparsity,
      slope,
      noise,
    ];
    new Float64Array(workspace.buffer, this.#header).set(reals);
    new Uint32Array(workspace.buffer, this.#header + reals.length * Float64Array.BYTES_PER_ELEMENT).set([
      vectorBytes(featureCount),
      rank,
      this.#prototypeCount,
      prototypesPerClass,
      prototypesPerMatrix(dimensions, classCount),
      this.#prototypes,
      this.#matrices,
      projections,
      this.#distances,
      scratch,
      places,
      zeros,
    ]);
    workspace.routines.arrange(this.#header, 0);
  }

  parameters(): Parameters {
    const { featureCount, classCount, rank } = this.#dimensions;
    const workspace = this.#workspace;
    const prototypes = workspace.read(this.#prototypes, featureCount, this.#prototypeCount);
    workspace.routines.arrange(this.#header, 1);
    const matrices = workspace.read(this.#matrices, featureCount, matrixCountOf(this.#dimensions, classCount) * rank);
    workspace.routines.arrange(this.#header, 0);
    return { ...this.#dimensions, prototypes, matrices };
  }

  pace(): Pace {
    const [updates, prototypePower, matrixPower] = new Float64Array(this.#workspace.buffer, this.#header, 3);
    return { updates, prototypePower, matrixPower };
  }

  /** From the standardised vector at an address to each prototype. */
  distances(vector: number): Float32Array {
    this.#workspace.routines.measure(this.#header, vector);
    return this.#workspace.read(this.#distances, this.#prototypeCount);
  }

  /** One update towards the class of the standardised vector at an address, at `share` times the rates. */
  step(vector: number, classIndex: number, share = 1): void {
    if (this.#dimensions.classCount > 1) this.#workspace.routines.step(this.#header, vector, classIndex, share);
  }

  /** One update for each row in `order`, while the rates move evenly from one share of their value to another. */
  train({ rows, labels }: Table, order: Uint32Array, fromShare: number, toShare: number): void {
    const workspace = this.#workspace;
    workspace.scoped(() => {
      const list = workspace.storeIndexes(order);
      workspace.routines.train(this.#header, rows, labels, list, order.length, fromShare, toShare);
    });
  }

  /** The mean of Φ(μ), with every class weighted equally: a smooth count of errors, from 0 to 1. */
  cost(table: Table): number {
    const { cost } = this.#workspace.routines;
    const costs = table.classes.map(
      ({ first, count }, label) => cost(this.#header, rowAddress(table, first), count, label) / count,
    );
    return costs.reduce((sum, each) => sum + each) / costs.length;
  }

  contests({ rows, labels, rowCount }: Table): Contests {
    const workspace = this.#workspace;
    return workspace.scoped(() => {
      const lists = Array.from({ length: 3 }, () => workspace.allocate(rowCount));
      workspace.routines.contest(this.#header, rows, labels, rowCount, ...lists);
      const [margins, owns, rivals] = lists.map((list) => workspace.read(list, rowCount));
      return { margins, owns, rivals };
    });
  }
}

/** Gives a function that standardises a raw vector into the workspace. Each call reuses the address that it returns. */
export function createStandardiser(workspace: Workspace, scaling: Scaling): (values: ArrayLike<number>) => number {
  const size = vectorBytes(scaling.gains.length);
  const [offsets, gains, limits] = [scaling.offsets, scaling.gains, limitsOf(scaling)].map((row) =>
    workspace.store(row),
  );
  const vector = workspace.allocate(scaling.gains.length);
  return (values) => {
    workspace.write(vector, values);
    workspace.routines.standardise(vector, 1, size, offsets, gains, limits);
    return vector;
  };
}
