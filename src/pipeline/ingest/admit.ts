import { applyReport, confirmPresence } from '../../fleet/shadow.ts';
import { type Encoding, encodingOf } from '../../protocol/encoding.ts';
import type { ErrorMessage } from '../../protocol/messages.ts';
import {
  type Frame,
  type Label,
  type Message,
  parseMessage,
  type Report,
  readPayload,
  type Vector,
} from '../../protocol/parse.ts';
import { MessageError, quote, tooLarge } from '../../protocol/refusal.ts';
import { isName, NAME_RULE } from '../../protocol/topics.ts';
import type { Device } from './devices.ts';
import { isRepeat } from './duplicates.ts';
import { type Numbered, noteNumber, noteRefusedNumber } from './gaps.ts';
import type { Ingest } from './ingest.ts';

/** A message as it came, before anything is known about it. */
export interface Received {
  type: 'received';
  route: string;
  device: string;
  payload: Uint8Array;
  /** For a message from one of the task's sources, which is yet to say who its device is. */
  topic?: string;
  /** It was too large to keep. The payload is its first byte, which tells the encoding to refuse it in. */
  oversize?: true;
  /** It came faster than the gateway can or may take it, and is shed unless a label makes it worth the work. */
  overloaded?: true;
}

export interface Refused {
  type: 'refused';
  device: string;
  encoding: Encoding;
  error: ErrorMessage;
}

export interface Reported {
  type: 'reported';
  device: Device;
  report: Report;
}

export type Admission =
  { type: 'accepted'; device: Device; message: Frame | Vector | Label } | Reported | { type: 'duplicate' } | Refused;

/** Decodes, checks, deduplicates and counts one message. One that is refused changes nothing but the count. */
export function admit(ingest: Ingest, received: Received): Admission {
  const { route, device: name, payload } = received;
  let body: unknown;
  let message: Message;
  try {
    if (!isName(name)) throw new MessageError('topic', `a device's name is ${NAME_RULE}, and ${quote(name)} is not`);
    if (received.oversize) throw tooLarge();
    body = readPayload(payload);
    message = parseMessage(route, body, ingest.shape, ingest.predictor.featureMax);
    if (message.type !== 'report') registerLabel(ingest, message.label);
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    return refuse(ingest, received, error, body);
  }

  const device = ingest.devices.hear(name, ingest.time);
  // A label may come from somewhere else.
  if (message.type !== 'label') confirmPresence(device.shadow);
  if (message.type === 'report') {
    if (!repeatsOccurrence(device, message, payload, ingest.time.nowMs)) return noteReport(device, message);
    ingest.counters.duplicates++;
    return { type: 'duplicate' };
  }
  const { seq, boot } = message;
  if (seq !== undefined) {
    const kind = message.type === 'label' ? 'labels' : 'samples';
    if (isRepeat(device.recent[kind], seq, payload, ingest.time.nowMs)) {
      ingest.counters.duplicates++;
      return { type: 'duplicate' };
    }
    ingest.counters.gaps += noteNumber(device.runs, { kind, seq, boot });
  }
  // Labels may come from somewhere other than the device.
  if (message.type !== 'label') device.encoding = encodingOf(payload);
  if (message.type !== 'label' && received.overloaded) message.expendable = true;
  ingest.counters.accepted++;
  return { type: 'accepted', device, message };
}

/** Their times tell a device's events and changes apart, as `seq` does its samples. */
function repeatsOccurrence({ recent }: Device, { route, body }: Report, payload: Uint8Array, nowMs: number): boolean {
  if (route !== 'up/event' && route !== 'up/change') return false;
  recent.occurrences ??= [];
  return isRepeat(recent.occurrences, Math.round(Math.abs(body.t)), payload, nowMs);
}

export function noteReport(device: Device, report: Report): Reported {
  applyReport(device.shadow, report);
  return { type: 'reported', device, report };
}

export function registerLabel(
  { counters: { labels }, predictor: { learner } }: Ingest,
  label: string | null | undefined,
): void {
  if (!label || labels.includes(label)) return;
  if (labels.length >= learner.classesMax) {
    throw new MessageError(
      'limit',
      `the task has room for ${learner.classesMax} classes, and ${quote(label)} would be one more`,
    );
  }
  labels.push(label);
}

export function refuse(
  ingest: Ingest,
  { route, device, payload }: Received,
  { reason, message }: MessageError,
  body: unknown,
): Refused {
  const sent = (body as { seq?: unknown } | null | undefined)?.seq;
  const seq = Number.isSafeInteger(sent) ? (sent as number) : undefined;
  ingest.counters.refusals[reason]++;
  const isKnown = ingest.devices.get(device) !== undefined;
  ingest.noteRefusals([{ atMs: ingest.time.nowMs, device, reason, error: message, count: 1, by: 'gateway', isKnown }]);
  if (route === 'samples' || route === 'labels') {
    ingest.counters.rejected++;
    if (seq !== undefined) noteRefused(ingest, device, { kind: route, seq });
  }
  const error = { reason, error: message, route, ...(seq !== undefined && { seq }) };
  return { type: 'refused', device, encoding: encodingOf(payload), error };
}

function noteRefused({ devices, counters }: Ingest, name: string, message: Numbered): void {
  const device = devices.get(name);
  if (!device) return;
  counters.gaps += noteRefusedNumber(device.runs, message);
  devices.changed(device);
}
