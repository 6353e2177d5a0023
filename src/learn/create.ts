import type { BuiltInLearner, LearnerSnapshot } from './learner.ts';
import { findCustomMeasures } from './mixture/distance-function.ts';
import { OnlineLearner } from './mixture/online.ts';
import type { Dissimilarity } from './mixture/recipes.ts';
import { type Fitting, RefittingLearner } from './mixture/refitting.ts';
import { MIXTURE_KINDS, type MixtureOptions, resolveMixtureSettings, settingNamesOf } from './mixture/settings.ts';
import { blankMixtureSnapshot, type MixtureSnapshot } from './mixture/snapshot.ts';
import { checkFeatures, DEFAULT_SETTINGS, type LearnerSettings as SparseOptions } from './settings.ts';
import { SparseLearner } from './sparse.ts';
import { blankSnapshot, type SparseSnapshot, type SparseSnapshot1, upgradeSnapshot } from './sparse-snapshot.ts';

export type LearnerKind = LearnerSnapshot['kind'];

export const LEARNER_KINDS: readonly LearnerKind[] = ['sparse', ...MIXTURE_KINDS];

/** The settings of all kinds. One that does not apply to the chosen kind is an error. */
export interface LearnerSettings extends SparseOptions, Pick<MixtureOptions, 'dissimilarities' | 'mixing'> {
  /** Default `sparse`. */
  kind?: LearnerKind;
}

export interface RestoreOptions {
  /** The functions of your own that the learner was created with. Other entries are ignored. */
  dissimilarities?: readonly Dissimilarity[];
  /** With `outside`, a median or relational learner never fits itself, and waits for `adopt`. Default `inline`. */
  fitting?: Fitting;
}

export interface LearnerOptions extends LearnerSettings, Pick<RestoreOptions, 'fitting'> {
  /** The name of each value in a vector. */
  features: readonly string[];
  /** The same seed and the same examples give the same learner. Default 1. */
  seed?: number;
}

/** A learner that knows nothing yet. Classes appear as their labels do. */
export function createLearner(
  options: LearnerOptions & { kind: MixtureSnapshot['kind'] },
): BuiltInLearner<MixtureSnapshot>;
export function createLearner(options: LearnerOptions & { kind?: 'sparse' }): BuiltInLearner<SparseSnapshot>;
export function createLearner(options: LearnerOptions): BuiltInLearner;
export function createLearner({
  features,
  seed = 1,
  kind = 'sparse',
  fitting,
  ...rest
}: LearnerOptions): BuiltInLearner {
  checkFeatures(features);
  if (!Number.isFinite(seed)) throw new RangeError(`seed must be a number, not ${seed}`);
  const settings = settingsFor(kind, rest);
  const snapshot =
    kind === 'sparse'
      ? blankSnapshot(features, settings, seed)
      : blankMixtureSnapshot(kind, features, resolveMixtureSettings(kind, settings, features), seed);
  return restoreLearner(snapshot, { dissimilarities: settings.dissimilarities, fitting });
}

/** A snapshot that any release stored, in today's form. `given` are the settings that it was created with, if they are known. */
export function upToDate(stored: LearnerSnapshot | SparseSnapshot1, given?: LearnerSettings): LearnerSnapshot {
  return stored.kind === 'sparse' && stored.version === 1 ? upgradeSnapshot(stored, given) : stored;
}

export function restoreLearner(
  stored: LearnerSnapshot | SparseSnapshot1,
  options: RestoreOptions = {},
): BuiltInLearner {
  const snapshot = upToDate(stored);
  const { kind, version } = snapshot;
  const { dissimilarities, fitting = 'inline' } = options;
  if (!LEARNER_KINDS.includes(kind) || version !== (kind === 'sparse' ? 2 : 1)) {
    throw new RangeError(`this Whittle cannot restore a learner of kind ${kind}, version ${version}`);
  }
  if (!((snapshot.kind === 'sparse' ? snapshot.matrices : snapshot.deviations) instanceof Float32Array)) {
    throw new TypeError('the snapshot has lost its typed arrays: store it in a format that keeps them');
  }
  if (fitting !== 'inline' && fitting !== 'outside') {
    throw new RangeError(`fitting must be inline or outside, not ${fitting}`);
  }
  if (snapshot.kind === 'sparse') return new SparseLearner(snapshot);
  const customs = findCustomMeasures(snapshot.settings.dissimilarities, dissimilarities);
  return kind === 'mixture' ? new OnlineLearner(snapshot, customs) : new RefittingLearner(snapshot, customs, fitting);
}

/** A learner of the same kind and settings that knows nothing yet. */
export function blankLike(snapshot: LearnerSnapshot, seed: number, options: RestoreOptions): BuiltInLearner {
  const blank =
    snapshot.kind === 'sparse'
      ? { ...blankSnapshot(snapshot.features, snapshot.settings, seed), fixed: snapshot.fixed }
      : blankMixtureSnapshot(snapshot.kind, snapshot.features, snapshot.settings, seed);
  return restoreLearner(blank, options);
}

/** The settings that have a value, all of which must apply to the kind. */
function settingsFor(kind: LearnerKind, settings: LearnerSettings): LearnerSettings {
  if (!LEARNER_KINDS.includes(kind)) {
    throw new RangeError(`kind must be one of ${LEARNER_KINDS.join(', ')}, not ${kind}`);
  }
  const namesOf = (of: LearnerKind): string[] => (of === 'sparse' ? Object.keys(DEFAULT_SETTINGS) : settingNamesOf(of));
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  for (const [name] of given) {
    const kinds = LEARNER_KINDS.filter((other) => namesOf(other).includes(name));
    if (kinds.length === 0)
      throw new RangeError(`there is no setting "${name}": choose from ${namesOf(kind).join(', ')}`);
    if (!kinds.includes(kind)) {
      throw new RangeError(`${name} does not apply to the ${kind} learner, only to ${kinds.join(', ')}`);
    }
  }
  return Object.fromEntries(given);
}
