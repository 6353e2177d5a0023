// Fills in the channels that report on change. Where no other channel sets the pace, it makes the task's samples itself.
import { range } from 'd3-array';
import type { Frame, Label, Vector } from '../../protocol/parse.ts';
import { heldValue, holdRow, type Reading, SILENT_SAMPLES_MAX } from '../../signal/hold.ts';
import { holdsOnly, isSlow, type SignalSpec } from '../../signal/spec.ts';
import type { Device } from './devices.ts';
import type { Ingest } from './ingest.ts';

/** Plain data, and part of the stored format. */
export interface Holder {
  /** The latest of each channel. */
  readings: (Reading | null)[];
  /** Of the latest frame. */
  boot?: Frame['boot'];
  label?: string;
  /** The time of the latest reading on the device's clock, and on the gateway's steady one. */
  heard?: { deviceMs: number; steadyMs: number };
  /** When the next sample is due, on the device's clock. Null in a gap. */
  nextMs: number | null;
}

/** A reading that is further behind the one before shows that the clock was set back. */
const BACKWARD_JUMP_MAX_MS = 10_000;
const FRAME_SAMPLES_MAX = 4096;
const TICK_MIN_MS = 500;

export function holdChannels(
  ingest: Ingest,
  device: Device,
  message: Frame | Vector | Label,
): (Frame | Vector | Label)[] {
  const spec = ingest.plan.space.bank?.spec;
  if (message.type !== 'frame' || !spec?.channels.some(({ hold }) => hold)) return [message];
  device.holder ??= { readings: spec.channels.map(() => null), nextMs: null };
  if (!holdsOnly(spec)) return fillIn(spec, device.holder, message, ingest.steadyMs());
  const frames = takeReadings(spec, device.holder, message, { steadyMs: ingest.steadyMs(), nowMs: ingest.time.nowMs });
  planTick(ingest, spec, device, device.holder);
  return frames;
}

/** The samples that silent devices have come to. */
export function moveTimeOn(ingest: Ingest): { device: Device; frames: Frame[] }[] {
  const spec = ingest.plan.space.bank?.spec;
  if (!spec || !holdsOnly(spec)) return [];
  return ingest.devices.dueInOrder(ingest.time.nowMs).flatMap((device) => {
    const { holder } = device;
    if (!holder?.heard) return [];
    const frames = samplesUntil(spec, holder, holder.heard.deviceMs + ingest.steadyMs() - holder.heard.steadyMs);
    planTick(ingest, spec, device, holder);
    return { device, frames };
  });
}

function planTick({ devices, time }: Ingest, { rate }: SignalSpec, device: Device, { nextMs }: Holder): void {
  device.dueAtMs = nextMs === null ? undefined : time.nowMs + Math.max(TICK_MIN_MS, 500 / rate);
  devices.changed(device);
}

/** Beside channels that stream, a reading counts from when it comes. A frame of nothing else is used up by that. */
function fillIn(spec: SignalSpec, { readings }: Holder, frame: Frame, steadyMs: number): Frame[] {
  const rows = Array.from({ length: frame.length }, (_, at) => holdRow(spec, readings, steadyMs, rowOf(frame, at)));
  const isStreamed = spec.channels.some((channel, at) => !channel.hold && !isSlow(channel, spec) && frame.channels[at]);
  if (!isStreamed) return slowPartOf(spec, frame);
  const channels = spec.channels.map(({ hold }, at) =>
    hold ? Float32Array.from(rows, (row) => row[at]) : frame.channels[at],
  );
  return [{ ...frame, channels }];
}

function takeReadings(
  spec: SignalSpec,
  holder: Holder,
  frame: Frame,
  { steadyMs, nowMs }: { steadyMs: number; nowMs: number },
): Frame[] {
  if (frame.length === 0) return [frame];
  const { heard, readings } = holder;
  const periodMs = 1000 / frame.rate;
  const firstMs =
    frame.t ?? (heard ? heard.deviceMs + steadyMs - heard.steadyMs : nowMs) - (frame.length - 1) * periodMs;
  const hasRebooted = frame.boot !== undefined && holder.boot !== undefined && frame.boot !== holder.boot;
  if (hasRebooted || (heard && firstMs < heard.deviceMs - BACKWARD_JUMP_MAX_MS)) {
    holder.nextMs = null;
    for (const reading of readings) if (reading) reading.timeMs += firstMs - (heard?.deviceMs ?? firstMs);
  }
  holder.boot = frame.boot ?? holder.boot;

  const frames: Frame[] = [];
  for (let at = 0; at < frame.length; at++) {
    const timeMs = firstMs + at * periodMs;
    frames.push(...samplesUntil(spec, holder, timeMs - 1));
    // A straggler does not replace a later reading.
    const row = rowOf(frame, at).map((value, channel) =>
      (readings[channel]?.timeMs ?? timeMs) > timeMs ? Number.NaN : value,
    );
    holdRow(spec, readings, timeMs, row);
    holder.label = frame.label;
    holder.nextMs ??= timeMs;
    holder.heard = { deviceMs: timeMs, steadyMs };
  }
  return [
    ...slowPartOf(spec, frame),
    ...frames,
    ...samplesUntil(spec, holder, firstMs + (frame.length - 1) * periodMs),
  ];
}

/** They end where every reading has passed its limit. */
function samplesUntil(spec: SignalSpec, holder: Holder, untilMs: number): Frame[] {
  const { rate, channels } = spec;
  const { nextMs: firstMs, readings, boot, label } = holder;
  if (firstMs === null || untilMs < firstMs) return [];
  const periodMs = 1000 / rate;
  const heldUntilMs = Math.max(
    ...channels.map(({ hold }, at) => (readings[at]?.timeMs ?? -Infinity) + 1000 * (hold?.seconds ?? 0)),
  );
  const countUntil = (timeMs: number): number => Math.max(0, Math.floor((timeMs - firstMs) / periodMs) + 1);
  const count = Math.min(countUntil(untilMs), countUntil(heldUntilMs), SILENT_SAMPLES_MAX);
  holder.nextMs = count < countUntil(untilMs) ? null : firstMs + count * periodMs;

  return range(0, count, FRAME_SAMPLES_MAX).map((first): Frame => {
    const [t, length] = [firstMs + first * periodMs, Math.min(FRAME_SAMPLES_MAX, count - first)];
    const samples = channels.map((channel, at) =>
      channel.hold
        ? Float32Array.from({ length }, (_, row) => heldValue(channel, readings[at], t + row * periodMs))
        : null,
    );
    return { type: 'frame', boot, t, label, rate, length, channels: samples };
  });
}

function rowOf({ channels }: Frame, at: number): number[] {
  return channels.map((samples) => samples?.[at] ?? Number.NaN);
}

function slowPartOf(spec: SignalSpec, frame: Frame): Frame[] {
  const channels = frame.channels.map((samples, at) => (isSlow(spec.channels[at], spec) ? samples : null));
  return channels.some(Boolean) ? [{ ...frame, length: 0, channels }] : [];
}
