// Lays a feature bank out for assembly/bank.ts, which works on two sources at a time.
import { type Bank, sourcesOf } from '../signal/bank.ts';
import type { Feature } from '../signal/features.ts';
import { FEATURE_KINDS, type FeatureKind, KINDS } from '../signal/kinds.ts';
import { derivedSources } from '../signal/sources.ts';
import { transformSize } from '../signal/spectrum.ts';
import { Workspace } from './workspace.ts';

type Extractor = (channels: readonly Float32Array[]) => Float32Array;

/** Sizes in four-byte words: of two float64 values, and of the `Series` of assembly/series.ts. */
const PAIR_WORDS = 4;
const SERIES_WORDS = 48;
/** The kernel's sums read this many zeros past the end of a series. */
const OVERRUN = 4;
const SPECTRAL_KINDS: FeatureKind[] = ['entropy', 'centroid', 'band', 'spectrum'];

const extractors = new WeakMap<Bank, Extractor>();

/**
 * The features of one window, as `computeFeatures` gives them, from the SIMD kernel. Both work in float64, so they differ
 * at most by rounding. A bank is laid out on its first use, and must not change afterwards.
 */
export function computeBank(bank: Bank, channels: readonly Float32Array[]): Float32Array {
  const { window, channels: expected } = bank.spec;
  if (channels.length !== expected.length || channels.some(({ length }) => length !== window)) {
    const found = channels.map(({ length }) => length).join(', ');
    throw new RangeError(`a window needs ${expected.length} channels of ${window} samples but has [${found}]`);
  }
  let extractor = extractors.get(bank);
  if (!extractor) {
    extractor = createExtractor(bank);
    extractors.set(bank, extractor);
  }
  return extractor(channels);
}

function createExtractor(bank: Bank): Extractor {
  const { spec, magnitudes, gravity, features } = bank;
  const size = transformSize(spec.window);
  const workspace = new Workspace();
  const rows = [...spec.channels, ...derivedSources(bank)].map(() => workspace.allocate(spec.window));
  const sensors = magnitudes.map((axes, sensor) => {
    const derived = [0, 1, 2].map((derivation) => spec.channels.length + derivation * magnitudes.length + sensor);
    return [...axes, ...derived].map((source) => rows[source] ?? 0);
  });
  const sources = [...new Set(features.flatMap(sourcesOf))].sort((a, b) => a - b);
  const series = storeRecords(workspace, planSeries(workspace, bank, sources, rows));
  const output = workspace.allocate(features.length + 1);
  const plan = workspace.storeIndexes([
    spec.window,
    size,
    storeRoots(workspace, size),
    workspace.allocate(PAIR_WORDS, 2 * size),
    gravity === undefined ? 0 : workspace.storeIndexes(sensors[gravity]),
    ...storeRecords(workspace, sensors),
    ...series,
    ...storeRecords(workspace, planJobs(features, sources, series[0], output)),
  ]);

  const { extract } = workspace.routines;
  const floats = new Float32Array(workspace.buffer);
  return (channels) => {
    for (let index = 0; index < channels.length; index++) floats.set(channels[index], rows[index] / 4);
    extract(plan);
    return floats.slice(output / 4, output / 4 + features.length);
  };
}

/** A series for every two sources, with room for only the spectra that its features read. */
function planSeries(workspace: Workspace, { spec, features }: Bank, sources: number[], rows: number[]): number[][] {
  const size = transformSize(spec.window);
  const pairs = (count: number): number => workspace.allocate(PAIR_WORDS, count);
  const record = (first: number, second: number, hasPower: boolean, envelope: number): number[] => {
    const addresses = [first, second, pairs(size), pairs(size + OVERRUN), hasPower ? pairs(size / 2 + 1) : 0, envelope];
    return Object.assign(new Array(SERIES_WORDS).fill(0), addresses);
  };
  return Array.from({ length: Math.ceil(sources.length / 2) }, (_, index) => {
    const [first, second = first] = sources.slice(2 * index);
    const kinds = new Set(
      features.filter(({ source }) => source === first || source === second).map(({ kind }) => kind),
    );
    const envelope = kinds.has('envelope') ? workspace.storeIndexes(record(0, 0, true, 0)) : 0;
    const hasPower = SPECTRAL_KINDS.some((kind) => kinds.has(kind));
    return record(rows[first], rows[second], hasPower, envelope);
  });
}

/** The same feature of a series' two sources is one job. A lane that nobody asked for goes to the place after the last. */
function planJobs(features: Feature[], sources: number[], series: number, output: number): number[][] {
  const locate = (source: number): number[] => {
    const place = sources.indexOf(source);
    return [series + Math.floor(place / 2) * SERIES_WORDS * 4, place % 2];
  };
  const unused = output + features.length * 4;
  const jobs: { formula: number[]; targets: number[] }[] = [];
  const latest = new Map<string, (typeof jobs)[number]>();
  features.forEach(({ kind, source, a, b }, index) => {
    const [address, lane] = locate(source);
    const formula = [address, FEATURE_KINDS.indexOf(kind), ...(KINDS[kind].takes === 'source' ? locate(a) : [a, b])];
    let job = latest.get(formula.join());
    if (job?.targets[lane] !== unused) {
      job = { formula, targets: [unused, unused] };
      latest.set(formula.join(), job);
      jobs.push(job);
    }
    job.targets[lane] = output + index * 4;
  });
  return jobs.map(({ formula, targets }) => [...formula, ...targets]);
}

/** Gives the address of the first record, and that after the last. */
function storeRecords(workspace: Workspace, records: number[][]): number[] {
  const words = records.flat();
  const start = workspace.storeIndexes(words);
  return [start, start + words.length * 4];
}

/** exp(−2πik / size) for every k. */
function storeRoots(workspace: Workspace, size: number): number {
  const address = workspace.allocate(PAIR_WORDS, size);
  const roots = new Float64Array(workspace.buffer, address, 2 * size);
  for (let k = 0; k < size; k++) {
    roots[2 * k] = Math.cos((2 * Math.PI * k) / size);
    roots[2 * k + 1] = -Math.sin((2 * Math.PI * k) / size);
  }
  return address;
}
