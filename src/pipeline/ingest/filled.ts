// The times that a device's latest frames have filled. One time on one clock can have only one label, so a frame that
// brings another for it shows that the clock was set back, however little.
import { SLACK_MS } from './labels.ts';

/** Frames without a pause that carried the same label, or none. Plain data, and part of the stored format. */
export interface Filled {
  fromMs: number;
  toMs: number;
  label: string | null;
}

const FILLED_MAX = 64;

export function contradicts(filled: readonly Filled[], { fromMs, toMs, label }: Filled, jitterMs: number): boolean {
  return filled.some(
    (each) => each.label !== label && Math.min(each.toMs, toMs) - Math.max(each.fromMs, fromMs) > jitterMs,
  );
}

/** Forgets what ended more than `keptMs` before. */
export function noteFilled(filled: Filled[], next: Filled, keptMs: number): void {
  const last = filled.at(-1);
  if (last?.label === next.label && Math.abs(next.fromMs - last.toMs) <= SLACK_MS) last.toMs = next.toMs;
  else filled.push(next);
  while (filled.length > FILLED_MAX || filled[0].toMs < next.fromMs - keptMs) filled.shift();
}
