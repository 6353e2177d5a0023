// A start for classes that are made of clusters, where the class means may coincide and no gradient leads anywhere.
import { matrixCountOf, type Shape } from '../kernel/parameters.ts';
import { combineRows, projectRows, selectColumns, type Table } from '../kernel/table.ts';
import type { Random } from '../learn/random.ts';
import { concatenate, randomMatrix, repeat } from '../learn/start.ts';
import { orthonormal } from '../learn/vectors.ts';
import { type Batch, cellMeans, type Fit, startFit } from './batch.ts';

const POWER_ITERATIONS = 12;
const LLOYD_ITERATIONS = 5;

/** Every Ω projects on the leading principal axes, and each class's prototypes are its k-means under that metric. */
export function clusteredFit(batch: Batch, features: number[], shape: Shape, random: Random): Fit {
  const { table, vectors } = batch;
  const axes = table.workspace.scoped(() => principalAxes(selectColumns(table, features), shape.rank, random));
  const matrix = concatenate(axes).map((entry) => entry / Math.sqrt(shape.rank));
  const { parameters } = startFit(batch, features, shape, random);
  const matrices = repeat(matrix, matrixCountOf(shape, vectors.length));
  return withClusters(batch, { features, parameters: { ...parameters, matrices } });
}

/** Moves each class's prototypes to its k-means under the fit's metric. */
export function withClusters(batch: Batch, { features, parameters }: Fit): Fit {
  const fit = { features, parameters: { ...parameters, prototypes: parameters.prototypes.slice() } };
  for (let turn = 0; turn < LLOYD_ITERATIONS; turn++) {
    for (const [prototype, mean] of cellMeans(batch, fit, features).entries()) {
      if (mean) fit.parameters.prototypes.set(mean, prototype * features.length);
    }
  }
  return fit;
}

/** Power iteration on XᵀX, which is never formed, so that thousands of features need no square matrix. */
export function principalAxes(table: Table, count: number, random: Random): Float32Array[] {
  const axes: Float32Array[] = [];
  while (axes.length < count) {
    let axis = randomMatrix(1, table.featureCount, random);
    for (let turn = 0; turn < POWER_ITERATIONS; turn++) {
      axis = orthonormal(combineRows(table, projectRows(table, axis)), axes);
    }
    axes.push(axis);
  }
  return axes;
}
