// Messages from a task's sources, admitted as the frames, vectors and labels that they amount to.
import { deviceNameOf, findSource } from '../../../protocol/foreign/topics.ts';
import { translate } from '../../../protocol/foreign/translate.ts';
import type { Frame, Label, Vector } from '../../../protocol/parse.ts';
import { MessageError, quote, tooLarge } from '../../../protocol/refusal.ts';
import { type Admission, enrol, featureMaxOf, refuse } from '../admit.ts';
import type { Device } from '../devices.ts';
import { isRepeat } from '../duplicates.ts';
import type { Received } from '../../entries.ts';
import { noteNumber } from '../gaps.ts';
import type { Task } from '../../task.ts';
import { type Arrival, checkRate, createSignalMerger, isTooLate, mergeSignal, releaseSignal } from './signal-merger.ts';
import { createVectorMerger, mergeVectors, releaseVector } from './vector-merger.ts';

/** Where refusals go when it is not known who sent the message. */
const NAMELESS = 'unnamed';

/** Counts the message once, however many devices it speaks of and however many frames it completes. */
export function admitForeign(task: Task, received: Received, topic: string): Admission[] {
  let name = NAMELESS;
  try {
    const found = findSource(task.plan.sources, topic);
    if (!found) throw new MessageError('topic', `the task no longer has a source for ${quote(topic)}`);
    const { source, levels } = found;
    name = deviceNameOf(levels.device || source.device || name);
    if (received.oversize) throw tooLarge();
    const deliveries = translate(received.payload, { source, levels, nowMs: task.nowMs }, featureMaxOf(task));
    name = deliveries[0].device;
    const { bank } = task.plan.space;
    if (bank) checkRate(bank.spec, deliveries[0]);
    enrolAll(
      task,
      deliveries.flatMap(({ marks }) => marks.map(({ label }) => label)),
    );

    const fresh = deliveries
      .map((delivery) => ({
        device: task.devices.hear(delivery.device, task),
        source,
        delivery,
        nowMs: task.nowMs,
      }))
      .filter((arrival) => isFresh(task, arrival.device, arrival, received.payload));
    if (fresh.length === 0) {
      task.tally.duplicates++;
      return [{ type: 'duplicate' }];
    }
    const timely = fresh.filter((arrival) => !isLate(task, arrival.device, arrival));
    if (timely.length === 0) {
      throw new MessageError('limit', `it came after later samples had waited ${source.waitMs / 1000} s for it`);
    }
    task.tally.accepted++;
    return timely.flatMap((arrival) => {
      const messages = merge(task, arrival.device, arrival);
      return admitted(task, arrival.device, received.overloaded ? messages.map(asExpendable) : messages);
    });
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    return [{ ...refuse(task, { ...received, device: name }, error, undefined), encoding: 'json' }];
  }
}

/** Gives up on the readings that have been waited for long enough. */
export function admitOverdue(task: Task): Admission[] {
  const { bank, names } = task.plan.space;
  return task.devices.waitingInOrder().flatMap((device) => {
    const { merger } = device;
    if (merger?.type === 'vector') return admitted(task, device, releaseVector(merger, names.length, task.nowMs));
    return merger && bank ? admitted(task, device, releaseSignal(merger, bank.spec, task.nowMs)) : [];
  });
}

/** All of them or none, so that a refused message takes up no room for classes. */
function enrolAll(task: Task, labels: (string | null)[]): void {
  const known = task.tally.labels.length;
  try {
    for (const label of labels) enrol(task, label);
  } catch (error) {
    task.tally.labels.length = known;
    throw error;
  }
}

function isFresh({ tally }: Task, device: Device, { source, delivery, nowMs }: Arrival, payload: Uint8Array): boolean {
  const { serial: seq, session: boot } = delivery;
  if (seq === undefined) return true;
  if (isRepeat(device.recent.samples, seq, payload, nowMs)) return false;
  // The other formats have only a time for a serial.
  if (source.format === 'sensor-logger') tally.gaps += noteNumber(device.runs, { kind: 'samples', seq, boot });
  return true;
}

function asExpendable(message: Frame | Vector | Label): Frame | Vector | Label {
  return message.type === 'label' ? message : { ...message, expendable: true };
}

function isLate({ plan: { space } }: Task, { merger }: Device, arrival: Arrival): boolean {
  return merger?.type === 'signal' && !!space.bank && isTooLate(merger, space.bank.spec, arrival);
}

function merge({ plan: { space } }: Task, device: Device, arrival: Arrival): (Frame | Vector | Label)[] {
  if (space.bank) {
    if (device.merger?.type !== 'signal') device.merger = createSignalMerger();
    return mergeSignal(device.merger, space.bank.spec, arrival);
  }
  if (device.merger?.type !== 'vector') device.merger = createVectorMerger();
  return mergeVectors(device.merger, space.names.length, arrival);
}

function admitted(task: Task, device: Device, messages: (Frame | Vector | Label)[]): Admission[] {
  task.devices.changed(device);
  return messages.map((message) => ({ type: 'accepted', device, message }));
}
