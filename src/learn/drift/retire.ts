import type { Example } from '../learner.ts';
import type { Reservoir } from '../reservoir.ts';
import { inOrder } from '../revision.ts';

/** Says that some devices' examples, or with null those of all, are outdated up to an id. */
export interface Shift {
  beforeId: number;
  devices: string[] | null;
  /** How many outdated examples give way to each new one. */
  pace: number;
  onlyWhenFull: boolean;
}

export type Arrival = Pick<Example, 'device' | 'label'>;

export interface Round {
  shifts: readonly Shift[];
  arrivals: readonly Arrival[];
  /** The classes that have had more examples than the learner keeps. */
  full: readonly string[];
}

/**
 * The ids of the outdated examples that give way to the arrivals, oldest first. They give way only within their own class,
 * so a class that is no longer seen keeps them all, and any class keeps `keptMin`.
 */
export function examplesToRetire({ classes }: Reservoir, { shifts, arrivals, full }: Round, keptMin: number): number[] {
  return classes.flatMap(({ label, examples }) => {
    const own = arrivals.filter((arrival) => arrival.label === label);
    if (own.length === 0) return [];
    const ids = shifts.flatMap((shift) => {
      if (shift.onlyWhenFull && !full.includes(label)) return [];
      const outdated = examples.filter((example) => example.id < shift.beforeId && concerns(shift, example));
      const count = shift.pace * own.filter((arrival) => concerns(shift, arrival)).length;
      return inOrder(outdated)
        .slice(0, count)
        .map(({ id }) => id);
    });
    return [...new Set(ids)].sort((a, b) => a - b).slice(0, Math.max(0, examples.length - keptMin));
  });
}

function concerns({ devices }: Shift, { device }: Arrival): boolean {
  return devices === null || devices.includes(device);
}
