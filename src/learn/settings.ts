import type { Metric } from '../kernel/parameters.ts';

export interface LearnerSettings {
  /** Rows in each Ω, from 1 to 255. More than there are features means full rank. By default validation chooses. */
  rank?: number;
  /** One Ω for all, for each class or for each prototype. By default validation chooses. */
  metric?: Metric;
  /** From 1 to 16. By default validation chooses. */
  prototypesPerClass?: number;
  /** The weight of the group lasso penalty, from 0 to 1. Default 0.0005. */
  sparsity?: number;
  /** Remembered examples that are learned again with each new one, from 0 to 64. Default 8. A varied stream takes fewer. */
  replay?: number;
  /** The most examples that are remembered of one class, from 8 to 100,000. Default 1,500. */
  examplesPerClass?: number;
}

export type Settings = Required<LearnerSettings>;

export const METRICS: readonly Metric[] = ['global', 'class', 'prototype'];
export const FEATURES_MAX = 16_384;

/** The shape among these is that of descent on a stream. */
export const DEFAULT_SETTINGS: Settings = {
  rank: 4,
  metric: 'class',
  prototypesPerClass: 1,
  sparsity: 0.0005,
  replay: 8,
  examplesPerClass: 1500,
};

const SETTING_LIMITS = {
  rank: { min: 1, max: 255, whole: true },
  prototypesPerClass: { min: 1, max: 16, whole: true },
  sparsity: { min: 0, max: 1, whole: false },
  replay: { min: 0, max: 64, whole: true },
  examplesPerClass: { min: 8, max: 100_000, whole: true },
} as const;

/** Checks the settings and fills in the defaults. */
export function resolveSettings(given: LearnerSettings, featureCount: number): Settings {
  const names = Object.keys(DEFAULT_SETTINGS);
  const unknown = Object.keys(given).find((name) => !names.includes(name));
  if (unknown) throw new RangeError(`there is no setting "${unknown}": choose from ${names.join(', ')}`);

  const settings = { ...DEFAULT_SETTINGS, metric: given.metric ?? DEFAULT_SETTINGS.metric };
  if (!METRICS.includes(settings.metric)) {
    throw new RangeError(`metric must be one of ${METRICS.join(', ')}, not ${settings.metric}`);
  }
  for (const name of Object.keys(SETTING_LIMITS) as (keyof typeof SETTING_LIMITS)[]) {
    settings[name] = checkNumber(name, given[name] ?? settings[name], SETTING_LIMITS[name]);
  }
  return { ...settings, rank: Math.min(settings.rank, featureCount) };
}

export function checkFeatures(features: readonly string[]): void {
  if (!Array.isArray(features) || features.some((name) => typeof name !== 'string')) {
    throw new TypeError('features must be a list of names');
  }
  if (features.length < 1 || features.length > FEATURES_MAX) {
    throw new RangeError(`a learner takes from 1 to ${FEATURES_MAX} features, not ${features.length}`);
  }
}

export function checkNumber(name: string, value: number, limits: { min: number; max: number; whole: boolean }): number {
  const { min, max, whole } = limits;
  if ((whole ? Number.isInteger(value) : Number.isFinite(value)) && value >= min && value <= max) return value;
  throw new RangeError(`${name} must be a ${whole ? 'whole ' : ''}number from ${min} to ${max}, not ${value}`);
}
