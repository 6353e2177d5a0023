// The gateway's machines as RxJS operators, for pipelines of one device that need no broker.
import { defer, type MonoTypeOperatorFunction, map, mergeMap, type OperatorFunction, tap } from 'rxjs';
import { computeBank } from '../kernel/bank.ts';
import type { Learner } from '../learn/learner.ts';
import type { Prediction } from '../model/model.ts';
import { buildBank } from '../signal/bank.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { breakRun, createCutter, pushSample, stepMaxMs } from '../signal/windows.ts';
import { createLabelTrack, labelCovering, setLabel } from './ingest/labels.ts';

export interface Sample {
  /** One for each channel. NaN is a missing value. */
  values: ArrayLike<number>;
  /** In milliseconds. By default one period after the sample before. */
  t?: number;
  label?: string;
}

export interface SampleWindow {
  t: number;
  channels: Float32Array[];
  /** Present when every sample had this label. */
  label?: string;
}

export function cutWindows(spec: SignalSpec, inputRate: number): OperatorFunction<Sample, SampleWindow> {
  const periodMs = 1000 / inputRate;
  const gapMaxMs = stepMaxMs(spec, inputRate);
  return (samples$) =>
    defer(() => {
      const cutter = createCutter(spec);
      const labels = createLabelTrack(0);
      let lastMs = -periodMs;
      return samples$.pipe(
        mergeMap(({ values, t: timeMs = lastMs + periodMs, label = null }) => {
          if (values.length !== spec.channels.length) {
            throw new RangeError(`a sample needs ${spec.channels.length} values but has ${values.length}`);
          }
          if (timeMs < lastMs || timeMs - lastMs > gapMaxMs) breakRun(cutter);
          lastMs = timeMs;
          setLabel(labels, label, timeMs, Infinity);
          const row = spec.channels.map(({ scale = 1 }, index) => values[index] * scale);
          const windows: SampleWindow[] = [];
          pushSample(spec, cutter, { timeMs, row, inputRate }, ({ firstMs, lastMs, channels }) =>
            windows.push({ t: firstMs, channels, label: labelCovering(labels, firstMs, lastMs) }),
          );
          return windows;
        }),
      );
    });
}

export function extractFeatures<T extends { channels: Float32Array[] }>(
  spec: SignalSpec,
): OperatorFunction<T, T & { values: Float32Array }> {
  const bank = buildBank(spec);
  return map((window) => ({ ...window, values: computeBank(bank, window.channels) }));
}

/** Adds the learner's prediction to each item. */
export function predictWith<T extends { values: ArrayLike<number> }>(
  learner: Learner,
): OperatorFunction<T, T & { prediction: Prediction }> {
  return map((item) => ({ ...item, prediction: learner.predict(item.values) }));
}

/** Teaches the learner each item that has a label, and passes every item on. */
export function learnWith<T extends { values: ArrayLike<number>; label?: string }>(
  learner: Learner,
): MonoTypeOperatorFunction<T> {
  return tap(({ values, label }) => {
    if (label !== undefined) learner.learn(values, label);
  });
}
