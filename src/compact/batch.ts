import { sum } from 'd3-array';
import { type Contests, Lvq } from '../kernel/lvq.ts';
import { type Descent, matrixCountOf, type Parameters, type Scaling, type Shape, SLOPE } from '../kernel/parameters.ts';
import { combineRows, loadTable, rowAddress, selectColumns, type Table } from '../kernel/table.ts';
import { Workspace } from '../kernel/workspace.ts';
import { measureClassScaling } from '../learn/class-scaling.ts';
import { type Moments, measureMeans, measureScatter, momentsOf } from '../learn/moments.ts';
import { below, type Random } from '../learn/random.ts';
import { concatenate, placePrototypes, randomMatrix, repeat } from '../learn/start.ts';

/** Examples that are ready for many fits. Its WebAssembly memory is freed with it. */
export interface Batch {
  /** The raw vectors of each class. */
  vectors: readonly Float32Array[][];
  scaling: Scaling;
  table: Table;
  /** The examples come from several devices, so the model is likely to meet a new one. */
  isFleet: boolean;
  /** How many recorded examples each class's vectors stand for. */
  sizes: readonly number[];
  /** Once they have been asked for, or inherited from a learner. */
  moments?: CountedMoments;
}

/** Inherited moments stand for more examples than the batch has. */
export interface CountedMoments extends Moments {
  sizes: readonly number[];
}

type BatchOptions = Partial<Pick<Batch, 'scaling' | 'isFleet' | 'sizes'>> & { workspace?: Workspace };

/** A classifier on some of a batch's features. */
export interface Fit {
  /** Which of the batch's features each column of the parameters is. */
  features: number[];
  parameters: Parameters;
}

export interface Schedule {
  epochs: number;
  sparsity: number;
}

const RATES = { prototypeRate: 0.04, matrixRate: 0.015 };
/** Well above the rounding of a covariance summed in float32, so that a Gram matrix is positive definite. */
const NOISE_MIN = 0.005;
/** However many examples a fleet has sent, a new device differs from them. */
const FLEET_NOISE_MIN = 0.08;
const NOISE_MAX = 0.7;
const NOISE_FEATURES = 16;
/** Steps have a set length, so a handful of examples needs about as many of them as a few hundred do, and very many need no more than some thousands. */
const EPOCH_STEPS = { min: 256, max: 6000 };

/** Takes the raw vectors of two or more classes. */
export function createBatch(vectors: readonly Float32Array[][], options: BatchOptions = {}): Batch {
  const { scaling = measureClassScaling(vectors), isFleet = false, workspace = new Workspace() } = options;
  const sizes = options.sizes ?? vectors.map(({ length }) => length);
  return { vectors, scaling, table: loadTable(workspace, vectors, scaling), isFleet, sizes };
}

export function momentsIn(batch: Batch): CountedMoments {
  if (!batch.moments) {
    const means = measureMeans(batch.vectors, batch.scaling);
    batch.moments = { ...momentsOf(means, measureScatter(batch.vectors, batch.scaling, means)), sizes: batch.sizes };
  }
  return batch.moments;
}

/**
 * The variance of the noise that a fit assumes on every standardised feature. The more features there are for each
 * example, the more it takes to keep Ω from fitting accidents.
 */
export function noiseOf({ sizes, isFleet }: Pick<Batch, 'sizes' | 'isFleet'>, featureCount: number): number {
  const exampleCount = sum(sizes);
  return (isFleet ? FLEET_NOISE_MIN : NOISE_MIN) + Math.min(NOISE_MAX, (NOISE_FEATURES + featureCount) / exampleCount);
}

/** The same noise, for a fit that reads only the moments. */
export function ridgeOf(batch: Batch, featureCount: number): number {
  return noiseOf({ sizes: momentsIn(batch).sizes, isFleet: batch.isFleet }, featureCount);
}

export function descentOf(batch: Batch, featureCount: number, sparsity: number): Descent {
  return { ...RATES, slope: SLOPE, sparsity, noise: noiseOf(batch, featureCount) };
}

/** Prototypes at the class means, and the same random Ω everywhere. */
export function startFit({ vectors, scaling }: Batch, features: number[], shape: Shape, random: Random): Fit {
  const { rank, metric, prototypesPerClass } = shape;
  const prototypes = concatenate(
    vectors.map((members) => placePrototypes(members, prototypesPerClass, scaling, features)),
  );
  return {
    features,
    parameters: {
      rank,
      metric,
      prototypesPerClass,
      featureCount: features.length,
      classCount: vectors.length,
      prototypes,
      matrices: repeat(randomMatrix(rank, features.length, random), matrixCountOf(shape, vectors.length)),
    },
  };
}

