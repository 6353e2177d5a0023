import { LRUCache } from 'lru-cache';
import type { Component } from '../../dissimilarity/mixture.ts';
import type { Example } from '../learner.ts';
import type { DistanceFunction } from './distance-function.ts';

/** 64 MB. */
const CACHED_VALUES_MAX = 2 ** 23;

interface Table {
  rows: Map<string, number>;
  columns: Map<string, number>;
  height: number;
  values: Float64Array;
}

/** Keeps each component's latest table of dissimilarities, so that the next fit computes only what is new. */
export class DistanceCache {
  /** How many dissimilarities it has computed, and how many it has found already there. */
  computed = 0;
  reused = 0;
  readonly #tables: LRUCache<string, Table>;

  constructor(valuesMax: number) {
    this.#tables = new LRUCache({ maxSize: valuesMax || 1, sizeCalculation: ({ values }) => values.length || 1 });
  }

  /** How many dissimilarities it holds. */
  get size(): number {
    return this.#tables.calculatedSize;
  }

  /** From each sample to each support, support by support; 0 where the sample's part has a missing value. */
  tabulate(
    component: Component,
    distanceFn: DistanceFunction,
    samples: readonly Keyed[],
    supports: readonly Keyed[],
  ): Float64Array {
    const key = keyOf(component);
    const former = this.#tables.get(key);
    const formerRows = Int32Array.from(samples, (sample) => former?.rows.get(sample.key) ?? -1);
    const prepared = samples.map(({ values }) => distanceFn.sample(values));
    const values = new Float64Array(samples.length * supports.length);
    let reused = 0;
    for (const [column, support] of supports.entries()) {
      const w = distanceFn.support(support.values);
      const formerColumn = former?.columns.get(support.key) ?? -1;
      for (let row = 0, at = column * samples.length; row < samples.length; row++, at++) {
        const x = prepared[row];
        if (former && formerColumn >= 0 && formerRows[row] >= 0) {
          values[at] = former.values[formerColumn * former.height + formerRows[row]];
          reused++;
        } else if (x) values[at] = distanceFn.between(x, w);
      }
    }
    this.reused += reused;
    this.computed += values.length - reused;
    // A table that brought nothing new is part of the former one, which is worth more.
    const isPart = former && reused === values.length;
    this.#tables.set(
      key,
      isPart ? former : { rows: placesOf(samples), columns: placesOf(supports), height: samples.length, values },
    );
    return values;
  }
}

export function createDistanceCache(valuesMax: number = CACHED_VALUES_MAX): DistanceCache {
  return new DistanceCache(valuesMax);
}

export interface Keyed {
  key: string;
  values: Float32Array;
}

/** The key holds a checksum beside the id, since an id can come again with other values, as after a restore. */
export function keyed({ id, values }: Pick<Example, 'id' | 'values'>): Keyed {
  return { key: `${id}/${checksum(values)}`, values };
}

/** A measure that has been estimated anew is another measure. */
function keyOf({ name, measure, features }: Component): string {
  const parameters = measure.kind === 'mahalanobis' ? checksum(measure.whitening) : measure;
  return JSON.stringify([name, parameters, checksum(Float32Array.from(features))]);
}

/** After FNV-1a, a word at a time. The shift carries high bits down, where whole numbers differ. */
function checksum(values: Float32Array): number {
  const words = new Uint32Array(values.buffer, values.byteOffset, values.length);
  let sum = 0x811c_9dc5;
  for (let at = 0; at < words.length; at++) sum = Math.imul(sum ^ (sum >>> 15) ^ words[at], 0x0100_0193);
  return sum;
}

function placesOf(items: readonly Keyed[]): Map<string, number> {
  return new Map(items.map(({ key }, place) => [key, place]));
}
