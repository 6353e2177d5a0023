// What the gateway says about an observation.
import type { Prediction } from '../../model/model.ts';
import { smooth } from '../../model/smoothing.ts';
import type { Encoding } from '../../protocol/encoding.ts';
import type { PredictionMessage } from '../../protocol/messages.ts';
import { isPartial, profileOf } from '../plan.ts';
import type { Reported } from './admit.ts';
import type { Ingest } from './ingest.ts';
import type { Observation } from './observe.ts';

export interface Predicted {
  type: 'predicted';
  device: string;
  encoding: Encoding;
  prediction: PredictionMessage;
  /** If the gateway made it: from what, and the class that the learner gave that. */
  input?: { label: string; values: Float32Array };
}

export function predict(ingest: Ingest, observation: Observation): Predicted[] {
  const { plan, predictor } = ingest;
  if (isPartial(plan, observation)) return [];
  const { device, firstMs, values } = observation;
  const raw = predictor.learner.predict(values);
  const { label, confidence, anomaly } = smoothed(ingest, observation, predictor.answer(device, values, raw));
  const prediction: PredictionMessage = { t: roundTo(firstMs, 100), label, confidence: roundTo(confidence, 10_000) };
  if (anomaly !== undefined) prediction.anomaly = anomaly;
  const input = { label: raw.label, values };
  return [{ type: 'predicted', device: device.name, encoding: device.encoding, prediction, input }];
}

/** The gateway sees few of a quiet device's windows, so the device's own predictions stand in for the rest. */
export function relayPrediction({ plan }: Ingest, { device, report }: Reported): Predicted[] {
  if (report.route !== 'up/prediction' || !profileOf(plan, device.shadow)?.quiet) return [];
  return [{ type: 'predicted', device: device.name, encoding: device.encoding, prediction: report.body }];
}

function smoothed(
  { plan: { smoothing }, windowMs }: Ingest,
  observation: Observation,
  prediction: Prediction,
): Prediction {
  if (smoothing === 1) return prediction;
  const { device, clock, firstMs, lastMs } = observation;
  // Vectors have no length, so only a new clock breaks their run.
  const pauseMaxMs = windowMs || Infinity;
  const { ballot } = device;
  const votes = ballot?.clock === clock && firstMs - ballot.lastMs <= pauseMaxMs ? ballot.votes : [];
  device.ballot = { clock, lastMs, votes };
  return smooth(votes, smoothing, prediction);
}

function roundTo(value: number, parts: number): number {
  return Math.round(value * parts) / parts;
}
