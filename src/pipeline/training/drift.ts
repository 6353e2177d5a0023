// Notices when a task's stream stops resembling its past, and lets its memory move on.
import {
  createDriftDetector,
  type DriftDetector,
  type Outcome,
  RECENT,
  rateOf,
  recordOutcome,
} from '../../learn/drift/detector.ts';
import { type Extent, isOutside, measureExtent } from '../../learn/drift/extent.ts';
import { type Arrival, examplesToRetire, type Shift } from '../../learn/drift/retire.ts';
import { type HoldOut, withdrawExamples } from '../../learn/hold-out.ts';
import type { BuiltInLearner, Example } from '../../learn/learner.ts';
import { vectorsOf } from '../../learn/reservoir.ts';
import type { DriftStatus, StatusMessage } from '../../protocol/status.ts';
import type { StreamTime } from '../plan.ts';

type Kind = keyof StatusMessage['drift'];

/** Plain data, and part of the stored format. */
export interface Drift {
  watches: Record<Kind, DriftDetector>;
  alarms: Record<Kind, Pick<DriftStatus, 'alarms' | 'latest'>>;
  /** `count` is how many examples the class had had when it was measured. */
  extents: { label: string; count: number; extent: Extent }[];
  shifts: Shift[];
  /** Examples that the outdated ones have yet to give way to. */
  arrivals: Arrival[];
  /** How many examples in a row were missed, and unlike the class that they were taken for. */
  stumbles: number;
  /** Up to this id, the learner insists on each new example. */
  insistsBefore: number;
}

/** What drift is measured against, and what it changes. */
export interface Monitored {
  readonly time: StreamTime;
  readonly drift: Drift;
  readonly learner: BuiltInLearner;
  readonly holdOut: HoldOut;
  readonly classCounts: ReadonlyMap<string, number>;
  readonly nextId: number;
}

/** Errors mean that old examples mislead. Inputs that have only moved leave them true, so they go only to make room. */
const RULES = {
  errors: { riseMin: 0.25, pace: 2, onlyWhenFull: false },
  inputs: { riseMin: 0.7, pace: 1, onlyWhenFull: true },
};
/** So many misses in a row on unfamiliar inputs are enough to insist, which costs no example if it proves needless. */
const STUMBLES_MIN = 6;
/** A class is neither watched before it has this many examples, nor retired below them. */
const EXAMPLES_MIN = 32;
/** A class's extent is measured again when it has doubled, and at least this often in its examples. */
const REMEASURE_EXAMPLES = 1024;
const INSISTED_EXAMPLES = 4096;
const SHIFTS_MAX = 8;
/** Retiring goes through the whole memory, so it waits for this many arrivals. */
const ARRIVALS_PER_ROUND = 32;

export function createDrift(): Drift {
  return {
    watches: { errors: createDriftDetector(), inputs: createDriftDetector() },
    alarms: { errors: { alarms: 0 }, inputs: { alarms: 0 } },
    extents: [],
    shifts: [],
    arrivals: [],
    stumbles: 0,
    insistsBefore: 0,
  };
}

/** After an operator's edit, the past is no measure of the learner any more. */
export function startWatchingAgain(drift: Drift): void {
  const { watches, extents, arrivals } = createDrift();
  Object.assign(drift, { watches, extents, arrivals });
}

/** Takes any window or vector, under the label that was predicted for it. */
export function watchInput(trainer: Monitored, input: Arrival & Pick<Example, 'values'>): void {
  const extent = extentOf(trainer, input.label);
  if (extent) watch(trainer, 'inputs', { device: input.device, missed: isOutside(extent, input.values) });
}

/** Takes an example that is about to be learned. */
export function watchError(trainer: Monitored, { device, label, values }: Example): void {
  if ((trainer.classCounts.get(label) ?? 0) < EXAMPLES_MIN) return;
  const { drift } = trainer;
  const answer = trainer.learner.predict(values).label;
  watch(trainer, 'errors', { device, missed: answer !== label });
  // An example with a wrong label is missed too, but looks like the class that it was taken for.
  const extent = answer === label ? undefined : extentOf(trainer, answer);
  drift.stumbles = extent && isOutside(extent, values) ? drift.stumbles + 1 : 0;
  if (drift.stumbles >= STUMBLES_MIN) drift.insistsBefore = trainer.nextId + INSISTED_EXAMPLES;
}

/** Follows an example that was just learned or held out. */
export function moveOn({ drift, learner, holdOut }: Monitored, { device, label }: Example): void {
  const { shifts, arrivals } = drift;
  if (shifts.length === 0 || arrivals.push({ device, label }) < ARRIVALS_PER_ROUND) return;
  const { reservoir } = learner;
  const full = reservoir.classes.filter(({ seen, examples }) => seen > examples.length).map(({ label }) => label);
  // Only one example in eight is held out, so at the same pace those are renewed long before the others.
  const ids = new Set([
    ...examplesToRetire(reservoir, { shifts, arrivals, full }, EXAMPLES_MIN),
    ...examplesToRetire(holdOut.reservoir, { shifts, arrivals, full }, 0),
  ]);
  if (ids.size > 0) withdrawExamples(learner, holdOut, ({ id }) => ids.has(id));
  drift.arrivals = [];
}

export function driftStatus({ watches, alarms }: Drift): StatusMessage['drift'] {
  const rounded = (share: number): number => Math.round(100 * share) / 100;
  const statusOf = (kind: Kind): DriftStatus => {
    const { recent, pastRate } = watches[kind];
    return { recent: rounded(rateOf(recent)), usual: rounded(pastRate), ...alarms[kind] };
  };
  return { errors: statusOf('errors'), inputs: statusOf('inputs') };
}

function watch({ drift, nextId, time }: Monitored, kind: Kind, outcome: Outcome): void {
  const { riseMin, pace, onlyWhenFull } = RULES[kind];
  const rise = recordOutcome(drift.watches[kind], outcome, riseMin);
  if (!rise) return;
  const { devices, disputed } = rise;
  drift.alarms[kind] = { alarms: drift.alarms[kind].alarms + 1, latest: { atMs: time.nowMs, devices } };
  drift.shifts = [...drift.shifts, { beforeId: nextId - RECENT / 2, devices, pace, onlyWhenFull }].slice(-SHIFTS_MAX);
  // The learner serves every device, so it is not bent to one that the others contradict.
  if (!disputed) drift.insistsBefore = nextId + INSISTED_EXAMPLES;
}

function extentOf({ drift, learner, classCounts }: Monitored, label: string): Extent | undefined {
  const count = classCounts.get(label) ?? 0;
  if (count < EXAMPLES_MIN) return undefined;
  const known = drift.extents.find((each) => each.label === label);
  if (known && Math.abs(count - known.count) < Math.min(known.count, REMEASURE_EXAMPLES)) return known.extent;

  const sample = learner.reservoir.classes.find((each) => each.label === label);
  if (!sample) return undefined;
  const extent = measureExtent(vectorsOf(sample));
  const others = drift.extents.filter((each) => each !== known && classCounts.has(each.label));
  drift.extents = [...others, { label, count, extent }];
  return extent;
}
