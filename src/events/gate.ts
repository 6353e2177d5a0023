// Whether a new detector should replace the current release.
import { sum } from 'd3-array';
import { CompactionError, fitsBudget, OverBudgetError } from '../compact/budget.ts';
import type { Verdict } from '../compact/gate.ts';
import { detectsEvents, type EventModel } from '../model/detection.ts';
import { BACKGROUND } from '../model/detector.ts';
import { type CompactModel, decodeModel } from '../model/format.ts';
import type { Segment } from '../signal/segment.ts';
import { type EventOrder, type LearnedEvents, learnEvents } from './learn.ts';
import { scanSegment } from './scan.ts';
import { addTallies, f1Of, type Tally } from './scores.ts';

export interface EventJob extends EventOrder {
  current: Uint8Array | null;
  /** The current release has learned from labels that an operator has since edited, or under other settings. */
  outdated?: boolean;
}

/** An event joins releases once it is labelled so often. */
export const EVENT_EXAMPLES_MIN = 3;

/** The classes of event that a release should have. */
export function eventsToRelease(counts: ReadonlyMap<string, number>): string[] {
  return [...counts].flatMap(([label, count]) => (label !== BACKGROUND && count >= EVENT_EXAMPLES_MIN ? label : []));
}

export function whyDetectorDue(
  current: CompactModel | null,
  labels: readonly string[],
  budget: EventJob['budget'],
): string | undefined {
  if (!current?.detector) return 'first model';
  const added = labels.filter((label) => !current.classes.includes(label));
  if (added.length > 0) return `new ${added.length > 1 ? 'events' : 'event'}: ${added.join(', ')}`;
  if (current.classes.length > labels.length + 1) return 'an event is gone';
  return fitsBudget(current, budget) ? undefined : 'the last release is over budget';
}

/** The score is event F1. The same job gives the same verdict. */
export function evaluateDetector(job: EventJob): Verdict {
  const none = { release: null, score: null, currentScore: null, unvalidated: [] };
  const counts = new Map<string, number>();
  for (const { label } of job.segments.flatMap(({ spans }) => spans)) counts.set(label, (counts.get(label) ?? 0) + 1);
  const labels = eventsToRelease(counts);
  if (labels.length === 0) return { ...none, reason: `waiting for ${EVENT_EXAMPLES_MIN} examples of an event` };

  // An event that has to wait is unlabelled so far.
  const segments = job.segments.map((segment) => ({
    ...segment,
    spans: segment.spans.filter(({ label }) => label === BACKGROUND || labels.includes(label)),
  }));
  let learned: LearnedEvents;
  try {
    learned = learnEvents({ ...job, segments, isPartlyLabelled: true });
  } catch (error) {
    if (!(error instanceof CompactionError)) throw error;
    return { ...none, reason: error.message, isOverBudget: error instanceof OverBudgetError };
  }

  const current = job.current && decodeModel(job.current);
  const judge = (model: EventModel): Map<string, Tally> | undefined => {
    const names = job.signal.channels.map(({ name }) => name);
    const places = model.inputs.columns.map(({ name }) => names.indexOf(name));
    if (places.includes(-1) || model.inputs.bank.spec.rate !== job.signal.rate) return undefined;
    const own = (segment: Segment): Segment => ({ ...segment, channels: places.map((at) => segment.channels[at]) });
    return learned.judge((segment) => scanSegment(model, own(segment)));
  };
  const before = current && detectsEvents(current) ? judge(current) : undefined;
  const reason =
    whyDetectorDue(current, labels, job.budget) ??
    (job.outdated
      ? 'the labels or settings were edited'
      : whyBetter(judge(learned.model) as Map<string, Tally>, before));
  const score = f1Of(learned.expected);
  return {
    release: reason ? learned.model : null,
    reason: reason ?? 'no real gain',
    score,
    // The current release has seen most of these events, so its own score here would flatter it.
    currentScore: before ? Math.min(score, f1Of(addTallies([...before.values()]))) : null,
    unvalidated: [],
  };
}

/** Both are judged on all recordings, false alarms included. Each device has one vote, so none can outweigh the rest. */
function whyBetter(candidate: Map<string, Tally>, incumbent: Map<string, Tally> | undefined): string | undefined {
  if (!incumbent) return "the task's inputs changed";
  const errorsOf = ({ misses, falseAlarms }: Tally): number => misses + falseAlarms;
  const votes = sum(candidate, ([device, tally]) =>
    Math.sign(errorsOf(incumbent.get(device) ?? tally) - errorsOf(tally)),
  );
  const [mine, theirs] = [candidate, incumbent].map((tallies) => f1Of(addTallies([...tallies.values()])));
  return mine > theirs && votes >= 0 ? 'fewer misses and false alarms' : undefined;
}
