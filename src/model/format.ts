// The bytes of a model, as specified in docs/model-format.md.
import crc32 from 'crc-32';
import { Packr } from 'msgpackr/index-no-eval';
import { FORMATS, type Format } from '../signal/kinds.ts';
import type { Detector } from './detector.ts';
import { DETECTOR_KIND, decodeDetector, encodeDetector } from './detector-format.ts';
import { check, ModelError, readBin, readInteger, readList, readText } from './fields.ts';
import { featureCountOf, type Inputs } from './inputs.ts';
import { decodeInputs, encodeInputs } from './inputs-format.ts';
import type { MixtureClassifier } from './mixture.ts';
import { decodeMixture, encodeMixture, MIXTURE_KIND } from './mixture-format.ts';
import type { ProjectionClassifier } from './projection.ts';
import { decodeProjection, encodeProjection, GUARDED_KIND, PROJECTION_KIND } from './projection-format.ts';
import type { Waits } from './states.ts';
import { decodeStates, encodeStates, STATES_KIND } from './states-format.ts';

export type Classifier = ProjectionClassifier | MixtureClassifier;

/** Whom a model is for. A release 0 has not been through a gateway. */
export interface Envelope {
  task: string;
  /** A profile's name, or a `personalAudience`. */
  audience: string;
  number: number;
}

export interface CompactModel {
  format: Format;
  envelope: Envelope;
  inputs: Inputs;
  classes: string[];
  classifier: Classifier;
  /** Turns the classes of windows into events. Only in format 2, around a projection that does not reject. */
  detector?: Detector;
  /** Turns them into steady states. Only in format 2, and not beside a detector. */
  waits?: Waits;
}

export const CLASSES_MAX = 255;
const RELEASE_NUMBER_MAX = 0xffff_ffff;
export const MODEL_BYTES_MAX = 4 * 1024 * 1024;
export const UNRELEASED: Envelope = { task: '', audience: '', number: 0 };

const MAGIC = 'WHT';
/** An array of ten, then the magic as a string of three. */
const HEAD = [0x9a, 0xa3, ...new TextEncoder().encode(MAGIC)];
const SIGNATURE_BYTES = 64;
const CHECKSUM_BYTES = 4;
const BIN_8 = 0xc4;
const BIN_HEADER_BYTES = 2;

const packr = new Packr({ useRecords: false, structuredClone: false, int64AsType: 'number' });

/** The audience of a release for one device. No profile's name holds a slash. */
export function personalAudience(profile: string, device: string): string {
  return `${profile}/${device}`;
}

export function encodeModel(model: CompactModel): Uint8Array {
  const { format, envelope, inputs, classes } = model;
  const bytes = new Uint8Array(
    packr.pack([
      MAGIC,
      format,
      envelope.task,
      envelope.audience,
      envelope.number,
      encodeInputs(inputs, format),
      classes,
      encodeClassifier(model),
      new Uint8Array(SIGNATURE_BYTES),
      new Uint8Array(CHECKSUM_BYTES),
    ]),
  );
  return seal(bytes);
}

/** What a signature covers: everything before it, the envelope included. */
export function signedPart(bytes: Uint8Array): Uint8Array {
  return bytes.subarray(0, signatureStart(bytes) - BIN_HEADER_BYTES);
}

export function signatureOf(bytes: Uint8Array): Uint8Array {
  return bytes.subarray(signatureStart(bytes), signatureStart(bytes) + SIGNATURE_BYTES);
}

export function withSignature(bytes: Uint8Array, signature: Uint8Array): Uint8Array {
  const copy = new Uint8Array(bytes);
  signatureOf(copy).set(signature);
  return seal(copy);
}

/** Checks a model whole, so that predicting from it cannot fail. Throws a `ModelError`. */
export function decodeModel(bytes: Uint8Array): CompactModel {
  checkFrame(bytes);
  const format = bytes[HEAD.length] as Format;
  const [, , task, audience, number, inputsField, classesField, classifier, signature] = unpack(bytes);
  readBin(signature, 'signature', Uint8Array, SIGNATURE_BYTES);
  const inputs = decodeInputs(inputsField, format);
  const classes = readList(classesField, 'classes', 1, CLASSES_MAX).map((name) => readText(name, 'class name'));
  return {
    format,
    envelope: {
      task: readText(task, 'task'),
      audience: readText(audience, 'audience'),
      number: readInteger(number, 'release number', 0, RELEASE_NUMBER_MAX),
    },
    inputs,
    classes,
    ...decodeWrapped(classifier, inputs, classes.length, format),
  };
}

