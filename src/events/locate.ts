// Finds the movement that a label means: inside a generous span, or near a single tap of a button.
import { quantile } from 'd3-array';
import { BACKGROUND } from '../model/detector.ts';
import { type Extent, type LabelledExtent, lengthOf, middleOf, type Segment } from '../signal/segment.ts';

/** A labelled event, cut down to its movement. */
export interface LocatedEvent extends LabelledExtent {
  segment: Segment;
  /** The centroid of its activity. */
  centre: number;
  /** Its label's span together with its movement: a report of it lies in or near this. */
  labelled: Extent;
}

/** All in seconds. */
const SMOOTHING = 0.08;
/** A label shorter than `longest` marks a moment. Its movement peaks within `reach`, and may pause for `pause`. */
const TAP = { longest: 0.25, reach: 1, pause: 0.8, followed: 4 };
/** The calm around an event is measured this far beyond its label. */
const SURROUNDINGS = 1;
/** Movement is activity above this share of the way from calm to the peak. */
const MOVEMENT_SHARE = 0.15;
/** A channel's unit is its usual peak variance at events, plus this many times its variance at rest: noise counts little. */
const NOISE_WEIGHT = 1000;

export function locateEvents(segments: readonly Segment[], rate: number): LocatedEvent[] {
  const reach = Math.max(1, Math.round(SMOOTHING * rate));
  const labels = segments.flatMap((segment) =>
    segment.spans.flatMap((span, at) => {
      if (span.label === BACKGROUND) return [];
      const room = roomAround(segment, at, rate);
      const isTap = span.to - span.from < TAP.longest * rate;
      const variances = segment.channels.map((samples) => localVariances(samples.subarray(room.from, room.to), reach));
      const within = (seconds: number): Extent => ({
        from: Math.max(0, span.from - room.from - Math.round(seconds * rate)),
        to: Math.min(room.to, span.to + Math.round(seconds * rate)) - room.from,
      });
      const search = within(isTap ? TAP.reach : 0);
      return { segment, span, room, isTap, variances, search, around: within(isTap ? TAP.followed : SURROUNDINGS) };
    }),
  );
  const units = (segments[0]?.channels ?? []).map((_, channel) => {
    const peaks = labels.map(({ variances, search }) => levelOf(variances[channel], search, 1));
    const floors = labels.map(({ variances, around }) => levelOf(variances[channel], around, 0.1));
    return (quantile(peaks, 0.75) ?? 0) + NOISE_WEIGHT * (quantile(floors, 0.1) ?? 0);
  });

  return labels.map(({ segment, span, room, isTap, variances, search, around }) => {
    const activity = variances[0].map((_, at) =>
      Math.sqrt(variances.reduce((sum, each, channel) => sum + (each[at] / units[channel] || 0), 0)),
    );
    const [calm, peak] = [levelOf(activity, around, 0.1), levelOf(activity, search, 1)];
    const level = Math.min(peak, calm + MOVEMENT_SHARE * (peak - calm));
    const movement = isTap
      ? follow(activity, activity.indexOf(peak, search.from), level, TAP.pause * rate)
      : trim(activity, search, level);
    const [from, to] = [room.from + movement.from, room.from + movement.to];
    const labelled = { from: Math.min(from, span.from), to: Math.max(to, span.to) };
    return { segment, label: span.label, from, to, centre: room.from + centroid(activity, movement, calm), labelled };
  });
}

/** As far as a label's movement can reach, which is at most half-way to the next label. */
function roomAround(segment: Segment, index: number, rate: number): Extent {
  const [before, { from, to }, after] = [-1, 0, 1].map((step) => segment.spans[index + step]);
  const reach = Math.ceil(TAP.followed * rate);
  return {
    from: Math.max(from - reach, before ? Math.ceil((before.to + from) / 2) : 0),
    to: Math.min(to + reach, after ? Math.floor((to + after.from) / 2) : lengthOf(segment)),
  };
}

/** Of the samples within `reach` of each. It is 0 near a missing one. */
function localVariances(samples: Float32Array, reach: number): Float32Array {
  const origin = samples.find(Number.isFinite) ?? 0;
  const [sums, squares, missing] = [0, 1, 2].map(() => new Float64Array(samples.length + 1));
  samples.forEach((sample, at) => {
    const value = sample - origin || 0;
    sums[at + 1] = sums[at] + value;
    squares[at + 1] = squares[at] + value * value;
    missing[at + 1] = missing[at] + Number(Number.isNaN(sample));
  });
  return samples.map((_, at) => {
    const [from, to] = [Math.max(0, at - reach), Math.min(samples.length, at + reach + 1)];
    const mean = (sums[to] - sums[from]) / (to - from);
    return missing[to] > missing[from] ? 0 : Math.max(0, (squares[to] - squares[from]) / (to - from) - mean * mean);
  });
}

function levelOf(values: Float32Array, { from, to }: Extent, share: number): number {
  const sorted = values.slice(from, to).sort();
  return sorted[Math.floor(share * (sorted.length - 1))];
}

/** From the first to the last active sample. */
function trim(activity: Float32Array, { from, to }: Extent, level: number): Extent {
  const [part, isActive] = [activity.subarray(from, to), (value: number): boolean => value >= level];
  return { from: from + part.findIndex(isActive), to: from + part.findLastIndex(isActive) + 1 };
}

/** Outwards from a peak, until the movement has paused for longer than `pause`. */
function follow(activity: Float32Array, peak: number, level: number, pause: number): Extent {
  const [first, last] = [-1, 1].map((step) => {
    let edge = peak;
    for (let at = peak; at >= 0 && at < activity.length && Math.abs(at - edge) <= pause + 1; at += step) {
      if (activity[at] >= level) edge = at;
    }
    return edge;
  });
  return { from: first, to: last + 1 };
}

function centroid(activity: Float32Array, extent: Extent, calm: number): number {
  let [moment, mass] = [0, 0];
  for (let at = extent.from; at < extent.to; at++) {
    const weight = Math.max(0, activity[at] - calm);
    moment += weight * at;
    mass += weight;
  }
  return mass > 0 ? moment / mass : middleOf(extent);
}
