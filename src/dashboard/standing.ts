// Where a profile's releases stand, in words that every view shares.
import type { ProfileStatus } from '../protocol/status.ts';
import { sentence } from './format.ts';

/** For a profile without a current release. */
export function whyNoRelease({ waiting, reason }: ProfileStatus): string {
  return waiting ? `Release ${waiting} awaits approval in Fleet.` : sentence(`nothing is released: ${reason}`);
}
