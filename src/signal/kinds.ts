// The kinds of feature, and what each takes beside its source. devices/c/src/whittle_signal.c has the same table.

/** A model of format 1 has the features of bank 1, and one of format 2 those of both banks. */
export type Format = 1 | 2;
export const FORMATS: readonly Format[] = [1, 2];

/** What a feature's `a` and `b` are: nothing, a lag in `a`, another source in `a`, or a range from `a` up to `b`. */
export type Argument = 'none' | 'lag' | 'source' | 'bins' | 'samples';

interface Kind {
  takes: Argument;
  /** The first bank that has it. A released formula never changes, since models name features by their codes alone. */
  bank: Format;
  /** Each place of its range is a feature of its own, and one code in a model stands for them all. */
  isRun?: boolean;
}

/** A kind's position here is its code in a model, so kinds are only ever appended. */
const TABLE = {
  mean: { takes: 'none', bank: 1 },
  deviation: { takes: 'none', bank: 1 },
  logVariance: { takes: 'none', bank: 1 },
  min: { takes: 'none', bank: 1 },
  max: { takes: 'none', bank: 1 },
  skew: { takes: 'none', bank: 1 },
  logKurtosis: { takes: 'none', bank: 1 },
  logMeanSquare: { takes: 'none', bank: 1 },
  diffMeanAbs: { takes: 'none', bank: 1 },
  diffSkew: { takes: 'none', bank: 1 },
  zeroCrossings: { takes: 'none', bank: 1 },
  autocorrelation: { takes: 'lag', bank: 1 },
  entropy: { takes: 'none', bank: 1 },
  centroid: { takes: 'none', bank: 1 },
  band: { takes: 'bins', bank: 1 },
  correlation: { takes: 'source', bank: 1 },
  logCrest: { takes: 'none', bank: 1 },
  envelope: { takes: 'bins', bank: 1 },
  last: { takes: 'none', bank: 1 },
  slope: { takes: 'none', bank: 1 },
  window: { takes: 'samples', bank: 1, isRun: true },
  spectrum: { takes: 'bins', bank: 1, isRun: true },
  segment: { takes: 'samples', bank: 2 },
  rotation: { takes: 'source', bank: 2 },
  absDeviation: { takes: 'none', bank: 2 },
  aboveMean: { takes: 'none', bank: 2 },
} satisfies Record<string, Kind>;

export type FeatureKind = keyof typeof TABLE;

export const KINDS: Record<FeatureKind, Kind> = TABLE;
export const FEATURE_KINDS = Object.keys(TABLE) as readonly FeatureKind[];
