import {
  concatMap,
  defaultIfEmpty,
  defer,
  EMPTY,
  from,
  type Observable,
  type ObservableInput,
  repeat,
  type SchedulerLike,
  timer,
} from 'rxjs';

/** How far a profile's release has fallen behind its learner. Times are how long ago, and Infinity is never. */
export interface Lag {
  /** Examples that were evaluated for a release, and those learned since. */
  evaluated: number;
  unevaluated: number;
  /** There is no release yet, it lacks a class or has only the beginning of one, or it no longer fits the budget. */
  urgent: boolean;
  /** The device of the latest example has gone on without a label. */
  hasLabelEnded?: boolean;
  sinceLearnedMs: number;
  sinceEvaluatedMs: number;
  sinceReleasedMs: number;
}

const POLL_MS = 100;
const QUIET_MS = 2000;
const URGENT_INTERVAL_MS = 500;
/** Under a steady stream, compaction waits for this much more data, or for `PATIENCE_MS`, so that it leaves the core idle. */
const GROWTH = 0.1;
const PATIENCE_MS = 300_000;

export function isDue(lag: Lag, intervalMs: number): boolean {
  if (lag.unevaluated === 0) return false;
  if (lag.urgent) return lag.sinceEvaluatedMs >= Math.min(URGENT_INTERVAL_MS, intervalMs);
  if (lag.sinceReleasedMs < intervalMs) return false;
  if (lag.sinceLearnedMs >= QUIET_MS || (lag.hasLabelEnded && lag.sinceEvaluatedMs >= QUIET_MS)) return true;
  const grown = lag.unevaluated >= GROWTH * lag.evaluated;
  return lag.sinceEvaluatedMs >= Math.max(intervalMs, grown ? 0 : PATIENCE_MS);
}

/**
 * Evaluates each profile when it is due by the clock, one at a time, so that work never queues up behind a slow compaction.
 * After each round it waits for `rest$`.
 */
export function evaluateWhenDue<Profile, Result>(
  profiles: Profile[],
  due: (profile: Profile) => boolean,
  evaluate: (profile: Profile) => ObservableInput<Result>,
  { clock, rest$ = EMPTY }: { clock?: SchedulerLike; rest$?: Observable<unknown> } = {},
): Observable<Result> {
  const round$ = from(profiles).pipe(concatMap((profile) => defer(() => (due(profile) ? evaluate(profile) : EMPTY))));
  return timer(POLL_MS, clock).pipe(
    concatMap(() => round$),
    repeat({ delay: () => rest$.pipe(defaultIfEmpty(undefined)) }),
  );
}
