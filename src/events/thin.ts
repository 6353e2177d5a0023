// Keeps learning within a limit of memory, however long the recordings are.
import { group, sum } from 'd3-array';
import { spaced } from '../learn/scaling.ts';
import { BACKGROUND } from '../model/detector.ts';
import { type Extent, lengthOf, type Segment } from '../signal/segment.ts';
import type { SignalSpec } from '../signal/spec.ts';
import type { LocatedEvent } from './locate.ts';

interface Piece extends Extent {
  segment: Segment;
  events: LocatedEvent[];
}

/** In windows: how long a piece is at least, and how far from its events it is cut. */
const PIECE = { length: 8, margin: 1 };

/**
 * Gives everything if it has at most `windowsMax` windows. Otherwise it gives pieces from all over the segments: those
 * with labels take up to half of the room, shared between the classes, and the others take the rest.
 */
export function thinSegments(
  segments: readonly Segment[],
  events: LocatedEvent[],
  { window, hop }: Pick<SignalSpec, 'window' | 'hop'>,
  windowsMax: number,
): { segments: readonly Segment[]; events: LocatedEvent[] } {
  let room = windowsMax * hop;
  if (sum(segments, lengthOf) <= room) return { segments, events };
  const bySegment = group(events, ({ segment }) => segment);
  const pieces = segments.flatMap((segment) => piecesOf(segment, bySegment.get(segment) ?? [], window));
  const byClass = group(pieces, (piece) => piece.events[0]?.label ?? statedIn(piece)[0]?.label);
  const kept = new Set<Piece>();
  const keep = (some: Piece[], share: number): number => {
    const length = sum(some, ({ from, to }) => to - from);
    const chosen = spaced(some, Math.max(3, Math.floor((some.length * share) / length)));
    for (const piece of chosen) kept.add(piece);
    return sum(chosen, ({ from, to }) => to - from);
  };
  const unlabelled = byClass.get(undefined as never) ?? [];
  const labelled = [...byClass.values()].filter((some) => some !== unlabelled);
  const labelledRoom = Math.max(room / 2, room - sum(unlabelled, ({ from, to }) => to - from));
  for (const some of labelled) room -= keep(some, labelledRoom / labelled.length);
  if (unlabelled.length > 0) keep(unlabelled, room);

  const parts = pieces.filter((piece) => kept.has(piece)).map(cutOut);
  return { segments: parts.map(({ segment }) => segment), events: parts.flatMap((part) => part.events) };
}

function piecesOf(segment: Segment, events: LocatedEvent[], window: number): Piece[] {
  const [length, margin] = [lengthOf(segment), PIECE.margin * window];
  const pieces: Piece[] = [];
  for (let from = 0, next = 0; from < length; ) {
    const piece: Piece = { segment, from, to: from + PIECE.length * window, events: [] };
    for (; next < events.length && events[next].labelled.from - margin < piece.to; next++) {
      piece.events.push(events[next]);
      piece.to = Math.max(piece.to, events[next].labelled.to + margin);
      if (piece.to - from > 4 * PIECE.length * window) {
        // Events that follow closely are parted half-way between two.
        piece.to = Math.min(piece.to, Math.ceil((events[next].to + (events[++next]?.from ?? Infinity)) / 2));
        break;
      }
    }
    if (next >= events.length && length - piece.to < 2 * window) piece.to = length;
    from = piece.to = Math.min(piece.to, length);
    pieces.push(piece);
  }
  return pieces;
}

function statedIn({ segment, from, to }: Piece): Segment['spans'] {
  return segment.spans.filter((span) => span.label === BACKGROUND && span.from < to && span.to > from);
}

function cutOut(piece: Piece): { segment: Segment; events: LocatedEvent[] } {
  const shift = <Part extends Extent>(part: Part): Part => ({
    ...part,
    from: part.from - piece.from,
    to: part.to - piece.from,
  });
  const segment = {
    device: piece.segment.device,
    channels: piece.segment.channels.map((samples) => samples.subarray(piece.from, piece.to)),
    spans: statedIn(piece).map(shift),
  };
  const events = piece.events.map((event) => ({
    ...shift(event),
    segment,
    centre: event.centre - piece.from,
    labelled: shift(event.labelled),
  }));
  return { segment, events };
}
