import { concatMap, defer, EMPTY, exhaustMap, from, interval, type Observable, type ObservableInput } from 'rxjs';

/** How far a profile's release has fallen behind its learner. Times are how long ago, and Infinity is never. */
export interface Lag {
  /** Examples that were weighed for a release, and those learned since. */
  weighed: number;
  unweighed: number;
  /** There is no release yet, it lacks a class, or it no longer fits the budget. */
  urgent: boolean;
  sinceLearnedMs: number;
  sinceWeighedMs: number;
  sinceReleasedMs: number;
}

const POLL_MS = 100;
const QUIET_MS = 2000;
const URGENT_INTERVAL_MS = 500;
/** Under a steady stream, compaction waits for this much more data, or for `PATIENCE_MS`, so that it leaves the core idle. */
const GROWTH = 0.1;
const PATIENCE_MS = 300_000;

export function isDue(lag: Lag, intervalMs: number): boolean {
  if (lag.unweighed === 0) return false;
  if (lag.urgent) return lag.sinceWeighedMs >= Math.min(URGENT_INTERVAL_MS, intervalMs);
  if (lag.sinceReleasedMs < intervalMs) return false;
  if (lag.sinceLearnedMs >= QUIET_MS) return true;
  const grown = lag.unweighed >= GROWTH * lag.weighed;
  return lag.sinceWeighedMs >= Math.max(intervalMs, grown ? 0 : PATIENCE_MS);
}

/** Weighs each profile when it is due, one at a time, so that work never queues up behind a slow compaction. */
export function weighWhenDue<Profile, Result>(
  profiles: Profile[],
  due: (profile: Profile) => boolean,
  weigh: (profile: Profile) => ObservableInput<Result>,
): Observable<Result> {
  const round$ = from(profiles).pipe(concatMap((profile) => defer(() => (due(profile) ? weigh(profile) : EMPTY))));
  return interval(POLL_MS).pipe(exhaustMap(() => round$));
}
