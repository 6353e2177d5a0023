// Decides whether a profile gets a new release.

import { greatest, sum } from 'd3-array';
import type { FittedMixture } from '../dissimilarity/mixture.ts';
import type { Example } from '../learn/learner.ts';
import type { DistanceCache } from '../learn/mixture/fit.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import type { Calibration } from '../model/decision.ts';
import { type CompactModel, decodeModel } from '../model/format.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { type Admitted, admitExamples, CLASS_EXAMPLES_MIN, hasEnough, type Withheld } from './admission.ts';
import { type Budget, CompactionError, fitsBudget, OverBudgetError } from './budget.ts';
import { calibrateLearner } from './calibration.ts';
import { type AnyCompactor, CandidateBuilder } from './candidates.ts';
import type { Candidate, Order } from './compactor.ts';
import { spendingOf } from './costs.ts';
import { classesCutShort } from './cut-short.ts';
import { byDevice } from './fleet.ts';
import { guardsAsAsked } from './guard.ts';
import { whyGuardsBetter, withNovelty } from './guard-gate.ts';
import { absorbGuesses } from './guesses.ts';
import { locateFeatures, type Metrics, metricsOf, type ValidationSet, validationSetOf } from './metrics.ts';
import { absorbPartial, isAllPartial } from './partial.ts';

export interface Job extends Order {
  heldOut: Example[];
  /** Examples that hold the current release's features and few others, which the learner has not seen. */
  partial?: Example[];
  /** Windows without a label, which the learner is to guess at. */
  unlabelled?: Omit<Example, 'id' | 'label'>[];
  /** The bytes of the profile's current release. */
  current: Uint8Array | null;
  /** An operator has edited the examples since that release, so it is replaced whatever it scores. */
  outdated?: boolean;
  admitted?: Admitted;
  /** The first id among the examples that the last evaluation had not seen. */
  unseenFrom?: number;
  /** The same for the evaluation that made the current release. */
  unreleasedFrom?: number;
}

export interface Verdict {
  release: CompactModel | null;
  /** A few words for the status topic. */
  reason: string;
  /** The mean per-class recall of the candidate and of the current release, where there is one to score. */
  score: number | null;
  currentScore: number | null;
  /** What a device that has taught nothing can expect of the candidate. Only with three or more that have. */
  newDeviceScore?: number;
  /** Classes that have no held-out examples yet, and were scored on those that they were trained on. */
  unvalidated: string[];
  /** Examples that were left out as mislabelled. */
  disputed?: number;
  /** The device that has sent most of them. */
  disputedDevice?: string;
  withheld?: Withheld;
  /** There is no candidate, since none fits the budget's bytes. */
  isOverBudget?: boolean;
  /** For a median or relational learner, which is fitted here and nowhere else. */
  fitted?: FittedMixture;
  /** For the learner's own predictions. */
  calibration?: Calibration;
}

interface Evaluated extends Metrics, Candidate {
  features: number[];
  /** Most classes were scored on the examples that they were trained on. */
  isUntested: boolean;
}

/** The gain that is worth a release, and the gain over a refit that is worth other features. */
const RELEASE_GAIN = 0.001;
const FEATURE_CHANGE_GAIN = 0.003;
/** A gain must also exceed what this many examples, answered by luck, would make. */
const LUCKY_EXAMPLES = 3;
const LEANER_SHARE = 0.6;

/** Whether a release is due whatever it would gain. `classCounts` are the examples taught of each class. */
export function needsRelease(
  current: CompactModel | null,
  classCounts: ReadonlyMap<string, number>,
  budget: Budget,
): boolean {
  const labels = [...classCounts]
    .filter(([label, count]) => hasEnough(label, count, current?.classes ?? []))
    .map(([label]) => label);
  return labels.length >= 2 && whyDue(current, labels, budget) !== undefined;
}

