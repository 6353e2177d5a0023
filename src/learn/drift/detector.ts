import { sum } from 'd3-array';

/** Watches a stream of hits and misses for a rise in the share of misses. Plain data. */
export interface DriftDetector {
  /** The latest outcomes, oldest first. */
  recent: Outcome[];
  /** How many came before those, up to `MEMORY`, and the share of misses among them. */
  pastCount: number;
  pastRate: number;
}

export interface Outcome {
  device: string;
  missed: boolean;
}

export interface Rise {
  /** The one or two devices that account for it, or null when the others show it too. */
  devices: string[] | null;
  /** Other devices were heard meanwhile, and did not show it. */
  disputed: boolean;
}

export const RECENT = 128;
const MEMORY = 1024;
const SUSPECTS_MAX = 2;
/** Fewer outcomes than this say nothing about the other devices. */
const OTHERS_MIN = 16;

export function createDriftDetector(): DriftDetector {
  return { recent: [], pastCount: 0, pastRate: 0 };
}

/**
 * Notes an outcome, and tells when the recent share of misses is `riseMin` above the past one. The watch then starts again.
 * Misses come in runs, which a test of significance would take for drift, so the bound is on the size of the rise.
 */
export function recordOutcome(watch: DriftDetector, outcome: Outcome, riseMin: number): Rise | undefined {
  const { recent } = watch;
  if (recent.push(outcome) > RECENT) {
    const { missed } = recent.shift() as Outcome;
    watch.pastCount = Math.min(MEMORY, watch.pastCount + 1);
    watch.pastRate += (Number(missed) - watch.pastRate) / watch.pastCount;
  }
  if (!outcome.missed || watch.pastCount < RECENT / 2 || rateOf(recent) < watch.pastRate + riseMin) return undefined;

  const isRaised = (outcomes: Outcome[]): boolean => rateOf(outcomes) >= watch.pastRate + riseMin / 2;
  const suspects = [...new Set(recent.map(({ device }) => device))]
    .map((device) => ({ device, own: recent.filter((each) => each.device === device) }))
    .filter(({ own }) => isRaised(own))
    .sort((a, b) => missesIn(b.own) - missesIn(a.own))
    .slice(0, SUSPECTS_MAX)
    .map(({ device }) => device);
  const others = recent.filter(({ device }) => !suspects.includes(device));
  const isShared = others.length >= OTHERS_MIN && isRaised(others);
  Object.assign(watch, createDriftDetector());
  return { devices: isShared ? null : suspects, disputed: others.length >= OTHERS_MIN && !isShared };
}

export function rateOf(outcomes: readonly Outcome[]): number {
  return outcomes.length === 0 ? 0 : missesIn(outcomes) / outcomes.length;
}

function missesIn(outcomes: readonly Outcome[]): number {
  return sum(outcomes, ({ missed }) => Number(missed));
}
