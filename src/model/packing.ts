// The short forms in which format 2 holds a projection's scaling and prototypes.
import { check, readBin, readInteger, toBin } from './fields.ts';
import type { ProjectionClassifier } from './projection.ts';
import { encodeVarints, readVarints, SIGNED_MAX, unzigzag, zigzag } from './varints.ts';

type LevelScaling = Pick<ProjectionClassifier, 'offsets' | 'gains'>;

/** A gain keeps its float32's exponent and two bits of its fraction, counted from those of 256. Zero has the least code. */
const GAIN = { droppedBits: 21, origin: 540, codeMin: -540, codeMax: 479 };
/** An offset is a whole number of steps of this many levels. */
const OFFSET_STEP = 64;
/** Prototypes take one byte for each coordinate when they are multiples of 2^n, with n up to this. */
const PROTOTYPE_SHIFT_MAX = 8;
const BYTE_MAX = 127;

const gainValue = new Float32Array(1);
const gainBits = new Uint32Array(gainValue.buffer);

/** The nearest scaling that format 2 holds. Gains move by up to a ninth, and offsets by up to 32 levels. */
export function roundScaling(scaling: LevelScaling): LevelScaling {
  return decodeScaling(encodeScaling(scaling), scaling.gains.length);
}

export function encodeScaling({ offsets, gains }: LevelScaling): Uint8Array {
  const numbers = [...gains].flatMap((gain, feature) => {
    const code = codeOfGain(gain);
    const steps = Math.round((offsets[feature] * gainOfCode(code)) / OFFSET_STEP);
    return [code, Math.max(-SIGNED_MAX, Math.min(SIGNED_MAX, steps))];
  });
  return encodeVarints(numbers.map(zigzag));
}

export function decodeScaling(value: unknown, featureCount: number): LevelScaling {
  const numbers = readVarints(value, 'scaling').map(unzigzag);
  check(numbers.length === 2 * featureCount, 'scaling');
  const gains = new Float32Array(featureCount).map((_, feature) =>
    gainOfCode(readInteger(numbers[2 * feature], 'gain', GAIN.codeMin, GAIN.codeMax)),
  );
  const offsets = gains.map((gain, feature) => gain && (OFFSET_STEP * Math.fround(numbers[2 * feature + 1])) / gain);
  check(offsets.every(Number.isFinite), 'offsets');
  return { offsets, gains };
}

/** The nearest prototypes that take one byte for each coordinate. */
export function roundPrototypes(prototypes: Int16Array): Int16Array {
  const step = 2 ** prototypeShift(prototypes);
  return prototypes.map((coordinate) => step * Math.min(BYTE_MAX, Math.max(-BYTE_MAX, Math.round(coordinate / step))));
}

export function areRounded(prototypes: Int16Array): boolean {
  return roundPrototypes(prototypes).every((coordinate, at) => coordinate === prototypes[at]);
}

/** Gives a shift and int8 values where nothing is lost by that, or else nil and int16 values. */
export function encodePrototypes(prototypes: Int16Array): [number | null, Uint8Array] {
  if (!areRounded(prototypes)) return [null, toBin(prototypes)];
  const shift = prototypeShift(prototypes);
  return [shift, toBin(Int8Array.from(prototypes, (coordinate) => coordinate >> shift))];
}

export function decodePrototypes(shiftField: unknown, value: unknown, length: number): Int16Array {
  if (shiftField === null) return readBin(value, 'prototypes', Int16Array, length);
  const shift = readInteger(shiftField, 'prototype shift', 0, PROTOTYPE_SHIFT_MAX);
  return Int16Array.from(readBin(value, 'prototypes', Int8Array, length), (byte) => byte << shift);
}

function prototypeShift(prototypes: Int16Array): number {
  const peak = prototypes.reduce((most, coordinate) => Math.max(most, Math.abs(coordinate)), BYTE_MAX);
  return Math.min(PROTOTYPE_SHIFT_MAX, Math.ceil(Math.log2(peak / BYTE_MAX)));
}

function codeOfGain(gain: number): number {
  gainValue[0] = gain;
  return Math.min(GAIN.codeMax, Math.round(gainBits[0] / 2 ** GAIN.droppedBits) - GAIN.origin);
}

function gainOfCode(code: number): number {
  gainBits[0] = (code + GAIN.origin) << GAIN.droppedBits;
  return gainValue[0];
}
