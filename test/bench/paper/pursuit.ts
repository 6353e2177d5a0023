// Orthogonal matching pursuit, as in section 5 of the paper, with one support for the rows of all Ω.
import { type Batch, type Fit, keepColumns } from '../../../src/compact/batch.ts';
import { combineRows, projectRows } from '../../../src/kernel/table.ts';
import { addScaled, dot } from '../../../src/learn/vectors.ts';

/** One step of a Cholesky factorisation of the Gram matrix G. */
interface Turn {
  feature: number;
  factor: Float32Array;
  /** Of each row of Ω, along this factor. */
  coordinates: number[];
}

/** Keeps G positive definite when features are combinations of others. */
const RIDGE = 1e-3;

/** Takes a fit on all features, and gives its least-squares substitute on each number of them. */
export function pursue(batch: Batch, fit: Fit, counts: number[]): Fit[] {
  const { matrices, prototypes, featureCount: width } = fit.parameters;
  const { table } = batch;
  const points = rowsOf(prototypes, width);
  /** Gv, where G is the mean of (x − w)(x − w)ᵀ and standardised examples have a mean of 0. */
  const timesGram = (vector: Float32Array): Float32Array => {
    const product = combineRows(table, projectRows(table, vector)).map((value) => value / table.rowCount);
    for (const point of points) addScaled(product, point, dot(point, vector) / points.length);
    addScaled(product, vector, RIDGE);
    return product;
  };
  const squaredNorms = fit.features.map((at) => points.reduce((sum, w) => sum + w[at] ** 2 / points.length, 1));
  const correlations = rowsOf(matrices, width).map(timesGram);
  const open = new Set(fit.features);
  const turns: Turn[] = [];

  while (turns.length < Math.max(...counts)) {
    let [feature, highest] = [-1, -1];
    for (const other of open) {
      const match = correlations.reduce((sum, row) => sum + row[other] ** 2, 0) / squaredNorms[other];
      if (match > highest) [feature, highest] = [other, match];
    }
    open.delete(feature);
    const column = timesGram(new Float32Array(width).fill(1, feature, feature + 1));
    for (const { factor } of turns) addScaled(column, factor, -factor[feature]);
    const factor = column.map((value) => value / Math.sqrt(column[feature]));
    const coordinates = correlations.map((row) => row[feature] / factor[feature]);
    for (const [row, correlation] of correlations.entries()) addScaled(correlation, factor, -coordinates[row]);
    turns.push({ feature, factor, coordinates });
  }
  return counts.map((count) => substitute(fit, turns.slice(0, count)));
}

function substitute(fit: Fit, turns: Turn[]): Fit {
  const { features, parameters } = keepColumns(
    fit,
    turns.map(({ feature }) => feature),
  );
  const matrices = new Float32Array(parameters.matrices.length);
  for (const [row, weights] of rowsOf(matrices, turns.length).entries()) {
    for (let turn = turns.length - 1; turn >= 0; turn--) {
      const { feature, factor, coordinates } = turns[turn];
      const explained = weights.reduce((sum, weight, other) => sum + weight * factor[features[other]], 0);
      weights[turn] = (coordinates[row] - explained) / factor[feature];
    }
  }
  return { features, parameters: { ...parameters, matrices } };
}

function rowsOf(values: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
}
