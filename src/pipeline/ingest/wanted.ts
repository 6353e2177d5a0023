// Which unlabelled windows would teach the most. A view of the state: asking changes nothing.
import { measureScaling } from '../../learn/scaling.ts';
import type { Prediction } from '../../model/model.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import type { Unlabelled } from '../../store/backlog.ts';
import { isPartial } from '../plan.ts';
import type { Ingest } from './ingest.ts';

export const WANTED_MAX = 10;
/** How many windows of the backlog are looked at: fewer when they are wide, or when a mixture has to classify them. */
const CANDIDATES_MAX = 2000;
const CANDIDATE_VALUES_MAX = 2 ** 19;
const MIXTURE_CANDIDATES_MAX = 100;
/** The least sure windows resemble each other, so the list is spread over this share of the candidates. */
const DOUBTFUL_SHARE = 0.05;
/** A learner is sure of itself where it has missed a class, so its doubts count only after this many examples. */
const EXPLORING_EXAMPLES = 30;
/** The very farthest window is an outlier more often than a new kind, so this share of the farthest is passed over. */
const OUTLYING_SHARE = 0.2;
/** So many windows take under a millisecond to classify. */
const SLICE_LENGTH = 128;

/** Works in slices, with a pause after each. The learner may change meanwhile. */
export function* listWanted(ingest: Ingest, nowMs: number): Generator<void, WantedMessage> {
  const candidates: (Prediction & { window: Unlabelled })[] = [];
  for (const [at, window] of sampleBacklog(ingest, nowMs).entries()) {
    if (at % SLICE_LENGTH === 0) yield;
    // No label can reach a clock that its device has left.
    if (ingest.devices.get(window.device)?.timeline.clock !== window.clock) continue;
    const { label, confidence } = ingest.predictor.learner.predict(window.values);
    candidates.push({ window, label, confidence });
  }
  yield;
  const { learner, learned } = ingest.predictor;
  const isExploring = learned < EXPLORING_EXAMPLES || learner.classes.length < 2;
  const doubtful = candidates
    .sort((a, b) => a.confidence - b.confidence)
    .slice(0, isExploring ? undefined : Math.max(2 * WANTED_MAX, DOUBTFUL_SHARE * candidates.length));
  const windows = (yield* representatives(doubtful, WANTED_MAX)).map(({ window, label, confidence }) => ({
    device: window.device,
    from: Math.floor(window.firstMs),
    to: Math.ceil(window.lastMs) + 1,
    guess: label,
    confidence: Math.round(confidence * 10_000) / 10_000,
  }));
  return { windows };
}

/** A bounded, even sample of the whole windows that wait for a label. */
export function sampleBacklog(ingest: Ingest, nowMs: number): Unlabelled[] {
  const { plan, backlog, counters } = ingest;
  const countMax = (plan.learner.kind ?? 'sparse') === 'sparse' ? CANDIDATES_MAX : MIXTURE_CANDIDATES_MAX;
  const count = Math.min(countMax, Math.ceil(CANDIDATE_VALUES_MAX / plan.space.names.length));
  return backlog
    .sample(count, ingest.backlogHorizon(nowMs), counters.kept)
    .filter((window) => !isPartial(plan, window));
}

/** The first window, and then each time one that is far from all those already chosen. */
function* representatives<Candidate extends { window: Unlabelled }>(
  candidates: Candidate[],
  count: number,
): Generator<void, Candidate[]> {
  if (candidates.length <= count) return candidates;
  const vectors = candidates.map(({ window }) => window.values);
  const { gains } = measureScaling([vectors]);
  const gaps = new Float64Array(vectors.length).fill(Infinity);
  const chosen = new Set([0]);
  for (let latest = 0; chosen.size < count; chosen.add(latest)) {
    yield;
    for (const [at, values] of vectors.entries()) {
      gaps[at] = Math.min(gaps[at], squaredDistance(values, vectors[latest], gains));
    }
    const rest = [...vectors.keys()].filter((at) => !chosen.has(at)).sort((a, b) => gaps[b] - gaps[a]);
    latest = rest[Math.floor(OUTLYING_SHARE * rest.length)];
  }
  return [...chosen].map((at) => candidates[at]);
}

function squaredDistance(a: Float32Array, b: Float32Array, gains: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < gains.length; at++) sum += ((a[at] - b[at]) * gains[at]) ** 2 || 0;
  return sum;
}
