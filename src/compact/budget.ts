import { closest } from 'fastest-levenshtein';
import { budgetedBytes, type CompactModel, MODEL_BYTES_MAX } from '../model/format.ts';
import { allColumnsOf, columnsOf, type FeatureSpace, featureCountOf } from '../model/inputs.ts';
import { FEATURES_MAX } from '../model/projection.ts';
import { firstFormatOf } from '../signal/bank.ts';
import { FORMATS, type Format } from '../signal/kinds.ts';
import { formatOfSignal } from '../signal/spec.ts';
import { type Costs, checkCosts, spendingOf } from './costs.ts';

/** What a class of devices can afford. Without `features`, `maxBytes` and `within` that is 16 features. */
export interface Budget {
  /** The most features that a model may use. One that adds nothing is left out. */
  features?: number;
  /** The most bytes that it may take. On its own it means as many features as are useful and fit. */
  maxBytes?: number;
  /** The channels, or the entries of a vector, that it may read. */
  channels?: string[];
  /** Asks for the cheapest and then smallest model whose mean recall is within this many points of the full one's. */
  within?: number;
  /** Prices of sensors and of families of features, and the most that a model's may add up to. */
  costs?: Costs;
  maxCost?: number;
  /** Answer `unknown` for unfamiliar input, at the price of this share of familiar input: from 0.000001 to 0.5. */
  reject?: number;
  /** Answer `unknown` for ambiguous input: whatever would get less confidence than this. */
  minConfidence?: number;
  /** The newest model format that the devices read. By default that of the signal, or 1. */
  format?: Format;
  /** Leave room within `maxBytes` for a personal release. */
  personal?: boolean;
}

/** No model can be made from these examples within this budget. */
export class CompactionError extends Error {
  override readonly name = 'CompactionError';
}

/** The examples would make a model, but every one is too large. */
export class OverBudgetError extends CompactionError {}

export const DEFAULT_FEATURES = 16;

/** The default of WHITTLE_FEATURES_MAX in the runtimes that read up to each format. */
const RUNTIME_FEATURES_MAX: Record<Format, number> = { 1: 32, 2: 64 };
/** About what a model takes beside its features. */
const FRAME_BYTES = 320;
const DEVICE_NAME_BYTES = 24;

const KEYS = [
  'features',
  'maxBytes',
  'channels',
  'within',
  'costs',
  'maxCost',
  'reject',
  'minConfidence',
  'format',
  'personal',
];
const SHARE_RANGES = { reject: [0.000001, 0.5], minConfidence: [0, 1] };

export function checkBudget(budget: Budget, space: FeatureSpace): void {
  const unknown = Object.keys(budget).find((key) => !KEYS.includes(key));
  if (unknown) throw new RangeError(`a budget has no "${unknown}": choose from ${KEYS.join(', ')}`);
  for (const key of ['within', 'maxCost'] as const) {
    const value = budget[key];
    if (value !== undefined && !(Number.isFinite(value) && value >= 0)) {
      throw new RangeError(`the budget's ${key} must be 0 or more, not ${value}`);
    }
  }
  for (const key of ['reject', 'minConfidence'] as const) {
    const [value, [min, max]] = [budget[key], SHARE_RANGES[key]];
    if (value !== undefined && !(typeof value === 'number' && value >= min && value <= max)) {
      throw new RangeError(`${key} must be a share from ${min} to ${max}, not ${value}`);
    }
  }
  if (budget.format !== undefined && !FORMATS.includes(budget.format)) {
    throw new RangeError(`format must be ${FORMATS.join(' or ')}, not ${budget.format}`);
  }
  const columns = allColumnsOf(space);
  const unknownName = budget.channels?.find((name) => !columns.includes(name));
  if (unknownName !== undefined) {
    throw new CompactionError(
      `the budget names "${unknownName}", which the task does not have: did you mean "${closest(unknownName, columns)}"?`,
    );
  }
  if (budget.costs) checkCosts(space, budget.costs);
  else if (budget.maxCost !== undefined) throw new RangeError('a limit on cost needs the costs of some channels');
  for (const key of ['features', 'maxBytes'] as const) {
    const value = budget[key];
    if (value !== undefined && !(Number.isInteger(value) && value > 0)) {
      throw new RangeError(`the budget's ${key} must be a whole number above 0, not ${value}`);
    }
  }
}

export function featuresMaxOf({ features, maxBytes, within }: Budget): number {
  return Math.min(features ?? ((maxBytes ?? within) === undefined ? DEFAULT_FEATURES : FEATURES_MAX), FEATURES_MAX);
}

/**
 * Bytes alone buy no more features than the C runtime for that format takes by default, unless they pay for more even at
 * 14 bytes and four rows for each class: devices under so large a budget have always needed a higher limit.
 */
export function featuresWantedOf(budget: Budget, format: Format, classCount: number): number {
  const { features, maxBytes } = budget;
  if (features !== undefined || maxBytes === undefined) return featuresMaxOf(budget);
  const affordable = Math.floor((maxBytes - FRAME_BYTES) / (14 + 4 * classCount));
  return Math.min(FEATURES_MAX, Math.max(RUNTIME_FEATURES_MAX[format], affordable));
}

export function formatOf({ format }: Budget, { bank }: FeatureSpace): Format {
  return format ?? formatOfSignal(bank?.spec ?? {});
}

/** What a personal release adds to its profile's: a device's name, and a prototype for each class. */
export function reservedBytes({ format, classes, classifier }: CompactModel, { personal }: Budget): number {
  if (!personal || classifier.kind !== 'projection') return 0;
  const coordinateBytes = format === 1 ? 2 : 1;
  return DEVICE_NAME_BYTES + classes.length * (2 + coordinateBytes * classifier.rank);
}

export function bytesMaxOf({ maxBytes = MODEL_BYTES_MAX }: Budget): number {
  return Math.min(maxBytes, MODEL_BYTES_MAX);
}

export function fitsBudget(model: CompactModel, budget: Budget): boolean {
  // A mixture compares whole parts, so it is held to a number of features only when the budget names one.
  const featuresMax = featuresMaxOf(
    model.classifier.kind === 'mixture' ? { features: budget.features ?? FEATURES_MAX } : budget,
  );
  return (
    featureCountOf(model.inputs) <= featuresMax &&
    model.inputs.columns.every(({ name }) => budget.channels?.includes(name) ?? true) &&
    spendingOf(model.inputs, budget.costs ?? {}).total <= (budget.maxCost ?? Infinity) &&
    budgetedBytes(model) <= bytesMaxOf(budget)
  );
}

/** The features that the budget's format holds, and that can be computed from its channels. */
export function allowedFeatures(space: FeatureSpace, budget: Budget): number[] {
  const [{ bank }, { channels }, format] = [space, budget, formatOf(budget, space)];
  return [...space.names.keys()]
    .filter((feature) => !bank || firstFormatOf(bank, bank.features[feature]) <= format)
    .filter((feature) => !channels || columnsOf(space, feature).every((name) => channels.includes(name)));
}
