import { catchError, defer, EMPTY, exhaustMap, ignoreElements, type Observable, timer } from 'rxjs';

/** Does a job again and again, never twice at once. One that fails, as during an election, is made up for by the next. */
export function every(periodMs: number, job: () => Promise<unknown>): Observable<never> {
  return timer(0, periodMs).pipe(
    exhaustMap(() => defer(job).pipe(catchError(() => EMPTY))),
    ignoreElements(),
  );
}
