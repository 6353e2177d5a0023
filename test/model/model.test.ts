import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { pack, unpack } from 'msgpackr';
import { expect, test } from 'vitest';
import { ModelError } from '../../src/model/fields.ts';
import { budgetedBytes, decodeModel, encodeModel } from '../../src/model/format.ts';
import { selectInputs, signalSpace } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';
import { classifyLevels } from '../../src/model/projection.ts';

/** Two features, and one prototype at −1, 0 and +1 of the first. */
function lineModel(inputs = selectInputs({ names: ['a', 'skip', 'b'] }, [0, 2])) {
  return {
    format: 1,
    envelope: { task: 't', audience: 'default', number: 7 },
    inputs,
    classes: ['low', 'mid', 'høy'],
    classifier: {
      kind: 'projection',
      offsets: Float32Array.of(0, 0),
      gains: Float32Array.of(256, 256),
      rank: 1,
      omega: Int8Array.of(64, 0),
      rowScales: Uint8Array.of(2),
      shift: 7,
      prototypes: Int16Array.of(-256, 0, 256),
      prototypeClasses: Uint8Array.of(0, 1, 2),
      prototypeMatrices: Uint8Array.of(0, 0, 0),
      confidence: Uint8Array.of(0, 32, 64, 96, 128, 160, 192, 224, 255),
    },
  };
}

const channels = [{ name: 'idle' }, { name: 'x', scale: 0.001 }, { name: 'heat', rate: 0.5 }];
const space = signalSpace({ rate: 12.3, window: 4, hop: 2, channels });
const signalModel = lineModel(selectInputs(space, [space.names.indexOf('x.mean'), space.names.indexOf('heat.last')]));

function resealed(bytes) {
  const copy = Buffer.from(bytes);
  copy.writeUInt32LE(crc32(copy.subarray(0, -6)), copy.length - 4);
  return copy;
}

test('a model survives its bytes, which are plain MessagePack that ends in a CRC-32', () => {
  for (const model of [lineModel(), signalModel]) {
    const bytes = encodeModel(model);
    expect(decodeModel(bytes)).toEqual(model);
    expect(unpack(Buffer.from(bytes)).slice(0, 5)).toEqual(['WHT', 1, 't', 'default', 7]);
    expect(resealed(bytes)).toEqual(Buffer.from(bytes));
    expect(budgetedBytes(model)).toBe(bytes.length + 4);
  }
});

test('a vector is read by position or by name, and confidence follows the margin', () => {
  const model = loadModel(encodeModel(lineModel()));
  expect(model.features).toEqual([
    { name: 'a', relevance: 1 },
    { name: 'b', relevance: 0 },
  ]);
  expect(model.predict([1, 99, 0])).toEqual({ label: 'høy', confidence: 1 });
  // Distances of 1 and 9 are a margin of 0.8.
  expect(model.predict({ b: null, a: -0.75 })).toEqual({ label: 'low', confidence: 204 / 255 });
  expect(model.predict([-0.5, 0, 0])).toEqual({ label: 'low', confidence: 0 });
  expect(model.predict([Number.NaN, 0, 0]).label).toBe('mid');
  expect(model.predict([1e38, 0, 0]).label).toBe('høy');
  expect(() => model.predict([1, 2])).toThrow('expected 3 values but got 2');
  expect(() => model.predict({ a: 1 })).toThrow('the model needs "b"');
});

test('raw counts are scaled, and a prediction comes with each hop', () => {
  const model = loadModel(encodeModel(signalModel));
  expect(model.columns).toEqual(['x', 'heat']);
  const labels = [900, 900, 900, 900, -900, -900, -900, -900].map((counts) => model.push([0, counts, null])?.label);
  expect(labels).toEqual([undefined, undefined, undefined, 'høy', undefined, 'mid', undefined, 'low']);
});

test('classification agrees with exact arithmetic, at the extremes too', () => {
  const list = (min, max, length) => fc.array(fc.integer({ min, max }), { minLength: length, maxLength: length });
  const parts = [list(-128, 127, 12), list(0, 255, 4), fc.nat(16), list(-32_768, 32_767, 8), list(-2047, 2047, 3)];
  fc.assert(
    fc.property(...parts, (omega, rowScales, shift, prototypes, levels) => {
      const shape = { rank: 2, prototypeClasses: [0, 1, 0, 2], prototypeMatrices: [0, 1, 1, 0] };
      const coordinate = (row) => {
        const dot = levels.reduce((sum, level, at) => sum + BigInt(level * omega[3 * row + at]), 0n);
        return Math.max(-32_767, Math.min(32_767, Number((dot * BigInt(rowScales[row])) / 2n ** BigInt(shift))));
      };
      const distances = shape.prototypeMatrices.map((matrix, at) =>
        [0, 1].reduce((sum, row) => sum + (coordinate(2 * matrix + row) - prototypes[2 * at + row]) ** 2, 0),
      );
      const nearest = Math.min(...distances);
      const classIndex = shape.prototypeClasses[distances.indexOf(nearest)];
      const rival = Math.min(...distances.filter((_, at) => shape.prototypeClasses[at] !== classIndex));
      const decision = classifyLevels(
        { ...lineModel().classifier, ...shape, omega, rowScales, shift, prototypes },
        levels,
      );
      expect(decision.classIndex).toBe(classIndex);
      expect(Math.abs(decision.confidence - ((rival - nearest) / (rival + nearest) || 0))).toBeLessThan(0.01);
    }),
    { numRuns: 500 },
  );
});

test('every flipped byte and every cut is refused', () => {
  const bytes = encodeModel(signalModel);
  for (let at = 0; at < bytes.length; at++) {
    expect(() => loadModel(bytes.with(at, bytes[at] ^ 0x10)), `byte ${at}`).toThrow(ModelError);
    expect(() => loadModel(bytes.subarray(0, at))).toThrow(ModelError);
  }
});

test('a malformed model with a good checksum is refused or predicts, and never crashes', () => {
  const bytes = encodeModel(signalModel);
  fc.assert(
    fc.property(fc.nat(bytes.length - 70), fc.nat(255), (at, value) => {
      try {
        const model = loadModel(resealed(bytes.with(at, value)));
        const window = model.columns.map(() => new Float32Array(model.signal.window).map(Math.cos));
        expect(model.classes).toContain(model.predictWindow(window).label);
      } catch (error) {
        expect(error).toBeInstanceOf(ModelError);
      }
    }),
    { numRuns: 2000 },
  );
});

test('fields appended to a section are skipped, and an unknown kind or format asks for a newer Whittle', () => {
  const edited = (edit) => {
    const fields = unpack(Buffer.from(encodeModel(lineModel())));
    edit(fields);
    return resealed(pack(fields));
  };
  expect(decodeModel(edited((fields) => fields[5].push('more') + fields[7].push([1, 2])))).toEqual(lineModel());
  expect(() => loadModel(edited((fields) => fields[7].fill(99, 0, 1)))).toThrow(/kind 99.*newer Whittle/);
  expect(() => loadModel(edited((fields) => fields.fill(9, 1, 2)))).toThrow(/format 9.*newer Whittle/);
});
