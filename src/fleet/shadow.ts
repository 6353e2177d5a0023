import type { Report } from '../protocol/parse.ts';
import type { StatusMessage } from '../protocol/status.ts';
import { type Releases, releaseFor } from './releases.ts';

/** A device shadow: what a device has said about itself. */
export interface Shadow {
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
  /** It was online when an outside broker lost its will, and counts as offline until it is heard again. */
  isUnconfirmed?: boolean;
  running: number | null;
  refusal: { reason: string; number: number | null } | null;
  /** The class that it last predicted by itself. */
  predicted: string | null;
  /** Its latest example, and when that came by the gateway's clock. */
  taught: { label: string; atMs: number } | null;
}

export interface Member {
  name: string;
  shadow: Shadow;
}

export function createShadow(): Shadow {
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

export function confirmPresence(shadow: Shadow): void {
  if (shadow.isUnconfirmed) Object.assign(shadow, { online: true, isUnconfirmed: false });
}

export function applyReport(shadow: Shadow, { route, body }: Report): void {
  shadow.hasSpoken = true;
  switch (route) {
    case 'up/hello':
      shadow.profile = body.profile ?? 'default';
      shadow.channels = body.channels ?? null;
      shadow.maxPacket = body.maxPacket ?? null;
      shadow.personal = body.personal ?? false;
      shadow.formats = body.formats ?? [1];
      shadow.running = body.running ?? null;
      shadow.online = true;
      break;
    case 'up/presence':
      shadow.online = body.online;
      break;
    case 'up/release':
      shadow.running = body.running;
      shadow.refusal = body.refused === undefined ? null : { reason: body.refused, number: body.offered ?? null };
      break;
    case 'up/prediction':
      shadow.predicted = body.label;
      break;
  }
}

export function summariseFleet(devices: Member[], releases: Releases): StatusMessage['devices'] {
  const online = devices.filter(({ shadow }) => shadow.online);
  const running: Record<string, number> = {};
  for (const number of online.map(({ shadow }) => shadow.running))
    if (number !== null) running[number] = (running[number] ?? 0) + 1;
  const behind = online.filter((device) => (device.shadow.running ?? 0) < (releaseFor(releases, device)?.number ?? 0));
  const withModel = online.filter(({ shadow }) => shadow.running !== null);
  const upToDate = withModel.filter(
    (device) => (device.shadow.running ?? 0) >= (releaseFor(releases, device)?.number ?? 0),
  );
  return {
    online: online.length,
    running,
    behind: behind.length,
    upToDate: upToDate.length,
    withoutModel: online.length - withModel.length,
  };
}
