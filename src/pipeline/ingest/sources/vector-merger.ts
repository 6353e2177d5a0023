// From one device's readings, which may come apart, to the vectors of a task of ready-made features.
import type { Mark } from '../../../protocol/foreign/source.ts';
import type { Vector } from '../../../protocol/parse.ts';
import { addMark, forgetOldMarks, labelAt } from './marks.ts';
import type { Arrival } from './signal-merger.ts';

/** Plain data, and part of the stored format. */
export interface VectorMerger {
  type: 'vector';
  /** The latest reading of each term, by feature. */
  features: Record<number, (Latest | null)[]>;
  marks: Mark[];
  /** The vector being filled, if any: when it began on the gateway's clock, and its span on the device's. */
  waiting: [] | [Round];
  /** Counts the vectors. */
  round: number;
  latestMs: number;
}

interface Latest {
  value: number;
  timeMs: number;
  holdMs: number;
  round: number;
}

interface Round {
  atMs: number;
  waitMs: number;
  firstMs: number;
  lastMs: number;
  /** Features that have all their terms. */
  filled: number;
}

export function createVectorMerger(): VectorMerger {
  return { type: 'vector', features: {}, marks: [], waiting: [], round: 0, latestMs: -Infinity };
}

/** A vector ends when it is full, when one of its features is read again, or when the wait is over. */
export function mergeVectors(merger: VectorMerger, size: number, { source, delivery, nowMs }: Arrival): Vector[] {
  const { waitMs, holdMs } = source;
  const vectors = releaseVector(merger, size, nowMs);
  // A millisecond apart, so that a label tells which of two messages in a burst it is for.
  const nextMs = Math.max(delivery.points.length > 0 ? nowMs : -Infinity, merger.latestMs + 1);
  const shiftMs = delivery.clock === 'none' ? nextMs : 0;
  for (const { timeMs, label } of delivery.marks) addMark(merger.marks, { timeMs: timeMs + shiftMs, label });
  merger.latestMs =
    Math.max(...[delivery.points, delivery.marks].map((list) => list.at(-1)?.timeMs ?? -Infinity)) + shiftMs;

  for (const { term, value, timeMs: sentMs } of delivery.points) {
    const { channel, part, parts } = term;
    const timeMs = sentMs + shiftMs;
    if (merger.features[channel]?.length !== parts) merger.features[channel] = new Array(parts).fill(null);
    const terms = merger.features[channel];
    const isFresh = (latest: Latest | null): boolean => latest?.round === merger.round;
    const [open] = merger.waiting;
    if (open && (isFresh(terms[part]) || Math.abs(timeMs - open.firstMs) > waitMs))
      vectors.push(...close(merger, size));

    const round = merger.waiting[0] ?? { atMs: nowMs, waitMs, firstMs: timeMs, lastMs: timeMs, filled: 0 };
    merger.waiting = [round];
    round.lastMs = Math.max(round.lastMs, timeMs);
    terms[part] = { value, timeMs, holdMs, round: merger.round };
    if (terms.every(isFresh) && ++round.filled === size) vectors.push(...close(merger, size));
  }
  forgetOldMarks(merger.marks);
  return vectors;
}

export function releaseVector(merger: VectorMerger, size: number, nowMs: number): Vector[] {
  const [open] = merger.waiting;
  return open && Math.abs(nowMs - open.atMs) >= open.waitMs ? close(merger, size) : [];
}

function close(merger: VectorMerger, size: number): Vector[] {
  const { lastMs } = merger.waiting[0] as Round;
  const shadow = (latest: Latest | null): number =>
    latest && (latest.round === merger.round || (latest.timeMs <= lastMs && lastMs - latest.timeMs <= latest.holdMs))
      ? latest.value
      : Number.NaN;
  const values = new Float32Array(size).fill(Number.NaN);
  for (const [feature, terms] of Object.entries(merger.features)) {
    values[Number(feature)] = terms.reduce((sum, latest) => sum + shadow(latest), 0);
  }
  merger.waiting = [];
  merger.round++;
  return values.every(Number.isNaN)
    ? []
    : [{ type: 'vector', t: lastMs, label: labelAt(merger.marks, lastMs), values }];
}
