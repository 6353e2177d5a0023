// From a fitted mixture to the classifier that devices run: only what has weight, and the supports in few bits.
import { extent } from 'd3-array';
import type { Component, Mixture } from '../dissimilarity/mixture.ts';
import type { MixtureClassifier, Part, StoredComponent } from '../model/mixture.ts';

/** Bytes for each value of a support. */
export type Width = 1 | 2 | 4;

export interface Packed {
  /** Which of the task's features the classifier reads, in rising order. */
  features: number[];
  classifier: MixtureClassifier;
}

/** The places of the components whose column of Ω is not zero. */
export function survivorsOf({ components, mixing }: Mixture): number[] {
  return [...components.keys()].filter((index) => mixing.some((row) => row[index] !== 0));
}

export function packMixture(mixture: Mixture, width: Width, confidence: Uint8Array): Packed {
  const { supports, prototypes } = mixture;
  const survivors = survivorsOf(mixture);
  const read = survivors.map((index) => featuresRead(mixture.components[index], supports));
  const features = [...new Set(read.flat())].sort((a, b) => a - b);
  const places = new Map(features.map((feature, place) => [feature, place]));

  const parts = new Map<string, Part>();
  const components = survivors.map((index, at): StoredComponent => {
    const { name, measure, gain } = mixture.components[index];
    if (measure.kind === 'custom') throw new TypeError(`no device can compute "${name}"`);
    const isGiven = measure.kind === 'given';
    const key = `${isGiven} ${read[at]}`;
    if (!parts.has(key)) {
      const values = isGiven ? [] : supports.flatMap((support) => read[at].map((feature) => support[feature]));
      parts.set(key, {
        features: read[at].map((feature) => places.get(feature) as number),
        ...toLevels(values, width),
      });
    }
    return { name, measure: isGiven ? { kind: 'given' } : measure, part: [...parts.keys()].indexOf(key), gain };
  });

  const kept = (row: number[]): number[] => survivors.map((index) => row[index]);
  return {
    features,
    classifier: {
      kind: 'mixture',
      supportCount: supports.length,
      parts: [...parts.values()],
      components,
      mixing: mixture.mixing.map(kept).filter((row) => row.some(Boolean)),
      prototypes: prototypes.map((prototype) => ({ ...prototype, spreads: kept(prototype.spreads) })),
      confidence,
    },
  };
}

/** Of ready-made dissimilarities, only those to the supports are needed. */
function featuresRead({ measure, features }: Component, supports: readonly Float32Array[]): number[] {
  return measure.kind === 'given' ? supports.map((support) => features[support[measure.place]]) : features;
}

function toLevels(values: number[], width: Width): Omit<Part, 'features'> {
  if (width === 4 || values.length === 0) return { offset: 0, step: 1, levels: Float32Array.from(values) };
  const [offset, highest] = extent(values) as [number, number];
  const top = 256 ** width - 1;
  const step = Math.fround((highest - offset) / top) || 1;
  const levels = values.map((value) => Math.min(top, Math.round((value - offset) / step)));
  return { offset, step, levels: width === 1 ? Uint8Array.from(levels) : Uint16Array.from(levels) };
}
