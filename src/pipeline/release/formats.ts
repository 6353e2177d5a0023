// Which model format a profile's releases are in: the task's, unless one of the profile's devices cannot read that.
import type { Decision } from '../../fleet/releases.ts';
import { quote } from '../../protocol/refusal.ts';
import type { Warning } from '../../protocol/status.ts';
import type { Format } from '../../signal/kinds.ts';
import type { Device } from '../ingest/devices.ts';
import type { Profile } from '../plan.ts';
import type { ReleaseManager } from './manager.ts';

/** A device that has been away this long holds no profile back, until it says hello again. */
const ABSENCE_MAX_MS = 30 * 24 * 3_600_000;
const DEVICES_NAMED_MAX = 16;

export function formatFor(manager: ReleaseManager, profile: Profile): Format {
  const { format = 1 } = manager.plan;
  return olderReaders(manager, profile).length === 0 || isBeyondFormat1(manager, profile) ? format : 1;
}

/** Remembers that format 1 had no room for a model, so that the devices which read more go on getting theirs. */
export function noteMisfit(manager: ReleaseManager, profile: Profile, { misfit }: Pick<Decision, 'misfit'>): void {
  const { plan, releases } = manager;
  if (misfit !== 1 || plan.format !== 2) return;
  const others = releases.misfits?.filter((each) => each.profile !== profile.name) ?? [];
  releases.misfits = [...others, { profile: profile.name, under: circumstancesOf(manager, profile) }];
}

export function formatWarnings(manager: ReleaseManager): Warning[] {
  return manager.plan.profiles.flatMap((profile) => {
    const devices = olderReaders(manager, profile)
      .map(({ name }) => name)
      .sort();
    const effect = isBeyondFormat1(manager, profile)
      ? `which cannot serve this task within the budget of profile ${quote(profile.name)}, so it gets no model that it can run`
      : `so the releases of profile ${quote(profile.name)} are in that format, which holds less`;
    return devices.slice(0, DEVICES_NAMED_MAX).map((device) => ({
      code: 'old-format',
      message: `${quote(device)} reads only model format 1, ${effect}. Update its Whittle runtime, or give it a profile of its own`,
      device,
      count: devices.length,
    }));
  });
}

/** A device that only sends samples runs no model. One that has spoken of itself, and named no formats, reads format 1. */
function olderReaders(
  { plan: { format = 1 }, inputs: { devices }, time: { nowMs } }: ReleaseManager,
  profile: Profile,
): Device[] {
  if (format === 1) return [];
  return devices.all().filter(({ shadow, heardAtMs }) => {
    const isOlder = shadow.hasSpoken && shadow.profile === profile.name && !shadow.formats?.includes(format);
    return isOlder && (shadow.online || (heardAtMs > 0 && nowMs - heardAtMs < ABSENCE_MAX_MS));
  });
}

function isBeyondFormat1(manager: ReleaseManager, profile: Profile): boolean {
  const misfit = manager.releases.misfits?.find((each) => each.profile === profile.name);
  return misfit?.under === circumstancesOf(manager, profile);
}

/** Format 1 is tried again when the budget or the classes change. */
function circumstancesOf({ inputs: { trainer } }: ReleaseManager, { budget }: Profile): string {
  return JSON.stringify([budget, trainer.learner.classes]);
}
