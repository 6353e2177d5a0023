import { sum } from 'd3-array';
import type { Devices } from '../../pipeline/ingest/devices.ts';
import type { RefusalReport } from '../../protocol/api.ts';
import { quote } from '../../protocol/refusal.ts';
import type { Warning } from '../../protocol/status.ts';
import { isName } from '../../protocol/topics.ts';

/** A refusal is over after `lastsMs`, or after `mendedMs` if the task has since taken a message from the device. */
const OVER = { lastsMs: 600_000, mendedMs: 5000 };
const DEVICES_NAMED_MAX = 8;

/** The gateway answers each message that it refuses, so one warning that names no `device` stands for all of those. */
export function refusalWarnings(refusals: RefusalReport[], devices: Pick<Devices, 'get'>, nowMs: number): Warning[] {
  const current = refusals
    .filter(({ device, atMs }) => {
      const isMended = (devices.get(device)?.heardAtMs ?? 0) > atMs;
      return nowMs - atMs < (isMended ? OVER.mendedMs : OVER.lastsMs);
    })
    // By name, so that those who are named do not change with every refusal.
    .sort((a, b) => (a.device < b.device ? -1 : 1));
  const turnedAway = current.filter(({ by }) => by === 'broker');
  return [
    ...turnedAway.slice(0, DEVICES_NAMED_MAX).map(({ device, error, count }) => ({
      code: 'turned-away',
      message: `the broker turns ${quote(device)} away: ${error}`,
      ...(isName(device) && { device }),
      count,
    })),
    ...summarise('turned-away-more', 'the broker also turns away', turnedAway.slice(DEVICES_NAMED_MAX)),
    ...summarise(
      'refused-messages',
      'the gateway refuses messages of',
      current.filter(({ by }) => by !== 'broker'),
    ),
  ];
}

function summarise(code: string, opening: string, refusals: RefusalReport[]): Warning[] {
  if (refusals.length === 0) return [];
  const [{ device, error }] = refusals;
  const more = refusals.length > 1 ? ` and ${refusals.length - 1} more` : '';
  const message = `${opening} ${quote(device)} (${error})${more}. The list of refused messages says what to correct for each`;
  return [{ code, message, count: sum(refusals, ({ count }) => count) }];
}
