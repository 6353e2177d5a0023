// When printed samples were measured. Their arrival says little, since a port delivers them in clumps.
import { least, mean, median, pairs, rollups, sum } from 'd3-array';
import { TIME_UNITS_MS, unitInName } from '../../recordings/times.ts';

export interface Timed {
  arrivedMs: number;
  clock: number | undefined;
}

export interface Pace {
  rate: number;
  /** What 1 on the sketch's clock is worth. */
  clockMs: number | undefined;
  /** Where the rate is from, in the user's words. */
  origin: string;
}

/** A rate within this share of another is taken to be that one, since measuring is no closer. */
const SAME_RATE = 0.03;
/** A clock whose unit would put the rate further than this factor from the known one is a counter. */
const CLOCK_FACTOR_MAX = 1.3;
/** Rows that came within less than this, or this many times too fast for the task, are from a file. */
const MEASURED_MS_MIN = 1000;
const SPEED_MAX = 50;
/** A silence of this long, and of three samples, is a gap. */
const SILENCE_MS = 500;

/** `usual` is the task's rate, or the one that this board had before it was unplugged. */
export function findPace(
  rows: readonly Timed[],
  clockName: string | undefined,
  given: number | undefined,
  usual: number,
): Pace {
  const measured = arrivalRate(rows);
  const known = given ?? (measured && measured < SPEED_MAX * usual ? measured : undefined);
  const step = typicalStep(rows);
  const tidy = (rate: number): number =>
    given ?? (Math.abs(rate / usual - 1) <= SAME_RATE ? usual : Number(rate.toPrecision(3)));
  if (step !== undefined) {
    const factorOf = (unitMs: number): number =>
      Math.exp(Math.abs(Math.log((step * unitMs * (known ?? usual)) / 1000)));
    const named = unitInName(clockName ?? '');
    const unitMs = named ? TIME_UNITS_MS[named] : (least([1e-6, 1e-3, 1, 1e3], factorOf) as number);
    const isCounter = !named && step === 1 && factorOf(unitMs) > CLOCK_FACTOR_MAX;
    if (!isCounter) return { rate: tidy(1000 / (step * unitMs)), clockMs: unitMs, origin: 'by its clock' };
  }
  const rate = tidy(known ?? usual);
  const origin = given ? 'as given' : known ? 'as measured' : 'as assumed, since they came all at once; --rate sets it';
  return { rate, clockMs: step && 1000 / rate, origin };
}

/** The first clump is left out, since it holds whatever waited in the port. So are silences. */
function arrivalRate(rows: readonly Timed[]): number | undefined {
  const clumps = rollups(
    rows,
    (some) => some.length,
    ({ arrivedMs }) => arrivedMs,
  );
  const intervals = pairs(clumps, ([beforeMs], [afterMs, count]) => ({ lastedMs: afterMs - beforeMs, count }));
  const longestMs = Math.max(SILENCE_MS, 3 * (median(intervals, ({ lastedMs }) => lastedMs) ?? 0));
  const steady = intervals.filter(({ lastedMs }) => lastedMs <= longestMs);
  const totalMs = sum(steady, ({ lastedMs }) => lastedMs);
  return steady.length > 2 && totalMs >= MEASURED_MS_MIN
    ? (1000 * sum(steady, ({ count }) => count)) / totalMs
    : undefined;
}

/** A mean, since whole milliseconds step by 8, 9 and 8 at 119 Hz, but without gaps and resets. */
function typicalStep(rows: readonly Timed[]): number | undefined {
  const steps = pairs(rows, (before, after) => Number(after.clock) - Number(before.clock)).filter((step) => step > 0);
  const middle = median(steps) ?? 0;
  return mean(steps.filter((step) => step >= middle / 2 && step <= 2 * middle));
}

/** Gives each row a time that rises, and that starts at the time of day. */
export class Timeline {
  readonly #gapMs: number;
  #last: (Timed & { timeMs: number }) | undefined;
  #isInterrupted = false;

  /** No window spans a gap of `gapMs`. */
  constructor(gapMs: number) {
    this.#gapMs = gapMs;
  }

  /** Samples were lost here, and nobody knows how many. */
  interrupt(): void {
    this.#isInterrupted = true;
  }

  timeOf(row: Timed, pace: Pace): number {
    const last = this.#last;
    const stepMs = last && !this.#isInterrupted ? stepBetween(last, row, pace) : undefined;
    const afterGapMs = Math.max(row.arrivedMs, (last?.timeMs ?? -Infinity) + this.#gapMs);
    const timeMs = last && stepMs !== undefined ? last.timeMs + stepMs : afterGapMs;
    this.#last = { arrivedMs: row.arrivedMs, clock: row.clock, timeMs };
    this.#isInterrupted = false;
    return timeMs;
  }
}

/** Undefined after a reset or a silence. */
function stepBetween(last: Timed & { timeMs: number }, row: Timed, { rate, clockMs }: Pace): number | undefined {
  const periodMs = 1000 / rate;
  const silenceMs = Math.max(SILENCE_MS, 3 * periodMs);
  const waitedMs = row.arrivedMs - last.arrivedMs;
  if (clockMs === undefined)
    return waitedMs > silenceMs && row.arrivedMs - last.timeMs > silenceMs ? undefined : periodMs;
  const stepMs = (Number(row.clock) - Number(last.clock)) * clockMs;
  if (stepMs === 0) return periodMs / 2;
  // A clock that leaps further than the wait explains has a damaged digit, and following it would leave the day.
  return stepMs > 0 && stepMs < waitedMs + silenceMs ? stepMs : undefined;
}
