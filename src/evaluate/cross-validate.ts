import type { CandidateBuilder } from '../compact/candidates.ts';
import { type Budget, builderFor, CompactionError } from '../compact/compact.ts';
import { locateFeatures } from '../compact/metrics.ts';
import { createLearner, type LearnerSettings } from '../learn/create.ts';
import type { Example } from '../learn/learner.ts';
import { type CompactModel, decodeModel, encodeModel } from '../model/format.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { classify } from '../model/model.ts';
import { type Scores, scoresOf } from './scores.ts';
import type { Split } from './splits.ts';

/** How models are made. */
export interface TrainingOptions {
  space: FeatureSpace;
  settings: LearnerSettings;
  seed: number;
}

/** A model as a device would decode it. */
export interface Fitted {
  model: CompactModel;
  bytes: number;
  /** The places of its features in an example's values. */
  features: number[];
}

/** Why a budget has no model. */
export interface Infeasible {
  problem: string;
}

export interface Validation {
  /** Of the predictions of all folds together. */
  scores: Scores;
  folds: (Fitted & { accuracy: number })[];
}

/**
 * Scores each budget on each split. Scaling, selection and quantising see only a split's training part. A budget
 * that fails in any fold is infeasible. `onProgress` is told how many models are done.
 */
export function crossValidate(
  splits: readonly Split[],
  budgets: readonly Budget[],
  training: TrainingOptions,
  onProgress?: (modelCount: number) => void,
): (Validation | Infeasible)[] {
  const results = budgets.map(() => ({
    folds: [] as Validation['folds'],
    predictions: [] as string[][],
    infeasible: undefined as Infeasible | undefined,
  }));
  let modelCount = 0;
  for (const { train, test } of splits) {
    const builder = learnAll(train, training);
    for (const [at, result] of results.entries()) {
      const fitted = result.infeasible ?? fitModel(builder, budgets[at], training);
      if ('problem' in fitted) result.infeasible = fitted;
      else {
        const predicted = test.map((example) => classify(fitted.model, featuresOf(fitted, example)).label);
        result.predictions.push(predicted);
        result.folds.push({ ...fitted, accuracy: scoresOf(labelsOf(test), predicted).accuracy });
      }
      onProgress?.(++modelCount);
    }
  }
  const truth = splits.flatMap(({ test }) => labelsOf(test));
  return results.map(
    ({ folds, predictions, infeasible }) => infeasible ?? { scores: scoresOf(truth, predictions.flat()), folds },
  );
}

export function learnAll(examples: readonly Example[], { space, settings, seed }: TrainingOptions): CandidateBuilder {
  const learner = createLearner({ ...settings, features: space.names, seed, fitting: 'outside' });
  for (const { values, label, ...origin } of examples) learner.learn(values, label, origin);
  return builderFor(learner, { space, seed });
}

export function fitModel(builder: CandidateBuilder, budget: Budget, { space }: TrainingOptions): Fitted | Infeasible {
  try {
    const bytes = encodeModel(builder.compactorFor(budget).select().model);
    const model = decodeModel(bytes);
    return { model, bytes: bytes.length, features: locateFeatures(model, space) as number[] };
  } catch (error) {
    if (error instanceof CompactionError) return { problem: error.message };
    throw error;
  }
}

export function featuresOf({ features }: Fitted, { values }: Example): number[] {
  return features.map((feature) => values[feature]);
}

function labelsOf(examples: readonly Example[]): string[] {
  return examples.map(({ label }) => label);
}
