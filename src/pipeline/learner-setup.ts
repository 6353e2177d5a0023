import type { LearnerSettings } from '../learn/create.ts';
import { type FeatureSpace, signalSpace } from '../model/inputs.ts';
import { mixtureSpace } from '../model/parts.ts';
import type { SignalSpec } from '../signal/spec.ts';

/** A learner's settings as users write them, in the configuration and on the command line. */
export interface WrittenSettings extends Omit<LearnerSettings, 'dissimilarities'> {
  dissimilarities?: string[];
}

/** What a learner sees, and how it learns from that. */
export interface LearnerSetup {
  space: FeatureSpace;
  settings: LearnerSettings;
}

/** The online learner needs gradients, which warping has not. */
const SIGNAL_DISSIMILARITIES = {
  mixture: ['scaled', 'gamma:1'],
  median: ['scaled', 'warping:0.1'],
  relational: ['scaled', 'warping:0.1'],
};

/** The two depend on each other for raw samples, where a mixture may ask for windows and spectra beside the bank. */
export function setUpLearner(
  input: { signal: SignalSpec } | { names: string[] },
  settings: WrittenSettings,
): LearnerSetup {
  if ('names' in input) return { space: input, settings };
  const { kind = 'sparse' } = settings;
  if (kind === 'sparse') return { space: signalSpace(input.signal), settings };
  const { space, dissimilarities } = mixtureSpace(
    input.signal,
    settings.dissimilarities ?? SIGNAL_DISSIMILARITIES[kind],
  );
  return { space, settings: { ...settings, dissimilarities } };
}
