// The library's functions that take a task's `signal` as it is written in the configuration, and check it.
import type { OperatorFunction } from 'rxjs';
import { type Budget, compact as compactIn } from './compact/compact.ts';
import { validate } from './gateway/config/config.ts';
import { type SignalConfig, signalSchema } from './gateway/config/schema.ts';
import type { Learner } from './learn/learner.ts';
import { signalSpace } from './model/inputs.ts';
import * as operators from './pipeline/operators.ts';
import type { Format } from './signal/kinds.ts';
import type { SignalSpec } from './signal/spec.ts';

export interface CompactOptions {
  /** The signal whose features the learner saw. The model then takes raw samples. */
  signal?: SignalConfig;
  /** With 2 the model is packed tightly, and only newer devices read it. By default that of the signal, or 1. */
  format?: Format;
  seed?: number;
}

/**
 * The bytes of a model that fits the budget, for `loadModel`. The learner is left as it was. Throws a `CompactionError`
 * when it knows fewer than two classes (one is enough with `reject`), or when nothing fits.
 */
export function compact(
  learner: Learner,
  budget: Budget = {},
  { signal, format = budget.format, seed }: CompactOptions = {},
): Uint8Array {
  const spaces = signal && [signal, { format, ...signal }].map((each) => signalSpace(specOf(each)));
  // The format may be given here alone, for a learner that saw the features of either bank.
  const space = spaces?.find(({ names }) => names.length === learner.features.length) ?? spaces?.[0];
  return compactIn(learner, { ...budget, format }, { space, seed });
}

/** The names of the features that `extractFeatures` computes, for `createLearner`. */
export function featureNames(signal: SignalConfig): string[] {
  return signalSpace(specOf(signal)).names;
}

/** Resamples one device's samples to the signal's rate and cuts them into windows. `inputRate` is the sensor's own. */
export function cutWindows(
  signal: SignalConfig,
  { inputRate = signal.rate }: { inputRate?: number } = {},
): OperatorFunction<operators.Sample, operators.SampleWindow> {
  if (!(inputRate > 0)) throw new RangeError(`inputRate must be above 0, not ${inputRate}`);
  return operators.cutWindows(specOf(signal), inputRate);
}

/** Adds the whole feature bank to each window, as `values`. */
export function extractFeatures<T extends { channels: Float32Array[] }>(
  signal: SignalConfig,
): OperatorFunction<T, T & { values: Float32Array }> {
  return operators.extractFeatures(specOf(signal));
}

function specOf(signal: SignalConfig): SignalSpec {
  return validate(signalSchema, signal, 'signal');
}
