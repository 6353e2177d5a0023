import { calibrated } from '../compact/calibration.ts';
import { type Release, type Releases, releaseFor, withheldClasses } from '../fleet/releases.ts';
import type { Member } from '../fleet/shadow.ts';
import type { Learner } from '../learn/learner.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { guardOf, type Prediction } from '../model/model.ts';
import { FEATURE_MAGNITUDE_MAX } from '../protocol/parse.ts';
import { modelOf, runRelease } from './running.ts';

/** What predictions are made from. A cluster's partitions get a copy from their learner. */
export interface Models {
  readonly learner: Learner;
  readonly learned: number;
  readonly releases: Releases;
}

/** Its square, summed over every feature, still fits a float32. */
const SQUARED_FEATURE_MAX = 1e15;

/** All that ingest sees of the learner and the releases. It changes neither. */
export class Predictor {
  readonly #space: FeatureSpace;
  readonly #models: Models;

  constructor(space: FeatureSpace, models: Models) {
    this.#space = space;
    this.#models = models;
  }

  get learner(): Pick<Learner, 'predict' | 'classes' | 'classesMax'> {
    return this.#models.learner;
  }

  get learned(): number {
    return this.#models.learned;
  }

  /** The learners that adopt a fitted mixture work with squared distances in raw units, and a release may hold those. */
  get featureMax(): number {
    return this.#models.learner.adopt ? SQUARED_FEATURE_MAX : FEATURE_MAGNITUDE_MAX;
  }

  releaseFor(device: Member): Release | undefined {
    return releaseFor(this.#models.releases, device) ?? undefined;
  }

  /**
   * What a device is told, given the learner's own prediction. Only a release can say `unknown`, so where the device's
   * does, the gateway runs it too, and the two agree.
   */
  answer(device: Member, values: Float32Array, { label: own, confidence }: Prediction): Prediction {
    const { releases } = this.#models;
    const label = withheldClasses(releases).find((withheld) => withheld.label === own)?.like ?? own;
    const release = releaseFor(releases, device);
    const guarded = release && guardOf(modelOf(release)) && runRelease(release, this.#space, values);
    const { calibration } = releases;
    return guarded || { label, confidence: calibration ? calibrated(calibration, confidence) : confidence };
  }
}
