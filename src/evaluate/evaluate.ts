import { type Budget, DEFAULT_FEATURES } from '../compact/budget.ts';
import { type Costs, resourcesOf, spendingOf } from '../compact/costs.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { budgetAt, costBudgets, defaultSweep, explicit, keyOf, type SweepPoint } from './budgets.ts';
import { crossValidate, fitModel, learnAll, type Misfit, type Recipe, type Validation } from './cross-validate.ts';
import { type Evaluation, isMeasured, type Measured, type Result, TOLERANCE } from './evaluation.ts';
import { portraitOf } from './portrait.ts';
import type { Sample } from './sample.ts';
import { classScoresOf } from './scores.ts';
import { EvaluationError, type Folding, groupsOf, recorded, splitExamples } from './splits.ts';

export interface Study extends Recipe, Folding {
  budget: Budget;
  /** By default a ladder of feature counts. */
  sweep?: SweepPoint[];
  /** Hears how much is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/** Cross-validates a budget beside the full model, other sizes and other costs. Throws an `EvaluationError`. */
export function evaluate({ examples: withCopies, seen }: Sample, study: Study): Evaluation {
  const examples = recorded(withCopies);
  const { space, folds, by, seed } = study;
  const { splits, warnings } = splitExamples(withCopies, study);
  if (seen > examples.length) {
    warnings.unshift(`only a random ${examples.length} of ${seen} examples were used, which is as many as are held`);
  }

  const builder = learnAll(withCopies, study);
  // A mixture compares whole parts, so a number of features is no natural size for it.
  const isSparse = (study.settings.kind ?? 'sparse') === 'sparse';
  const full = { features: space.names.length, format: study.budget.format };
  const chosen = explicit(study.budget, isSparse ? DEFAULT_FEATURES : full.features);
  const sweep = (study.sweep ?? (isSparse ? defaultSweep(space.names.length) : [])).map((size) =>
    budgetAt(chosen, size),
  );
  const prices = chosen.costs;
  const costs = prices && costBudgets(chosen, prices, builder, study);

  const wanted = [
    chosen,
    full,
    ...sweep,
    ...(costs ? [costs.unlimited, ...costs.without.values(), ...costs.levels] : []),
  ];
  const budgets = [...new Map(wanted.map((budget) => [keyOf(budget), budget])).values()];
  const validations = crossValidate(splits, budgets, study, (modelCount) =>
    study.onProgress?.(modelCount / (folds * budgets.length + 1)),
  );
  const validationOf = (budget: Budget): Validation | Misfit => validations[budgets.map(keyOf).indexOf(keyOf(budget))];
  const resultOf = (budget: Budget): Result => summarise(budget, validationOf(budget), space, prices);

  const reference = required(resultOf(full));
  const featured = isMeasured(resultOf(chosen)) ? chosen : full;
  const { scores } = required(validationOf(featured));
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
    model: portraitOf(required(fitModel(builder, featured, study)), examples),
    warnings,
  };
}

export function smallestNear(full: Measured, results: readonly Result[]): Measured | null {
  // In floating point, 0.95 is more than a point below 0.96.
  const isNear = ({ accuracy }: Measured): boolean => full.accuracy - accuracy <= TOLERANCE + 1e-12;
  const near = results.filter(isMeasured).filter(isNear);
  return near.sort((a, b) => a.bytes - b.bytes)[0] ?? null;
}

function summarise(budget: Budget, validation: Validation | Misfit, space: FeatureSpace, prices?: Costs): Result {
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

function required<T extends object>(outcome: T): Exclude<T, Misfit> {
  if ('problem' in outcome) throw new EvaluationError(`${outcome.problem}. Check the columns of the data`);
  return outcome as Exclude<T, Misfit>;
}
