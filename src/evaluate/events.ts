// Cross-validates a detector. Each fold's window, features and threshold come from the other folds alone.
import { group, median, min, range, sort, sum } from 'd3-array';
import { type EventOrder, learnEvents } from '../events/learn.ts';
import { decideSegment, type Report, reportsOf } from '../events/scan.ts';
import { addTallies, f1Of, matchReports, type Tally, tallyOf } from '../events/scores.ts';
import { thresholdsFor } from '../events/threshold.ts';
import type { Decision } from '../model/decision.ts';
import type { EventModel } from '../model/detection.ts';
import { BACKGROUND } from '../model/detector.ts';
import { type Extent, type LabelledExtent, lengthOf, middleOf, type Segment, sliceOf } from '../signal/segment.ts';
import { EvaluationError } from './splits.ts';

export interface EventScores extends Tally {
  f1: number;
  falseAlarmsPerHour: number;
}

export interface EventEvaluation extends EventScores {
  hours: number;
  folding: { folds: number; by: 'device' | 'run'; seed: number };
  /** The median time from the end of a label to the report. Null without a hit. */
  delaySeconds: number | null;
  classes: (EventScores & { label: string })[];
  /** What every threshold would have given, from 0 to 1. */
  curve: (EventScores & { threshold: number })[];
}

/** A part of a segment that stays in one fold. */
export interface Piece extends Extent {
  segment: Segment;
}

interface Folding {
  folds: number;
  /** By default `device`, where there are enough. */
  by?: 'device' | 'run';
  learn?: typeof learnEvents;
}

/** The decisions on the windows of one segment, and the pieces of it that are tested. */
interface Scanned {
  pieces: Piece[];
  decisions: Decision[];
  firstMiddle: number;
}

interface Outcome {
  truths: LabelledExtent[];
  reports: Report[];
  matches: (LabelledExtent | undefined)[];
}

export function evaluateEvents(
  order: EventOrder,
  { folds: wanted, by: given, learn = learnEvents }: Folding,
  onProgress?: (share: number) => void,
): EventEvaluation {
  const { segments, seed } = order;
  const devices = group(segments, ({ device }) => device);
  const by = given ?? (devices.size >= wanted ? 'device' : 'run');
  const units = by === 'device' ? [...devices.values()].map((own) => own.map(wholeOf)) : runsOf(segments, wanted);
  const folds = Math.min(wanted, units.length);
  if (folds < 2) throw new EvaluationError('there is only one group, so none can be held out. Give --split run');
  // Dealing them in the order of their labels spreads each class over the folds.
  const dealt = sort(units, (pieces) => pieces.flatMap(truthsIn)[0]?.label ?? '');

  const tested = range(folds).map((fold) => {
    const taught = dealt.filter((_, at) => at % folds !== fold).flat();
    const slices = joined(taught).map((piece) => sliceOf(piece.segment, piece));
    const { model } = learn({ ...order, segments: slices }, (share) => onProgress?.((fold + share) / folds));
    const scanned = scan(model, dealt.filter((_, at) => at % folds === fold).flat());
    return { model, outcomes: outcomesOf(model, scanned), tallies: tallyDecisions(model, scanned) };
  });
  const hours = sum(segments, lengthOf) / order.signal.rate / 3600;
  const { votes } = tested[0].model.detector;
  return {
    ...summarise(
      tested.flatMap(({ outcomes }) => outcomes),
      hours,
      order.signal.rate,
    ),
    folding: { folds, by, seed },
    curve: thresholdsFor(votes).map((threshold, at) => ({
      threshold: threshold / (255 * votes),
      ...scoresOf(addTallies(tested.map(({ tallies }) => tallies[at])), hours),
    })),
  };
}

/** How a finished detector does on segments that have all of a task's channels. */
export function scoreDetector(model: EventModel, pieces: readonly Piece[]): Omit<EventEvaluation, 'folding' | 'curve'> {
  const { rate } = model.inputs.bank.spec;
  return summarise(
    outcomesOf(model, scan(model, pieces)),
    sum(pieces, ({ from, to }) => to - from) / rate / 3600,
    rate,
  );
}

export function wholeOf(segment: Segment): Piece {
  return { segment, from: 0, to: lengthOf(segment) };
}

