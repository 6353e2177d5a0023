// Turns the budgets that are in the user's terms, a price or a loss of accuracy, into features to choose from and a count.
import type { Shape } from '../kernel/parameters.ts';
import type { Random } from '../learn/random.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { type Batch, refit, startFit } from './batch.ts';
import { type Budget, CompactionError } from './budget.ts';
import { resourcesOf, resourcesUsed, totalPrice } from './costs.ts';
import { spendRest, switchOff } from './switch-off.ts';

interface Context {
  batch: Batch;
  space: FeatureSpace;
  shape: Shape;
  random: Random;
  /** The validated mean recall of the best model with up to `countMax` of these features. */
  recallOf(candidates: number[], countMax: number): number;
}

export interface SearchSpace {
  candidates: number[];
  countMax: number;
}

/** The search for the fewest features ends when it knows their number within this factor. */
const COUNT_PRECISION = 1.25;

export function searchSpaceFor(context: Context, allowed: number[], budget: Budget, countMax: number): SearchSpace {
  const { within, maxCost } = budget;
  if (within === undefined && maxCost === undefined) return { candidates: allowed, countMax };
  const choices = affordableChoices(context, allowed, budget);
  const { value: costliest } = choices.next();
  if (!costliest) throw new CompactionError(`no feature costs as little as ${maxCost}`);
  if (within === undefined) return { candidates: costliest, countMax };

  // First the cheapest resources that are good enough, and then the fewest of their features.
  const { recallOf } = context;
  const recallMin = recallOf(allowed, allowed.length) - within / 100;
  let candidates = costliest;
  for (const cheaper of choices) if (recallOf(cheaper, cheaper.length) >= recallMin) candidates = cheaper;
  let [tooFew, enough] = [0, Math.min(countMax, candidates.length)];
  while (enough > Math.max(tooFew + 1, COUNT_PRECISION * tooFew)) {
    const count = Math.max(tooFew + 1, Math.floor(Math.sqrt(Math.max(1, tooFew) * enough)));
    if (recallOf(candidates, count) >= recallMin) enough = count;
    else tooFew = count;
  }
  return { candidates, countMax: enough };
}

/** Sets of features that stay within `maxCost` even if all are used, from the dearest to the cheapest. */
function* affordableChoices(
  { batch, space, shape, random }: Context,
  allowed: number[],
  { costs = {}, maxCost = Infinity }: Budget,
): Generator<number[], undefined> {
  const resources = resourcesOf(space, costs);
  const priceOf = (features: number[]): number => totalPrice(resourcesUsed(resources, features));
  const reachable = allowed.filter((feature) => priceOf([feature]) <= maxCost);
  if (reachable.length === 0) return;
  if (priceOf(reachable) === 0) {
    yield reachable;
    return;
  }

  const start = refit(batch, startFit(batch, reachable, shape, random), { epochs: 3, sparsity: 0 }, random);
  /** What each step so far took away, the latest first. */
  const removed: number[][] = [];
  let before = reachable;
  let isFirst = true;
  for (const { fit, price } of switchOff(batch, start, resources, random)) {
    const kept = new Set(fit.features);
    removed.unshift(before.filter((feature) => !kept.has(feature)));
    before = fit.features;
    if (price > maxCost) continue;
    yield isFirst ? spendRest(fit.features, removed, resources, maxCost) : fit.features;
    isFirst = false;
  }
}
