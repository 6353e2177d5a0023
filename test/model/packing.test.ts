import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodePrototypes, encodePrototypes, roundPrototypes, roundScaling } from '../../src/model/packing.ts';
import { encodeVarints, readVarints, SIGNED_MAX, unzigzag, zigzag } from '../../src/model/varints.ts';

const forAny = (values, property) => fc.assert(fc.property(values, property), { seed: 1 });

test('signed numbers survive as varints, and small ones take one byte', () => {
  forAny(fc.array(fc.integer({ min: -SIGNED_MAX, max: SIGNED_MAX })), (numbers) => {
    expect(readVarints(encodeVarints(numbers.map(zigzag)), 'numbers').map(unzigzag)).toEqual(numbers);
  });
  expect([...encodeVarints([0, -1, 63, -64, 150].map(zigzag))]).toEqual([0, 1, 126, 127, 0xac, 0x02]);
});

test.for([[[0x80]], [[0x80, 0x80, 0x80, 0x80, 1]]])('the varint %j is refused', ([bytes]) => {
  expect(() => readVarints(Uint8Array.from(bytes), 'scaling')).toThrow('scaling');
});

test('a packed scaling is near the true one at any magnitude, and packs to itself', () => {
  const scalings = fc.tuple(fc.double({ min: -20, max: 20, noNaN: true }), fc.integer({ min: -1e6, max: 1e6 }));
  forAny(scalings, ([exponent, levels]) => {
    const gain = 10 ** exponent;
    const rounded = roundScaling({ gains: Float32Array.of(gain), offsets: Float32Array.of(levels / gain) });
    expect(Math.abs(rounded.gains[0] / gain - 1)).toBeLessThanOrEqual(1 / 9 + 1e-6);
    expect(Math.abs(rounded.offsets[0] - levels / gain) * rounded.gains[0]).toBeLessThan(32.5);
    expect(roundScaling(rounded)).toEqual(rounded);
  });
});

test('prototypes survive exactly, and take one byte for each coordinate once rounded', () => {
  forAny(fc.int16Array({ minLength: 1 }), (prototypes) => {
    const rounded = roundPrototypes(prototypes);
    for (const each of [prototypes, rounded])
      expect(decodePrototypes(...encodePrototypes(each), each.length)).toEqual(each);
    expect(encodePrototypes(rounded)[1]).toHaveLength(prototypes.length);
  });
});
