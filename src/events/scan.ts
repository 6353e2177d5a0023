// Runs a detector along a segment, as a device would.
import type { Decision } from '../model/decision.ts';
import { decideWindow, type EventModel } from '../model/detection.ts';
import {
  createDetectorState,
  type Detector,
  flushDetector,
  type Peak,
  samplesAgo,
  stepDetector,
} from '../model/detector.ts';
import { type LabelledExtent, type Segment, windowAround, windowMiddles } from '../signal/segment.ts';
import type { SignalSpec } from '../signal/spec.ts';

export interface Report extends LabelledExtent {
  confidence: number;
  /** The sample after which it was reported. */
  reportedAt: number;
}

export interface Rules {
  detector: Detector;
  spec: Pick<SignalSpec, 'window' | 'hop'>;
  classes: readonly string[];
}

/** The events in the decisions on a run of windows, of which the first has its middle at `firstMiddle`. */
export function reportsOf(
  { detector, spec, classes }: Rules,
  decisions: readonly Decision[],
  firstMiddle: number,
): Report[] {
  const state = createDetectorState();
  const reports: Report[] = [];
  const note = (peak: Peak | undefined, index: number): void => {
    if (!peak) return;
    const last = firstMiddle + index * spec.hop + (spec.window - 1) / 2;
    const { start, end } = samplesAgo(detector, spec, peak);
    const confidence = Math.floor(peak.evidence / detector.votes) / 255;
    reports.push({
      label: classes[peak.classIndex],
      from: last - start,
      to: last - end + 1,
      confidence,
      reportedAt: last,
    });
  };
  for (const [index, decision] of decisions.entries()) note(stepDetector(detector, state, decision), index);
  note(flushDetector(state), decisions.length - 1);
  return reports;
}

/** The segment has the model's columns as its channels. */
export function decideSegment(model: EventModel, segment: Segment): { decisions: Decision[]; firstMiddle: number } {
  const { spec } = model.inputs.bank;
  const middles = windowMiddles(segment, spec);
  const decisions = middles.map((middle) => decideWindow(model, windowAround(segment, middle, spec.window)));
  return { decisions, firstMiddle: middles[0] };
}

export function scanSegment(model: EventModel, segment: Segment): Report[] {
  const { decisions, firstMiddle } = decideSegment(model, segment);
  return reportsOf({ ...model, spec: model.inputs.bank.spec }, decisions, firstMiddle);
}
