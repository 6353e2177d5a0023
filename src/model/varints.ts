// Whole numbers in as few bytes as they need: seven bits in each, the lowest first, with the top bit set in all but the last.
import { check } from './fields.ts';

const BYTES_MAX = 4;
/** The largest size of a signed number. */
export const SIGNED_MAX = 2 ** (7 * BYTES_MAX - 1) - 1;

export function encodeVarints(numbers: readonly number[]): Uint8Array {
  const bytes: number[] = [];
  for (let rest of numbers) {
    for (; rest >= 0x80; rest >>>= 7) bytes.push(0x80 | (rest & 0x7f));
    bytes.push(rest);
  }
  return Uint8Array.from(bytes);
}

export function readVarints(value: unknown, what: string): number[] {
  check(value instanceof Uint8Array, what);
  const numbers: number[] = [];
  let [number, length] = [0, 0];
  for (const byte of value) {
    check(length < BYTES_MAX, what);
    number |= (byte & 0x7f) << (7 * length++);
    if (byte >= 0x80) continue;
    numbers.push(number);
    [number, length] = [0, 0];
  }
  check(length === 0, what);
  return numbers;
}

/** 0, −1, 1, −2, … become 0, 1, 2, 3, …, so that a small number of either sign is short. */
export function zigzag(signed: number): number {
  return (signed << 1) ^ (signed >> 31);
}

export function unzigzag(unsigned: number): number {
  return (unsigned >>> 1) ^ -(unsigned & 1);
}
