// Messages from a task's sources, admitted as the frames, vectors and labels that they amount to.
import { deviceNameOf, findSource } from '../../../protocol/foreign/topics.ts';
import { translate } from '../../../protocol/foreign/translate.ts';
import type { Frame, Label, Vector } from '../../../protocol/parse.ts';
import { MessageError, quote, tooLarge } from '../../../protocol/refusal.ts';
import { type Admission, type Received, refuse, registerLabel } from '../admit.ts';
import type { Device } from '../devices.ts';
import { isRepeat } from '../duplicates.ts';
import { noteNumber } from '../gaps.ts';
import type { Ingest } from '../ingest.ts';
import { takeHeld } from './held.ts';
import { type Arrival, checkRate, createSignalMerger, isTooLate, mergeSignal, releaseSignal } from './signal-merger.ts';
import { createVectorMerger, mergeVectors, releaseVector } from './vector-merger.ts';

/** Where refusals go when it is not known who sent the message. */
const NAMELESS = 'unnamed';

/** Counts the message once, however many devices it speaks of and however many frames it completes. */
export function admitForeign(ingest: Ingest, received: Received, topic: string): Admission[] {
  let name = NAMELESS;
  try {
    const found = findSource(ingest.plan.sources, topic);
    if (!found) throw new MessageError('topic', `the task no longer has a source for ${quote(topic)}`);
    const { source, levels } = found;
    name = deviceNameOf(levels.device || source.device || name);
    if (received.oversize) throw tooLarge();
    const deliveries = translate(
      received.payload,
      { source, levels, nowMs: ingest.time.nowMs },
      ingest.predictor.featureMax,
    );
    name = deliveries[0].device;
    const { bank } = ingest.plan.space;
    if (bank) checkRate(bank.spec, deliveries[0]);
    registerLabels(
      ingest,
      deliveries.flatMap(({ marks }) => marks.map(({ label }) => label)),
    );

    const fresh = deliveries
      .map((delivery) => ({
        device: ingest.devices.hear(delivery.device, ingest.time),
        source,
        delivery,
        nowMs: ingest.time.nowMs,
      }))
      .filter((arrival) => isFresh(ingest, arrival.device, arrival, received.payload));
    if (fresh.length === 0) {
      ingest.counters.duplicates++;
      return [{ type: 'duplicate' }];
    }
    const timely = fresh.filter((arrival) => !isLate(ingest, arrival.device, arrival));
    if (timely.length === 0) {
      throw new MessageError('limit', `it came after later samples had waited ${source.waitMs / 1000} s for it`);
    }
    ingest.counters.accepted++;
    return timely.flatMap((arrival) => {
      const messages = merge(ingest, arrival.device, arrival);
      return admitted(ingest, arrival.device, received.overloaded ? messages.map(asExpendable) : messages);
    });
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    return [{ ...refuse(ingest, { ...received, device: name }, error, undefined), encoding: 'json' }];
  }
}

/** Gives up on the readings that have been waited for long enough. */
export function admitOverdue(ingest: Ingest): Admission[] {
  const { bank, names } = ingest.plan.space;
  return ingest.devices.waitingInOrder().flatMap((device) => {
    const { merger } = device;
    if (merger?.type === 'vector')
      return admitted(ingest, device, releaseVector(merger, names.length, ingest.time.nowMs));
    return merger && bank ? admitted(ingest, device, releaseSignal(merger, bank.spec, ingest.time.nowMs)) : [];
  });
}

/** All of them or none, so that a refused message takes up no room for classes. */
function registerLabels(ingest: Ingest, labels: (string | null)[]): void {
  const known = ingest.counters.labels.length;
  try {
    for (const label of labels) registerLabel(ingest, label);
  } catch (error) {
    ingest.counters.labels.length = known;
    throw error;
  }
}

function isFresh(
  { counters }: Ingest,
  device: Device,
  { source, delivery, nowMs }: Arrival,
  payload: Uint8Array,
): boolean {
  const { serial: seq, session: boot } = delivery;
  if (seq === undefined) return true;
  if (isRepeat(device.recent.samples, seq, payload, nowMs)) return false;
  // The other formats have only a time for a serial.
  if (source.format === 'sensor-logger') counters.gaps += noteNumber(device.runs, { kind: 'samples', seq, boot });
  return true;
}

function asExpendable(message: Frame | Vector | Label): Frame | Vector | Label {
  return message.type === 'label' ? message : { ...message, expendable: true };
}

function isLate({ plan: { space } }: Ingest, { merger }: Device, arrival: Arrival): boolean {
  return merger?.type === 'signal' && !!space.bank && isTooLate(merger, space.bank.spec, arrival);
}

function merge({ plan: { space } }: Ingest, device: Device, arrival: Arrival): (Frame | Vector | Label)[] {
  if (space.bank) {
    if (device.merger?.type !== 'signal') device.merger = createSignalMerger();
    const { spec } = space.bank;
    const { readings, rest } = takeHeld(device.merger, spec, arrival.delivery);
    return [...readings, ...(rest ? mergeSignal(device.merger, spec, { ...arrival, delivery: rest }) : [])];
  }
  if (device.merger?.type !== 'vector') device.merger = createVectorMerger();
  return mergeVectors(device.merger, space.names.length, arrival);
}

function admitted(ingest: Ingest, device: Device, messages: (Frame | Vector | Label)[]): Admission[] {
  ingest.devices.changed(device);
  return messages.map((message) => ({ type: 'accepted', device, message }));
}
