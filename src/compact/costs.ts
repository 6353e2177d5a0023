// What it costs a device to measure and compute features, in any unit: microamperes, say.
import { group, sum } from 'd3-array';
import {
  allColumnsOf,
  columnsOf,
  type FeatureSpace,
  featureNames,
  type Inputs,
  matchColumns,
} from '../model/inputs.ts';
import { sourceName } from '../signal/bank.ts';
import type { FeatureKind } from '../signal/kinds.ts';

/**
 * Prices by what they are paid for. A key lists the channels of one sensor, as `gx,gy,gz` or `g*`, and is paid once if
 * any is read. Or it names a family of features, and is paid once for each source that the family is computed on.
 */
export type Costs = Record<string, number>;

/** Something that is paid for once, however many of its features a model uses. */
export interface Resource {
  name: string;
  price: number;
  features: number[];
}

const COSTS_MAX = 64;

/** The features of one family share most of their work, as all the bands of a channel share one FFT. */
const FAMILIES = new Map<string, FeatureKind[]>([
  ['spectrum', ['band', 'entropy', 'centroid', 'spectrum']],
  ['envelope', ['envelope']],
  ['moments', ['skew', 'logKurtosis', 'absDeviation']],
  ['differences', ['diffMeanAbs', 'diffSkew']],
  ['correlations', ['autocorrelation', 'correlation', 'rotation']],
]);

/** Throws for a price that is no price, or that is for something the task does not have. */
export function checkCosts(space: FeatureSpace, costs: Costs): void {
  if (Object.keys(costs).length > COSTS_MAX) throw new RangeError(`a budget lists at most ${COSTS_MAX} costs`);
  const columns = allColumnsOf(space);
  for (const [key, price] of Object.entries(costs)) {
    if (!(Number.isFinite(price) && price >= 0)) throw new RangeError(`the cost of "${key}" must be 0 or more`);
    if (columns.includes(key) || (space.bank && FAMILIES.has(key))) continue;
    const unknownName = key.split(',').find((item) => matchColumns(columns, item).length === 0);
    if (unknownName === undefined) continue;
    const families = space.bank ? `, and none of the families ${[...FAMILIES.keys()].join(', ')}` : '';
    throw new RangeError(
      `there is a cost for "${unknownName}", which is no ${space.bank ? 'channel' : 'column'}${families}`,
    );
  }
}

export function resourcesOf(space: FeatureSpace, costs: Costs): Resource[] {
  return Object.entries(costs)
    .flatMap(([key, price]) => [...sharersOf(space, key)].map(([name, features]) => ({ name, price, features })))
    .filter(({ price, features }) => price > 0 && features.length > 0);
}

/** Those of the resources that any of the features need. */
export function resourcesUsed(resources: readonly Resource[], features: readonly number[]): Resource[] {
  const chosen = new Set(features);
  return resources.filter((resource) => resource.features.some((feature) => chosen.has(feature)));
}

export function totalPrice(resources: readonly Resource[]): number {
  // Rounded, so that 0.1 + 0.2 fits a budget of 0.3.
  return Number(sum(resources, ({ price }) => price).toPrecision(12));
}

/** What a model costs, and what for. */
export function spendingOf(inputs: Inputs, costs: Costs): { total: number; used: string[] } {
  const used = resourcesOf({ names: featureNames(inputs), bank: inputs.bank }, costs);
  return { total: totalPrice(used), used: used.map(({ name }) => name) };
}

function sharersOf(space: FeatureSpace, key: string): Map<string, number[]> {
  const { bank } = space;
  const kinds = FAMILIES.get(key);
  if (bank && kinds) {
    const members = [...bank.features.keys()].filter((index) => kinds.includes(bank.features[index].kind));
    return group(members, (index) => `${key} of ${sourceName(bank, bank.features[index].source)}`);
  }
  const columns = new Set(matchColumns(allColumnsOf(space), key));
  const reads = (feature: number): boolean => columnsOf(space, feature).some((name) => columns.has(name));
  return new Map([[key, [...space.names.keys()].filter(reads)]]);
}
