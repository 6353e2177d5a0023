// From recipes and examples to components: whatever a dissimilarity has to estimate, and the gain.
import type { Component } from '../../dissimilarity/mixture.ts';
import type { Example } from '../learner.ts';
import { below, createRandom } from '../random.ts';
import type { ClassSample } from '../reservoir.ts';
import { measureScaling, spaced } from '../scaling.ts';
import { type CustomMeasures, createDistanceFunction, partOf } from './distance-function.ts';
import { isPerClass, type Recipe } from './recipes.ts';
import { createWhitener } from './whitening.ts';

export type Group = Pick<ClassSample, 'label' | 'examples'>;

const EXAMPLES_MEASURED = 1024;
/** It takes this many equal values to call a feature constant. */
const CONSTANCY_EXAMPLES = 32;
const GAIN_VECTORS = 96;
const GAIN_PARTNERS = 4;
/** An example this many times larger than the median one is a fault, and would swamp every mean. */
const OUTLIER_FACTOR = 1e6;
/** The shift lifts the lowest value seen at least a quarter of its depth above zero. */
const SHIFT_HEADROOM = 1.25;

/** `names` picks components by their own name or their recipe's. One that tells no two examples apart gets gain 0. */
export function estimateComponents(
  recipes: readonly Recipe[],
  groups: readonly Group[],
  customs: CustomMeasures,
  names?: readonly string[],
): Component[] {
  const share = Math.ceil(EXAMPLES_MEASURED / groups.length);
  const sample = groups.map(({ label, examples }) => ({ label, examples: spaced(examples, share) }));
  const vectors = sample.flatMap(({ examples }) => examples.map(({ values }) => values));
  return recipes.flatMap((recipe) =>
    estimate(recipe, sample, vectors)
      .filter(({ name }) => !names || names.includes(name) || names.includes(recipe.name))
      .map((component) => ({ ...component, gain: gainOf(component, vectors, customs) })),
  );
}

/** The groups without their extreme outliers. No class is left empty. */
export function withoutOutliers(groups: readonly Group[]): Group[] {
  const sizes = groups.map(({ examples }) => examples.map(sizeOf));
  const sorted = Float64Array.from(sizes.flat()).sort();
  const sizeMax = OUTLIER_FACTOR * sorted[(sorted.length - 1) >> 1];
  return groups.map(({ label, examples }, group) => {
    const kept = examples.filter((_, at) => sizes[group][at] <= sizeMax);
    return { label, examples: sizeMax > 0 && kept.length > 0 ? kept : examples };
  });
}

function sizeOf({ values }: Example): number {
  let size = 0;
  for (let at = 0; at < values.length; at++) if (Math.abs(values[at]) > size) size = Math.abs(values[at]);
  return size;
}

function estimate(recipe: Recipe, groups: readonly Group[], vectors: Float32Array[]): Omit<Component, 'gain'>[] {
  const { name, measure } = recipe;
  const features = informativeFeatures(recipe, vectors);
  const one = (spec: Component['measure']): Omit<Component, 'gain'>[] => [{ name, features, measure: spec }];
  const partsOf = ({ examples }: Group): Float32Array[] => examples.map(({ values }) => partOf(values, features));

  switch (measure.kind) {
    case 'euclidean':
    case 'sobolev':
    case 'custom':
      return one({ kind: measure.kind });
    case 'given':
      return one({ kind: 'given', place: measure.place });
    case 'warping':
      return one({ kind: 'warping', band: Math.round(measure.share * features.length) });
    case 'gamma':
      return one({ kind: 'gamma', gamma: measure.gamma, shift: shiftOf(groups.flatMap(partsOf)) });
    case 'whitened':
      return one({ kind: 'mahalanobis', whitening: measure.whitening });
    case 'scaled':
      return one({ kind: 'mahalanobis', whitening: measureScaling(groups.map(partsOf)).gains });
    case 'mahalanobis': {
      const parts = groups.map(partsOf);
      const whiten = createWhitener(parts.flat(), measureScaling(parts));
      const labels = groups.map(({ label }) => label);
      return (measure.label === null ? labels : [measure.label]).map((label) => ({
        name: isPerClass(recipe) ? name.replace(/@|$/, (mark) => `:${label}${mark}`) : name,
        features,
        measure: { kind: 'mahalanobis', whitening: whiten(parts[labels.indexOf(label)] ?? []) },
      }));
    }
  }
}

/**
 * A feature that no example has would silence its whole part. One that has never changed says nothing, and would swamp
 * a sum of unscaled squares on the day that it does.
 */
function informativeFeatures({ features, measure }: Recipe, vectors: readonly Float32Array[]): number[] {
  if (['given', 'custom', 'whitened'].includes(measure.kind)) return features;
  const mustVary = ['euclidean', 'sobolev'].includes(measure.kind) && vectors.length >= CONSTANCY_EXAMPLES;
  const informative = features.filter((feature) => {
    const first = vectors.find((values) => !Number.isNaN(values[feature]));
    return first && (!mustVary || vectors.some((values) => Math.abs(values[feature] - first[feature]) > 0));
  });
  return informative.length > 0 ? informative : features;
}

/** A power of two, so that it seldom changes as examples come and go, and cached divergences stay valid. */
function shiftOf(parts: readonly Float32Array[]): number {
  let lowest = 0;
  for (const part of parts) for (let at = 0; at < part.length; at++) if (part[at] < lowest) lowest = part[at];
  return lowest < 0 ? 2 ** Math.ceil(Math.log2(-lowest * SHIFT_HEADROOM)) : 0;
}

/** One over the mean dissimilarity, in a sample of pairs. */
function gainOf(component: Omit<Component, 'gain'>, vectors: readonly Float32Array[], customs: CustomMeasures): number {
  const distanceFn = createDistanceFunction(component, customs);
  const complete = vectors.filter((values) => !component.features.some((feature) => Number.isNaN(values[feature])));
  const chosen = spaced(complete, GAIN_VECTORS);
  if (chosen.length < 2) return 0;
  const supports = chosen.map(distanceFn.support);
  const random = createRandom('gain');
  let sum = 0;
  for (const [at, values] of chosen.entries()) {
    const x = distanceFn.sample(values) as Float64Array;
    for (let turn = 0; turn < GAIN_PARTNERS; turn++) {
      sum += distanceFn.between(x, supports[(at + 1 + below(random, chosen.length - 1)) % chosen.length]);
    }
  }
  return sum > 0 ? (chosen.length * GAIN_PARTNERS) / sum : 0;
}

/** The features that some component reads. */
export function featuresInUse(components: readonly Component[]): number[] {
  return [...new Set(components.flatMap(({ features, gain }) => (gain > 0 ? features : [])))];
}

/** The mean of each feature's values that are not missing, or else the fallback's value, or else 0. */
export function meanOf(vectors: readonly Float32Array[], fallback?: Float32Array): Float32Array {
  const [sums, counts] = [0, 1].map(() => new Float64Array(vectors[0].length));
  for (const values of vectors) {
    for (let at = 0; at < values.length; at++) {
      if (Number.isNaN(values[at])) continue;
      sums[at] += values[at];
      counts[at]++;
    }
  }
  return Float32Array.from(sums, (sum, at) => (counts[at] > 0 ? sum / counts[at] : (fallback?.[at] ?? 0)));
}
