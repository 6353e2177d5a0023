// One sensor axis on its own clock, and its value at any time in between its readings.
import type { Term } from '../../../protocol/foreign/source.ts';
import { byTime } from '../../../protocol/foreign/translate.ts';

export interface Track extends Pick<Term, 'channel' | 'part' | 'parts'> {
  /** In the order of time: a few that have been used, then those that have not. */
  knots: Knot[];
}

interface Knot {
  timeMs: number;
  value: number;
}

/** How a track may be read. */
export interface Reach {
  /** Its usual step. */
  periodMs: number;
  /** The longest step that is interpolated. */
  bridgeMs: number;
  /** Readings up to this time have waited long enough for those before them. */
  settledMs: number;
}

/** `absent`: the sensor was off, or its readings are lost. `awaited`: they may still come. */
export type Lookup = number | 'absent' | 'awaited';

/** A step this much longer than usual may hide a reading. */
const SUSPECT_PERIODS = 1.75;
const SAME_TIME_PERIODS = 0.01;
/** Enough to tell the period from. */
const KNOTS_KEPT = 9;
const STEPS_MEASURED = 32;

/** Takes readings in the order of time. Of two readings with one time, the later to arrive stands. */
export function addKnots({ knots }: Track, added: Knot[]): void {
  const overtaken = knots.splice(Math.max(0, indexAt(knots, added[0].timeMs)));
  const tail = overtaken.concat(added).sort(byTime);
  for (const [at, knot] of tail.entries()) if (knot.timeMs !== tail[at + 1]?.timeMs) knots.push(knot);
}

export function forgetUpTo({ knots }: Track, timeMs: number): void {
  knots.splice(0, indexAt(knots, timeMs) + 1 - KNOTS_KEPT);
}

/** The median step, which gaps and bursts do not move. Undefined before there are two readings. */
export function periodOf({ knots }: Track): number | undefined {
  const steps = knots.slice(1, STEPS_MEASURED + 1).map(({ timeMs }, at) => timeMs - knots[at].timeMs);
  return steps.sort((a, b) => a - b)[(steps.length - 1) >> 1];
}

export function firstAfter({ knots }: Track, timeMs: number): number {
  return knots[indexAt(knots, timeMs) + 1]?.timeMs ?? Infinity;
}

export function heldAt({ knots }: Track, timeMs: number): number {
  return knots[indexAt(knots, timeMs)]?.value ?? Number.NaN;
}

/** A reading at that very time as it is, and otherwise a cubic Hermite spline through the four around it. */
export function valueAt({ knots }: Track, timeMs: number, { periodMs, bridgeMs, settledMs }: Reach): Lookup {
  const toleranceMs = SAME_TIME_PERIODS * Math.min(periodMs, bridgeMs);
  const at = indexAt(knots, timeMs + toleranceMs);
  const [before, left, right, after]: (Knot | undefined)[] = [knots[at - 1], knots[at], knots[at + 1], knots[at + 2]];
  if (left && timeMs - left.timeMs <= toleranceMs) return left.value;

  const isSettled = timeMs + bridgeMs <= settledMs || (right !== undefined && right.timeMs <= settledMs);
  const isWhole = Math.max(stepMs(left, right), stepMs(right, after)) <= SUSPECT_PERIODS * periodMs;
  if (!isSettled && !isWhole) return 'awaited';
  if (!left || !right || stepMs(left, right) > bridgeMs) return 'absent';

  const spanMs = stepMs(left, right);
  const rise = right.value - left.value;
  const bendOf = (from: Knot | undefined, to: Knot | undefined): number =>
    from && to && stepMs(from, to) <= 2 * bridgeMs
      ? ((to.value - from.value) * spanMs) / stepMs(from, to) - rise || 0
      : 0;
  const u = (timeMs - left.timeMs) / spanMs;
  return left.value + u * rise + u * (1 - u) * ((1 - u) * bendOf(before, right) - u * bendOf(left, after));
}

function stepMs(from: Knot | undefined, to: Knot | undefined): number {
  return from && to ? to.timeMs - from.timeMs : Infinity;
}

/** The last knot that is not after a time, or −1. */
function indexAt(knots: Knot[], timeMs: number): number {
  let [low, high] = [0, knots.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (knots[middle].timeMs <= timeMs) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
