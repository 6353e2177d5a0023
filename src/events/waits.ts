// Learns from labelled recordings how long a prediction has to last to be a change of state. See docs/method.md#states.
import { max, quantile } from 'd3-array';
import { evaluateCandidate, type Job, type Verdict } from '../compact/gate.ts';
import type { DistanceCache } from '../learn/mixture/fit.ts';
import { type CompactModel, decodeModel, encodeModel } from '../model/format.ts';
import { classify } from '../model/model.ts';
import { advanceState, createStateMachine, WAIT_MAX_MS, type Waits } from '../model/states.ts';
import { computeFeatures } from '../signal/features.ts';
import { type LabelledExtent, type Segment, windowAround } from '../signal/segment.ts';

export interface StatesJob extends Job {
  segments: Segment[];
  minSeconds?: number;
}

/** A stretch in which one state was predicted while another was labelled. */
interface Pause {
  labelled: string;
  predicted: string;
  ms: number;
}

/** The next pause may be so much longer than any so far. */
const MARGIN = 1.2;
/** Without any pause, a change lasts so many hops. */
const HOPS_MIN = 2;
/** Without recordings of raw samples, it lasts this long. */
const UNMEASURED_MS = 5000;
/** A wait takes at most this share of a short visit to the state, which would otherwise go unreported. */
const VISIT = { share: 0.7, quantile: 0.25 };
/** The most bytes that one class's waits take in a model, and those around them. */
const WAIT_BYTES = { each: 10, fixed: 10 };
/** Waits that differ from the release's by this factor are worth a release. */
const NEWS_FACTOR = 1.25;

/** The gate's verdict, with waits in the model. New waits alone are a reason for a release. */
export function evaluateStates(job: StatesJob, cache?: DistanceCache): Verdict {
  const current = job.current && decodeModel(job.current);
  const { maxBytes } = job.budget;
  const reserved = WAIT_BYTES.fixed + WAIT_BYTES.each * job.learner.reservoir.classes.length;
  // The gate sees models without waits, and a budget without their bytes.
  const verdict = evaluateCandidate(
    {
      ...job,
      budget: { ...job.budget, maxBytes: maxBytes && maxBytes - reserved },
      current: current && encodeModel({ ...current, waits: undefined }),
      outdated: job.outdated || (!!current && !current.waits),
    },
    cache,
  );
  const model = verdict.release ?? (current?.waits && current);
  if (!model) return verdict;

  const given =
    job.minSeconds === undefined ? undefined : model.classes.map(() => Math.round(1000 * (job.minSeconds as number)));
  const waits = given ? { leaveMs: given, enterMs: given } : learnWaits(model, job.segments);
  const release = { ...model, envelope: job.envelope, waits };
  if (verdict.release) return { ...verdict, release };
  if (!differ(waits, model.waits as Waits, given ? 1 : NEWS_FACTOR)) return verdict;
  return { ...verdict, release, reason: 'the states take other times', score: verdict.currentScore };
}

export function learnWaits(model: CompactModel, segments: readonly Segment[]): Waits {
  const { classes, inputs } = model;
  const spec = inputs.bank?.spec;
  if (!spec || segments.every(({ spans }) => spans.length === 0)) {
    const waits = classes.map(() => (spec ? Math.round((HOPS_MIN * 1000 * spec.hop) / spec.rate) : UNMEASURED_MS));
    return { leaveMs: waits, enterMs: waits };
  }
  const msOf = (samples: number): number => (1000 * samples) / spec.rate;
  const pauses = segments.flatMap((segment) => segment.spans.flatMap((span) => pausesIn(model, segment, span)));
  const spans = segments.flatMap((segment) => segment.spans);
  const waitOver = (own: Pause[], visitMs = Infinity): number => {
    const longest = max(own, ({ ms }) => ms) ?? 0;
    const wanted = Math.min(MARGIN * longest + msOf(spec.hop), VISIT.share * visitMs);
    return Math.round(Math.min(WAIT_MAX_MS, Math.max(msOf(HOPS_MIN * spec.hop), wanted)));
  };
  const visitMsOf = (label: string): number | undefined =>
    quantile(
      spans.filter((span) => span.label === label),
      VISIT.quantile,
      ({ from, to }) => msOf(to - from),
    );
  return {
    leaveMs: classes.map((label) => waitOver(pauses.filter(({ labelled }) => labelled === label))),
    enterMs: classes.map((label) =>
      waitOver(
        pauses.filter(({ predicted }) => predicted === label),
        visitMsOf(label),
      ),
    ),
  };
}

/**
 * Runs the state machine itself along a span, with endless waits, and notes how far each candidate gets. The span's ends
 * are left out until it is first and last predicted: there a window still sees the neighbour, or the label is a little off.
 */
function pausesIn(model: CompactModel, segment: Segment, { label, from, to }: LabelledExtent): Pause[] {
  const { bank, columns } = model.inputs;
  if (!bank) return [];
  const { window, hop, rate } = bank.spec;
  const own = { ...segment, channels: columns.map(({ index }) => segment.channels[index]) };
  const predictions: string[] = [];
  for (let middle = from; middle < to; middle += hop)
    predictions.push(classify(model, computeFeatures(bank, windowAround(own, middle, window))).label);
  const inside = predictions.slice(Math.max(0, predictions.indexOf(label)), predictions.lastIndexOf(label) + 1);

  const machine = { ...createStateMachine(), state: label };
  const endless = { classes: [], waits: { leaveMs: [Infinity], enterMs: [Infinity] } };
  return inside.flatMap((predicted, at) => {
    advanceState(machine, endless, predicted, (1000 * at * hop) / rate);
    const { candidate } = machine;
    return candidate ? { labelled: label, predicted: candidate.label, ms: candidate.lastedMs } : [];
  });
}

function differ(a: Waits, b: Waits, factor: number): boolean {
  const [these, those] = [a, b].map(({ leaveMs, enterMs }) => [...leaveMs, ...enterMs]);
  return these.some((ms, at) => Math.max(ms, those[at]) > factor * Math.min(ms, those[at]));
}