/** Compacts the learner and compares the result with the current release. The same job gives the same verdict. */
export function evaluateCandidate(given: Job, cache?: DistanceCache): Verdict {
  const whole = absorbGuesses(absorbPartial(given), CLASS_EXAMPLES_MIN);
  const current = whole.current && decodeModel(whole.current);
  const {
    classes: members,
    withheld,
    usualShare,
    ...admitted
  } = admitExamples({ ...whole, released: current?.classes ?? [] });
  const job = { ...whole, ...admitted, budget: withNovelty(whole, members) };
  const isNovelty = members.length === 1 && job.budget.reject !== undefined;
  if (members.length < 2 && !isNovelty) {
    const reason = `waiting for two classes with ${CLASS_EXAMPLES_MIN} examples each`;
    return { release: null, reason, score: null, currentScore: null, unvalidated: [], withheld };
  }

  const builder = new CandidateBuilder({ ...job, classes: members, cache });
  const { classes } = builder;
  const validationSet = validationSetOf(classes, builder.heldOut);
  const { unvalidated } = validationSet;
  const evaluate: Evaluate = (unscored) => unscored && scoreCandidate(unscored, job.space, validationSet);
  const incumbent = current ? evaluate({ model: current }) : undefined;
  const currentScore = incumbent ? scoreOf(incumbent) : null;
  // Features that were chosen for another purpose are not worth keeping.
  const isAlike = current && guardsAsAsked(current, job.budget) && isNovelty === (current.classes.length === 1);
  const labels = classes.map(({ label }) => label);
  const due = whyDue(current, labels, job.budget) ?? (job.outdated ? 'the examples were edited' : undefined);
  // Another try on the same examples could win only by luck.
  if (incumbent && !due && hasOnlyWithheldNews(job, members, withheld)) {
    return { release: null, reason: 'all new examples are withheld', score: null, currentScore, unvalidated, withheld };
  }
  let candidate: Evaluated;
  let fitted: FittedMixture | undefined;
  try {
    const compactor = builder.compactorFor(job.budget);
    const hasPartialClass = classes.some(isAllPartial);
    // The learner has never seen such a class, and cannot predict from it.
    if ('full' in compactor && job.learner.kind !== 'mixture' && !hasPartialClass) fitted = compactor.full();
    // On any other features such a class is all holes, and would be told apart by those.
    const kept = incumbent && hasPartialClass ? evaluate(compactor.keep(incumbent.features)) : undefined;
    candidate = kept ?? chooseCandidate(compactor, isAlike ? incumbent : undefined, evaluate, job.budget);
  } catch (error) {
    if (!(error instanceof CompactionError)) throw error;
    return {
      release: null,
      reason: error.message,
      score: null,
      currentScore,
      unvalidated,
      fitted,
      withheld,
      isOverBudget: error instanceof OverBudgetError,
    };
  }

  const cutShort = unvalidated.length > 0 ? classesCutShort(classes, job.unreleasedFrom) : [];
  const untested = cutShort.filter((label) => unvalidated.includes(label));
  const reason = due ?? whyBetter(candidate, incumbent, job.budget) ?? whyBetterTaught(candidate, incumbent, untested);
  const release = reason ? candidate.model : null;
  const calibration = isNovelty ? undefined : calibrateLearner(given.learner, job.heldOut, fitted);
  const score = scoreOf(candidate);
  const facts = {
    unvalidated,
    withheld,
    disputed: builder.disputed.length,
    disputedDevice: greatest(byDevice(builder.disputed), ({ length }) => length)?.[0].device,
    // A new device may be as unlike the rest as those that were set aside.
    newDeviceScore: candidate.newDeviceScore && candidate.newDeviceScore * usualShare,
  };
  return { release, reason: reason ?? 'no real gain', score, currentScore, ...facts, fitted, calibration };
}

function hasOnlyWithheldNews(
  { heldOut, partial = [], unseenFrom = 0 }: Job,
  members: ClassSample[],
  withheld: Withheld,
): boolean {
  if (withheld.classes.length + withheld.devices.length === 0 || partial.length > 0) return false;
  return members.every(({ label, examples }) =>
    [...examples, ...heldOut.filter((held) => held.label === label)].every(({ id }) => id < unseenFrom),
  );
}

/** A model of one class can only go wrong by raising an alarm. */
function scoreOf({ model, recall, alarms, exampleCount }: Evaluated): number {
  return model.classes.length === 1 ? recall * (1 - alarms / exampleCount) : recall;
}

function whyDue(current: CompactModel | null, labels: string[], budget: Budget): string | undefined {
  if (!current) return 'first model';
  const added = labels.filter((label) => !current.classes.includes(label));
  if (added.length > 0) return `new ${added.length > 1 ? 'classes' : 'class'}: ${added.join(', ')}`;
  if (current.classes.length > labels.length) return 'a class is gone';
  if (!guardsAsAsked(current, budget)) return 'the reject settings changed';
  if (current.format !== (budget.format ?? current.format)) return `the devices read format ${budget.format}`;
  return fitsBudget(current, budget) ? undefined : 'the last release is over budget';
}