/** What each of the thresholds would give. */
export function tallyDecisions(model: EventModel, scanned: readonly Scanned[]): Tally[] {
  return thresholdsFor(model.detector.votes).map((threshold) =>
    tallyOutcomes(outcomesOf({ ...model, detector: { ...model.detector, threshold } }, scanned)),
  );
}

/** The detector runs along whole segments, so that the ends of a piece cost it no event. */
function scan(model: EventModel, pieces: readonly Piece[]): Scanned[] {
  return [...group(pieces, ({ segment }) => segment)].map(([segment, own]) => {
    const channels = model.inputs.columns.map(({ index }) => segment.channels[index]);
    return { pieces: own, ...decideSegment(model, { ...segment, channels }) };
  });
}

function outcomesOf(model: EventModel, scanned: readonly Scanned[]): Outcome[] {
  const { spec } = model.inputs.bank;
  return scanned.map(({ pieces, decisions, firstMiddle }) => {
    const reports = reportsOf({ ...model, spec }, decisions, firstMiddle);
    const matches = matchReports(reports, truthsIn(wholeOf(pieces[0].segment)), spec.rate);
    const isTested = (_: unknown, at: number): boolean =>
      pieces.some((piece) => contains(piece, matches[at] ?? reports[at]));
    return { truths: pieces.flatMap(truthsIn), reports: reports.filter(isTested), matches: matches.filter(isTested) };
  });
}

function summarise(outcomes: Outcome[], hours: number, rate: number): Omit<EventEvaluation, 'folding' | 'curve'> {
  const delays = outcomes.flatMap(({ reports, matches }) =>
    matches.flatMap((truth, at) => (truth ? (reports[at].reportedAt + 1 - truth.to) / rate : [])),
  );
  const labels = new Set(outcomes.flatMap(({ truths }) => truths.map(({ label }) => label)));
  return {
    ...scoresOf(tallyOutcomes(outcomes), hours),
    hours,
    delaySeconds: median(delays) ?? null,
    classes: sort(labels).map((label) => ({ label, ...scoresOf(tallyOutcomes(outcomes, label), hours) })),
  };
}

function tallyOutcomes(outcomes: Outcome[], only?: string): Tally {
  const counts = ({ label }: LabelledExtent): boolean => only === undefined || label === only;
  return addTallies(
    outcomes.map(({ truths, reports, matches }) =>
      tallyOf(
        matches.filter((_, at) => counts(reports[at])),
        truths.filter(counts).length,
      ),
    ),
  );
}

function scoresOf(tally: Tally, hours: number): EventScores {
  return { ...tally, f1: f1Of(tally), falseAlarmsPerHour: tally.falseAlarms / hours };
}

/** Cuts halfway between events, into runs that are short enough for every fold to get some of the rarest class. */
function runsOf(segments: readonly Segment[], folds: number): Piece[][] {
  const events = segments.map((segment) => truthsIn(wholeOf(segment)));
  const rarest = min(group(events.flat(), ({ label }) => label).values(), ({ length }) => length) ?? 0;
  const eventsEach = Math.max(1, Math.floor(rarest / folds));
  return segments.flatMap((segment, at) => {
    const own = events[at];
    const cuts = range(eventsEach, own.length, eventsEach).map((next) => (own[next - 1].to + own[next].from) >> 1);
    return [0, ...cuts].map((from, place) => [{ segment, from, to: cuts[place] ?? lengthOf(segment) }]);
  });
}

/** Pieces that touch become one. */
function joined(pieces: readonly Piece[]): Piece[] {
  return [...group(pieces, ({ segment }) => segment).values()].flatMap((own) => {
    const whole: Piece[] = [];
    for (const piece of sort(own, ({ from }) => from)) {
      const last = whole.at(-1);
      if (last?.to === piece.from) last.to = piece.to;
      else whole.push({ ...piece });
    }
    return whole;
  });
}

function truthsIn(piece: Piece): LabelledExtent[] {
  return piece.segment.spans.filter((span) => span.label !== BACKGROUND && contains(piece, span));
}

/** A report may reach past the ends of its segment. */
function contains({ segment, from, to }: Piece, extent: Extent): boolean {
  const middle = Math.max(0, Math.min(lengthOf(segment) - 1, middleOf(extent)));
  return from <= middle && middle < to;
}
