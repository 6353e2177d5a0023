import { sum } from 'd3-array';
import { median } from './numbers.ts';

/** How a time column advances, in its own unit. */
export interface Pace {
  /** The usual time from one sample to the next, pauses aside. NaN if the time never advances. */
  step: number;
  /** The shares of samples whose time is the same as, or earlier than, the one before. */
  repeating: number;
  falling: number;
}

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
    step: sum(usual) / usual.length,
    repeating: share((step) => step === 0),
    falling: share((step) => step < 0),
  };
}
