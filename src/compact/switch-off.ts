// Cost-aware selection: switches off whole sensors and families of features, those first that give least for their price.
import type { Random } from '../learn/random.ts';
import { type Batch, costOf, type Fit, keepColumns, refit } from './batch.ts';
import { type Resource, resourcesUsed, totalPrice } from './costs.ts';

/** A fit without some resources, and its price. */
export interface PricedFit {
  fit: Fit;
  price: number;
}

const LASSO_ROUNDS = 2;
/** In each round the penalties add up to this share of the groups' norms. */
const LASSO_SHRINKAGE = 0.1;
/** The weakest groups are each tried without, since a small column can still be the only one that tells two classes apart. */
const SHORTLIST = 3;
/** With more resources than this, all of the shortlist goes at once. */
const CAREFUL_RESOURCES_MAX = 24;
/** So that of two removals that cost next to no accuracy, the one that saves more wins. */
const COST_FLOOR = 0.01;
const ONE_EPOCH = { epochs: 1, sparsity: 0 };

/** Yields the start, and then ever cheaper fits, until nothing is paid for or only what the last features need. */
export function* switchOff(
  batch: Batch,
  start: Fit,
  resources: readonly Resource[],
  random: Random,
): Generator<PricedFit> {
  const priceOf = ({ features }: Fit): number => totalPrice(resourcesUsed(resources, features));
  for (let fit: Fit | undefined = start; fit; ) {
    const price = priceOf(fit);
    yield { fit, price };

    const used = resourcesUsed(resources, fit.features);
    const cost = costOf(batch, fit);
    let lean: Fit = fit;
    for (let round = 0; round < LASSO_ROUNDS; round++) lean = refit(batch, shrinkGroups(lean, used), ONE_EPOCH, random);
    const weakest = used
      .map((resource) => ({ resource, worth: groupNorm(lean, resource) / resource.price }))
      .sort((a, b) => a.worth - b.worth)
      .map(({ resource }) => resource)
      .filter((resource) => without(lean, [resource]).features.length > 0)
      .slice(0, SHORTLIST);
    const removals = used.length > CAREFUL_RESOURCES_MAX ? [weakest] : weakest.map((resource) => [resource]);
    const trials = removals
      .map((removal) => without(lean, removal))
      .filter(({ features }) => features.length > 0 && features.length < lean.features.length)
      .map((smaller) => refit(batch, smaller, ONE_EPOCH, random))
      .map((trial) => ({
        trial,
        regret: (Math.max(0, costOf(batch, trial) - cost) + COST_FLOOR) / (price - priceOf(trial)),
      }));
    fit = trials.sort((a, b) => a.regret - b.regret)[0]?.trial;
  }
}

/** Adds the features of whatever else the money left over pays for, trying `order` from its start. */
export function spendRest(
  chosen: readonly number[],
  order: readonly (readonly number[])[],
  resources: readonly Resource[],
  priceMax: number,
): number[] {
  let features = [...chosen];
  for (const addition of order) {
    const more = [...features, ...addition];
    if (totalPrice(resourcesUsed(resources, more)) <= priceMax) features = more;
  }
  return features.sort((a, b) => a - b);
}

/** The proximal step of group lasso, with all of a resource's columns as one group that is weighted by its price. */
function shrinkGroups(fit: Fit, resources: readonly Resource[]): Fit {
  const norms = resources.map((resource) => groupNorm(fit, resource));
  const penaltyPerPrice = (LASSO_SHRINKAGE * norms.reduce((sum, norm) => sum + norm, 0)) / totalPrice(resources);
  const factors = fit.features.map(() => 1);
  for (const [at, resource] of resources.entries()) {
    const factor = norms[at] > 0 ? Math.max(0, 1 - (penaltyPerPrice * resource.price) / norms[at]) : 0;
    for (const column of columnsOfGroup(fit, resource)) factors[column] *= factor;
  }
  const matrices = fit.parameters.matrices.map((entry, at) => entry * factors[at % factors.length]);
  // From an Ω of zeros no gradient leads anywhere.
  return matrices.some(Boolean) ? { ...fit, parameters: { ...fit.parameters, matrices } } : fit;
}

function groupNorm(fit: Fit, resource: Resource): number {
  const { matrices, featureCount } = fit.parameters;
  let square = 0;
  for (const column of columnsOfGroup(fit, resource)) {
    for (let at = column; at < matrices.length; at += featureCount) square += matrices[at] ** 2;
  }
  return Math.sqrt(square);
}

function columnsOfGroup({ features }: Fit, resource: Resource): number[] {
  const members = new Set(resource.features);
  return [...features.keys()].filter((column) => members.has(features[column]));
}

function without(fit: Fit, resources: readonly Resource[]): Fit {
  const dropped = new Set(resources.flatMap((resource) => columnsOfGroup(fit, resource)));
  return keepColumns(
    fit,
    [...fit.features.keys()].filter((column) => !dropped.has(column)),
  );
}
