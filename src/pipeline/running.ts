// Releases as the gateway reads and runs them.
import { locateFeatures } from '../compact/metrics.ts';
import type { Release } from '../fleet/releases.ts';
import { type CompactModel, decodeModel } from '../model/format.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { classify, type Prediction } from '../model/model.ts';

const decoded = new WeakMap<Uint8Array, CompactModel>();
const places = new WeakMap<CompactModel, number[] | undefined>();

export function modelOf({ bytes }: Pick<Release, 'bytes'>): CompactModel {
  if (!decoded.has(bytes)) decoded.set(bytes, decodeModel(bytes));
  return decoded.get(bytes) as CompactModel;
}

/** What a device on this release says about a full vector. Undefined when the task no longer has the release's features. */
export function runRelease(release: Release, space: FeatureSpace, values: Float32Array): Prediction | undefined {
  const model = modelOf(release);
  if (!places.has(model)) places.set(model, locateFeatures(model, space));
  const features = places.get(model)?.map((feature) => values[feature]);
  return features && classify(model, features);
}
