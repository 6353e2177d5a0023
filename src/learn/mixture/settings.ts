import { CLASSES_MAX } from '../learner.ts';
import { checkNumber } from '../settings.ts';
import { COMPONENTS_MAX, type Dissimilarity, isPerClass, type Recipe, readRecipes } from './recipes.ts';

/** Prototypes are free vectors that move with each example, examples themselves, or convex combinations of examples. */
export type MixtureKind = 'mixture' | 'median' | 'relational';
/** Ω is the identity, a learned diagonal, or a learned square matrix: the paper's fLC, aLC and bLM. */
export type MixingForm = 'fixed' | 'diagonal' | 'full';

export interface MixtureOptions {
  /** From 1 to 32. Default `euclidean`, `scaled` and `sobolev`. */
  dissimilarities?: readonly Dissimilarity[];
  /** Default `full`. */
  mixing?: MixingForm;
  prototypesPerClass?: number;
  sparsity?: number;
  replay?: number;
  examplesPerClass?: number;
}

export interface MixtureSettings extends Required<Omit<MixtureOptions, 'dissimilarities'>> {
  dissimilarities: Recipe[];
}

export const MIXTURE_KINDS: readonly MixtureKind[] = ['mixture', 'median', 'relational'];
export const MIXING_FORMS: readonly MixingForm[] = ['fixed', 'diagonal', 'full'];
const DEFAULT_DISSIMILARITIES: readonly string[] = ['euclidean', 'scaled', 'sobolev'];
/** Of all classes together. */
export const PROTOTYPES_MAX = 1024;

export const MIXTURE_LIMITS = {
  prototypesPerClass: { min: 1, max: 64, whole: true, usual: 3 },
  sparsity: { min: 0, max: 1, whole: false, usual: 0.002 },
  replay: { min: 0, max: 64, whole: true, usual: 4 },
  examplesPerClass: { min: 8, max: 100_000, whole: true, usual: 500 },
} as const;

export function settingNamesOf(kind: MixtureKind): string[] {
  const names = ['dissimilarities', 'mixing', ...Object.keys(MIXTURE_LIMITS)];
  return names.filter((name) => name !== 'replay' || kind === 'mixture');
}

/** Checks the settings and fills in the defaults. */
export function resolveMixtureSettings(
  kind: MixtureKind,
  given: MixtureOptions,
  features: readonly string[],
): MixtureSettings {
  const { mixing = 'full' } = given;
  if (!MIXING_FORMS.includes(mixing)) {
    throw new RangeError(`mixing must be one of ${MIXING_FORMS.join(', ')}, not ${mixing}`);
  }
  const dissimilarities = readRecipes(given.dissimilarities ?? DEFAULT_DISSIMILARITIES, features);
  for (const recipe of dissimilarities) checkSuits(kind, recipe);
  return {
    dissimilarities,
    mixing,
    prototypesPerClass: readNumber('prototypesPerClass', given.prototypesPerClass),
    sparsity: readNumber('sparsity', given.sparsity),
    replay: kind === 'mixture' ? readNumber('replay', given.replay) : 0,
    examplesPerClass: readNumber('examplesPerClass', given.examplesPerClass),
  };
}

export function readNumber(name: keyof typeof MIXTURE_LIMITS, given: number | undefined): number {
  return checkNumber(name, given ?? MIXTURE_LIMITS[name].usual, MIXTURE_LIMITS[name]);
}

/** Each class brings prototypes, and perhaps components of its own. */
export function classesMaxOf({ dissimilarities, prototypesPerClass }: MixtureSettings): number {
  const perClass = dissimilarities.filter(isPerClass).length;
  const byComponents = perClass > 0 ? (COMPONENTS_MAX - dissimilarities.length + perClass) / perClass : CLASSES_MAX;
  return Math.floor(Math.min(CLASSES_MAX, PROTOTYPES_MAX / prototypesPerClass, byComponents));
}

function checkSuits(kind: MixtureKind, { name, measure }: Recipe): void {
  const hasGradient = measure.kind === 'custom' ? measure.hasGradient : !['warping', 'given'].includes(measure.kind);
  if (kind === 'mixture' && !hasGradient) {
    throw new RangeError(`the mixture learner needs a gradient, which "${name}" lacks: use median or relational`);
  }
  if (kind === 'relational' && 'isSymmetric' in measure && !measure.isSymmetric) {
    throw new RangeError(`the relational learner needs symmetry, which "${name}" lacks: use median`);
  }
}
