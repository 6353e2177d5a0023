import { asyncScheduler, ignoreElements, interval, merge, type Observable, tap } from 'rxjs';
import { type Release, recordOf, releaseFor } from '../../fleet/releases.ts';
import type { Device } from '../../pipeline/ingest/devices.ts';
import type { Output } from '../../pipeline/pipeline.ts';
import { ofType } from '../../pipeline/stages.ts';
import type { Task } from '../../pipeline/task.ts';
import { encodeChunk } from '../../protocol/chunks.ts';
import { encode } from '../../protocol/encoding.ts';
import type { ErrorMessage } from '../../protocol/messages.ts';
import type { Report } from '../../protocol/parse.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link } from '../link.ts';

export interface Delivery {
  address: TaskAddress;
  link: Pick<Link, 'send'>;
  signed(release: Release): Uint8Array;
}

const POLL_MS = 1000;
/** An announcement may be lost, so a device that is behind and silent gets it again. */
const REMINDER_MS = 10_000;
const REMINDER_AFTER_REFUSAL_MS = 300_000;

/**
 * Takes releases to the devices whose packets are too small for them. It sends the first chunk as an announcement, and
 * the device asks for the rest, so a download's only state is on the device and survives any loss or restart here.
 * A personal or a canary release has no retained topic, so it comes this way to any device: whole, where the device can take that.
 */
export function deliverInChunks(
  task: Pick<Task, 'devices' | 'releases'>,
  outputs$: Observable<Output>,
  { address, link, signed }: Delivery,
): Observable<never> {
  const reminders = new WeakMap<Device, { number: number; atMs: number }>();
  const remind = (device: Device, { number }: Release, afterMs: number): void =>
    void reminders.set(device, { number, atMs: asyncScheduler.now() + afterMs });

  function send(device: Device, release: Release, offset: number): void {
    const { maxPacket } = device.shadow;
    if (maxPacket === null) {
      remind(device, release, REMINDER_MS);
      link.send(topicOf(address, 'down/model', device.name), signed(release));
      return;
    }
    const topic = topicOf(address, 'down/chunk', device.name);
    const chunk = encodeChunk({ number: release.number, bytes: signed(release) }, offset, { topic, maxPacket });
    remind(device, release, chunk ? REMINDER_MS : REMINDER_AFTER_REFUSAL_MS);
    if (chunk) link.send(topic, chunk);
    else {
      const error: ErrorMessage = {
        reason: 'limit',
        route: 'up/hello',
        error: 'the topic leaves no room in maxPacket: shorten its names',
      };
      link.send(topicOf(address, 'errors', device.name), encode(error, device.encoding));
    }
  }

  /** The device's release, unless it gets that from its profile's topic. */
  function directReleaseFor(device: Device): Release | null {
    const { maxPacket, profile } = device.shadow;
    const release = releaseFor(task.releases, device);
    return maxPacket === null && release === recordOf(task.releases, profile)?.release ? null : release;
  }

  function announce(device: Device): void {
    const { shadow } = device;
    const release = shadow.online && directReleaseFor(device);
    if (!release || release.number <= (shadow.running ?? 0)) return;
    const reminder = reminders.get(device);
    if (reminder?.number !== release.number || reminder.atMs <= asyncScheduler.now()) send(device, release, 0);
  }

  function answer(device: Device, { route, body }: Report): void {
    const release = directReleaseFor(device);
    if (!release) return;
    if (route === 'up/hello') reminders.delete(device);
    if (route === 'up/release' && body.refused !== undefined && (body.offered ?? release.number) === release.number) {
      remind(device, release, REMINDER_AFTER_REFUSAL_MS);
    }
    if (route !== 'up/chunk') announce(device);
    else send(device, release, body.release === release.number && body.offset < release.bytes.length ? body.offset : 0);
  }

  return merge(
    outputs$.pipe(
      ofType('reported'),
      tap(({ device, report }) => answer(device, report)),
    ),
    merge(outputs$.pipe(ofType('moved')), outputs$.pipe(ofType('personalised')), interval(POLL_MS)).pipe(
      tap(() => task.devices.all().forEach(announce)),
    ),
  ).pipe(ignoreElements());
}
