// Which features would help a fit most, measured where it is uncertain: on the borders between its prototypes.
import { SLOPE } from '../kernel/parameters.ts';
import { combineRows, selectRows } from '../kernel/table.ts';
import { dot, orthonormal, residual } from '../learn/vectors.ts';
import { type Batch, contestsOf, type Fit, noiseOf } from './batch.ts';

/** The examples for which the same two prototypes compete. */
interface Border {
  rows: number[];
  /** Φ(μ) of each, negated on one side of the border. */
  errors: number[];
}

/** This many examples are looked at, those with margins nearest to zero. */
const DOUBTFUL_ROWS = 768;
/** With fewer examples for each of the fit's features, any other feature would seem to explain the errors. */
const ROWS_PER_FEATURE_MIN = 2;

/**
 * For each of the batch's features, how far the cost promises to fall if the fit gains it. Each border is taken as a
 * logistic regression on the fit's features, and adds Rao's score statistic (Σer)² / Σhr². There e is an example's
 * signed error, h = Φ(1 − Φ) its weight, and r the part of the new feature that the fit's own do not explain.
 */
export function scoreStatisticsOf(batch: Batch, fit: Fit): Float64Array {
  const statistics = new Float64Array(batch.table.featureCount);
  for (const border of bordersOf(batch, fit)) {
    if (border.rows.length < ROWS_PER_FEATURE_MIN * fit.features.length) continue;
    batch.table.workspace.scoped(() => addScores(statistics, batch, fit, border));
  }
  return statistics;
}

function bordersOf(batch: Batch, fit: Fit): Iterable<Border> {
  const { margins, owns, rivals } = contestsOf(batch, fit);
  const doubtful = [...margins.keys()].sort((a, b) => Math.abs(margins[a]) - Math.abs(margins[b]));
  const borders = new Map<string, Border>();
  for (const row of doubtful.slice(0, DOUBTFUL_ROWS)) {
    const key = [owns[row], rivals[row]].sort().join();
    const border = borders.get(key) ?? { rows: [], errors: [] };
    border.rows.push(row);
    border.errors.push(Math.sign(owns[row] - rivals[row]) / (1 + Math.exp(-SLOPE * margins[row])));
    borders.set(key, border);
  }
  return borders.values();
}

/** With every row scaled by √h, weighted regression is an orthogonal projection. */
function addScores(statistics: Float64Array, batch: Batch, { features }: Fit, { rows, errors }: Border): void {
  const table = selectRows(batch.table, rows);
  const width = table.featureCount;
  const values = table.workspace.read(table.rows, width, rows.length);
  const roots = Float32Array.from(errors, (error) => Math.sqrt(Math.abs(error) * (1 - Math.abs(error))));
  const correlate = (column: Float32Array): Float32Array =>
    combineRows(
      table,
      column.map((value, row) => value * roots[row]),
    );

  const basis = [orthonormal(roots, [])];
  for (const feature of features) {
    const column = roots.map((root, row) => root * values[row * width + feature]);
    basis.push(orthonormal(column, basis));
  }
  const unexplained = new Float64Array(width).fill(dot(roots, roots) * noiseOf(batch, features.length));
  for (const [row, root] of roots.entries()) {
    for (let at = 0; at < width; at++) unexplained[at] += (root * values[row * width + at]) ** 2;
  }
  for (const explained of basis.map(correlate)) {
    for (let at = 0; at < width; at++) unexplained[at] -= explained[at] ** 2;
  }
  const scaledErrors = roots.map((root, row) => errors[row] / root);
  const gradients = correlate(residual(scaledErrors, basis));
  for (let at = 0; at < width; at++) statistics[at] += gradients[at] ** 2 / unexplained[at];
}
