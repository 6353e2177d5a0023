import type { Learner } from '../learn/learner.ts';
import { type Envelope, encodeModel, UNRELEASED } from '../model/format.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import type { Budget } from './budget.ts';
import { CandidateBuilder } from './candidates.ts';

export { type Budget, CompactionError } from './budget.ts';

export interface CompactOptions {
  /** How the learner's features come about. By default they are the entries of a vector. */
  space?: FeatureSpace;
  envelope?: Envelope;
  seed?: number;
  /** Hears how much of the search is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

/**
 * The bytes of a model that fits the budget, for `loadModel` or a device. The learner is left as it was. Throws a
 * `CompactionError` when it knows fewer than two classes (one is enough with `reject`), or when nothing fits.
 */
export function compact(learner: Learner, budget: Budget = {}, options: CompactOptions = {}): Uint8Array {
  return encodeModel(builderFor(learner, options).compactorFor(budget).select(options.onProgress).model);
}

export function builderFor(learner: Learner, options: CompactOptions): CandidateBuilder {
  const snapshot = learner.snapshot();
  const { space = { names: snapshot.features }, envelope = UNRELEASED, seed = 1 } = options;
  return new CandidateBuilder({ learner: snapshot, space, envelope, seed });
}
