// A source's readings of channels that hold. They wait for no other channel, so each moment becomes a frame at once.
import { group, sum } from 'd3-array';
import type { Delivery } from '../../../protocol/foreign/translate.ts';
import type { Frame, Label } from '../../../protocol/parse.ts';
import { holdsOnly, type SignalSpec } from '../../../signal/spec.ts';
import type { SignalMerger } from './signal-merger.ts';

/** `rest` is what has to be merged, if any channel streams. */
export function takeHeld(
  merger: SignalMerger,
  spec: SignalSpec,
  delivery: Delivery,
): { readings: (Frame | Label)[]; rest?: Delivery } {
  if (!spec.channels.some(({ hold }) => hold)) return { readings: [], rest: delivery };
  const { points, marks, clock } = delivery;
  const isAlone = holdsOnly(spec);
  const isTaken = ({ term }: Delivery['points'][number]): boolean => isAlone || !!spec.channels[term.channel].hold;
  const timeOf = (timeMs: number): number | undefined => (clock === 'none' ? undefined : timeMs);
  merger.terms ??= {};
  const { terms } = merger;

  const frames = [...group(points.filter(isTaken), ({ timeMs }) => timeMs)].map(([timeMs, own]): Frame => {
    const channels: Frame['channels'] = spec.channels.map(() => null);
    for (const { term, value } of own) {
      terms[term.channel] = Array.from({ length: term.parts }, (_, part) =>
        part === term.part ? value : (terms[term.channel]?.[part] ?? 0),
      );
      channels[term.channel] = Float32Array.of(sum(terms[term.channel]));
    }
    return { type: 'frame', t: timeOf(timeMs), rate: spec.rate, length: 1, channels };
  });
  if (!isAlone) return { readings: frames, rest: { ...delivery, points: points.filter((point) => !isTaken(point)) } };
  const labels = marks.map(({ timeMs, label }): Label => ({ type: 'label', label, from: timeOf(timeMs) }));
  return { readings: [...frames, ...labels] };
}
