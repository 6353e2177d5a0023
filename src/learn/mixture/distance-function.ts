import { createMeasure, type Measure } from '../../dissimilarity/measure.ts';
import type { Component } from '../../dissimilarity/mixture.ts';
import { type CustomDissimilarity, type Dissimilarity, isCustom, type Recipe } from './recipes.ts';

/** A component made ready to compare whole vectors. Its results are before the gain. */
export interface DistanceFunction extends Pick<Measure, 'between' | 'gradient'> {
  /** Nothing, if the part has a missing value. */
  sample(vector: Float32Array): Float64Array | undefined;
  support(vector: Float32Array): Float64Array;
}

/** The user's own functions by name. No snapshot can hold them. */
export type CustomMeasures = ReadonlyMap<string, CustomDissimilarity>;

export function findCustomMeasures(recipes: readonly Recipe[], entries: readonly Dissimilarity[] = []): CustomMeasures {
  const customs = new Map(entries.filter(isCustom).map((entry) => [entry.name, entry]));
  const lost = recipes.find(({ name, measure }) => measure.kind === 'custom' && !customs.has(name));
  if (lost) throw new RangeError(`"${lost.name}" is a function of your own: pass it again in dissimilarities`);
  return customs;
}

export function createDistanceFunction(
  { name, measure: spec, features }: Omit<Component, 'gain'>,
  customs: CustomMeasures,
): DistanceFunction {
  const measure =
    spec.kind === 'given'
      ? lookUp
      : spec.kind === 'custom'
        ? guarded(customs.get(name) as CustomDissimilarity)
        : createMeasure(spec, features.length);
  return {
    between: measure.between,
    gradient: measure.gradient,
    sample(vector) {
      const part = partOf(vector, features);
      return part.includes(Number.NaN) ? undefined : measure.prepare(part);
    },
    support: (vector) => measure.prepare(partOf(vector, spec.kind === 'given' ? [spec.place] : features)),
  };
}

export function partOf(vector: Float32Array, features: readonly number[]): Float32Array {
  const part = new Float32Array(features.length);
  for (let at = 0; at < part.length; at++) part[at] = vector[features[at]];
  return part;
}

/** A sample is its row of the matrix, and a support is its number. */
const lookUp: Measure = {
  prepare: (values) => new Float64Array(values),
  between: (row, support) => row[support[0]],
};

function guarded(custom: CustomDissimilarity): Measure {
  return {
    prepare: (values) => new Float64Array(values),
    between(x, w) {
      const distance = custom.distance(x, w);
      if (Number.isFinite(distance) && distance >= 0) return distance;
      throw new RangeError(`"${custom.name}" gave ${distance}, but a dissimilarity is finite and not negative`);
    },
    gradient(x, w) {
      const gradient = new Float64Array(custom.gradient?.(x, w) ?? []);
      if (gradient.length === w.length && gradient.every(Number.isFinite)) return gradient;
      throw new RangeError(`the gradient of "${custom.name}" must be ${w.length} finite numbers`);
    },
  };
}
