import {
  limitsOf,
  matrixCountOf,
  prototypesPerMatrix,
  SCORE_MAX,
  type Scaling,
  type Shape,
} from '../kernel/parameters.ts';
import { confidenceAt } from '../learn/sparse.ts';
import { splitRows } from '../learn/vectors.ts';
import { confidenceTable } from '../model/decision.ts';
import { roundPrototypes, roundScaling } from '../model/packing.ts';
import { COORDINATE_MAX, LEVEL_MAX, type ProjectionClassifier, project } from '../model/projection.ts';
import type { Format } from '../signal/kinds.ts';
import type { Fit } from './batch.ts';

const ENTRY_MAX = 127;
const ROW_SCALE_MAX = 255;
/** Levels run out where learning clipped its scores: usually this many levels make a deviation over all classes. */
export const LEVELS_PER_DEVIATION = LEVEL_MAX / SCORE_MAX;
/** A row of Ω holds only so wide a range, so no feature gets more than this many times another's levels for one score. */
const LEVEL_RATIO_MAX = 16;
/** No feature that is scaled as usual reaches such a score. */
const MAGNIFIED_LIMIT_MIN = 40;
/** A gain that is lowered by this factor first is never raised by rounding. */
const RANGE_MARGIN = 8 / 9;
/** Prototypes take one byte for each coordinate if none then moves by this share of the distance to its nearest rival. */
const PROTOTYPE_ROUNDING_MAX = 1 / 8;

/**
 * Whole classes lie at the ends of a magnified feature's range, so that range has to be the same in learning and in either
 * format. This widens it to one that format 2 holds.
 */
export function withExactRanges(scaling: Required<Scaling>): Required<Scaling> {
  const { offsets, gains, limits } = scaling;
  const exact = roundScaling({
    offsets,
    gains: gains.map((gain, at) => (RANGE_MARGIN * gain * LEVEL_MAX) / limits[at]),
  });
  const isMagnified = (at: number): boolean => limits[at] >= MAGNIFIED_LIMIT_MIN;
  return {
    gains,
    offsets: offsets.map((offset, at) => (isMagnified(at) ? exact.offsets[at] : offset)),
    limits: limits.map((limit, at) => (isMagnified(at) ? (gains[at] * LEVEL_MAX) / exact.gains[at] : limit)),
  };
}

/** A classifier of zeros on some features, which takes as many bytes as any other of its shape. */
export function blankClassifier(
  shape: Shape,
  features: readonly number[],
  scaling: Scaling,
  classCount: number,
): ProjectionClassifier {
  const { rank, prototypesPerClass } = shape;
  const rowCount = matrixCountOf(shape, classCount) * rank;
  const length = classCount * prototypesPerClass;
  const perMatrix = prototypesPerMatrix(shape, classCount);
  const limits = limitsOf(scaling);
  const limitMin = Math.max(...features.map((feature) => limits[feature])) / LEVEL_RATIO_MAX;
  return {
    kind: 'projection',
    offsets: Float32Array.from(features, (feature) => scaling.offsets[feature] || 0),
    gains: Float32Array.from(
      features,
      (feature) => (scaling.gains[feature] * LEVEL_MAX) / Math.max(limitMin, limits[feature]),
    ),
    rank,
    omega: new Int8Array(rowCount * features.length),
    rowScales: new Uint8Array(rowCount),
    shift: 0,
    prototypes: new Int16Array(length * rank),
    prototypeClasses: Uint8Array.from({ length }, (_, prototype) => Math.floor(prototype / prototypesPerClass)),
    prototypeMatrices: Uint8Array.from({ length }, (_, prototype) => Math.floor(prototype / perMatrix)),
    confidence: confidenceTable(confidenceAt),
  };
}

export function quantise({ features, parameters }: Fit, scaling: Scaling, format: Format = 1): ProjectionClassifier {
  const { rank, featureCount, classCount } = parameters;
  const blank = blankClassifier(parameters, features, scaling, classCount);
  const { offsets, gains } = format === 1 ? blank : roundScaling(blank);
  // A level is score · stretch + shift.
  const stretches = features.map((feature, at) => gains[at] / scaling.gains[feature] || 0);
  const shifts = features.map((_, at) => (blank.offsets[at] - offsets[at]) * gains[at]);
  const rows = splitRows(parameters.matrices, featureCount).map((row) =>
    row.map((entry, at) => stretches[at] && entry / stretches[at]),
  );
  const classifier = { ...blank, offsets, gains, ...quantiseRows(rows) };
  // Prototypes go through the rounded Ω, as samples will, so that its rounding cancels near them.
  const coordinates = splitRows(parameters.prototypes, featureCount).map((scores) =>
    project(
      classifier,
      scores.map((score, at) => score * stretches[at] + shifts[at]),
    ),
  );
  /** Where one prototype lies under the Ω of another. */
  const placeOf = (prototype: number, under: number): Int16Array =>
    coordinates[prototype].subarray(classifier.prototypeMatrices[under] * rank).subarray(0, rank);
  for (const prototype of coordinates.keys())
    classifier.prototypes.set(placeOf(prototype, prototype), prototype * rank);
  return format === 1 ? classifier : withShortPrototypes(classifier, placeOf);
}

function withShortPrototypes(
  classifier: ProjectionClassifier,
  placeOf: (prototype: number, under: number) => Int16Array,
): ProjectionClassifier {
  const { rank, prototypeClasses } = classifier;
  const prototypes = roundPrototypes(classifier.prototypes);
  const isFaithful = prototypeClasses.every((own, at) => {
    const distanceTo = (other: Int16Array): number =>
      Math.hypot(...Array.from(placeOf(at, at), (value, row) => value - other[row]));
    const gapMin = distanceTo(prototypes.subarray(at * rank)) / PROTOTYPE_ROUNDING_MAX;
    return prototypeClasses.every((theirs, rival) => theirs === own || distanceTo(placeOf(rival, at)) >= gapMin);
  });
  return isFaithful ? { ...classifier, prototypes } : classifier;
}

/** Each row's scale is rounded up first, and its entries are then rounded in units of that scale. */
function quantiseRows(rows: Float32Array[]): Pick<ProjectionClassifier, 'omega' | 'rowScales' | 'shift'> {
  const peaks = rows.map((row) => row.reduce((peak, entry) => Math.max(peak, Math.abs(entry)), 0));
  const highest = Math.max(...peaks) || 1;
  const rowScales = Uint8Array.from(peaks, (peak) => Math.max(1, Math.ceil(ROW_SCALE_MAX * (peak / highest))));
  const unit = highest / (ROW_SCALE_MAX * ENTRY_MAX);
  const rounded = rows.map((row, index) => Array.from(row, (entry) => Math.round(entry / (rowScales[index] * unit))));

  // The shift is the smallest at which no input can clip a coordinate.
  const reaches = rounded.map((row, index) => rowScales[index] * row.reduce((sum, entry) => sum + Math.abs(entry), 0));
  const shift = Math.max(0, Math.ceil(Math.log2((Math.max(...reaches) * LEVEL_MAX) / COORDINATE_MAX)));
  return { omega: Int8Array.from(rounded.flat()), rowScales, shift };
}
