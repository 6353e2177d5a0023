import type { Report } from '../protocol/parse.ts';
import type { StatusMessage } from '../protocol/status.ts';
import { type Releases, releaseFor } from './releases.ts';

/** What a device has said about itself. */
export interface Standing {
  profile: string;
  channels: string[] | null;
  maxPacket: number | null;
  /** It takes releases that are for it alone. */
  personal: boolean;
  /** The model formats that it reads, if it has said. */
  formats?: readonly number[];
  /** It has said anything about itself at all. */
  hasSpoken: boolean;
  online: boolean;
  running: number | null;
  refusal: { reason: string; number: number | null } | null;
  /** The class that it last predicted by itself. */
  predicted: string | null;
  /** Its latest example, and when that came by the gateway's clock. */
  taught: { label: string; atMs: number } | null;
}

export interface Member {
  name: string;
  standing: Standing;
}

export function createStanding(): Standing {
  return {
    profile: 'default',
    channels: null,
    maxPacket: null,
    personal: false,
    hasSpoken: false,
    online: false,
    running: null,
    refusal: null,
    predicted: null,
    taught: null,
  };
}

export function applyReport(standing: Standing, { route, body }: Report): void {
  standing.hasSpoken = true;
  switch (route) {
    case 'up/hello':
      standing.profile = body.profile ?? 'default';
      standing.channels = body.channels ?? null;
      standing.maxPacket = body.maxPacket ?? null;
      standing.personal = body.personal ?? false;
      standing.formats = body.formats ?? [1];
      standing.running = body.running ?? null;
      standing.online = true;
      break;
    case 'up/presence':
      standing.online = body.online;
      break;
    case 'up/release':
      standing.running = body.running;
      standing.refusal = body.refused === undefined ? null : { reason: body.refused, number: body.offered ?? null };
      break;
    case 'up/prediction':
      standing.predicted = body.label;
      break;
  }
}

export function summariseFleet(devices: Member[], releases: Releases): StatusMessage['devices'] {
  const online = devices.filter(({ standing }) => standing.online);
  const running: Record<string, number> = {};
  for (const number of online.map(({ standing }) => standing.running))
    if (number !== null) running[number] = (running[number] ?? 0) + 1;
  const behind = online.filter(
    (device) => (device.standing.running ?? 0) < (releaseFor(releases, device)?.number ?? 0),
  );
  return { online: online.length, running, behind: behind.length };
}
