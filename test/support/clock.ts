import { asyncScheduler, filter, firstValueFrom, takeUntil, timer, VirtualTimeScheduler } from 'rxjs';
import { Fleet } from '../../simulator/fleet.ts';

/** Longer than a gateway waits for quiet, and than its default interval between two releases. */
const STEP_MS = 10_000;

/** A gateway's clock that stands still until it is told to move. */
export class ManualClock extends VirtualTimeScheduler {
  override frame = Date.UTC(2026, 0, 1);

  advance(ms: number) {
    this.maxFrames = this.frame + ms;
    this.flush();
  }
}

/**
 * Streams segments in so many parts, and lets time pass only between two of them, until the gateway has decided on a
 * release. So each compaction sees the same examples in every run. `examplesIn` says how many a segment gives.
 */
export async function teachInParts(gateway, clock: ManualClock, segments, { parts, examplesIn, ...options }) {
  const statusWhen = (holds) => firstValueFrom(gateway.status$.pipe(filter(holds)));
  const fleet = new Fleet(options);
  const length = Math.ceil(segments.length / parts);
  let examples = 0;
  try {
    for (let first = 0; first < segments.length; first += length) {
      const part = segments.slice(first, first + length);
      examples += part.reduce((sum, segment) => sum + examplesIn(segment), 0);
      await Promise.all([statusWhen(({ learned }) => learned === examples), fleet.play(part)]);
      const settled = statusWhen(({ pending }) => pending === 0);
      timer(0, 50)
        .pipe(takeUntil(settled))
        .subscribe(() => clock.advance(STEP_MS));
      await settled;
    }
  } finally {
    await fleet.close();
  }
  return examples;
}

/** The real clock, with timers that can be held back. RxJS sets them as intervals, so one that is passed over comes again. */
export function pausableClock() {
  const clock = Object.create(asyncScheduler);
  clock.isPaused = false;
  clock.flush = (action) => clock.isPaused || asyncScheduler.flush(action);
  return clock;
}
