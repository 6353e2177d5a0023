// Answers how long each device was in each state within a time, and how many of each event it had.
import { rollups, sort } from 'd3-array';
import type { DeviceHistory, HistoryQuery, HistoryReport } from '../../../protocol/history.ts';
import type { Ingest } from '../ingest.ts';
import { CALENDAR_FROM_MS } from '../timeline.ts';

/** Totals cover everything. Of the entries, a report lists at most this many, shared among its devices. */
export const LISTED_MAX = 10_000;

export function reportHistory(
  ingest: Ingest,
  { device, from = 0, to = Number.MAX_SAFE_INTEGER }: HistoryQuery,
): HistoryReport {
  const names = ingest.history.devices().filter((name) => name === (device ?? name));
  const listedMax = Math.floor(LISTED_MAX / names.length);
  return { devices: names.map((name) => historyOf(ingest, name, { from, to, listedMax })) };
}

function historyOf(
  ingest: Ingest,
  device: string,
  { from, to, listedMax }: { from: number; to: number; listedMax: number },
): DeviceHistory {
  const all = sort(ingest.history.entriesOf(device), ({ at }) => at);
  const changes = all.filter((entry) => entry.kind === 'change');
  const endMs = knownUntil(ingest, device);
  const visits = changes
    .map(({ label, at }, next) => ({
      label,
      from: Math.max(from, at),
      to: Math.min(to, changes[next + 1]?.at ?? endMs),
    }))
    .filter((visit) => visit.to > visit.from);
  const entries = all.filter(({ at }) => at >= from && at < to).map(({ isReported: _, ...entry }) => entry);
  const events = entries.filter(({ kind }) => kind === 'event');
  const { dropped = 0 } = ingest.history.summaryOf(device) ?? {};
  const secondsOf = (own: typeof visits): number => own.reduce((sum, visit) => sum + visit.to - visit.from, 0) / 1000;
  return {
    device,
    seconds: Object.fromEntries(rollups(visits, secondsOf, ({ label }) => label)),
    counts: Object.fromEntries(
      rollups(
        events,
        ({ length }) => length,
        ({ label }) => label,
      ),
    ),
    visits: visits.slice(Math.max(0, visits.length - listedMax)),
    entries: entries.slice(Math.max(0, entries.length - listedMax)),
    unlisted: Math.max(0, entries.length - listedMax),
    ...(dropped > 0 && from < (all[0]?.at ?? Infinity) && { keptFrom: all[0]?.at ?? endMs }),
  };
}

/** The latest state is known to have lasted up to the device's latest sample or, if it is quiet, its latest message. */
function knownUntil(ingest: Ingest, name: string): number {
  const device = ingest.devices.get(name);
  if (!device) return 0;
  const { endMs } = device.timeline;
  if (endMs === null || ingest.history.entriesOf(name, 1).at(-1)?.isReported) return device.heardAtMs;
  return endMs >= CALENDAR_FROM_MS ? endMs : device.heardAtMs;
}
