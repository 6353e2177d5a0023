// The windows that a detector is fitted to: varied copies of each event, near misses, and a scan of all the samples.
import { group, median, quantile, rollup, sum } from 'd3-array';
import { randomNormal } from 'd3-random';
import { computeBank } from '../kernel/bank.ts';
import { type Random, uniform } from '../learn/random.ts';
import { BACKGROUND, rangeOf } from '../model/detector.ts';
import type { Bank } from '../signal/bank.ts';
import { Varier } from '../signal/copies.ts';
import { type Segment, windowAround, windowMiddles } from '../signal/segment.ts';
import type { LocatedEvent } from './locate.ts';
import { distanceTo } from './scores.ts';

export interface Sample {
  /** Every feature of the bank. */
  values: Float32Array;
  /** The part of the data that it is held out with. */
  fold: number;
}

/** A window at or beside an event. */
export interface Copy extends Sample {
  event: LocatedEvent;
}

export interface ScannedWindow extends Sample {
  middle: number;
  /** Of each channel's samples. */
  ranges: Float32Array;
  /** It is clear of every event, or `stated` to be by a label. */
  background: 'stated' | 'unlabelled' | undefined;
}

export interface Scan {
  segment: Segment;
  events: LocatedEvent[];
  windows: ScannedWindow[];
}

export interface EventWindows {
  positives: Copy[];
  nearMisses: Copy[];
  scans: Scan[];
}

export const FOLDS = 3;
const COPIES = { perClass: 300, perEventMin: 4, perEventMax: 60 };
/** A copy's middle is moved by up to this share of a window, and its speed by a factor whose logarithm has this deviation. */
const [SHIFT, STRETCH] = [0.17, 0.15];
/** One near miss is cut for every so many copies, up to half a window beyond where background begins. */
const COPIES_PER_NEAR_MISS = 3;
/** Where there is no event, the folds take turns after so many windows. */
const FOLD_RUN = 64;
/** A window is at rest below this share of the range of the weakest events. */
const REST_SHARE = 0.4;

export function cutEventWindows(
  bank: Bank,
  segments: readonly Segment[],
  events: readonly LocatedEvent[],
  random: Random,
): EventWindows {
  const { window } = bank.spec;
  const draw = (): number => uniform(random);
  const [varier, normal] = [new Varier(bank.spec, draw), randomNormal.source(draw)()];
  const { deviceFolds, eventFolds } = assignFolds(segments, events);
  const bySegment = group(events, ({ segment }) => segment);
  const counts = rollup(
    events,
    ({ length }) => length,
    ({ label }) => label,
  );
  const isClear = (middle: number, event: LocatedEvent): boolean =>
    Math.abs(middle - event.centre) >= window / 2 && distanceTo(event, middle) > 0;
  const copyAt = (event: LocatedEvent, middle: number): Copy => {
    const { channels } = varier.vary(windowAround(event.segment, middle, window, Math.exp(STRETCH * normal())));
    return { event, fold: eventFolds.get(event) as number, values: computeBank(bank, channels) };
  };

  const [positives, nearMisses]: Copy[][] = [[], []];
  for (const event of events) {
    const wanted = Math.round(COPIES.perClass / (counts.get(event.label) as number));
    const count = Math.max(COPIES.perEventMin, Math.min(COPIES.perEventMax, wanted));
    for (let at = 0; at < count; at++) positives.push(copyAt(event, event.centre + SHIFT * window * (2 * draw() - 1)));
    for (let at = 0; at < count / COPIES_PER_NEAR_MISS; at++) {
      const beyond = (draw() * window) / 2;
      const middle =
        at % 2 === 0
          ? Math.min(event.centre - window / 2, event.from - 1) - beyond
          : Math.max(event.centre + window / 2, event.to) + beyond;
      if (bySegment.get(event.segment)?.every((other) => isClear(middle, other)))
        nearMisses.push(copyAt(event, middle));
    }
  }

  const scans = segments.map((segment, index): Scan => {
    const own = bySegment.get(segment) ?? [];
    const stated = segment.spans.filter(({ label }) => label === BACKGROUND);
    let next = 0;
    const windows = windowMiddles(segment, bank.spec).map((middle, at): ScannedWindow => {
      while (next < own.length && own[next].centre < middle) next++;
      const near = own
        .slice(Math.max(0, next - 1), next + 1)
        .sort((a, b) => distanceTo(a, middle) - distanceTo(b, middle));
      const isNear = near.length > 0 && distanceTo(near[0], middle) < 2 * window;
      const turn = isNear ? (eventFolds.get(near[0]) as number) : (index + Math.floor(at / FOLD_RUN)) % FOLDS;
      const isStated = stated.some((span) => distanceTo(span, middle) <= SHIFT * window);
      const channels = windowAround(segment, middle, window);
      return {
        middle,
        fold: deviceFolds?.get(segment.device) ?? turn,
        values: computeBank(bank, channels),
        ranges: Float32Array.from(channels, rangeOf),
        background: near.every((event) => isClear(middle, event)) ? (isStated ? 'stated' : 'unlabelled') : undefined,
      };
    });
    return { segment, events: own, windows };
  });
  return { positives, nearMisses, scans };
}

/** Whole devices are held out where each class then still has a device to learn from, and else each class's events in turn. */
function assignFolds(
  segments: readonly Segment[],
  events: readonly LocatedEvent[],
): { deviceFolds?: Map<string, number>; eventFolds: Map<LocatedEvent, number> } {
  const byClass = [...group(events, ({ label }) => label).values()];
  const teachers = new Set(byClass.flat().map(({ segment }) => segment.device));
  const devices = new Set([...teachers, ...segments.map(({ device }) => device)]);
  const deviceFolds = new Map([...devices].map((device, at) => [device, at % FOLDS]));
  const foldOf = ({ segment }: LocatedEvent): number => deviceFolds.get(segment.device) as number;
  const isSpread = (members: LocatedEvent[]): boolean =>
    [...group(members, foldOf).values()].every(({ length }) => length <= (2 / 3) * members.length);
  if (teachers.size >= FOLDS && byClass.every(isSpread))
    return { deviceFolds, eventFolds: new Map(events.map((event) => [event, foldOf(event)])) };
  return { eventFolds: new Map(byClass.flat().map((event, at) => [event, at % FOLDS])) };
}

/** For each of some channels, the range up to which a window is too still to be one of the events. */
export function restingRanges(events: readonly LocatedEvent[], window: number, channels: number[]): Float32Array {
  const ranges = events.map(({ segment, centre }) => {
    const samples = windowAround(segment, centre, window);
    return channels.map((channel) => Math.max(0, rangeOf(samples[channel])));
  });
  const usual = channels.map((_, at) => median(ranges, (each) => each[at]) as number);
  const strengths = ranges.map((each) => Math.max(...each.map((range, at) => range / usual[at] || 0)));
  const weakest = Math.min(1, quantile(strengths, 0.05) as number);
  return sum(usual) * weakest > 0
    ? Float32Array.from(usual, (range) => REST_SHARE * weakest * range)
    : new Float32Array();
}
