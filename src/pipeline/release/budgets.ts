// An operator's choice of size for a profile, which holds until the configured budget changes.
import { type Budget, checkBudget } from '../../compact/budget.ts';
import type { Size } from '../../protocol/commands.ts';
import { MessageError } from '../../protocol/refusal.ts';
import type { Profile } from '../plan.ts';
import { formatFor } from './formats.ts';
import type { ReleaseManager } from './manager.ts';

/** What a release for the profile has to fit. */
export function budgetOf(manager: ReleaseManager, profile: Profile): Budget {
  const { budget, personal } = profile;
  const size = chosenSize(manager, profile);
  return {
    ...(size ? resized(budget, size) : budget),
    format: formatFor(manager, profile),
    ...(personal && { personal }),
  };
}

export function chosenSize({ releases }: ReleaseManager, { name, budget }: Profile): Size | undefined {
  return releases.sizes?.find(({ profile, over }) => profile === name && over === JSON.stringify(budget))?.size;
}

/** Null goes back to the configured budget. */
export function setBudget({ releases, plan }: ReleaseManager, { name, budget }: Profile, size: Size | null): void {
  try {
    if (size) checkBudget(resized(budget, size), plan.space);
  } catch (error) {
    throw new MessageError('value', (error as Error).message);
  }
  const others = releases.sizes?.filter(({ profile }) => profile !== name) ?? [];
  releases.sizes = size ? [...others, { profile: name, over: JSON.stringify(budget), size }] : others;
}

/** The devices' memory, channels and costs are what they were. */
export function resized({ within, ...budget }: Budget, size: Size): Budget {
  return { ...budget, ...size };
}
