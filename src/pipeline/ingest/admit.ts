import { type Encoding, encodingOf } from '../../protocol/encoding.ts';
import type { ErrorMessage } from '../../protocol/messages.ts';
import {
  FEATURE_MAGNITUDE_MAX,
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
import type { Received } from '../entries.ts';
import { type Numbered, noteNumber, noteRefusedNumber } from './gaps.ts';
import type { Task } from '../task.ts';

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

/** Its square, summed over every feature, still fits a float32. */
const SQUARED_FEATURE_MAX = 1e15;

/** Decodes, checks, deduplicates and counts one message. One that is refused changes nothing but the count. */
export function admit(task: Task, received: Received): Admission {
  const { route, device: name, payload } = received;
  let body: unknown;
  let message: Message;
  try {
    if (!isName(name)) throw new MessageError('topic', `a device's name is ${NAME_RULE}, and ${quote(name)} is not`);
    if (received.oversize) throw tooLarge();
    body = readPayload(payload);
    message = parseMessage(route, body, task.shape, featureMaxOf(task));
    if (message.type !== 'report') enrol(task, message.label);
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    return refuse(task, received, error, body);
  }

  const device = task.devices.hear(name, task);
  if (message.type === 'report') return { type: 'reported', device, report: message };
  const { seq, boot } = message;
  if (seq !== undefined) {
    const kind = message.type === 'label' ? 'labels' : 'samples';
    if (isRepeat(device.recent[kind], seq, payload, task.nowMs)) {
      task.tally.duplicates++;
      return { type: 'duplicate' };
    }
    task.tally.gaps += noteNumber(device.runs, { kind, seq, boot });
  }
  // Labels may come from somewhere other than the device.
  if (message.type !== 'label') device.encoding = encodingOf(payload);
  if (message.type !== 'label' && received.overloaded) message.expendable = true;
  task.tally.accepted++;
  return { type: 'accepted', device, message };
}

/** The learners that adopt a fitted mixture work with squared distances in raw units, and a release may hold those. */
export function featureMaxOf({ schooling: { learner } }: Task): number {
  return learner.adopt ? SQUARED_FEATURE_MAX : FEATURE_MAGNITUDE_MAX;
}

export function enrol({ tally: { labels }, schooling: { learner } }: Task, label: string | null | undefined): void {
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
  task: Task,
  { route, device, payload }: Received,
  { reason, message }: MessageError,
  body: unknown,
): Refused {
  const sent = (body as { seq?: unknown } | null | undefined)?.seq;
  const seq = Number.isSafeInteger(sent) ? (sent as number) : undefined;
  task.tally.refusals[reason]++;
  if (route === 'samples' || route === 'labels') {
    task.tally.rejected++;
    if (seq !== undefined) noteRefused(task, device, { kind: route, seq });
  }
  const error = { reason, error: message, route, ...(seq !== undefined && { seq }) };
  return { type: 'refused', device, encoding: encodingOf(payload), error };
}

function noteRefused({ devices, tally }: Task, name: string, message: Numbered): void {
  const device = devices.get(name);
  if (!device) return;
  tally.gaps += noteRefusedNumber(device.runs, message);
  devices.changed(device);
}
