// Channels that report on change: each keeps its last reading through silence, up to its limit.
import type { Channel, SignalSpec } from './spec.ts';

export interface Reading {
  timeMs: number;
  value: number;
}

/** Of a longer silence, the rest is a gap. */
export const SILENT_SAMPLES_MAX = 100_000;

/** NaN without a reading, and once it is older than the channel's limit. */
export function heldValue({ hold }: Channel, reading: Reading | null | undefined, timeMs: number): number {
  return reading && timeMs - reading.timeMs <= 1000 * (hold?.seconds ?? 0) ? reading.value : Number.NaN;
}

/** Fills a row's missing values from `latest`, the last reading of each channel, which it keeps up to date. */
export function holdRow(
  { channels }: SignalSpec,
  latest: (Reading | null)[],
  timeMs: number,
  row: ArrayLike<number>,
): number[] {
  return channels.map((channel, at) => {
    if (!channel.hold) return row[at];
    if (!Number.isNaN(row[at])) latest[at] = { timeMs, value: row[at] };
    return heldValue(channel, latest[at], timeMs);
  });
}
