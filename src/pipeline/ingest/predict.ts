// What the gateway says about an observation.
import { calibrated } from '../../compact/calibration.ts';
import { releaseFor } from '../../fleet/releases.ts';
import { guardOf, type Prediction } from '../../model/model.ts';
import { smooth } from '../../model/smoothing.ts';
import type { Encoding } from '../../protocol/encoding.ts';
import type { PredictionMessage } from '../../protocol/messages.ts';
import type { Reported } from './admit.ts';
import { watchInput } from '../training/drift.ts';
import type { Observation } from './observe.ts';
import { isPartial } from '../partial.ts';
import { profileOf } from '../plan.ts';
import { modelOf, runRelease } from '../running.ts';
import type { Task } from '../task.ts';

export interface Predicted {
  type: 'predicted';
  device: string;
  encoding: Encoding;
  prediction: PredictionMessage;
  /** What it was made from, if the gateway made it. */
  values?: Float32Array;
}

export function predict(task: Task, observation: Observation): Predicted[] {
  if (isPartial(task, observation)) return [];
  const { schooling, nowMs } = task;
  const { device, firstMs, values } = observation;
  const raw = schooling.learner.predict(values);
  watchInput(schooling.drift, schooling, { device: device.name, label: raw.label, values }, nowMs);
  const { label, confidence, anomaly } = refine(task, observation, raw);
  const prediction: PredictionMessage = { t: roundTo(firstMs, 100), label, confidence: roundTo(confidence, 10_000) };
  if (anomaly !== undefined) prediction.anomaly = anomaly;
  return [{ type: 'predicted', device: device.name, encoding: device.encoding, prediction, values }];
}

/** The gateway sees few of a quiet device's windows, so the device's own predictions stand in for the rest. */
export function relayPrediction({ plan }: Task, { device, report }: Reported): Predicted[] {
  if (report.route !== 'up/prediction' || !profileOf(plan, device)?.quiet) return [];
  return [{ type: 'predicted', device: device.name, encoding: device.encoding, prediction: report.body }];
}

/** `raw` is what the learner says. */
function refine(task: Task, observation: Observation, raw: Prediction): Prediction {
  const prediction = askRelease(task, observation) ?? calibrate(task, raw);
  const { smoothing } = task.plan;
  if (smoothing === 1) return prediction;
  const { device, clock, firstMs, lastMs } = observation;
  // Vectors have no length, so only a new clock breaks their run.
  const pauseMaxMs = task.windowMs || Infinity;
  const { ballot } = device;
  const votes = ballot?.clock === clock && firstMs - ballot.lastMs <= pauseMaxMs ? ballot.votes : [];
  device.ballot = { clock, lastMs, votes };
  return smooth(votes, smoothing, prediction);
}

/** Only a release can say `unknown`. Where the device's does, the gateway runs it too, and so the two agree. */
function askRelease({ releases, plan }: Task, { device, values }: Observation): Prediction | undefined {
  const release = releaseFor(releases, device);
  return release && guardOf(modelOf(release)) ? runRelease(release, plan.space, values) : undefined;
}

function calibrate({ releases }: Task, { label, confidence }: Prediction): Prediction {
  return { label, confidence: releases.calibration ? calibrated(releases.calibration, confidence) : confidence };
}

function roundTo(value: number, parts: number): number {
  return Math.round(value * parts) / parts;
}
