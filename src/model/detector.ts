// From a class for every window to one report for each event. It works in integers, so every device reports the same.
import type { SignalSpec } from '../signal/spec.ts';
import type { Decision } from './decision.ts';

/** The last class of a model that detects events, and the label that says that nothing happened. */
export const BACKGROUND = 'background';
export const VOTES_MAX = 8;
export const HOPS_MAX = 255;

export interface Detector {
  /** A window's evidence is the sum of the confidences, in 255ths, that so many latest windows have in its class. */
  votes: number;
  /** The least evidence for an event. */
  threshold: number;
  /** A peak of evidence is reported once so many windows have not bettered it. */
  wait: number;
  /** For each class but the background: how many hops its events last. No other event peaks so soon after one. */
  lengths: Uint8Array;
  /** For each column: the range of a window's samples up to which it is at rest. Empty if events can be as still as that. */
  rest: Float32Array;
}

/** What a detector remembers of one device's windows. Plain data, so that a checkpoint can hold it. */
export interface DetectorState {
  /** The latest windows, oldest first. */
  votes: { classIndex: number; level: number }[];
  peak: Peak | null;
  /** The class of the latest peak, until a window has another class. One long run is one event. */
  running: number | null;
  /** How many of the coming windows still belong to the event that was reported last. */
  refractory: number;
}

export interface Peak {
  classIndex: number;
  evidence: number;
  /** How many windows have come since. */
  age: number;
}

export interface DetectedEvent {
  /** When it began and ended. */
  t: number;
  end: number;
  label: string;
  confidence: number;
}

export function createDetectorState(): DetectorState {
  return { votes: [], peak: null, running: null, refractory: 0 };
}

/** Takes the next window's decision, and gives a peak that has become an event. */
export function stepDetector(
  detector: Detector,
  state: DetectorState,
  { classIndex, confidence }: Decision,
): Peak | undefined {
  const { votes, peak } = state;
  if (votes.push({ classIndex, level: Math.round(255 * confidence) }) > detector.votes) votes.shift();
  if (classIndex !== state.running) state.running = null;
  if (peak) peak.age++;

  if (state.refractory > 0) state.refractory--;
  else if (classIndex < detector.lengths.length && (peak || state.running === null)) {
    const evidence = votes.reduce((sum, vote) => sum + (vote.classIndex === classIndex ? vote.level : 0), 0);
    if (evidence >= detector.threshold && evidence > (peak?.evidence ?? 0)) {
      state.peak = { classIndex, evidence, age: 0 };
      state.running = classIndex;
    }
  }

  return state.peak && state.peak.age >= detector.wait ? takePeak(detector, state) : undefined;
}

/** Gives the peak without waiting any longer. If the same run of windows goes on, it is not reported again. */
export function takePeak({ lengths }: Detector, state: DetectorState): Peak | undefined {
  const { peak } = state;
  if (!peak) return undefined;
  state.peak = null;
  state.refractory = Math.max(0, lengths[peak.classIndex] - peak.age);
  return peak;
}

/** At a gap or at the end of the samples: gives the peak that was waiting, and starts afresh. */
export function flushDetector(state: DetectorState): Peak | undefined {
  const { peak } = state;
  Object.assign(state, createDetectorState());
  return peak ?? undefined;
}

/** Such a window is background, and needs no features. Missing samples do not count. */
export function isAtRest({ rest }: Pick<Detector, 'rest'>, channels: readonly Float32Array[]): boolean {
  return rest.length > 0 && channels.every((samples, column) => !(rangeOf(samples) > rest[column]));
}

export function restingDecision({ lengths }: Detector): Decision {
  return { classIndex: lengths.length, confidence: 1 };
}

/** In float32, as on a chip. Without a sample it is −∞. */
export function rangeOf(samples: Float32Array): number {
  let [least, most] = [Infinity, -Infinity];
  for (let at = 0; at < samples.length; at++) {
    if (samples[at] < least) least = samples[at];
    if (samples[at] > most) most = samples[at];
  }
  return Math.fround(most - least);
}

/** How many samples before the last one of the latest window an event began and ended. Its middle is that of its votes. */
export function samplesAgo(
  { votes, lengths }: Detector,
  { window, hop }: Pick<SignalSpec, 'window' | 'hop'>,
  { classIndex, age }: Peak,
): { start: number; end: number } {
  const twiceMiddle = window - 1 + (2 * age + votes - 1) * hop;
  const length = lengths[classIndex] * hop;
  return { start: (twiceMiddle + length) >> 1, end: Math.max(0, twiceMiddle - length) >> 1 };
}

/** `lastMs` is the time of the last sample of the latest window. */
export function eventOf(
  { detector, spec, classes }: { detector: Detector; spec: SignalSpec; classes: readonly string[] },
  peak: Peak,
  lastMs: number,
): DetectedEvent {
  const { start, end } = samplesAgo(detector, spec, peak);
  return {
    t: lastMs - (1000 * start) / spec.rate,
    end: lastMs - (1000 * end) / spec.rate,
    label: classes[peak.classIndex],
    confidence: Math.floor(peak.evidence / detector.votes) / 255,
  };
}
