import { limitsOf, type Scaling } from './parameters.ts';
import { vectorBytes, type Workspace } from './workspace.ts';

/** A matrix X in a workspace, at the address `rows`. */
export interface Rows {
  workspace: Workspace;
  featureCount: number;
  rowCount: number;
  rows: number;
}

/** Standardised examples, class after class. */
export interface Table extends Rows {
  /** Each class's rows. */
  classes: { first: number; count: number }[];
  /** The address of each row's class. */
  labels: number;
}

/** Takes the raw vectors of each class. */
export function loadTable(workspace: Workspace, vectors: readonly Float32Array[][], scaling: Scaling): Table {
  const featureCount = scaling.gains.length;
  const size = vectorBytes(featureCount);
  let rowCount = 0;
  const classes = vectors.map(({ length }) => {
    rowCount += length;
    return { first: rowCount - length, count: length };
  });
  const rows = workspace.allocate(featureCount, rowCount);
  for (const [row, values] of vectors.flat().entries()) workspace.write(rows + row * size, values);
  const [offsets, gains, limits] = [scaling.offsets, scaling.gains, limitsOf(scaling)].map((row) =>
    workspace.store(row),
  );
  workspace.routines.standardise(rows, rowCount, size, offsets, gains, limits);
  const labels = workspace.storeIndexes(vectors.flatMap((members, label) => members.map(() => label)));
  return { workspace, featureCount, rowCount, classes, rows, labels };
}

/** A copy that has only the given columns. */
export function selectColumns(table: Table, columns: readonly number[]): Table {
  const { workspace, rowCount } = table;
  const rows = workspace.allocate(columns.length, rowCount);
  const list = workspace.storeIndexes(columns);
  const [size, narrowSize] = [vectorBytes(table.featureCount), vectorBytes(columns.length)];
  workspace.routines.gather(rows, narrowSize, table.rows, rowCount, size, list, columns.length);
  return { ...table, featureCount: columns.length, rows };
}

/** A copy of the given rows. */
export function selectRows(table: Table, chosen: readonly number[]): Rows {
  const { workspace, featureCount } = table;
  const size = vectorBytes(featureCount);
  const rows = workspace.allocate(featureCount, chosen.length);
  for (const [place, row] of chosen.entries()) workspace.copy(rows + place * size, rowAddress(table, row), size);
  return { workspace, featureCount, rowCount: chosen.length, rows };
}

export function rowAddress({ rows, featureCount }: Table, row: number): number {
  return rows + row * vectorBytes(featureCount);
}

/** Xv: the dot product of each row with a vector. */
export function projectRows({ workspace, rows, rowCount, featureCount }: Rows, vector: Float32Array): Float32Array {
  return workspace.scoped(() => {
    const target = workspace.allocate(rowCount);
    workspace.routines.project(target, rows, rowCount, vectorBytes(featureCount), workspace.store(vector));
    return workspace.read(target, rowCount);
  });
}

/** Xᵀu: the sum of the rows, each times its weight. */
export function combineRows({ workspace, rows, rowCount, featureCount }: Rows, weights: Float32Array): Float32Array {
  return workspace.scoped(() => {
    const target = workspace.allocate(featureCount);
    workspace.routines.combine(target, rows, rowCount, vectorBytes(featureCount), workspace.store(weights));
    return workspace.read(target, featureCount);
  });
}

/** The mean and the covariance matrix of the rows, with every class weighted equally. */
export function covarianceOf(table: Table): { mean: Float64Array; covariance: Float64Array } {
  const { workspace, classes, featureCount: width } = table;
  const size = vectorBytes(width);
  const mean = new Float64Array(width);
  const covariance = new Float64Array(width * width);
  for (const { first, count } of classes) {
    workspace.scoped(() => {
      const sums = workspace.allocate(width);
      const products = workspace.allocate(width, size / Float32Array.BYTES_PER_ELEMENT);
      workspace.routines.moments(sums, products, rowAddress(table, first), count, size);
      accumulate(mean, workspace.read(sums, width), 1 / count / classes.length);
      accumulate(covariance, workspace.read(products, width, width), 1 / count / classes.length);
    });
  }
  for (let i = 0; i < width; i++) {
    for (let j = i; j < width; j++) {
      covariance[i * width + j] -= mean[i] * mean[j];
      covariance[j * width + i] = covariance[i * width + j];
    }
  }
  return { mean, covariance };
}

function accumulate(totals: Float64Array, values: Float32Array, weight: number): void {
  for (let at = 0; at < totals.length; at++) totals[at] += weight * values[at];
}
