import { deviation, mean, sum } from 'd3-array';
import { median } from './numbers.ts';

/** How a time column advances, in its own unit. */
export interface Pace {
  /** The usual time from one sample to the next, pauses aside. NaN if the time never advances. */
  step: number;
  /** The shares of samples whose time is the same as, or earlier than, the one before. */
  repeating: number;
  falling: number;
  /** How many samples get their times at once, as when a radio delivers them in packets. 1 for a steady clock. */
  burst: number;
  /** Set when `step` was counted between the ticks of a coarse clock: the time from one tick to the next. */
  tick?: number;
}

/** Gives a row a better time than the one that was written. */
export type Retimer = (time: number, group?: string) => number;

/**
 * Times of arrival come a few at once, at uneven steps, and then wait `waitFactor` times as long. A sensor that really
 * samples in bursts keeps even steps within them.
 */
const BURSTS = { samplesMax: 16, waitFactor: 8, unevennessMin: 0.3 };
/** A wait of this many usual ones is a pause. */
const PAUSE_WAITS = 4;
/** Evened times follow the written ones with a lag of this many bursts. */
const LAG_BURSTS = 8;

export function paceOf(samples: readonly { time: number; group?: string }[]): Pace {
  const latest = new Map<string | undefined, number>();
  const steps: number[] = [];
  for (const { time, group } of samples) {
    const step = time - (latest.get(group) ?? Number.NaN);
    if (!Number.isNaN(step)) steps.push(step);
    latest.set(group, time);
  }
  // A clock that rounds alternates between two steps, so the median only serves to tell steps from pauses.
  const typical = median(steps.filter((step) => step > 0));
  const usual = steps.filter((step) => step >= 0 && step < 2.5 * typical);
  const share = (test: (step: number) => boolean): number => steps.filter(test).length / (steps.length || 1);
  return {
    ...(burstsOf(steps, typical) ?? { step: sum(usual) / usual.length, burst: 1 }),
    repeating: share((step) => step === 0),
    falling: share((step) => step < 0),
  };
}

/** Many rows share a time. */
export function isCoarse({ repeating, burst }: Pace): boolean {
  return repeating >= 0.25 && burst === 1;
}

export function runsBackwards({ falling }: Pace): boolean {
  return falling > 0.25;
}

function burstsOf(steps: readonly number[], typical: number): Pick<Pace, 'step' | 'burst'> | undefined {
  const waits = steps.filter((step) => step >= BURSTS.waitFactor * typical);
  const within = steps.filter((step) => step >= 0 && step < BURSTS.waitFactor * typical);
  const burst = 1 + within.length / waits.length;
  const isUneven = (deviation(within) ?? 0) > BURSTS.unevennessMin * (mean(within) ?? 0);
  if (!isUneven || !(burst <= BURSTS.samplesMax) || waits.length < LAG_BURSTS) return undefined;
  const pauseMin = PAUSE_WAITS * median(waits);
  return { step: mean(steps.filter((step) => step >= 0 && step < pauseMin)) as number, burst };
}

/** Spreads times that come in bursts evenly, for each group by itself. A pause or a jump back starts afresh. */
export function createEvener({ step, burst }: Pick<Pace, 'step' | 'burst'>): Retimer {
  const latest = new Map<string | undefined, number>();
  return (time, group) => {
    const expected = (latest.get(group) ?? Number.NaN) + step;
    const error = time - expected;
    const evened = Math.abs(error) < PAUSE_WAITS * burst * step ? expected + error / (LAG_BURSTS * burst) : time;
    latest.set(group, evened);
    return evened;
  };
}