/** What a model counts against a byte budget: its size under any release number. */
export function budgetedBytes(model: CompactModel): number {
  return encodeModel({ ...model, envelope: { ...model.envelope, number: RELEASE_NUMBER_MAX } }).length;
}

function encodeClassifier({ classifier, detector, waits, format }: CompactModel): unknown[] {
  const bare = classifier.kind === 'mixture' ? encodeMixture(classifier) : encodeProjection(classifier, format);
  if (waits) return encodeStates(bare, waits);
  return detector ? encodeDetector(detector, bare) : bare;
}

/** A classifier, and what stands around it. */
function decodeWrapped(
  value: unknown,
  inputs: Inputs,
  classCount: number,
  format: Format,
): Pick<CompactModel, 'classifier' | 'detector' | 'waits'> {
  const featureCount = featureCountOf(inputs);
  const [kind] = readList(value, 'classifier', 1);
  if (kind === DETECTOR_KIND && format > 1) {
    const { detector, classifier } = decodeDetector(value, inputs, classCount);
    check(readList(classifier, 'classifier', 1)[0] === PROJECTION_KIND, 'detector');
    return { detector, classifier: decodeProjection(classifier, featureCount, classCount, format) };
  }
  if (kind === STATES_KIND && format > 1) {
    const { waits, classifier } = decodeStates(value, classCount);
    return { waits, classifier: decodeClassifier(classifier, featureCount, classCount, format) };
  }
  return { classifier: decodeClassifier(value, featureCount, classCount, format) };
}

function decodeClassifier(value: unknown, featureCount: number, classCount: number, format: Format): Classifier {
  const [kind] = readList(value, 'classifier', 1);
  if (kind === PROJECTION_KIND || kind === GUARDED_KIND)
    return decodeProjection(value, featureCount, classCount, format);
  if (kind === MIXTURE_KIND) return decodeMixture(value, featureCount, classCount);
  throw new ModelError('version', `the model is of kind ${kind}, which needs a newer Whittle`);
}

/** The parts at fixed places, which can be checked before anything is parsed. */
function checkFrame(bytes: Uint8Array): void {
  if (!HEAD.every((byte, at) => bytes[at] === byte)) throw new ModelError('format', 'this is not a Whittle model');
  check(bytes.length > HEAD.length + SIGNATURE_BYTES + CHECKSUM_BYTES && bytes.length <= MODEL_BYTES_MAX, 'size');
  if (!FORMATS.includes(bytes[HEAD.length] as Format)) {
    throw new ModelError('version', `the model has format ${bytes[HEAD.length]}, which needs a newer Whittle`);
  }
  const stored = new DataView(bytes.buffer, bytes.byteOffset).getInt32(bytes.length - CHECKSUM_BYTES, true);
  if (stored !== checksumOf(bytes)) {
    throw new ModelError('checksum', 'the model is damaged or cut short: its checksum does not match');
  }
  const isBinBefore = (at: number, length: number): boolean => bytes[at - 2] === BIN_8 && bytes[at - 1] === length;
  check(
    isBinBefore(signatureStart(bytes), SIGNATURE_BYTES) && isBinBefore(bytes.length - CHECKSUM_BYTES, CHECKSUM_BYTES),
    'trailer',
  );
}

function signatureStart(bytes: Uint8Array): number {
  return bytes.length - CHECKSUM_BYTES - BIN_HEADER_BYTES - SIGNATURE_BYTES;
}

function seal(bytes: Uint8Array): Uint8Array {
  new DataView(bytes.buffer).setInt32(bytes.length - CHECKSUM_BYTES, checksumOf(bytes), true);
  return bytes;
}

function checksumOf(bytes: Uint8Array): number {
  return crc32.buf(bytes.subarray(0, bytes.length - BIN_HEADER_BYTES - CHECKSUM_BYTES));
}

function unpack(bytes: Uint8Array): unknown[] {
  try {
    // msgpackr leaves a property on the array that it reads, so it gets a view of its own.
    return packr.unpack(bytes.subarray());
  } catch {
    throw new ModelError('format', 'the model is malformed: bad MessagePack');
  }
}
