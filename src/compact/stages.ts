// Staged selection: drop a few features, let the rest take over their work, and repeat.
import type { Random } from '../learn/random.ts';
import { type Batch, cellMeans, columnSquares, type Fit, keepColumns, refit } from './batch.ts';
import { gramOf } from './gram.ts';
import { selectFeatures } from './select.ts';

/** Above this many features they are ranked one by one, which needs no square matrix. */
export const GRAM_FEATURES_MAX = 600;

/** A stage keeps this share of the features, or half while there are several times too many. */
const KEPT_SHARE = 0.8;
const HALVING_EXCESS = 6;
const STAGE_EPOCHS = 1;

/** Yields ever smaller fits, the last with `featureCount` features. Yields nothing for a fit that is small enough. */
export function* stages(
  batch: Batch,
  start: Fit,
  { featureCount, sparsity }: { featureCount: number; sparsity: number },
  random: Random,
): Generator<Fit> {
  let fit = start;
  while (fit.features.length > featureCount) {
    const width = fit.features.length;
    const share = width > HALVING_EXCESS * featureCount ? 0.5 : KEPT_SHARE;
    const count = Math.max(featureCount, Math.floor(share * width));
    if (width > GRAM_FEATURES_MAX) {
      fit = keepColumns(fit, columnsByWorth(batch, fit).slice(0, Math.max(count, GRAM_FEATURES_MAX)));
    } else {
      fit = narrow(fit, gramOf(batch, fit), count);
    }
    fit = refit(batch, fit, { epochs: STAGE_EPOCHS, sparsity }, random);
    yield fit;
  }
}

/**
 * Among thousands of features, noise earns long columns by accident. So a column's length counts only as far as the
 * examples of different prototypes differ in that feature.
 */
function columnsByWorth(batch: Batch, fit: Fit): number[] {
  const cells = cellMeans(batch, fit, fit.features).filter((means) => means !== undefined);
  const worths = columnSquares(fit.parameters).map(
    (square, column) => square * cells.reduce((spread, means) => spread + means[column] ** 2, 0),
  );
  return [...worths.keys()].sort((a, b) => worths[b] - worths[a]);
}

/** The fit on `count` features whose projections Ω(x − w) come closest to this one's. */
function narrow(fit: Fit, gram: Float64Array, count: number): Fit {
  const { chosen, rows } = selectFeatures(gram, fit.parameters.matrices, fit.features.length, count);
  const { features, parameters } = keepColumns(fit, chosen);
  return { features, parameters: { ...parameters, matrices: rows } };
}
