// Linear discriminant analysis as a textbook has it, in float64 and with none of Whittle's code.
import { CholeskyDecomposition, Matrix } from 'ml-matrix';

const SHRINKAGE = 0.05;

/** On standard scores, with the pooled covariance shrunk by 5% towards a multiple of the identity. Gives its `predict`. */
export function fitLda(examples) {
  const table = new Matrix(examples.map(({ values }) => values));
  const [centre, spread] = [table.mean('column'), table.standardDeviation('column').map((each) => each || 1)];
  table.subRowVector(centre).divRowVector(spread);
  const labels = [...new Set(examples.map(({ label }) => label))];
  const means = labels.map((name) =>
    table.subMatrixRow(examples.flatMap(({ label }, row) => (label === name ? row : []))).mean('column'),
  );
  const residuals = Matrix.sub(table, new Matrix(examples.map(({ label }) => means[labels.indexOf(label)])));
  const covariance = residuals.transpose().mmul(residuals).div(examples.length);
  const ridge = (SHRINKAGE * covariance.trace()) / covariance.rows;
  const shrunk = covariance.mul(1 - SHRINKAGE).add(Matrix.eye(covariance.rows).mul(ridge));
  const weights = new CholeskyDecomposition(shrunk).solve(new Matrix(means).transpose()).transpose().to2DArray();
  const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
  const biases = weights.map((row, at) => dot(row, means[at]) / 2);
  return (values) => {
    const scores = values.map((value, at) => (value - centre[at]) / spread[at]);
    const votes = weights.map((row, at) => dot(row, scores) - biases[at]);
    return labels[votes.indexOf(Math.max(...votes))];
  };
}
