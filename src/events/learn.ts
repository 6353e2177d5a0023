// From segments with labelled events to a model that detects them. docs/method.md#events explains the steps.
import { group, quantile, range, sum } from 'd3-array';
import {
  allowedFeatures,
  type Budget,
  bytesMaxOf,
  CompactionError,
  featuresWantedOf,
  OverBudgetError,
} from '../compact/budget.ts';
import { withExactRanges } from '../compact/quantise.ts';
import { measureClassScaling } from '../learn/class-scaling.ts';
import { createRandom } from '../learn/random.ts';
import { spaced } from '../learn/scaling.ts';
import { meanAndDeviation, pick } from '../learn/vectors.ts';
import type { Decision } from '../model/decision.ts';
import type { EventModel } from '../model/detection.ts';
import { BACKGROUND, HOPS_MAX, restingDecision } from '../model/detector.ts';
import { budgetedBytes, CLASSES_MAX, type Envelope } from '../model/format.ts';
import { bankSpace, selectInputs } from '../model/inputs.ts';
import { classifyLevels, quantiseFeatures } from '../model/projection.ts';
import { buildBank } from '../signal/bank.ts';
import { lengthOf, middleOf, type Segment } from '../signal/segment.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { type FittedClassifier, fitClassifier, scoresOf, type Terms } from './classifier.ts';
import { type LocatedEvent, locateEvents } from './locate.ts';
import { type Report, reportsOf } from './scan.ts';
import { addTallies, distanceTo, matchReports, type Tally, tallyOf } from './scores.ts';
import { thinSegments } from './thin.ts';
import { chooseThreshold, type OperatingPoint, thresholdsFor } from './threshold.ts';
import { lengthsByClass, windowFor } from './window.ts';
import { cutEventWindows, FOLDS, restingRanges, type Sample, type Scan, type ScannedWindow } from './windows.ts';

export interface EventOrder {
  segments: readonly Segment[];
  /** Without a window or a hop, they follow the events. */
  signal: Omit<SignalSpec, 'window' | 'hop'> & Partial<SignalSpec>;
  budget: Budget;
  envelope: Envelope;
  seed: number;
  /** Without it the threshold is the one with the best F1. */
  falseAlarmsPerHour?: number;
  /** Unlabelled samples may hold events too, as a gateway's do. Those that look like one are then no background. */
  isPartlyLabelled?: boolean;
}

export interface LearnedEvents {
  model: EventModel;
  events: LocatedEvent[];
  /** How long the samples last that it was learned from. */
  hours: number;
  /** How classifiers did on the events and the background that they had not seen: at each threshold, and at the model's. */
  curve: OperatingPoint[];
  expected: OperatingPoint;
  /** Scores any detector's reports on those samples, by device. */
  judge(reportsIn: (segment: Segment) => Report[]): Map<string, Tally>;
}

export const EVENTS_PER_CLASS_MIN = 2;
const [VOTES, WAIT] = [3, 2];
/** Of the features of all scanned windows: 100 MB. */
const VALUES_MAX = 25_000_000;
/** An unlabelled window resembles a class within this many times the squared distance that holds most of its copies. */
const RESEMBLANCE = 2;
const UNSUPPORTED = ['within', 'maxCost', 'reject', 'minConfidence', 'personal'] as const;

/** Throws for a setting that a detector has no use for. */
export function checkEventBudget(budget: Budget): void {
  const key = UNSUPPORTED.find((each) => budget[each] !== undefined && budget[each] !== false);
  if (key) throw new CompactionError(`${key} does not apply to events: their budget is features, bytes and channels`);
}

