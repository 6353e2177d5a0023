// Notices a device whose messages are accepted and give nothing, and says why.
import { quote } from '../../protocol/refusal.ts';
import { WARNINGS_OF_A_KIND_MAX, type Warning } from '../../protocol/status.ts';
import { countUnused } from './counters.ts';
import type { Device, Devices } from './devices.ts';
import type { Ingest } from './ingest.ts';
import type { RecordedFrame } from './recordings/frames.ts';

/** Plain data, and part of the stored format. */
export interface Trouble {
  code: keyof typeof EXPLANATIONS;
  count: number;
  class?: string;
}

/** What a device has sent since its last window. Plain data, and part of the stored format. */
export interface WindowProgress {
  /** Frames of the present run, which may still become part of a window. */
  buffered: number;
  /** Frames of runs that broke off, and how long they lasted together. */
  wasted: number;
  wastedMs: number;
  bufferedMs: number;
  /** From the `t` of one frame to the next, in lengths of the first. The latest last. */
  steps: number[];
  previous?: { t: number; lengthMs: number };
}

const EXPLANATIONS = {
  'time-unit': 'give no window, since their "t" rises a thousand times too slowly or too fast. Send it in milliseconds',
  'time-stopped': 'give no window, since their "t" is always the same. Set the clock, or leave "t" out',
  'shared-name':
    'give no window, since their times overlap or their "boot" keeps changing. Two devices may share this name: give each its own',
  'frames-apart':
    'give no window, since they come in bursts that are shorter than one. Send more samples without a pause, check "rate", or shorten the window',
  'label-short': 'teach nothing, since they are shorter than a window. Label longer stretches, or shorten the window',
  'label-unmatched':
    'teach nothing, since no kept samples lie in their span. Check that their times are milliseconds on the present clock of the device',
};

/** A lost frame costs a window too, so only this many windows' worth of frames in vain are a trouble. */
const WASTED = { windowsMin: 3, framesMin: 4 };
const STEPS_KEPT = 8;
/** A device that has been silent this long is no longer warned about. */
const SILENCE_MS = 3_600_000;

/** Accounts for a frame, which has completed a window or not. */
export function noteFrame(
  { counters, devices, windowMs }: Ingest,
  device: Device,
  frame: RecordedFrame,
  t: number | undefined,
  gaveWindow: boolean,
): void {
  const progress = device.progress ?? { buffered: 0, bufferedMs: 0, wasted: 0, wastedMs: 0, steps: [] };
  const lengthMs = (1000 * frame.length) / frame.rate;
  if (!frame.joins) {
    countUnused(counters, 'run-too-short', progress.buffered);
    progress.wasted += progress.buffered;
    progress.wastedMs += progress.bufferedMs;
    progress.buffered = progress.bufferedMs = 0;
  }
  if (gaveWindow) {
    counters.used += progress.buffered + 1;
    device.progress = undefined;
    if (device.trouble && !device.trouble.code.startsWith('label')) setTrouble(devices, device, undefined);
    return;
  }
  device.progress = progress;
  progress.buffered++;
  progress.bufferedMs += lengthMs;
  const { previous, steps, wasted, wastedMs } = progress;
  if (previous && t !== undefined && steps.push((t - previous.t) / previous.lengthMs) > STEPS_KEPT) steps.shift();
  progress.previous = t === undefined ? undefined : { t, lengthMs };
  if (wasted >= WASTED.framesMin && wastedMs >= WASTED.windowsMin * windowMs) {
    setTrouble(devices, device, { code: causeOf(steps), count: wasted });
  }
}

export function noteLabelTrouble(
  { devices }: Ingest,
  device: Device,
  code: 'label-short' | 'label-unmatched',
  label: string,
): void {
  if (device.trouble && !device.trouble.code.startsWith('label')) return;
  setTrouble(devices, device, {
    code,
    class: label,
    count: device.trouble?.code === code ? device.trouble.count + 1 : 1,
  });
}

/** The device has given an example of a class, so its labels of that class work. */
export function noteExample({ devices }: Ingest, device: Device, label: string): void {
  const { trouble } = device;
  if (trouble?.class === label || trouble?.code === 'label-unmatched') setTrouble(devices, device, undefined);
}

export function troubleWarnings({ devices, time }: Ingest): Warning[] {
  const lately = [...devices.troubled].filter(({ heardAtMs }) => time.nowMs - heardAtMs < SILENCE_MS);
  return lately
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .slice(0, WARNINGS_OF_A_KIND_MAX)
    .map(({ name: device, trouble }) => {
      const { code, class: label } = trouble as Trouble;
      const subject =
        label === undefined ? `the frames of ${quote(device)}` : `labels ${quote(label)} for ${quote(device)}`;
      return { ...(trouble as Trouble), device, message: `${subject} ${EXPLANATIONS[code]}` };
    });
}

function setTrouble(devices: Devices, device: Device, trouble: Trouble | undefined): void {
  devices.changed(Object.assign(device, { trouble }));
}

function causeOf(steps: number[]): Trouble['code'] {
  if (steps.length === 0) return 'shared-name';
  const mean = steps.reduce((sum, step) => sum + step) / steps.length;
  if (steps.every((step) => step === 0)) return 'time-stopped';
  if (steps.every((step) => step >= 0) && (mean < 0.01 || (mean > 500 && mean < 2000))) return 'time-unit';
  return steps.every((step) => step > 1) ? 'frames-apart' : 'shared-name';
}
