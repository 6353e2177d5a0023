// Which budgets an evaluation tries, beside the one that was asked for.
import type { Budget } from '../compact/budget.ts';
import type { CandidateBuilder } from '../compact/candidates.ts';
import { type Costs, type Resource, resourcesOf, spendingOf, totalPrice } from '../compact/costs.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { fitModel, type TrainingOptions } from './cross-validate.ts';

export type SweepPoint = Pick<Budget, 'features' | 'maxBytes'>;

export interface CostBudgets {
  unlimited: Budget;
  without: Map<string, Budget>;
  levels: Budget[];
}

const LADDER = [2, 4, 8, 16, 32, 64];
/** With so few features in all, a single one may be enough. */
const SMALL_TASK_FEATURES = 16;
const COST_LEVELS_MAX = 4;
/** The sums of n prices are up to 2ⁿ, so they are thinned as they grow. */
const SUMS_MAX = 256;

export function defaultSweep(featureCount: number): SweepPoint[] {
  const counts = featureCount <= SMALL_TASK_FEATURES ? [1, ...LADDER] : LADDER;
  return counts.filter((count) => count < featureCount).map((features) => ({ features }));
}

/** The budget with its default spelled out, so that it equals the same size in a sweep. */
export function explicit(budget: Budget, features: number): Budget {
  const isSized = (budget.features ?? budget.maxBytes ?? budget.within) !== undefined;
  return isSized ? budget : { ...budget, features };
}

/** Another size, within the same channels, cost and format. */
export function budgetAt({ channels, costs, maxCost, format }: Budget, size: SweepPoint): Budget {
  return { ...size, channels, costs, maxCost, format };
}

/** The budget's size at any cost, without each sensor or family, and under limits below what the learner would spend. */
export function costBudgets(
  budget: Budget,
  prices: Costs,
  builder: CandidateBuilder,
  training: TrainingOptions,
): CostBudgets {
  const unlimited = { ...budget, maxCost: undefined };
  const fitted = fitModel(builder, unlimited, training);
  const spending = 'problem' in fitted ? 0 : spendingOf(fitted.model.inputs, prices).total;
  return {
    unlimited,
    // To switch one thing off, it alone has a price, and nothing may be spent.
    without: new Map(Object.keys(prices).map((name) => [name, { ...budget, costs: { [name]: 1 }, maxCost: 0 }])),
    levels: costLevels(training.space, prices, spending).map((maxCost) => ({ ...budget, maxCost })),
  };
}

/** Limits on cost below `spending`, the highest first. Each is what some resources cost together, and buys a feature. */
export function costLevels(space: FeatureSpace, prices: Costs, spending: number): number[] {
  const resources = resourcesOf(space, prices);
  let sums = [0];
  for (const resource of resources) {
    const more = sums.map((price) => totalPrice([resource, { ...resource, price }])).filter((sum) => sum < spending);
    sums = spread(
      [...new Set([...sums, ...more])].sort((a, b) => b - a),
      SUMS_MAX,
    );
  }
  const needs = space.names.map((): Resource[] => []);
  for (const resource of resources) for (const feature of resource.features) needs[feature].push(resource);
  const cheapestFeature = Math.min(...needs.map(totalPrice));
  return spread(
    sums.filter((sum) => sum < spending && sum >= cheapestFeature),
    COST_LEVELS_MAX,
  );
}

/** Equal for budgets that give the same model. */
export function keyOf({ features, maxBytes, channels, within, costs, maxCost }: Budget): string {
  const pricesMatter = (within ?? maxCost) !== undefined;
  return JSON.stringify([features, maxBytes, channels, within, maxCost, pricesMatter && costs]);
}

/** At most `count` of the values, evenly spaced, with the first and the last. */
function spread(values: number[], count: number): number[] {
  if (values.length <= count) return values;
  return Array.from({ length: count }, (_, at) => values[Math.round((at * (values.length - 1)) / (count - 1))]);
}
