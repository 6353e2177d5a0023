/** Why a model was refused. Devices report these words to the gateway. */
export type Refusal = 'format' | 'version' | 'checksum';

export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly reason: Refusal;

  constructor(reason: Refusal, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function check(condition: boolean, what: string): asserts condition {
  if (!condition) throw new ModelError('format', `the model is malformed: bad ${what}`);
}

export function readList(value: unknown, what: string, lengthMin: number, lengthMax = 65_535): unknown[] {
  check(Array.isArray(value) && value.length >= lengthMin && value.length <= lengthMax, what);
  return value;
}

export function readText(value: unknown, what: string): string {
  check(typeof value === 'string', what);
  return value;
}

export function readInteger(value: unknown, what: string, min: number, max: number): number {
  check(typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max, what);
  return value;
}

type Numbers = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

interface NumbersType<T extends Numbers> {
  new (buffer: ArrayBuffer): T;
  BYTES_PER_ELEMENT: number;
}

/** Numbers travel as little-endian `bin`, which is how every platform that runs JavaScript holds them. */
export function toBin(numbers: Numbers): Uint8Array {
  return new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
}

export function readBin<T extends Numbers>(value: unknown, what: string, type: NumbersType<T>, count?: number): T {
  check(value instanceof Uint8Array && value.length % type.BYTES_PER_ELEMENT === 0, what);
  // A decoded bin points into the input, perhaps unaligned, so it is copied.
  const numbers = new type(new Uint8Array(value).buffer);
  check((count === undefined || numbers.length === count) && numbers.every(Number.isFinite), what);
  return numbers;
}
