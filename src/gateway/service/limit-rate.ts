import { asyncScheduler, defer, filter, type MonoTypeOperatorFunction } from 'rxjs';

/** What goes out on `errors` topics: for each device, and for all. */
export const ERRORS_PER_SECOND = { each: 20, all: 1000 };

/** In each second, lets through at most `each` values of one key and `all` in total, and drops the rest. */
export function limitRate<T>(
  keyOf: (value: T) => string,
  limits: { each: number; all: number },
): MonoTypeOperatorFunction<T> {
  return (values$) =>
    defer(() => {
      const counts = new Map<string, number>();
      let second = Number.NaN;
      let total = 0;
      return values$.pipe(
        filter((value) => {
          const now = Math.floor(asyncScheduler.now() / 1000);
          if (now !== second) {
            counts.clear();
            second = now;
            total = 0;
          }
          const count = counts.get(keyOf(value)) ?? 0;
          if (count >= limits.each || total >= limits.all) return false;
          counts.set(keyOf(value), count + 1);
          total++;
          return true;
        }),
      );
    });
}
