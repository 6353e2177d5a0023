// Chooses a detector's threshold from how it does on held-out windows.
import { mean } from 'd3-array';
import { f1Of, type Tally } from './scores.ts';

export interface OperatingPoint extends Tally {
  threshold: number;
}

const THRESHOLDS = 40;
/** F1 is averaged with so many neighbours on each side, since a few events make it jump. */
const NEIGHBOURS = 5;
/** A threshold that misses more events than this detects nothing of use, however few false alarms are asked for. */
const MISSED_SHARE_MAX = 0.5;

export function thresholdsFor(votes: number): number[] {
  return Array.from({ length: THRESHOLDS }, (_, at) => Math.round((255 * votes * (at + 1)) / (THRESHOLDS + 1)));
}

/** The best F1 among the points with at most so many false alarms, and the middle one of several that tie. */
export function chooseThreshold(curve: readonly OperatingPoint[], falseAlarmsMax: number): OperatingPoint {
  const smoothed = new Map(
    curve.map((point, at) => [point, mean(curve.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1), f1Of) ?? 0]),
  );
  const useful = curve.filter(({ hits, misses }) => misses <= MISSED_SHARE_MAX * (hits + misses));
  const allowed = Math.max(falseAlarmsMax, Math.min(...useful.map(({ falseAlarms }) => falseAlarms)));
  const points = useful.length > 0 ? useful.filter(({ falseAlarms }) => falseAlarms <= allowed) : curve;
  const best = Math.max(...points.map((point) => smoothed.get(point) as number));
  const tied = points.filter((point) => (smoothed.get(point) as number) >= best - 1e-9);
  return tied[Math.floor((tied.length - 1) / 2)];
}
