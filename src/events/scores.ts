// Scores reported events against labelled ones.
import { type Extent, type LabelledExtent, middleOf } from '../signal/segment.ts';

export interface Tally {
  /** Labelled events that were reported, and that were not. */
  hits: number;
  misses: number;
  falseAlarms: number;
}

/** A report is right if its middle lies this near a labelled event of its class that no other report has taken. */
export const TOLERANCE_SECONDS = 0.5;

/** For each report, the labelled event that it is right about, if any. */
export function matchReports<Truth extends LabelledExtent>(
  reports: readonly LabelledExtent[],
  truths: readonly Truth[],
  rate: number,
): (Truth | undefined)[] {
  const taken = new Set<Truth>();
  return reports.map((report) => {
    let nearest: Truth | undefined;
    for (const truth of truths) {
      if (truth.label !== report.label || taken.has(truth)) continue;
      const distance = distanceTo(truth, middleOf(report));
      if (distance <= TOLERANCE_SECONDS * rate && !(nearest && distanceTo(nearest, middleOf(report)) <= distance))
        nearest = truth;
    }
    if (nearest) taken.add(nearest);
    return nearest;
  });
}

export function tallyOf(matches: readonly unknown[], truthCount: number): Tally {
  const hits = matches.filter(Boolean).length;
  return { hits, misses: truthCount - hits, falseAlarms: matches.length - hits };
}

export function addTallies(tallies: readonly Tally[]): Tally {
  return tallies.reduce(
    (sum, { hits, misses, falseAlarms }) => ({
      hits: sum.hits + hits,
      misses: sum.misses + misses,
      falseAlarms: sum.falseAlarms + falseAlarms,
    }),
    { hits: 0, misses: 0, falseAlarms: 0 },
  );
}

/** 1 where nothing happened and nothing was reported. */
export function f1Of({ hits, misses, falseAlarms }: Tally): number {
  return hits + misses + falseAlarms === 0 ? 1 : (2 * hits) / (2 * hits + misses + falseAlarms);
}

export function distanceTo({ from, to }: Extent, place: number): number {
  return Math.max(0, from - place, place - (to - 1));
}
