import type { Example } from '../learn/learner.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { pick } from '../learn/vectors.ts';
import type { CompactModel } from '../model/format.ts';
import { type FeatureSpace, featureNames, selectInputs } from '../model/inputs.ts';
import { nearestClass } from '../model/model.ts';
import { RAW_TABLE } from './calibration.ts';

/** How a quantised model does on some examples. Recall and loss are means over the classes. */
export interface Metrics {
  exampleCount: number;
  recall: number;
  /** A smooth share of errors: the raw confidence of a wrong answer, and what a right one lacks of 1. */
  loss: number;
  /** How many examples a guard finds unfamiliar, and their mean anomaly, with each counted up to 1. Recall ignores both. */
  alarms: number;
  anomaly: number;
  hitsByDevice: Map<string, number>;
}

/** What a running task's models are scored on. */
export interface ValidationSet {
  /** By class. */
  examples: Example[][];
  /** The classes that have nothing held out yet, and stand in it with the examples that they were trained on. */
  unvalidated: string[];
}

export function validationSetOf(classes: readonly ClassSample[], heldOut: readonly Example[]): ValidationSet {
  const held = classes.map(({ label }) => heldOut.filter((example) => example.label === label));
  return {
    examples: classes.map(({ examples }, at) =>
      held[at].length > 0 ? held[at] : examples.filter(({ isCopy }, place) => !isCopy || place === 0),
    ),
    unvalidated: classes.filter((_, at) => held[at].length === 0).map(({ label }) => label),
  };
}

/** Where a model's features are among the task's, or undefined if the task no longer measures them the same way. */
export function locateFeatures({ inputs }: CompactModel, space: FeatureSpace): number[] | undefined {
  const features = inputs.bank
    ? featureNames(inputs).map((name) => space.names.indexOf(name))
    : inputs.columns.map(({ name, index }) => (space.names[index] === name ? index : -1));
  if (features.includes(-1)) return undefined;
  return describe(selectInputs(space, features)) === describe(inputs) ? features : undefined;
}

/** Takes the examples of each class, and the places of the model's features in them. */
export function metricsOf(model: CompactModel, features: number[], classes: readonly Example[][]): Metrics {
  // Calibration differs from model to model, and would move the loss of two that decide alike.
  const raw = { ...model, classifier: { ...model.classifier, confidence: RAW_TABLE } };
  const total = { recall: 0, loss: 0, alarms: 0, anomaly: 0 };
  const hitsByDevice = new Map<string, number>();
  for (const examples of classes) {
    let [hits, loss] = [0, 0];
    for (const { label, values, device } of examples) {
      const { classIndex, confidence, anomaly = 0 } = nearestClass(raw, pick(values, features));
      const isRight = model.classes[classIndex] === label;
      if (isRight) hits++;
      hitsByDevice.set(device, (hitsByDevice.get(device) ?? 0) + Number(isRight));
      loss += isRight ? 1 - confidence : confidence;
      if (anomaly >= 1) total.alarms++;
      total.anomaly += Math.min(anomaly, 1);
    }
    total.recall += hits / examples.length;
    total.loss += loss / examples.length;
  }
  const exampleCount = classes.flat().length;
  return {
    exampleCount,
    hitsByDevice,
    alarms: total.alarms,
    anomaly: total.anomaly / exampleCount,
    recall: total.recall / classes.length,
    loss: total.loss / classes.length,
  };
}

/** What a device does to get its features, to the precision that a model's bytes keep. */
function describe({ width, columns, bank }: CompactModel['inputs']): string {
  if (!bank) return `${width}`;
  const { rate, window, hop, channels } = bank.spec;
  const traits = channels.flatMap((channel) => [channel.scale ?? 1, channel.rate ?? 0]);
  return [width, ...columns.map(({ index }) => index), rate, window, hop, ...traits].map(Math.fround).join();
}
