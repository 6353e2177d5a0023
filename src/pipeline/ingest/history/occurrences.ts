// Counts events and changes of state, whoever detected them, and puts them into the history and the outbox.
import type { Dated, DetectedChange, DetectedEvent } from '../../../protocol/history.ts';
import type { Reported } from '../admit.ts';
import { countUnused } from '../counters.ts';
import type { Device } from '../devices.ts';
import type { Ingest } from '../ingest.ts';
import { CALENDAR_FROM_MS } from '../timeline.ts';
import type { Publication } from './outbox.ts';

/** An event or a change that is new to the history. */
export type Occurred = { type: 'occurred' } & Publication;

/** A device that streams may detect the same event as the gateway. It is looked for among so many, and this near in time. */
const TWIN_SEARCH = { entries: 32, apartMs: 60_000 };
/** A device may send any label, and only this many of its labels are counted. */
const LABELS_MAX = 255;

/** `report` is there if the device detected the event itself. */
export function noteEvent(ingest: Ingest, device: Device, event: DetectedEvent, report?: Dated): Occurred[] {
  const { history } = ingest;
  const { t, end, label } = event;
  const at = timeOfDay(ingest, t, report ? (report.now ?? end) : device.timeline.endMs);
  const hasTwin = history
    .entriesOf(device.name, TWIN_SEARCH.entries)
    .some(
      (other) =>
        other.kind === 'event' &&
        !other.isReported !== !report &&
        Math.max(other.t, t) <= Math.min(other.end, end) &&
        Math.abs(other.at - at) <= TWIN_SEARCH.apartMs,
    );
  if (hasTwin) return [];
  const { counts } = history.edit(device.name);
  const counted = counts.find(([name]) => name === label) ?? [label, 0];
  if (counted[1]++ === 0 && counts.push(counted) > LABELS_MAX) counts.shift();
  const confidence = Math.round(10_000 * event.confidence) / 10_000;
  const message = { t: Math.round(t), end: Math.round(end), label, confidence, count: counted[1] };
  history.add(device.name, { kind: 'event', at, ...message, ...(report && { isReported: true }) });
  return publish(ingest, { device: device.name, route: 'events', message });
}

/** A change to the state that the device is known to be in is none. */
export function noteChange(ingest: Ingest, device: Device, change: DetectedChange, report?: Dated): Occurred[] {
  const { history } = ingest;
  const [t, { label }] = [Math.round(change.t), change];
  const before = history.summaryOf(device.name)?.state;
  if (before?.label === label) return [];
  const clock = report ? `boot ${report.boot}` : device.timeline.clock;
  const at = timeOfDay(ingest, t, report ? (report.now ?? t) : device.timeline.endMs);
  const lastedMs = before && (before.clock === clock && t >= before.t ? t - before.t : Math.max(0, at - before.at));
  const message = {
    t,
    label,
    previous: before?.label ?? null,
    previousSeconds: lastedMs === undefined ? null : lastedMs / 1000,
  };
  history.edit(device.name).state = { label, t, at, clock };
  history.add(device.name, { kind: 'change', at, ...message, ...(report && { isReported: true }) });
  return publish(ingest, { device: device.name, route: 'changes', message });
}

export function relayOccurrence(ingest: Ingest, { device, report }: Reported): Occurred[] {
  if (report.route === 'up/event') return noteEvent(ingest, device, report.body, report.body);
  if (report.route === 'up/change') return noteChange(ingest, device, report.body, report.body);
  return [];
}

/** A clock that counts from boot is taken to show `deviceNowMs` at this moment. */
export function timeOfDay({ time }: Ingest, timeMs: number, deviceNowMs: number | null): number {
  return Math.round(timeMs >= CALENDAR_FROM_MS ? timeMs : time.nowMs - Math.max(0, (deviceNowMs ?? timeMs) - timeMs));
}

function publish({ history, counters }: Ingest, publication: Publication): Occurred[] {
  if (!history.outbox.add(publication)) countUnused(counters, 'unpublished');
  return [{ type: 'occurred', ...publication }];
}
