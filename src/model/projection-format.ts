import type { Format } from '../signal/kinds.ts';
import { CONFIDENCE_KNOTS } from './decision.ts';
import { check, readBin, readInteger, readList, toBin } from './fields.ts';
import { type Guard, MILLION, RADIUS_MAX } from './guard.ts';
import { decodePrototypes, decodeScaling, encodePrototypes, encodeScaling } from './packing.ts';
import {
  FEATURES_MAX,
  MATRICES_MAX,
  PROTOTYPES_MAX,
  type ProjectionClassifier,
  RANK_MAX,
  SHIFT_MAX,
} from './projection.ts';

export const PROJECTION_KIND = 1;
/** A projection followed by a guard. It is a kind of its own so that a reader which cannot reject refuses it. */
export const GUARDED_KIND = 3;
const PROJECTION_FIELDS = 11;
const GUARD_FIELDS = 5;

/** Format 2 is exact only for a scaling that `roundScaling` gave. */
export function encodeProjection(classifier: ProjectionClassifier, format: Format): unknown[] {
  const { guard, prototypeClasses, prototypeMatrices } = classifier;
  const isPacked = format > 1;
  const [prototypeShift, prototypes] = isPacked
    ? encodePrototypes(classifier.prototypes)
    : [null, toBin(classifier.prototypes)];
  return [
    guard ? GUARDED_KIND : PROJECTION_KIND,
    ...(isPacked ? [encodeScaling(classifier), prototypeShift] : [toBin(classifier.offsets), toBin(classifier.gains)]),
    classifier.rank,
    classifier.shift,
    classifier.rowScales,
    toBin(classifier.omega),
    prototypeClasses,
    isPacked && classifier.rowScales.length === classifier.rank ? null : prototypeMatrices,
    prototypes,
    classifier.confidence,
    ...(guard ? [guard.rejectMillionths, guard.radius, guard.confidenceMin, toBin(guard.centres), guard.weights] : []),
  ];
}

export function decodeProjection(
  value: unknown,
  featureCount: number,
  classCount: number,
  format: Format,
): ProjectionClassifier {
  const [kind, first, second, rankField, shift, scales, omega, classes, matrices, prototypes, confidence] = readList(
    value,
    'classifier',
    PROJECTION_FIELDS,
  );
  check(featureCount <= FEATURES_MAX, 'number of features');
  const rank = readInteger(rankField, 'rank', 1, RANK_MAX);
  const rowScales = readBin(scales, 'row scales', Uint8Array);
  const matrixCount = readInteger(rowScales.length / rank, 'number of matrices', 1, MATRICES_MAX);
  const prototypeClasses = readBin(classes, 'prototype classes', Uint8Array);
  const prototypeCount = readInteger(prototypeClasses.length, 'number of prototypes', 1, PROTOTYPES_MAX);
  const isPacked = format > 1;
  const prototypeMatrices =
    isPacked && matrices === null
      ? new Uint8Array(prototypeCount)
      : readBin(matrices, 'prototype matrices', Uint8Array, prototypeCount);
  check(Math.max(...prototypeClasses) < classCount, 'prototype classes');
  check(Math.max(...prototypeMatrices) < matrixCount, 'prototype matrices');
  return {
    kind: 'projection',
    ...(isPacked
      ? decodeScaling(first, featureCount)
      : {
          offsets: readBin(first, 'offsets', Float32Array, featureCount),
          gains: readBin(second, 'gains', Float32Array, featureCount),
        }),
    rank,
    omega: readBin(omega, 'Ω', Int8Array, rowScales.length * featureCount),
    rowScales,
    shift: readInteger(shift, 'shift', 0, SHIFT_MAX),
    prototypes: decodePrototypes(isPacked ? second : null, prototypes, prototypeCount * rank),
    prototypeClasses,
    prototypeMatrices,
    confidence: readBin(confidence, 'confidence table', Uint8Array, CONFIDENCE_KNOTS),
    ...(kind === GUARDED_KIND && { guard: decodeGuard(value, classCount * featureCount) }),
  };
}

function decodeGuard(value: unknown, extentCount: number): Guard {
  const fields = readList(value, 'guard', PROJECTION_FIELDS + GUARD_FIELDS).slice(PROJECTION_FIELDS);
  const [rejectMillionths, radius, confidenceMin, centresField, weights] = fields;
  const centres = readBin(centresField, 'centres', Int8Array);
  check(centres.length === 0 || centres.length === extentCount, 'centres');
  return {
    rejectMillionths: readInteger(rejectMillionths, 'share to reject', 0, MILLION),
    radius: readInteger(radius, 'radius', 0, RADIUS_MAX),
    confidenceMin: readInteger(confidenceMin, 'least confidence', 0, 255),
    centres,
    weights: readBin(weights, 'weights', Uint8Array, centres.length),
  };
}
