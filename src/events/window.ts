// The window that follows the lengths of the events.
import { median, pairs, quantile, rollup } from 'd3-array';
import type { LabelledExtent } from '../signal/segment.ts';
import { type SignalSpec, WINDOW_MAX } from '../signal/spec.ts';

import type { LocatedEvent } from './locate.ts';

const HOPS_PER_WINDOW = 8;
const WINDOW_SAMPLES_MIN = 16;
/** The window is between these multiples of the length of the events of the class at this quantile. */
const COVERED = { quantile: 0.6, min: 0.6, max: 1.2 };
/** Within those bounds it takes this share of a short time from one event to the next, so that it seldom sees two. */
const SPACING = { quantile: 0.2, share: 0.8 };

/** The median length of each class's events. */
export function lengthsByClass(events: readonly LabelledExtent[]): Map<string, number> {
  return rollup(
    events,
    (members) => median(members, ({ from, to }) => to - from) as number,
    ({ label }) => label,
  );
}

export function windowFor(
  events: readonly LocatedEvent[],
  given: Partial<Pick<SignalSpec, 'window' | 'hop' | 'lags'>>,
): Pick<SignalSpec, 'window' | 'hop'> {
  const usual = quantile(lengthsByClass(events).values(), COVERED.quantile) ?? 0;
  const spacing =
    quantile(pairs(events), SPACING.quantile, ([a, b]) =>
      a.segment === b.segment ? b.centre - a.centre : undefined,
    ) ?? Infinity;
  const length = Math.max(COVERED.min * usual, Math.min(COVERED.max * usual, SPACING.share * spacing));
  const least = Math.max(WINDOW_SAMPLES_MIN, given.hop ?? 0, ...(given.lags ?? []).map((lag) => lag + 1));
  const fitting = Math.max(least, HOPS_PER_WINDOW * Math.round(length / HOPS_PER_WINDOW));
  const window = given.window ?? Math.min(WINDOW_MAX, fitting);
  return { window, hop: given.hop ?? Math.ceil(window / HOPS_PER_WINDOW) };
}
