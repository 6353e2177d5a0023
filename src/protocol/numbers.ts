import { MessageError } from './refusal.ts';

export interface NumberRules {
  /** Names the field in an error. */
  field: string;
  magnitudeMax: number;
  format?: 'float32' | 'int16';
  scale?: number;
}

const VALUE_BYTES = { float32: 4, int16: 2 };

const POOL_LENGTH = 4096;
let pool = { buffer: new ArrayBuffer(0), used: POOL_LENGTH };

/** Zeros, for samples that are soon dropped. Short arrays share a buffer, since making one costs more than filling it. */
export function allocateSamples(length: number): Float32Array {
  if (length > POOL_LENGTH / 4) return new Float32Array(length);
  if (pool.used + length >= POOL_LENGTH) pool = { buffer: new ArrayBuffer(4 * POOL_LENGTH), used: 0 };
  pool.used += length;
  return new Float32Array(pool.buffer, 4 * (pool.used - length), length);
}

/** How many numbers an array or a `bin` holds, if it is sound. */
export function countNumbers(source: unknown, format: NumberRules['format'] = 'float32'): number {
  if (source instanceof Uint8Array) return Math.floor(source.length / VALUE_BYTES[format]);
  return isList(source) ? source.length : 0;
}

/**
 * Reads an array or a `bin` of numbers, into `numbers` if there is a place for them. Null becomes NaN, the mark of a
 * missing value; a NaN that was sent is refused.
 */
export function readNumbers(
  source: unknown,
  rules: NumberRules,
  numbers: Float32Array = new Float32Array(countNumbers(source, rules.format)),
): Float32Array {
  if (source instanceof Uint8Array) readBin(source, rules, numbers);
  else if (isList(source)) readList(source, rules, numbers);
  else throw new MessageError('schema', `${rules.field}: expected an array of numbers`);
  return numbers;
}

function isList(source: unknown): source is ArrayLike<unknown> {
  return Array.isArray(source) || source instanceof Float32Array || source instanceof Int16Array;
}

function readList(list: ArrayLike<unknown>, rules: NumberRules, numbers: Float32Array): void {
  const { magnitudeMax, scale = 1 } = rules;
  for (let index = 0; index < numbers.length; index++) {
    const value = list[index];
    if (value === null) numbers[index] = Number.NaN;
    else if (typeof value === 'number' && Math.abs(value * scale) <= magnitudeMax) numbers[index] = value * scale;
    else throw unusable(value, index, rules);
  }
}

function readBin(bin: Uint8Array, rules: NumberRules, numbers: Float32Array): void {
  const { field, magnitudeMax, format = 'float32', scale = 1 } = rules;
  if (bin.length % VALUE_BYTES[format] !== 0) {
    throw new MessageError('length', `${field}: ${bin.length} bytes are not a whole number of ${format} values`);
  }
  // The bin points into the payload, perhaps unaligned. For a few counts, a view costs more than it saves.
  const floats = format === 'float32' && new DataView(bin.buffer, bin.byteOffset, bin.length);
  for (let index = 0; index < numbers.length; index++) {
    const value = floats ? floats.getFloat32(4 * index, true) : bin[2 * index] | ((bin[2 * index + 1] << 24) >> 16);
    if (Math.abs(value * scale) <= magnitudeMax) numbers[index] = value * scale;
    else throw unusable(value, index, rules);
  }
}

function unusable(value: unknown, index: number, { field, magnitudeMax }: NumberRules): MessageError {
  const found = typeof value === 'number' ? value : `a value of type ${typeof value}`;
  const expected = `a number within ±${magnitudeMax.toExponential()}, or null for a missing value`;
  return new MessageError('value', `${field}[${index}]: expected ${expected}, but got ${found}`);
}
