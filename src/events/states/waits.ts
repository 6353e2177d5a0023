// Learns from labelled recordings how long a prediction has to last to be a change of state. See docs/method.md#states.
import { cross, max, quantile, range } from 'd3-array';
import type { CompactModel } from '../../model/format.ts';
import { classify } from '../../model/model.ts';
import { advanceState, createStateMachine, STATE_PLACE, WAIT_MAX_MS, type Waits } from '../../model/states.ts';
import { computeFeatures } from '../../signal/features.ts';
import { type LabelledExtent, type Segment, windowAround } from '../../signal/segment.ts';

/** A stretch in which one state was predicted while another was labelled. */
interface Pause {
  labelled: string;
  predicted: string;
  ms: number;
}

/** The next pause may be so much longer than any so far. */
const MARGIN = 1.2;
/** Later windows fall anywhere within a hop, so the recordings are cut from this many starts. */
const PHASES = 4;
/** Without any pause, a change lasts so many hops. */
const HOPS_MIN = 2;
/** Without recordings of raw samples, it lasts this long. */
const UNMEASURED_MS = 5000;
/** A wait takes at most this share of a short visit to the state, which would otherwise go unreported. */
const VISIT = { share: 0.7, quantile: 0.25 };

export function learnWaits(model: CompactModel, segments: readonly Segment[]): Waits {
  const { classes, inputs } = model;
  const spec = inputs.bank?.spec;
  if (!spec || segments.every(({ spans }) => spans.length === 0)) {
    const waits = classes.map(() => (spec ? Math.round((HOPS_MIN * 1000 * spec.hop) / spec.rate) : UNMEASURED_MS));
    return { leaveMs: waits, enterMs: waits };
  }
  const msOf = (samples: number): number => (1000 * samples) / spec.rate;
  const offsets = range(0, spec.hop, Math.ceil(spec.hop / PHASES));
  const pauses = segments.flatMap((segment) =>
    cross(range(segment.spans.length), offsets).flatMap(([place, offset]) => pausesIn(model, segment, place, offset)),
  );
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
 * Runs the state machine itself along a span, with endless waits, and notes how far each candidate gets. At the span's
 * ends its neighbour may still or already be predicted, as when the label is a little off, and that is no pause.
 */
function pausesIn(model: CompactModel, segment: Segment, place: number, offset: number): Pause[] {
  const { label, from, to } = segment.spans[place];
  const { bank, columns } = model.inputs;
  if (!bank) return [];
  const { window, hop, rate } = bank.spec;
  const own = { ...segment, channels: columns.map(({ index }) => segment.channels[index]) };
  const predictions: string[] = [];
  const lead = (STATE_PLACE - 0.5) * window;
  for (let middle = from + offset - lead; middle < to - lead; middle += hop)
    predictions.push(classify(model, computeFeatures(bank, windowAround(own, middle, window))).label);
  const isOwn = (neighbour?: LabelledExtent) => (predicted: string) =>
    predicted === label || (neighbour !== undefined && predicted !== neighbour.label);
  const [before, after] = [segment.spans[place - 1], segment.spans[place + 1]];
  const inside = predictions.slice(
    Math.max(0, predictions.findIndex(isOwn(before))),
    predictions.findLastIndex(isOwn(after)) + 1,
  );

  const machine = { ...createStateMachine(), state: label };
  const endless = { classes: [], waits: { leaveMs: [Infinity], enterMs: [Infinity] } };
  return inside.flatMap((predicted, at) => {
    advanceState(machine, endless, predicted, (1000 * at * hop) / rate);
    const { candidate } = machine;
    return candidate ? { labelled: label, predicted: candidate.label, ms: candidate.lastedMs } : [];
  });
}
