import { type Budget, DEFAULT_FEATURES } from '../compact/budget.ts';
import { type Costs, resourcesOf, spendingOf } from '../compact/costs.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { budgetAt, costBudgets, defaultSweep, explicit, keyOf, type SweepPoint } from './budgets.ts';
import {
  crossValidate,
  fitModel,
  type Infeasible,
  learnAll,
  type TrainingOptions,
  type Validation,
} from './cross-validate.ts';
import { type Evaluation, isMeasured, type Measured, type Result, TOLERANCE } from './evaluation.ts';
import { summariseModel } from './model-summary.ts';
import type { Sample } from './sample.ts';
import { classScoresOf } from './scores.ts';
import { EvaluationError, type Folding, groupsOf, recorded, splitExamples } from './splits.ts';

export interface EvaluationOptions extends TrainingOptions, Folding {
  budget: Budget;
  /** By default a rising series of feature counts. */
  sweep?: SweepPoint[];
  /** Is told how much is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Cross-validates a budget beside the full model, other sizes and other costs. Throws an `EvaluationError`. */
export function evaluate({ examples: withCopies, seen }: Sample, options: EvaluationOptions): Evaluation {
  const examples = recorded(withCopies);
  const { space, folds, by, seed } = options;
  const { splits, warnings } = splitExamples(withCopies, options);
  if (seen > examples.length) {
    warnings.unshift(`only a random ${examples.length} of ${seen} examples were used, which is as many as are held`);
  }

  const builder = learnAll(withCopies, options);
  // A mixture compares whole parts, so a number of features is no natural size for it.
  const isSparse = (options.settings.kind ?? 'sparse') === 'sparse';
  const full = { features: space.names.length, format: options.budget.format };
  const chosen = explicit(options.budget, isSparse ? DEFAULT_FEATURES : full.features);
  const sweep = (options.sweep ?? (isSparse ? defaultSweep(space.names.length) : [])).map((size) =>
    budgetAt(chosen, size),
  );
  const prices = chosen.costs;
  const costs = prices && costBudgets(chosen, prices, builder, options);

  const wanted = [
    chosen,
    full,
    ...sweep,
    ...(costs ? [costs.unlimited, ...costs.without.values(), ...costs.levels] : []),
  ];
  const budgets = [...new Map(wanted.map((budget) => [keyOf(budget), budget])).values()];
  const validations = crossValidate(splits, budgets, options, (modelCount) =>
    options.onProgress?.(modelCount / (folds * budgets.length + 1)),
  );
  const validationOf = (budget: Budget): Validation | Infeasible =>
    validations[budgets.map(keyOf).indexOf(keyOf(budget))];
  const resultOf = (budget: Budget): Result => summarise(budget, validationOf(budget), space, prices);

  const reference = required(resultOf(full));
  const headlineResult = isMeasured(resultOf(chosen)) ? chosen : full;
  const { scores } = required(validationOf(headlineResult));
  const unit = space.bank ? 'windows' : 'rows';
  return {
    ...scores,
    classes: classScoresOf(scores),
    data: { examples: examples.length, seen, unit, features: space.names.length, groups: groupsOf(examples).length },
    folding: { folds, by, seed },
    chosen: resultOf(chosen),
    full: reference,
    sweep: sweep.map(resultOf),
    smallest: smallestNear(reference, [chosen, ...sweep].map(resultOf)),
    costs: costs
      ? {
          prices,
          unlimited: resultOf(costs.unlimited),
          without: [...costs.without].map(([name, budget]) => ({ name, result: resultOf(budget) })),
          levels: costs.levels.map(resultOf),
        }
      : null,
    model: summariseModel(required(fitModel(builder, headlineResult, options)), examples),
    warnings,
  };
}

export function smallestNear(full: Measured, results: readonly Result[]): Measured | null {
  // In floating point, 0.95 is more than a point below 0.96.
  const isNear = ({ accuracy }: Measured): boolean => full.accuracy - accuracy <= TOLERANCE + 1e-12;
  const near = results.filter(isMeasured).filter(isNear);
  return near.sort((a, b) => a.bytes - b.bytes)[0] ?? null;
}

function summarise(budget: Budget, validation: Validation | Infeasible, space: FeatureSpace, prices?: Costs): Result {
  if ('problem' in validation) return { budget, ...validation };
  const { scores, folds } = validation;
  const spent = (costs: Costs) => folds.map(({ model }) => spendingOf(model.inputs, costs));
  return {
    budget,
    features: Math.max(...folds.map(({ features }) => features.length)),
    bytes: Math.max(...folds.map(({ bytes }) => bytes)),
    accuracy: scores.accuracy,
    macroF1: scores.macroF1,
    foldAccuracies: folds.map(({ accuracy }) => accuracy),
    spending: prices && {
      cost: Math.max(...spent(prices).map(({ total }) => total)),
      usage: Object.keys(prices).map((name) => ({
        name,
        available: resourcesOf(space, { [name]: 1 }).length,
        usedByFold: spent({ [name]: 1 }).map(({ used }) => used.length),
      })),
    },
  };
}

function required<T extends object>(outcome: T): Exclude<T, Infeasible> {
  if ('problem' in outcome) throw new EvaluationError(`${outcome.problem}. Check the columns of the data`);
  return outcome as Exclude<T, Infeasible>;
}