function whyBetter(candidate: Evaluated, incumbent: Evaluated | undefined, budget: Budget): string | undefined {
  if (!incumbent) return "the task's inputs changed";
  if (isLeaner(candidate, incumbent, budget)) return 'as good with less';
  if (beats(candidate, incumbent, RELEASE_GAIN)) return 'better on held-out examples';
  return whyGuardsBetter(candidate, incumbent, budget);
}

/** Any model fits the first few examples of a class, so where none are held out, no score shows that it needs the rest. */
function whyBetterTaught(
  candidate: Evaluated,
  incumbent: Evaluated | undefined,
  cutShort: string[],
): string | undefined {
  const isNoWorse = incumbent && candidate.recall >= incumbent.recall;
  return isNoWorse && cutShort.length > 0 ? `more examples of ${cutShort.join(', ')}` : undefined;
}

/**
 * Recall moves in jumps on a few examples, so the gain averages its rise with the fall of the smooth loss. Margins, and so
 * that loss, depend on a model's shape, and say nothing between two shapes.
 */
function beats(challenger: Evaluated, incumbent: Evaluated, gainMin: number): boolean {
  const rise = challenger.recall - incumbent.recall;
  const luck = LUCKY_EXAMPLES / challenger.exampleCount;
  const fall = shapeOf(challenger.model) === shapeOf(incumbent.model) ? incumbent.loss - challenger.loss : rise;
  // One device that sends much must not outvote the rest.
  const votes = sum(challenger.hitsByDevice, ([device, hits]) =>
    Math.sign(hits - (incumbent.hitsByDevice.get(device) ?? 0)),
  );
  return rise >= 0 && votes >= 0 && (rise - luck + fall) / 2 >= gainMin;
}

function shapeOf({ classifier }: CompactModel): string {
  return classifier.kind === 'mixture'
    ? 'mixture'
    : [classifier.rank, classifier.rowScales.length, classifier.prototypes.length].join();
}

/** Under a budget that asks for the least that is good enough, needing clearly less is a gain too. */
function isLeaner(challenger: Evaluated, incumbent: Evaluated, { within, costs = {} }: Budget): boolean {
  if (within === undefined || challenger.recall < incumbent.recall - within / 100) return false;
  const saving = spendingOf(incumbent.model.inputs, costs).total - spendingOf(challenger.model.inputs, costs).total;
  return saving > 0 || (saving === 0 && challenger.features.length <= LEANER_SHARE * incumbent.features.length);
}

type Evaluate = (candidate: Candidate | undefined) => Evaluated | undefined;

/** Undefined when the task no longer has the model's features. */
function scoreCandidate(
  candidate: Candidate,
  space: FeatureSpace,
  { examples, unvalidated }: ValidationSet,
): Evaluated | undefined {
  const features = locateFeatures(candidate.model, space);
  const isUntested = unvalidated.length > examples.length / 2;
  return features && { ...candidate, features, isUntested, ...metricsOf(candidate.model, features, examples) };
}

/** A fresh selection if it pays for the change, or else a refit on the features that devices already compute. */
function chooseCandidate(
  compactor: AnyCompactor,
  incumbent: Evaluated | undefined,
  evaluate: Evaluate,
  budget: Budget,
): Evaluated {
  const fresh = evaluate(compactor.select()) as Evaluated;
  if (!incumbent || fresh.features.join() === incumbent.features.join() || isLeaner(fresh, incumbent, budget))
    return fresh;
  // Almost any features fit a few training examples, so these cannot defend those that were chosen on fewer still.
  if (fresh.isUntested) return fresh;
  // Features that were chosen without a class may tell it apart on its first examples, and on no others.
  if (fresh.model.classes.some((label) => !incumbent.model.classes.includes(label))) return fresh;
  const steady = evaluate(compactor.keep(incumbent.features));
  // Only the fresh selection was validated together with its choice of features.
  return !steady || beats(fresh, steady, FEATURE_CHANGE_GAIN)
    ? fresh
    : { ...steady, newDeviceScore: fresh.newDeviceScore };
}