/** Descends with steps that shrink evenly to nothing. */
export function refit(batch: Batch, fit: Fit, { epochs, sparsity }: Schedule, random: Random): Fit {
  return withKernel(batch, fit, descentOf(batch, fit.features.length, sparsity), (lvq, table) => {
    for (let epoch = 0; epoch < epochs; epoch++) {
      lvq.train(table, drawEpoch(table, random), 1 - epoch / epochs, 1 - (epoch + 1) / epochs);
    }
    return { features: fit.features, parameters: lvq.parameters() };
  });
}

/** A smooth share of errors on the batch, with every class weighted equally. Fits of any size compare fairly. */
export function costOf(batch: Batch, fit: Fit): number {
  return withKernel(batch, fit, descentOf(batch, 0, 0), (lvq, table) => lvq.cost(table));
}

export function cheapest(batch: Batch, fits: readonly Fit[]): Fit {
  const costs = fits.map((fit) => costOf(batch, fit));
  return fits[costs.indexOf(Math.min(...costs))];
}

export function contestsOf(batch: Batch, fit: Fit): Contests {
  return withKernel(batch, fit, descentOf(batch, fit.features.length, 0), (lvq, table) => lvq.contests(table));
}

/** For each prototype, the means of some features over the examples of its class that are nearest to it, if any are. */
export function cellMeans(batch: Batch, fit: Fit, features: readonly number[]): (Float32Array | undefined)[] {
  const { owns } = contestsOf(batch, fit);
  const { classCount, prototypesPerClass } = fit.parameters;
  return batch.table.workspace.scoped(() => {
    const table = selectColumns(batch.table, features);
    return Array.from({ length: classCount * prototypesPerClass }, (_, prototype) => {
      const { first, count } = table.classes[Math.floor(prototype / prototypesPerClass)];
      const isMember = owns.subarray(first, first + count).map((own) => Number(own === prototype));
      const size = sum(isMember);
      const rows = { ...table, rows: rowAddress(table, first), rowCount: count };
      return size > 0 ? combineRows(rows, isMember).map((sum) => sum / size) : undefined;
    });
  });
}

/** Keeps the given columns of a fit, in the given order. */
export function keepColumns({ features, parameters }: Fit, columns: readonly number[]): Fit {
  return {
    features: columns.map((column) => features[column]),
    parameters: {
      ...parameters,
      featureCount: columns.length,
      prototypes: pickColumns(parameters.prototypes, features.length, columns),
      matrices: pickColumns(parameters.matrices, features.length, columns),
    },
  };
}

export function inTaskOrder(fit: Fit): Fit {
  return keepColumns(
    fit,
    [...fit.features.keys()].sort((a, b) => fit.features[a] - fit.features[b]),
  );
}

/** The squared length of each column, across all Ω. */
export function columnSquares({ matrices, featureCount }: Parameters): Float64Array {
  const squares = new Float64Array(featureCount);
  for (let at = 0; at < matrices.length; at++) squares[at % featureCount] += matrices[at] ** 2;
  return squares;
}

/** A fit's columns, from the longest to the shortest. */
export function columnsByRelevance(parameters: Parameters): number[] {
  const squares = columnSquares(parameters);
  return [...squares.keys()].sort((a, b) => squares[b] - squares[a]);
}

function pickColumns(values: Float32Array, width: number, columns: readonly number[]): Float32Array {
  const picked = new Float32Array((values.length / width) * columns.length);
  for (let start = 0, at = 0; start < values.length; start += width) {
    for (const column of columns) picked[at++] = values[start + column];
  }
  return picked;
}

function withKernel<T>({ table }: Batch, fit: Fit, descent: Descent, work: (lvq: Lvq, table: Table) => T): T {
  const { workspace } = table;
  return workspace.scoped(() => work(new Lvq(workspace, fit.parameters, descent), selectColumns(table, fit.features)));
}

/** Classes take turns, because a release is scored by the mean of their recalls. */
function drawEpoch({ classes, rowCount }: Table, random: Random): Uint32Array {
  const order = new Uint32Array(Math.min(Math.max(rowCount, EPOCH_STEPS.min), EPOCH_STEPS.max));
  for (let turn = 0; turn < order.length; turn++) {
    const { first, count } = classes[turn % classes.length];
    order[turn] = first + below(random, count);
  }
  return order;
}
