import { AT_REST, type Pace, type Parameters, type Scaling, type Shape } from '../kernel/parameters.ts';
import type { DiscriminantState } from './online-discriminant.ts';
import { createRandom, type Random } from './random.ts';
import { createReservoir, type Reservoir } from './reservoir.ts';
import { DEFAULT_SETTINGS, type LearnerSettings, resolveSettings, type Settings } from './settings.ts';

/** The discriminant predicts alone; or it does while descent tries to beat it; or descent predicts. */
export type Mode = 'discriminant' | 'contested' | 'descent';

export interface SparseSnapshot {
  kind: 'sparse';
  version: 2;
  features: string[];
  settings: Settings;
  /** The parts of the shape that the user chose. Compaction chooses the others by validation. */
  fixed: (keyof Shape)[];
  random: Random;
  /** Its classes are the learner's, in the same order. */
  reservoir: Reservoir;
  scaling: Scaling;
  /** Null before the first example, and with too many features. */
  discriminant: DiscriminantState | null;
  /** Those of descent, as in `Parameters`. */
  prototypes: Float32Array;
  matrices: Float32Array;
  pace: Pace;
  mode: Mode;
  /** Since the last refresh: how many examples have come or gone, and whether the learner has insisted on one. */
  changes: number;
  hasInsisted: boolean;
  /** For each class, how many examples have come since its latest. */
  absences: number[];
}

type Additions = 'fixed' | 'discriminant' | 'mode' | 'changes' | 'hasInsisted';
export type SparseSnapshot1 = Omit<SparseSnapshot, Additions | 'version'> & { version: 1 };

const SHAPE_KEYS = ['rank', 'metric', 'prototypesPerClass'] as const;

export function blankSnapshot(features: readonly string[], given: LearnerSettings, seed: number): SparseSnapshot {
  const settings = resolveSettings(given, features.length);
  return {
    kind: 'sparse',
    version: 2,
    features: [...features],
    settings,
    fixed: fixedBy(given),
    random: createRandom(seed, 'learner'),
    reservoir: createReservoir(settings.examplesPerClass),
    scaling: { offsets: new Float32Array(features.length), gains: new Float32Array(features.length) },
    discriminant: null,
    prototypes: new Float32Array(),
    matrices: new Float32Array(),
    pace: AT_REST,
    mode: 'discriminant',
    changes: 0,
    hasInsisted: false,
    absences: [],
  };
}

/**
 * Version 1 knew only descent, and goes on predicting by it until its next example brings a discriminant. It does not
 * say which settings the user chose, so without `given` those are the ones that differ from the defaults.
 */
export function upgradeSnapshot(snapshot: SparseSnapshot1, given?: LearnerSettings): SparseSnapshot {
  const { settings, features } = snapshot;
  const defaults = resolveSettings(DEFAULT_SETTINGS, features.length);
  const fixed = SHAPE_KEYS.filter((key) => given?.[key] !== undefined || settings[key] !== defaults[key]);
  return { ...snapshot, version: 2, fixed, discriminant: null, mode: 'descent', changes: 0, hasInsisted: false };
}

/** As much of the shape as the user chose. */
export function fixedShapeOf({ settings, fixed }: Pick<SparseSnapshot, 'settings' | 'fixed'>): Partial<Shape> {
  return Object.fromEntries(fixed.map((key) => [key, settings[key]]));
}

/** Whether one Ω and one prototype for each class are within what the user chose. */
export function allowsDiscriminant({ metric = 'global', prototypesPerClass = 1 }: Partial<Shape>): boolean {
  return metric === 'global' && prototypesPerClass === 1;
}

/** The prototypes and Ω of descent. */
export function parametersOf({ features, settings, reservoir, prototypes, matrices }: SparseSnapshot): Parameters {
  const { rank, metric, prototypesPerClass } = settings;
  const classCount = reservoir.classes.length;
  return { rank, metric, prototypesPerClass, featureCount: features.length, classCount, prototypes, matrices };
}

function fixedBy(given: LearnerSettings): (keyof Shape)[] {
  return SHAPE_KEYS.filter((key) => given[key] !== undefined);
}
