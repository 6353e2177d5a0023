// Runs a model that detects events on one device's windows.

import type { Bank } from '../signal/bank.ts';
import { computeFeatures } from '../signal/features.ts';
import type { Window } from '../signal/windows.ts';
import type { Decision } from './decision.ts';
import {
  type DetectedEvent,
  type Detector,
  type DetectorState,
  eventOf,
  flushDetector,
  isAtRest,
  type Peak,
  restingDecision,
  stepDetector,
  takePeak,
} from './detector.ts';
import type { CompactModel } from './format.ts';
import { classifyLevels, type ProjectionClassifier, quantiseFeatures } from './projection.ts';

export interface EventModel extends CompactModel {
  inputs: CompactModel['inputs'] & { bank: Bank };
  classifier: ProjectionClassifier;
  detector: Detector;
}

export function detectsEvents(model: CompactModel): model is EventModel {
  return model.detector !== undefined;
}

/** Takes an array for each of the model's columns, in the channel's unit. */
export function decideWindow(
  { detector, classifier, inputs }: EventModel,
  channels: readonly Float32Array[],
): Decision {
  if (isAtRest(detector, channels)) return restingDecision(detector);
  return classifyLevels(classifier, quantiseFeatures(classifier, computeFeatures(inputs.bank, channels)));
}

/** Takes the next window of the model's columns, and gives the event that it completes. */
export function detect(
  model: EventModel,
  state: DetectorState,
  { channels, lastMs }: Window,
): DetectedEvent | undefined {
  return takeDecision(model, state, decideWindow(model, channels), lastMs);
}

export function takeDecision(
  model: EventModel,
  state: DetectorState,
  decision: Decision,
  lastMs: number,
): DetectedEvent | undefined {
  return report(model, stepDetector(model.detector, state, decision), lastMs);
}

/** When the next window is overdue, and may yet come. */
export function stopWaiting(model: EventModel, state: DetectorState, lastMs: number): DetectedEvent | undefined {
  return report(model, takePeak(model.detector, state), lastMs);
}

/** At a gap or at the end of the samples. `lastMs` is that of the latest window. */
export function finishDetecting(model: EventModel, state: DetectorState, lastMs: number): DetectedEvent | undefined {
  return report(model, flushDetector(state), lastMs);
}

function report(
  { detector, inputs, classes }: EventModel,
  peak: Peak | undefined,
  lastMs: number,
): DetectedEvent | undefined {
  return peak && eventOf({ detector, spec: inputs.bank.spec, classes }, peak, lastMs);
}
