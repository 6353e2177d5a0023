// The result of an evaluation. It is plain data, and `whittle evaluate --json` writes it as it is.
import type { Budget } from '../compact/budget.ts';
import type { Costs } from '../compact/costs.ts';
import type { Infeasible } from './cross-validate.ts';
import type { ModelSummary } from './model-summary.ts';
import type { ClassScore, Scores } from './scores.ts';
import type { Folding } from './splits.ts';

/** The scores at the top are those of `chosen`, or of `full` when nothing fits the chosen budget. */
export interface Evaluation extends Scores {
  classes: ClassScore[];
  data: { examples: number; seen: number; unit: 'windows' | 'rows'; features: number; groups: number };
  folding: Folding;
  /** Under the budget that was asked for. */
  chosen: Result;
  /** With every feature and no limit. */
  full: Measured;
  sweep: Result[];
  /** Of `chosen` and `sweep`, the one with the fewest bytes whose accuracy is within `TOLERANCE` of `full`. */
  smallest: Measured | null;
  costs: CostSweep | null;
  /** The model that all examples give, under the budget that the scores at the top are of. */
  model: ModelSummary;
  warnings: string[];
}

export type Result = Measured | (Infeasible & { budget: Budget });

/** Where the folds' models differ in features, bytes or cost, this has the highest. */
export interface Measured {
  budget: Budget;
  features: number;
  bytes: number;
  accuracy: number;
  macroF1: number;
  foldAccuracies: number[];
  /** Only when there are prices. */
  spending?: { cost: number; usage: Usage[] };
}

/** How much of one priced sensor or family the models use. A sensor is one resource, and a family one per source. */
export interface Usage {
  name: string;
  available: number;
  usedByFold: number[];
}

/** All at the chosen size. */
export interface CostSweep {
  prices: Costs;
  unlimited: Result;
  /** With one sensor or family switched off at a time. */
  without: { name: string; result: Result }[];
  /** Under ever lower limits on cost. */
  levels: Result[];
}

/** One point of accuracy. */
export const TOLERANCE = 0.01;

export function isMeasured(result: Result): result is Measured {
  return !('problem' in result);
}
