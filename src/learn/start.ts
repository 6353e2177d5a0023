// Where prototypes and Ω begin, on a stream and in a batch.
import { matrixCountOf, type Parameters, type Scaling } from '../kernel/parameters.ts';
import { type Random, uniform } from './random.ts';
import { rescale, spaced, standardScore } from './scaling.ts';
import { dot } from './vectors.ts';

const VECTORS_AVERAGED = 128;
/** When a feature's gain grows more than this, as when a channel first appears, what was learned about it is void. */
const SHARPENING_MAX = 8;

/** Standardised prototypes for one class: the means of `count` consecutive parts of its raw vectors. */
export function placePrototypes(
  vectors: readonly Float32Array[],
  count: number,
  scaling: Scaling,
  features: readonly number[] = [...scaling.gains.keys()],
): Float32Array {
  const featureCount = features.length;
  const sample = spaced(vectors, VECTORS_AVERAGED);
  const prototypes = new Float32Array(count * featureCount);
  for (let prototype = 0; prototype < count; prototype++) {
    const part = sample.slice(
      Math.floor((prototype * sample.length) / count),
      Math.ceil(((prototype + 1) * sample.length) / count),
    );
    for (const values of part) {
      for (let at = 0; at < featureCount; at++) {
        prototypes[prototype * featureCount + at] +=
          standardScore(scaling, features[at], values[features[at]]) / part.length;
      }
    }
  }
  return prototypes;
}

/** A random Ω with ‖Ω‖² = 1. */
export function randomMatrix(rank: number, featureCount: number, random: Random): Float32Array {
  return normalised(new Float32Array(rank * featureCount).map(() => uniform(random) - 0.5));
}

/**
 * An Ω with ‖Ω‖² = 1 that begins with the given rows. Any others are random and `fill` times as long, since descent never
 * moves a row of zeros.
 */
export function matrixFrom(
  rows: readonly Float32Array[],
  rank: number,
  width: number,
  random: Random,
  fill = 0.3,
): Float32Array {
  const given = concatenate(rows.slice(0, rank));
  const rowLength = Math.sqrt(dot(given, given) / Math.min(rank, rows.length));
  if (!(rowLength > 0)) return randomMatrix(rank, width, random);
  const others = Array.from({ length: rank - rows.length }, () =>
    randomMatrix(1, width, random).map((entry) => entry * fill * rowLength),
  );
  return normalised(concatenate([given, ...others]));
}

export function sharpenedFeatures(from: Scaling, to: Scaling): boolean[] {
  return Array.from(to.gains, (gain, feature) => gain > SHARPENING_MAX * from.gains[feature]);
}

/**
 * Takes parameters to another scaling, and to any classes that have come since. The prototypes of `isUntrained` classes, and
 * all prototypes in a sharpened feature, start afresh at the means.
 */
export function carryOver(
  before: Parameters,
  { from, to }: { from: Scaling; to: Scaling },
  vectors: readonly Float32Array[][],
  isUntrained: (classIndex: number) => boolean,
  random: Random,
): Parameters {
  const { rank, featureCount, prototypesPerClass, matrices } = before;
  const carried = rescale(before.prototypes, from, to);
  const sharpened = sharpenedFeatures(from, to);
  const length = prototypesPerClass * featureCount;
  const prototypes = vectors.map((members, index) => {
    const own = carried.subarray(index * length, (index + 1) * length);
    if (!isUntrained(index) && !sharpened.includes(true)) return own;
    const placed = placePrototypes(members, prototypesPerClass, to);
    return isUntrained(index) ? placed : placed.map((score, at) => (sharpened[at % featureCount] ? score : own[at]));
  });
  // A new class starts from the latest Ω: a random one would put it far from every example, its own too.
  const latest =
    matrices.length > 0 ? matrices.subarray(-rank * featureCount) : randomMatrix(rank, featureCount, random);
  const missing = matrixCountOf(before, vectors.length) - matrices.length / latest.length;
  return {
    ...before,
    classCount: vectors.length,
    prototypes: concatenate(prototypes),
    matrices: concatenate([matrices, repeat(latest, missing)]),
  };
}

/** The prototypes and Ω of the classes at these places. */
export function keepClasses(parameters: Parameters, places: readonly number[]): Parameters {
  const { classCount, metric, prototypes, matrices } = parameters;
  const pick = (whole: Float32Array): Float32Array => {
    const length = whole.length / classCount;
    return concatenate(places.map((place) => whole.subarray(place * length, (place + 1) * length)));
  };
  return {
    ...parameters,
    classCount: places.length,
    prototypes: pick(prototypes),
    matrices: metric === 'global' && places.length > 0 ? matrices : pick(matrices),
  };
}

export function concatenate(parts: readonly Float32Array[]): Float32Array {
  const whole = new Float32Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function repeat(part: Float32Array, count: number): Float32Array {
  return concatenate(new Array(count).fill(part));
}

function normalised(entries: Float32Array): Float32Array {
  const norm = Math.sqrt(dot(entries, entries));
  return entries.map((entry) => entry / norm);
}
