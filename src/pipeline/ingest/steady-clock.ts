// The gateway's time without its steps, as when a Raspberry Pi first syncs. Ages and arrivals are measured by this.

/** Plain data, and part of the stored format. */
export interface SteadyClock {
  /** The latest stamp of the log. */
  lastMs: number;
  /** The sum of the steps so far: the gateway's time less the steady one. */
  skewMs: number;
}

/** A smaller step is taken for jitter. */
export const STEP_MIN_MS = 2000;

/** A step forwards looks like silence, so only the log can tell of it. A step back shows by itself, also across a restart. */
export function followStamp(
  clock: SteadyClock,
  { type, atMs, stepMs }: { type: string; atMs: number; stepMs?: number },
): void {
  // Ticks may be stamped ahead, to end a wait.
  if (type === 'tick' && stepMs === undefined) return;
  clock.skewMs += stepMs ?? (atMs < clock.lastMs - STEP_MIN_MS ? atMs - clock.lastMs : 0);
  clock.lastMs = atMs;
}
