// Models with seeded random weights, in any shape that the format allows.
import { crc32 } from 'node:zlib';
import { pack, unpack } from 'msgpackr';
import { below, createRandom, uniform } from '../../src/learn/random.ts';
import { encodeModel } from '../../src/model/format.ts';
import { featureNames, type Inputs, selectInputs, signalSpace } from '../../src/model/inputs.ts';
import { loadModel } from '../../src/model/model.ts';
import type { Format } from '../../src/signal/kinds.ts';
import type { SignalSpec } from '../../src/signal/spec.ts';
import { ask, type Probe } from './probe.ts';

export function randomModel(
  inputs: Inputs,
  { seed = 1, classes = 6, matrices = classes, prototypes = classes, rank = 3, format = 1, overrides = {} } = {},
): Uint8Array {
  const random = createRandom(seed);
  const featureCount = featureNames(inputs).length;
  const fill = (type, length: number, draw: (at: number) => number) => type.from({ length }, (_, at) => draw(at));
  return encodeModel({
    format,
    envelope: { task: 'test', audience: 'default', number: seed },
    inputs,
    classes: Array.from({ length: classes }, (_, at) => `class ${at}`),
    classifier: {
      kind: 'projection',
      offsets: fill(Float32Array, featureCount, () => uniform(random) - 0.5),
      gains: fill(Float32Array, featureCount, () => 50 + 200 * uniform(random)),
      rank,
      omega: fill(Int8Array, matrices * rank * featureCount, () => below(random, 256)),
      rowScales: fill(Uint8Array, matrices * rank, () => 128 + below(random, 128)),
      shift: 14,
      prototypes: fill(Int16Array, prototypes * rank, () => below(random, 1001) - 500),
      prototypeClasses: fill(Uint8Array, prototypes, (at) => at % classes),
      prototypeMatrices: fill(Uint8Array, prototypes, () => below(random, matrices)),
      confidence: Uint8Array.of(0, 90, 140, 175, 200, 220, 235, 246, 255),
      ...overrides,
    },
  });
}

/** The named features of a signal's bank, or all of them. */
export function signalInputs(spec: SignalSpec, names?: string[]): Inputs {
  const space = signalSpace(spec);
  const chosen = (names ?? space.names).map((name) => space.names.indexOf(name));
  return selectInputs(space, chosen);
}

export function vectorInputs(width: number, chosen = Array.from({ length: width }, (_, at) => at)): Inputs {
  return selectInputs({ names: Array.from({ length: width }, (_, at) => `v${at}`) }, chosen);
}

/** Its bank has every kind of feature of that format. */
export function richSignal(window: number, format: Format = 1): SignalSpec {
  const channels = [{ name: 'ax', scale: 0.5 }, { name: 'ay' }, { name: 'az' }, { name: 'heat', rate: 1 }];
  return { rate: 1000, window, hop: window >> 1, channels, format };
}

/** Small models that between them use every part of the format, and every kind of feature. */
export function variedModels(): Uint8Array[] {
  const spec = richSignal(12);
  const { names, bank } = signalSpace(spec);
  const lastOfKind = new Map(bank.features.map(({ kind }, at) => [kind, names[at]]));
  const plain = { rate: 50, window: 16, hop: 16, channels: [{ name: 'x' }] };
  return [
    randomModel(signalInputs(spec, [...lastOfKind.values()]), { classes: 2, matrices: 1, rank: 1 }),
    randomModel(signalInputs(plain, ['x.entropy', 'x.autocorrelation(2)']), { classes: 3, prototypes: 5, rank: 2 }),
    randomModel(vectorInputs(9, [1, 4, 8]), { classes: 2, rank: 2 }),
    ...packedModels(),
  ];
}

/** Format 2: with aligned sources and short prototypes under one Ω, and with varints of every length under several. */
function packedModels(): Uint8Array[] {
  const channels = ['gx', 'gy', 'gz', 'ax', 'ay', 'az'].map((name) => ({ name }));
  const names = [
    'horizontal(g).segment(150-300)',
    'vertical(a).rotation(horizontal(g))',
    'gx.aboveMean',
    '|a|.absDeviation',
    'ay.autocorrelation(4)',
  ];
  const inputs = signalInputs({ rate: 50, window: 600, hop: 600, channels, format: 2 }, names);
  const short = { prototypes: Int16Array.of(-508, 4, 96, 508) };
  const wide = { offsets: Float32Array.of(-3e6, 101_325, 0), gains: Float32Array.of(300, 1e-20, 0) };
  return [
    randomModel(inputs, { format: 2, classes: 2, matrices: 1, rank: 2, overrides: short }),
    randomModel(vectorInputs(3), { format: 2, classes: 2, rank: 2, overrides: wide }),
  ];
}

/** Models of three values that answer `unknown`: by centres, by the nearest prototype, and by confidence alone. */
export function guardedModels(): Uint8Array[] {
  const [centres, weights] = [Int8Array.of(-128, 3, 20, 9, -14, 127), Uint8Array.of(10, 255, 90, 200, 130, 1)];
  const none = { centres: new Int8Array(), weights: new Uint8Array() };
  return [
    { rejectMillionths: 50_000, radius: 5000, confidenceMin: 60, centres, weights },
    { rejectMillionths: 1000, radius: 600, confidenceMin: 0, ...none },
    { rejectMillionths: 0, radius: 0, confidenceMin: 150, ...none },
  ].map((guard, at) =>
    randomModel(vectorInputs(3), { format: at === 1 ? 2 : 1, classes: 2, rank: 2, overrides: { guard } }),
  );
}

export function resealed(bytes: Uint8Array): Buffer {
  const copy = Buffer.from(bytes);
  copy.writeUInt32LE(crc32(copy.subarray(0, -6)), copy.length - 4);
  return copy;
}

/** A model after `change` has had its way with the decoded MessagePack. */
export function edited(bytes: Uint8Array, change: (fields) => unknown): Buffer {
  const fields = unpack(Buffer.from(bytes));
  change(fields);
  return resealed(pack(fields));
}

/** Five changes to each byte before the signature, with the checksum mended. */
export function oneByteMutants(bytes: Uint8Array): Buffer[] {
  return [...bytes.subarray(0, -72)].flatMap((byte, at) =>
    [byte + 1, byte - 1, byte ^ 0x80, 0, 0xff].map((value) => resealed(bytes.with(at, value))),
  );
}

/** The mutants that only one of C and TypeScript accepts, and every status that C gave. */
export async function disputedMutants(probe: Probe, models: Uint8Array[]) {
  const mutants = models.flatMap(oneByteMutants);
  const loads = (bytes: Uint8Array) => {
    try {
      return Boolean(loadModel(bytes));
    } catch {
      return false;
    }
  };
  // With no sensor described, a sound model gets as far as being refused for its channels.
  const statuses = (await probe(mutants.map(ask.model))).map(({ value }) => value);
  const disputed = mutants.flatMap((bytes, at) =>
    (statuses[at] === 'channels') === loads(bytes) ? [] : `${statuses[at]}: ${bytes.toString('hex')}`,
  );
  return { disputed, statuses: new Set(statuses) };
}
