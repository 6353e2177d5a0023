import { type EvaluationOptions, evaluate } from '../../src/evaluate/evaluate.ts';
import type { Evaluation } from '../../src/evaluate/evaluation.ts';
import type { Example } from '../../src/learn/learner.ts';
import { namesOf } from '../learn/clusters.ts';

/** Three shuffled folds and no sweep, unless the options say otherwise. */
export function evaluated(
  examples: Example[],
  options: Partial<EvaluationOptions> = {},
  seen = examples.length,
): Evaluation {
  const space = { names: namesOf(examples[0].values.length) };
  return evaluate(
    { examples, seen },
    { space, settings: {}, seed: 1, folds: 3, by: 'example', budget: {}, sweep: [], ...options },
  );
}
