// A model is surer of its own examples than it should be, so its confidence and its guard are set by validation.
import type { Shape } from '../kernel/parameters.ts';
import { spaced } from '../learn/scaling.ts';
import { pick } from '../learn/vectors.ts';
import { centreDistance } from '../model/guard.ts';
import { classifyLevels, type ProjectionClassifier, quantiseFeatures } from '../model/projection.ts';
import type { Format } from '../signal/kinds.ts';
import type { Fit } from './batch.ts';
import type { Budget } from './budget.ts';
import { calibratedTable, type Outcome } from './calibration.ts';
import { needsFloor, withFloor } from './distance-floor.ts';
import { blankGuard, type Extents, measureExtents, radiusFor } from './guard.ts';
import { quantise } from './quantise.ts';
import type { TrainingSet } from './training-set.ts';
import { meanOf, type Trial } from './validation.ts';

interface Terms {
  budget: Budget;
  format: Format;
  /** As much of the shape as the user chose. */
  fixed: Partial<Shape>;
}

const EXTENT_EXAMPLES_MAX = 1500;
const FLOOR_EXAMPLES = 256;

/** The fit in integers, with calibrated confidence, and with a guard if the budget asks for one. `trial` validated its method. */
export function finishFit(
  fit: Fit,
  trial: Trial,
  { batch, validation }: TrainingSet,
  { budget, format, fixed }: Terms,
): ProjectionClassifier {
  const typical = spaced(batch.vectors.flat(), FLOOR_EXAMPLES);
  const classifierOf = (some: Fit): ProjectionClassifier => {
    const plain = quantise(some, batch.scaling, format);
    return needsFloor(fit.parameters, fixed)
      ? withFloor(
          plain,
          typical.map((values) => levelsOf(plain, some, values)),
        )
      : plain;
  };
  const classifier = classifierOf(fit);
  const extentsOf = (vectors: readonly Float32Array[][]): Extents =>
    measureExtents(
      vectors.map((members) => spaced(members, EXTENT_EXAMPLES_MAX).map((values) => levelsOf(classifier, fit, values))),
    );

  const outcomes: Outcome[] = [];
  const distances: number[] = [];
  for (const [at, fold] of validation.folds.entries()) {
    const foldFit = trial.fits[at];
    const foldClassifier = classifierOf(foldFit);
    const extents = budget.reject ? extentsOf(fold.batch.vectors) : undefined;
    for (const [truth, examples] of fold.sample.entries()) {
      for (const { values } of examples) {
        const { classIndex, confidence } = classifyLevels(foldClassifier, levelsOf(foldClassifier, foldFit, values));
        outcomes.push({ confidence, right: classIndex === truth });
        if (extents) distances.push(centreDistance(extents, classIndex, levelsOf(classifier, fit, values)));
      }
    }
  }

  const guard = blankGuard(budget, 0);
  const reach = budget.reject ? { ...extentsOf(batch.vectors), radius: radiusFor(distances, budget.reject) } : {};
  const confidence = calibratedTable(outcomes, meanOf(batch.sizes));
  return { ...classifier, confidence, ...(guard && { guard: { ...guard, ...reach } }) };
}

function levelsOf(classifier: ProjectionClassifier, { features }: Fit, values: Float32Array): Int16Array {
  return quantiseFeatures(classifier, pick(values, features));
}
