// What a batch fit works on: as much of the reservoir as a fixed amount of work allows.
import { sum } from 'd3-array';
import type { Component } from '../../dissimilarity/mixture.ts';
import { hash } from '../random.ts';
import { type DistanceCache, keyed } from './cache.ts';
import { featuresInUse, type Group, meanOf } from './components.ts';
import type { DistanceFunction } from './distance-function.ts';

export interface Problem {
  components: Component[];
  distanceFns: DistanceFunction[];
  samples: Float32Array[];
  /** Each sample's class. */
  labels: Int32Array;
  /** The samples that prototypes may be made of. */
  candidates: { sample: number; classIndex: number; values: Float32Array }[];
  /** Each prototype's class. */
  owners: Int32Array;
  /** `tables[k][c · samples + i]` is component k's dissimilarity from sample i to candidate c, after the gain. */
  tables: Float32Array[];
}

export const SAMPLES_MAX = 2048;
export const CANDIDATES_MAX = 256;
/** In multiplications, roughly. */
const WORK_MAX = 2e9;
/** What the search spends on each entry of a table. */
const SEARCH_WORK = 400;
const SAMPLES_PER_CANDIDATE = 4;
/** Far beyond mattering, and small enough that no power of it in the cost overflows. */
export const DISTANCE_MAX = 1e12;

export function createProblem(
  groups: readonly Group[],
  { components, distanceFns }: Pick<Problem, 'components' | 'distanceFns'>,
  { prototypesPerClass, seed, cache }: { prototypesPerClass: number; seed: number; cache: DistanceCache },
): Problem {
  const pairsMax = WORK_MAX / sum(components, (component) => workOf(component) + SEARCH_WORK);
  const samplesMax = Math.min(SAMPLES_MAX, Math.sqrt(pairsMax * SAMPLES_PER_CANDIDATE));
  const sizes = groups.map(({ examples }) => examples.length);
  const sampleShare = Math.max(prototypesPerClass, fairShare(sizes, samplesMax));
  const sampleCount = sum(sizes, (size) => Math.min(size, sampleShare));
  const candidatesMax = Math.min(CANDIDATES_MAX, pairsMax / sampleCount);
  const candidateShare = Math.max(prototypesPerClass, fairShare(sizes, candidatesMax));
  const inUse = featuresInUse(components);

  const rows: ReturnType<typeof keyed>[] = [];
  const columns: typeof rows = [];
  const candidates: Problem['candidates'] = [];
  const labels: number[] = [];
  const owners: number[] = [];
  for (const [classIndex, { examples }] of groups.entries()) {
    // Ranking by a hash of the id picks much the same examples after the reservoir has changed, which the cache needs.
    const ranked = examples
      .map(({ id, values }) => ({
        id,
        values,
        rank: hash(seed, id),
        holes: +inUse.some((at) => Number.isNaN(values[at])),
      }))
      .sort((a, b) => a.holes - b.holes || a.rank - b.rank)
      .slice(0, sampleShare);
    const complete = ranked.filter(({ holes }) => holes === 0).slice(0, candidateShare);
    const mean = meanOf(ranked.map(({ values }) => values));
    // A class with no complete example still needs a support, so its first is patched with the class's mean.
    for (const [at, { id, values }] of (complete.length > 0 ? complete : [ranked[0]]).entries()) {
      const patched = values.includes(Number.NaN) ? meanOf([values], mean) : values;
      candidates.push({ sample: rows.length + at, classIndex, values: patched });
      columns.push(keyed({ id, values: patched }));
      if (at < prototypesPerClass) owners.push(classIndex);
    }
    rows.push(...ranked.map(keyed));
    labels.push(...ranked.map(() => classIndex));
  }
  for (const [at, { sample }] of candidates.entries()) rows[sample] = columns[at];

  const tables = components.map((component, k) => {
    const table = new Float32Array(rows.length * columns.length);
    if (component.gain === 0) return table;
    const raw = cache.tabulate(component, distanceFns[k], rows, columns);
    for (let at = 0; at < raw.length; at++) table[at] = Math.min(DISTANCE_MAX, component.gain * raw[at]);
    return table;
  });
  const samples = rows.map(({ values }) => values);
  return {
    components,
    distanceFns,
    samples,
    labels: Int32Array.from(labels),
    candidates,
    owners: Int32Array.from(owners),
    tables,
  };
}

/** Of one comparison. */
export function workOf({ measure, features: { length } }: Component): number {
  if (measure.kind === 'warping') return 4 * length * Math.min(length, 2 * measure.band + 1);
  return measure.kind === 'given' ? 1 : length;
}

/** The largest number that every class may have, such that all together stay within the total. */
function fairShare(sizes: readonly number[], total: number): number {
  let left = total;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return share;
    left -= size;
  }
  return Math.max(...sizes);
}
