// The samples that events are learned from and looked for in. Places and lengths are counted in samples.
import type { SignalSpec } from './spec.ts';

/** `from` is inclusive and `to` exclusive. */
export interface Extent {
  from: number;
  to: number;
}

export interface LabelledExtent extends Extent {
  label: string;
}

/** One device's samples from one gap to the next, at the task's rate and in the channels' units. */
export interface Segment {
  device: string;
  channels: Float32Array[];
  /** In order and apart. Each is one event, unless its label is `BACKGROUND`. */
  spans: LabelledExtent[];
}

export function lengthOf({ channels }: Pick<Segment, 'channels'>): number {
  return channels[0].length;
}

export function middleOf({ from, to }: Extent): number {
  return (from + to - 1) / 2;
}

/** The part of a segment, with the spans that lie wholly inside it. It shares the samples. */
export function sliceOf({ device, channels, spans }: Segment, { from, to }: Extent): Segment {
  return {
    device,
    channels: channels.map((samples) => samples.subarray(from, to)),
    spans: spans
      .filter((span) => span.from >= from && span.to <= to)
      .map((span) => ({ ...span, from: span.from - from, to: span.to - from })),
  };
}

/** `length` samples around a place, taken `step` samples apart. Past its ends a segment keeps its first and last values. */
export function windowAround({ channels }: Segment, middle: number, length: number, step = 1): Float32Array[] {
  const first = Math.round(middle - (step * (length - 1)) / 2);
  return channels.map((samples) => {
    const window = new Float32Array(length);
    for (let at = 0; at < length; at++) {
      const place = Math.max(0, Math.min(samples.length - 1, first + at * step));
      const [left, past] = [Math.floor(place), place % 1];
      window[at] = past === 0 ? samples[left] : samples[left] + past * (samples[left + 1] - samples[left]);
    }
    return window;
  });
}

/**
 * The middles of a segment's windows, which are those that a device would cut. A clip that has hardly room for a window
 * gets windows that reach past its ends, so that an event in it can gather its votes.
 */
export function windowMiddles(segment: Segment, { window, hop }: Pick<SignalSpec, 'window' | 'hop'>): number[] {
  const length = lengthOf(segment);
  const margin = length < 2 * window ? Math.ceil(window / 2) : 0;
  const count = Math.max(1, Math.floor((length + 2 * margin - window) / hop) + 1);
  return Array.from({ length: count }, (_, at) => at * hop - margin + (window - 1) / 2);
}

/** Gathers one device's samples into segments. A step that is not one period begins another. */
export class SegmentBuilder {
  readonly #device: string;
  readonly #periodMs: number;
  readonly #growing: { channels: number[][]; spans: LabelledExtent[] }[] = [];
  #lastMs = Number.NaN;

  constructor(device: string, periodMs: number) {
    this.#device = device;
    this.#periodMs = periodMs;
  }

  /** Takes the sample at one place of some channels. Each run of one label becomes a span. */
  add(timeMs: number, source: readonly Float32Array[], place: number, label: string | undefined): void {
    if (!(Math.abs(timeMs - this.#lastMs - this.#periodMs) <= this.#periodMs / 2))
      this.#growing.push({ channels: source.map(() => []), spans: [] });
    this.#lastMs = timeMs;
    const { channels, spans } = this.#growing[this.#growing.length - 1];
    const [from, span] = [channels[0].length, spans.at(-1)];
    if (span && span.label === label && span.to === from) span.to++;
    else if (label !== undefined) spans.push({ label, from, to: from + 1 });
    for (let channel = 0; channel < source.length; channel++) channels[channel].push(source[channel][place]);
  }

  finish(): Segment[] {
    return this.#growing.map(({ channels, spans }) => ({
      device: this.#device,
      channels: channels.map((samples) => Float32Array.from(samples)),
      spans,
    }));
  }
}