/** Throws a `CompactionError` when the events are too few or nothing fits. The same order gives the same model. */
export function learnEvents(order: EventOrder, onProgress?: (share: number) => void): LearnedEvents {
  const { signal, envelope, seed, falseAlarmsPerHour = Infinity } = order;
  const budget: Budget = { ...order.budget, format: 2 };
  checkEventBudget(budget);
  const located = locateEvents(order.segments, signal.rate);
  const labels = labelsOf(located);
  const classes = [...labels, BACKGROUND];
  const bank = buildBank({ ...signal, ...windowFor(located, signal), format: 2 });
  const { spec } = bank;
  const space = bankSpace(bank);
  const { segments, events } = thinSegments(order.segments, located, spec, VALUES_MAX / bank.features.length);

  const random = createRandom(seed, 'events');
  const { positives, nearMisses, scans } = cutEventWindows(bank, segments, events, random);
  const scanned = scans.flatMap(({ windows }) => windows);
  const copies = labels.map((label) => positives.filter(({ event }) => event.label === label));
  const clear = [...nearMisses, ...scanned.filter(({ background }) => background)];
  if (clear.length < FOLDS * labels.length)
    throw new CompactionError('there is too little background: record some time between the events');
  const terms: Terms = {
    scaling: withExactRanges(measureClassScaling([...copies, clear].map((samples) => valuesOf(samples)))),
    candidates: allowedFeatures(space, budget),
    countMax: featuresWantedOf(budget, 2, classes.length),
    fits: (fitted) => budgetedBytes(modelOf(fitted, 255 * VOTES)) <= bytesMaxOf(budget),
    random,
  };
  const unlabelled = scanned.filter(({ background }) => background === 'unlabelled');
  const doubtful = new Set(order.isPartlyLabelled ? copies.flatMap((own) => resembling(unlabelled, own, terms)) : []);
  const lengths = lengthsByClass(events);

  function modelOf({ features, classifier }: FittedClassifier, threshold: number): EventModel {
    const inputs = selectInputs(space, features) as EventModel['inputs'];
    const columns = inputs.columns.map(({ index }) => index);
    const detector = {
      votes: VOTES,
      threshold,
      wait: WAIT,
      lengths: Uint8Array.from(labels, (label) =>
        Math.max(1, Math.min(HOPS_MAX, Math.round((lengths.get(label) as number) / spec.hop))),
      ),
      rest: restingRanges(spaced(events, 200), spec.window, columns),
    };
    return { format: 2, envelope, inputs, classes, classifier, detector };
  }

  // The last fit holds nothing out.
  const fits = range(FOLDS + 1).map((heldOut) => {
    const kept = (samples: Iterable<Sample>): Float32Array[] => {
      const all = [...samples];
      return valuesOf(all.filter(({ fold }) => fold !== heldOut));
    };
    const background = kept(clear.filter((sample) => !doubtful.has(sample)));
    const examples = {
      positives: copies.map(kept),
      background: background.length > 0 ? background : valuesOf(clear),
      stated: kept(scanned.filter((window) => window.background === 'stated')),
      doubtful: kept(doubtful),
    };
    const fitted = fitClassifier(examples, terms);
    if (!fitted) throw new OverBudgetError(`no detector of these events fits ${bytesMaxOf(budget)} bytes`);
    onProgress?.((heldOut + 1) / (FOLDS + 1));
    return { ...fitted, model: modelOf(fitted, 1) };
  });
  const final = fits[FOLDS];

  const excused = new Map(
    scans.map((scan) => [scan, scan.windows.filter(({ values }) => final.unlabelledEvents.has(values))]),
  );
  const score = (scan: Scan, reports: Report[]): Tally => {
    const truths = scan.events.map(({ label, labelled }) => ({ label, ...labelled }));
    const isExcused = (report: Report): boolean =>
      (excused.get(scan) ?? []).some(({ middle }) => Math.abs(middle - middleOf(report)) <= spec.window / 2) &&
      truths.every((truth) => distanceTo(truth, middleOf(report)) > 0);
    const matches = matchReports(reports, truths, spec.rate).filter((match, at) => match || !isExcused(reports[at]));
    return tallyOf(matches, truths.length);
  };
  const decisions = scans.map(({ windows }) => windows.map((window) => decideScanned(fits[window.fold], window)));
  const curve = thresholdsFor(VOTES).map((threshold) => {
    const rules = { detector: { ...final.model.detector, threshold }, spec, classes };
    const tallies = scans.map((scan, at) => score(scan, reportsOf(rules, decisions[at], scan.windows[0].middle)));
    return { threshold, ...addTallies(tallies) };
  });
  const hours = sum(segments, lengthOf) / spec.rate / 3600;
  const expected = chooseThreshold(curve, Math.floor(falseAlarmsPerHour * hours));

  return {
    model: modelOf(final, expected.threshold),
    events,
    hours,
    curve,
    expected,
    judge: (reportsIn) =>
      new Map(
        [...group(scans, ({ segment }) => segment.device)].map(([device, own]) => [
          device,
          addTallies(own.map((scan) => score(scan, reportsIn(scan.segment)))),
        ]),
      ),
  };
}

function labelsOf(events: readonly LocatedEvent[]): string[] {
  const byClass = group(events, ({ label }) => label);
  if (byClass.size === 0) throw new CompactionError('no event is labelled');
  if (byClass.size >= CLASSES_MAX) throw new CompactionError(`there are over ${CLASSES_MAX - 1} classes of event`);
  for (const [label, { length }] of byClass) {
    if (length < EVENTS_PER_CLASS_MIN)
      throw new CompactionError(`"${label}" is labelled only once. Check its spelling, or record more of it`);
  }
  return [...byClass.keys()];
}

function valuesOf(samples: readonly Sample[]): Float32Array[] {
  return samples.map(({ values }) => values);
}

/** The windows that lie about as near to a class's mean as its copies do, in units of the copies' spread. */
function resembling(windows: readonly Sample[], copies: readonly Sample[], { scaling, candidates }: Terms): Sample[] {
  const own = copies.map(({ values }) => scoresOf(values, scaling, candidates));
  const { mean, deviation } = meanAndDeviation(own);
  const distanceOf = (scores: Float32Array): number =>
    scores.reduce((total, score, at) => total + (score - mean[at]) ** 2 / (deviation[at] ** 2 + 0.1), 0);
  const reach = RESEMBLANCE * (quantile(own, 0.9, distanceOf) as number);
  return windows.filter(({ values }) => distanceOf(scoresOf(values, scaling, candidates)) <= reach);
}

/** As `decideWindow`, from the features and the ranges that are at hand. */
function decideScanned(
  { features, model }: FittedClassifier & { model: EventModel },
  { values, ranges }: ScannedWindow,
): Decision {
  const { detector, classifier, inputs } = model;
  const { rest } = detector;
  if (rest.length > 0 && inputs.columns.every(({ index }, at) => !(ranges[index] > rest[at])))
    return restingDecision(detector);
  return classifyLevels(classifier, quantiseFeatures(classifier, pick(values, features)));
}
