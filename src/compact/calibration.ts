// Platt scaling: from a learner's raw confidence to the share of such answers that are right.

import type { FittedMixture } from '../dissimilarity/mixture.ts';
import { restoreLearner } from '../learn/create.ts';
import type { Example, LearnerSnapshot } from '../learn/learner.ts';
import { spaced } from '../learn/scaling.ts';
import { confidenceAt } from '../learn/sparse.ts';
import { type Calibration, confidenceTable } from '../model/decision.ts';

export interface Outcome {
  /** Raw: that of `RAW_TABLE`, or of a learner. */
  confidence: number;
  right: boolean;
}

const UNCALIBRATED: Calibration = { bias: 0, slope: 1 };
export const RAW_TABLE: Uint8Array = confidenceTable(confidenceAt);

/** The precision of a Gaussian prior around `UNCALIBRATED`, which keeps a few examples from claiming certainty. */
const PRIOR = 1;
const NEWTON_STEPS = 50;
const STEP_MAX = 0.5;
const STEP_MIN = 1e-6;
const LEARNER_EXAMPLES_MAX = 1000;

export function calibrated({ bias, slope }: Calibration, confidence: number): number {
  // 0 is the confidence of no answer at all.
  return confidence > 0 ? logistic(bias + slope * logOdds(confidence)) : 0;
}

/** By Laplace's rule of succession, n examples of a class that were all right promise no more than (n + 1) / (n + 2). */
export function calibratedTable(outcomes: readonly Outcome[], examplesPerClass: number): Uint8Array {
  const calibration = fitCalibration(outcomes);
  const most = (examplesPerClass + 1) / (examplesPerClass + 2);
  return confidenceTable((margin) => Math.min(most, calibrated(calibration, confidenceAt(margin))));
}

/** For the learner's own predictions, from examples that it has not been taught. */
export function calibrateLearner(
  snapshot: LearnerSnapshot,
  heldOut: readonly Example[],
  fitted?: FittedMixture,
): Calibration {
  const learner = restoreLearner(snapshot, { fitting: 'outside' });
  if (fitted) learner.adopt?.(fitted.mixture, fitted.classes);
  const outcomes = spaced(heldOut, LEARNER_EXAMPLES_MAX).map(({ values, label }) => {
    const answer = learner.predict(values);
    return { confidence: answer.confidence, right: answer.label === label };
  });
  return fitCalibration(outcomes.filter(({ confidence }) => confidence > 0));
}

/** Logistic regression by damped Newton steps. A wider margin never means less confidence. */
export function fitCalibration(outcomes: readonly Outcome[]): Calibration {
  const odds = outcomes.map(({ confidence }) => logOdds(confidence));
  let { bias, slope } = UNCALIBRATED;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [byBias, bySlope] = [PRIOR * bias, PRIOR * (slope - 1)];
    let [biasCurve, crossCurve, slopeCurve] = [PRIOR, 0, PRIOR];
    for (let at = 0; at < odds.length; at++) {
      const chance = logistic(bias + slope * odds[at]);
      const [miss, spread] = [chance - Number(outcomes[at].right), chance * (1 - chance)];
      byBias += miss;
      bySlope += miss * odds[at];
      biasCurve += spread;
      crossCurve += spread * odds[at];
      slopeCurve += spread * odds[at] ** 2;
    }
    const determinant = biasCurve * slopeCurve - crossCurve ** 2;
    const slopeStep = Math.min(slope, (biasCurve * bySlope - crossCurve * byBias) / determinant);
    const biasStep = (byBias - crossCurve * slopeStep) / biasCurve;
    const damping = Math.min(1, STEP_MAX / Math.hypot(biasStep, slopeStep));
    bias -= damping * biasStep;
    slope -= damping * slopeStep;
    if (Math.hypot(biasStep, slopeStep) < STEP_MIN) break;
  }
  return { bias, slope };
}

function logistic(value: number): number {
  return 1 / (1 + Math.exp(-value));
}

function logOdds(chance: number): number {
  return Math.log(chance / (1 - chance));
}
