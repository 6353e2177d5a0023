import type { Shape } from '../kernel/parameters.ts';
import type { Random } from '../learn/random.ts';
import { type Batch, cheapest, type Fit, refit, startFit } from './batch.ts';
import { clusteredFit } from './clusters.ts';
import { stages } from './stages.ts';
import { SWAP_FEATURES_MAX, swaps } from './swap.ts';

export interface Search {
  /** The features to choose from. */
  candidates: number[];
  plan: Shape & { featureCount: number };
  sparsity: number;
  /** A trained fit to start from, if it has the plan's shape. */
  warmStart?: Fit;
  onProgress?: (share: number) => void;
}

const FIRST_EPOCHS = 3;
/** Enough to tell which start was better. */
const SETTLING = { epochs: 3, sparsity: 0 };
const POLISHING = { epochs: 12, sparsity: 0 };

/** Selects features in stages from one or two starts, and improves the result with the lowest cost. */
export function searchFit(batch: Batch, search: Search, random: Random): Fit {
  const { candidates, plan, warmStart, onProgress } = search;
  const starts = [warmStart && suits(warmStart, plan) ? warmStart : startFit(batch, candidates, plan, random)];
  if (plan.prototypesPerClass > 1) starts.push(clusteredFit(batch, candidates, plan, random));
  const finalists = starts.map((start, turn) =>
    whittle(batch, start, search, random, (share) => onProgress?.((turn + share) / starts.length)),
  );
  return improveFit(batch, cheapest(batch, finalists), candidates, random);
}

/** Swaps features for other candidates where that lowers the cost, and descends to the end. */
export function improveFit(batch: Batch, start: Fit, candidates: readonly number[], random: Random): Fit {
  const swapped = start.features.length <= SWAP_FEATURES_MAX ? [...swaps(batch, start, candidates, random)] : [];
  return refit(batch, swapped.at(-1) ?? start, POLISHING, random);
}

function suits({ parameters }: Fit, plan: Shape): boolean {
  const isSameShape = (['rank', 'metric', 'prototypesPerClass'] as const).every((key) => parameters[key] === plan[key]);
  // Group lasso may have zeroed every allowed column, and from there no gradient leads anywhere.
  return isSameShape && parameters.matrices.some(Boolean);
}

function whittle(batch: Batch, start: Fit, search: Search, random: Random, report: (share: number) => void): Fit {
  const { candidates, plan, sparsity } = search;
  let fit = refit(batch, start, { epochs: FIRST_EPOCHS, sparsity }, random);
  for (fit of stages(batch, fit, { featureCount: plan.featureCount, sparsity }, random)) {
    report(1 - Math.sqrt(fit.features.length / candidates.length));
  }
  return refit(batch, fit, SETTLING, random);
}
