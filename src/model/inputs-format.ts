import type { Bank } from '../signal/bank.ts';
import type { Format } from '../signal/kinds.ts';
import { derivedSources } from '../signal/sources.ts';
import { CHANNELS_MAX, type Channel, WINDOW_MAX, WINDOW_MIN } from '../signal/spec.ts';
import { decodeFeatures, encodeFeatures, newerBank } from './features-format.ts';
import { check, readBin, readInteger, readList, readText, toBin } from './fields.ts';
import type { Inputs } from './inputs.ts';

export const WIDTH_MAX = 65_535;

export function encodeInputs({ width, columns, bank }: Inputs, format: Format): unknown[] {
  const indexes = Uint16Array.from(columns, ({ index }) => index);
  return [width, toBin(indexes), columns.map(({ name }) => name), bank ? encodeBank(bank, format) : null];
}

export function decodeInputs(value: unknown, format: Format): Inputs {
  const [widthField, indexesField, namesField, bankField] = readList(value, 'inputs', 4);
  const width = readInteger(widthField, 'width', 1, WIDTH_MAX);
  const names = readList(namesField, 'column names', 1, width).map((name) => readText(name, 'column name'));
  const indexes = readBin(indexesField, 'column indexes', Uint16Array, names.length);
  const columns = names.map((name, at) => ({ name, index: readInteger(indexes[at], 'column index', 0, width - 1) }));
  return bankField === null ? { width, columns } : { width, columns, bank: decodeBank(bankField, names, format) };
}

function encodeBank({ spec, magnitudes, gravity, features }: Bank, format: Format): unknown[] {
  const plain = spec.channels.every(({ scale, rate, hold }) => scale === undefined && rate === undefined && !hold);
  const traits = plain
    ? []
    : spec.channels.flatMap(({ scale, rate, hold }) => [scale ?? 1, hold ? -hold.seconds : (rate ?? 0)]);
  return [
    format,
    toBin(Float32Array.of(spec.rate)),
    spec.window,
    spec.hop,
    toBin(Float32Array.from(traits)),
    Uint8Array.from(magnitudes.flat()),
    encodeFeatures(features, format),
    ...(format === 1 ? [] : [gravity ?? null]),
  ];
}

function decodeBank(value: unknown, names: string[], format: Format): Bank {
  const [version, rateField, windowField, hopField, traits, axesField, codes, gravity] = readList(
    value,
    'signal',
    format === 1 ? 7 : 8,
  );
  if (version !== format) throw newerBank(`version ${version} of the feature bank`);
  const [rate] = readBin(rateField, 'rate', Float32Array, 1);
  check(rate > 0 && names.length <= CHANNELS_MAX, 'signal');
  const window = readInteger(windowField, 'window', WINDOW_MIN, WINDOW_MAX);
  const hop = readInteger(hopField, 'hop', 1, window);

  const axes = readBin(axesField, 'magnitudes', Uint8Array);
  check(axes.length % 3 === 0 && axes.every((axis) => axis < names.length), 'magnitudes');
  const magnitudes = Array.from({ length: axes.length / 3 }, (_, at) => [...axes.subarray(3 * at, 3 * at + 3)]);
  const isAligned = format > 1 && gravity !== null;
  const sensors = {
    magnitudes,
    ...(isAligned && { gravity: readInteger(gravity, 'gravity', 0, Math.min(magnitudes.length - 1, 255)) }),
  };

  const features = decodeFeatures(codes, format, {
    window,
    sourceCount: names.length + derivedSources(sensors).length,
  });
  return { spec: { rate: shortest(rate), window, hop, channels: decodeChannels(traits, names) }, ...sensors, features };
}

function decodeChannels(value: unknown, names: string[]): Channel[] {
  const traits = readBin(value, 'channel traits', Float32Array);
  if (traits.length === 0) return names.map((name) => ({ name }));
  check(traits.length === 2 * names.length, 'channel traits');
  return names.map((name, at) => {
    const [scale, rate] = traits.subarray(2 * at, 2 * at + 2);
    return {
      name,
      ...(scale !== 1 && { scale: shortest(scale) }),
      ...(rate > 0 && { rate: shortest(rate) }),
      ...(rate < 0 && { hold: { seconds: shortest(-rate) } }),
    };
  });
}

/** The decimal that was most likely written: 12.3 for the float32 nearest to it. */
function shortest(value: number): number {
  const decimal = Number(value.toPrecision(7));
  return Math.fround(decimal) === value ? decimal : value;
}
