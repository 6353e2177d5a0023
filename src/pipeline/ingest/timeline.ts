import type { Frame, Label, Vector } from '../../protocol/parse.ts';
import { BRIDGED_SHARE_OF_WINDOW } from '../../signal/windows.ts';
import { contradicts, type Filled, noteFilled } from './filled.ts';

/** Where a device's messages lie on its clock. It absorbs jitter, waits for stragglers, and notices gaps and reboots. */
export interface Timeline {
  /** Names the current clock. Times on different clocks have nothing to do with each other. */
  clock: number;
  boot: number | string | null;
  /** *Now* on the device: where its next sample is expected. Null until the clock has a sample. */
  endMs: number | null;
  rate: number;
  /** The `seq` of the last frame, and of the last label that followed it without a skip. */
  frameSeq: number | null;
  lastSeq: number | null;
  /** The `t` of the last frame or vector. */
  lastT?: number;
  /** Frames that came early, in order, waiting for those before them. */
  held: Held[];
  /** Recent gaps that were filled by interpolation. */
  bridged: { fromMs: number; toMs: number }[];
  filled?: Filled[];
}

interface Held {
  frame: Frame;
  atMs: number;
}

export interface Moment {
  /** The gateway's time. */
  atMs: number;
  /** A name for a new clock, higher than any before. */
  freshClock: number;
  /** The task's window, which sets how long a gap may be bridged. */
  windowMs: number;
}

export interface PlacedFrame {
  type: 'frame';
  clock: number;
  frame: Frame;
  startMs: number;
  periodMs: number;
  /** Where the frame before ended, if windows may reach across the two. */
  joinsMs: number | null;
  /** How long it waited for stragglers. */
  heldMs?: number;
}

export interface PlacedLabel {
  type: 'label';
  clock: number;
  label: string | null;
  fromMs: number;
  toMs: number;
  /**
   * The device's clocks that it may be about. A device that names its boot may be playing old data again under the same
   * times, so its spans reach only the earlier clocks that told the `true` time.
   */
  reach: 'own' | 'true' | 'any';
  /** Its span by the gateway's clock, if that is how it was given. `fromMs` is then the device's now. */
  byArrival?: { from?: number; to?: number };
}

export type Placed = PlacedFrame | { type: 'vector'; clock: number; vector: Vector; timeMs: number } | PlacedLabel;

/** A frame that came after its gap was filled. */
type Late = { type: 'late' };

export const STRAGGLER_WAIT_MS = 500;
const HELD_FRAMES_MAX = 64;
const HELD_SAMPLES_MAX = 65_536;
const BRIDGES_REMEMBERED = 8;
export const BACKWARD_JUMP_MAX_MS = 10_000;
/** September 2001. A clock that shows less counts from its device's boot. */
export const CALENDAR_FROM_MS = 1e12;
const RATE_CHANGE_MAX = 0.1;

export function createTimeline(clock: number): Timeline {
  return { clock, boot: null, endMs: null, rate: 0, frameSeq: null, lastSeq: null, held: [], bridged: [], filled: [] };
}

/** Takes a message, and gives everything that now has its place, in order. */
export function place(timeline: Timeline, message: Frame | Vector | Label, moment: Moment): (Placed | Late)[] {
  const rebooted = message.boot !== undefined && timeline.boot !== null && message.boot !== timeline.boot;
  const before = rebooted ? startClock(timeline, moment) : [];
  timeline.boot = message.boot ?? timeline.boot;
  if (message.type === 'frame') return [...before, ...acceptFrame(timeline, message, moment)];
  if (message.type === 'vector') return [...before, placeVector(timeline, message, moment)];
  return [...before, placeLabel(timeline, message)];
}

/** Gives up on the stragglers that have had their time. */
export function placeOverdue(timeline: Timeline, moment: Moment): Placed[] {
  const isOverdue = ({ atMs }: Held): boolean => Math.abs(moment.atMs - atMs) >= STRAGGLER_WAIT_MS;
  return releaseHeld(timeline, moment, () => timeline.held.some(isOverdue));
}

function acceptFrame(timeline: Timeline, frame: Frame, moment: Moment): (Placed | Late)[] {
  const { clock, endMs, held } = timeline;
  if (frame.length === 0) {
    noteSeq(timeline, frame.seq);
    return [{ type: 'frame', clock, frame, startMs: frame.t ?? endMs ?? -Infinity, periodMs: 0, joinsMs: endMs }];
  }
  if (wasBridged(timeline, frame)) return [{ type: 'late' }];
  if (isEarly(timeline, frame)) {
    const next = held.findIndex((other) => precedes(frame, other.frame));
    held.splice(next < 0 ? held.length : next, 0, { frame, atMs: moment.atMs });
    return releaseHeld(timeline, moment, () => isCrowded(held));
  }

  const lagMs = frame.t === undefined || endMs === null ? 0 : endMs - frame.t;
  const wentBack = lagMs > toleranceMs(frame);
  let before: Placed[] = [];
  if (lagMs > BACKWARD_JUMP_MAX_MS || isUnset(timeline, frame) || (wentBack && countsAfresh(timeline, frame)))
    before = startClock(timeline, moment);
  else if (frame.t === undefined && frame.seq === undefined) before = releaseHeld(timeline, moment, () => true);
  return [...before, placeFrame(timeline, { frame, atMs: moment.atMs }, moment), ...releaseHeld(timeline, moment)];
}

/** Places the held frames whose turn has come, and more for as long as `mustRelease` says so. */
function releaseHeld(timeline: Timeline, moment: Moment, mustRelease = (): boolean => false): Placed[] {
  const placed: Placed[] = [];
  const { held } = timeline;
  while (held.length > 0 && (mustRelease() || !isEarly(timeline, held[0].frame))) {
    placed.push(placeFrame(timeline, held[0], moment));
    held.shift();
  }
  return placed;
}

function placeFrame(timeline: Timeline, held: Held, moment: Moment): PlacedFrame {
  const { frame, atMs } = held;
  const { startMs, endMs, joins } = spanOf(timeline, frame, atMs, BRIDGED_SHARE_OF_WINDOW * moment.windowMs);
  const filling = { fromMs: startMs, toMs: endMs, label: frame.label ?? null };
  timeline.filled ??= [];
  if (contradicts(timeline.filled, filling, jitterMs(frame))) {
    Object.assign(timeline, { clock: moment.freshClock, endMs: null, bridged: [], filled: [] });
    return placeFrame(timeline, held, moment);
  }
  noteFilled(timeline.filled, filling, 2 * BACKWARD_JUMP_MAX_MS);
  const sameRate = Math.abs(frame.rate / timeline.rate - 1) <= RATE_CHANGE_MAX;
  const joinsMs = joins && sameRate ? timeline.endMs : null;
  if (joinsMs === null) timeline.rate = frame.rate;
  else if (startMs > joinsMs) {
    timeline.bridged = [...timeline.bridged, { fromMs: joinsMs, toMs: startMs }].slice(-BRIDGES_REMEMBERED);
  }
  timeline.endMs = endMs;
  timeline.lastT = frame.t;
  timeline.frameSeq = timeline.lastSeq = frame.seq ?? null;
  const periodMs = (endMs - startMs) / frame.length;
  return {
    type: 'frame',
    clock: timeline.clock,
    frame,
    startMs,
    periodMs,
    joinsMs,
    heldMs: Math.max(0, moment.atMs - atMs),
  };
}

/** The span that a frame's samples fill, and whether it carries on from the frame before. */
function spanOf(
  timeline: Timeline,
  frame: Frame,
  atMs: number,
  bridgeMaxMs: number,
): { startMs: number; endMs: number; joins: boolean } {
  const lengthMs = durationMs(frame);
  const from = (startMs: number, joins: boolean) => ({ startMs, endMs: startMs + lengthMs, joins });
  const expectedMs = timeline.endMs;
  if (expectedMs === null) return from(frame.t ?? atMs - lengthMs, false);

  const skipped = skippedBefore(timeline, frame);
  if (frame.t === undefined && skipped < 0) return from(expectedMs, false);
  // A frame without a time is taken to be as long as those that were lost before it.
  const errorMs = frame.t === undefined ? Math.min(skipped, HELD_FRAMES_MAX) * lengthMs : frame.t - expectedMs;
  const lost = skipped > 0 && errorMs > 500 / frame.rate;
  if (lost || Math.abs(errorMs) > toleranceMs(frame)) {
    return from(expectedMs + errorMs, errorMs > 0 && errorMs <= bridgeMaxMs);
  }
  // Jitter is ignored, so that samples stay as they were measured. What exceeds it is drift, and stretches the frame.
  const driftMs = Math.sign(errorMs) * Math.max(0, Math.abs(errorMs) - jitterMs(frame));
  return { startMs: expectedMs, endMs: expectedMs + Math.max(lengthMs + driftMs, lengthMs / 10), joins: true };
}

function placeVector(timeline: Timeline, vector: Vector, moment: Moment): Placed {
  const timeMs = vector.t ?? Math.max(moment.atMs, timeline.endMs ?? -Infinity);
  if (isUnset(timeline, vector) || (timeline.endMs !== null && timeline.endMs - timeMs > BACKWARD_JUMP_MAX_MS))
    startClock(timeline, moment);
  timeline.endMs = Math.max(timeMs + 1, timeline.endMs ?? -Infinity);
  timeline.lastT = vector.t;
  return { type: 'vector', clock: timeline.clock, vector, timeMs };
}

function placeLabel(timeline: Timeline, { label, from, to, clock, seq, boot }: Label): Placed {
  noteSeq(timeline, seq);
  const heldEndsMs = timeline.held.map(({ frame }) => (frame.t ?? -Infinity) + durationMs(frame));
  const nowMs = Math.max(timeline.endMs ?? -Infinity, ...heldEndsMs);
  const span = { type: 'label', label, fromMs: from ?? nowMs, toMs: to ?? Infinity } as const;
  if (typeof clock === 'number') return { ...span, clock, reach: 'own' };
  const isByArrival = clock === 'gateway' || (clock === 'calendar' && (timeline.endMs ?? Infinity) < CALENDAR_FROM_MS);
  if (isByArrival && (from ?? to) !== undefined) {
    return { ...span, fromMs: nowMs, toMs: Infinity, clock: timeline.clock, reach: 'own', byArrival: { from, to } };
  }
  const isDated = from !== undefined && to !== undefined && from >= CALENDAR_FROM_MS;
  return { ...span, clock: timeline.clock, reach: !isDated ? 'own' : boot === undefined ? 'any' : 'true' };
}

/** Messages may share a coarse time, but under 0 again and again their samples could not be told apart. */
function isUnset({ lastT }: Timeline, { t }: Frame | Vector): boolean {
  return t === 0 && lastT === 0;
}

function startClock(timeline: Timeline, moment: Moment): Placed[] {
  const rest = releaseHeld(timeline, moment, () => true);
  Object.assign(timeline, createTimeline(moment.freshClock), { boot: timeline.boot });
  return rest;
}

/** A device may count its labels along with its frames, and then they are no skip. */
function noteSeq(timeline: Timeline, seq: number | undefined): void {
  if (timeline.lastSeq !== null && seq === timeline.lastSeq + 1) timeline.lastSeq = seq;
}

/** How many messages are missing before this frame; −1 when its `seq` goes back. */
function skippedBefore({ frameSeq, lastSeq }: Timeline, { seq }: Frame): number {
  if (seq === undefined || frameSeq === null || lastSeq === null) return 0;
  return seq <= frameSeq ? -1 : Math.max(0, seq - lastSeq - 1);
}

function countsAfresh(timeline: Timeline, frame: Frame): boolean {
  return skippedBefore(timeline, frame) < 0 && (frame.seq ?? 0) <= 1;
}

/** Whether frames that belong before this one may still be on their way. */
function isEarly(timeline: Timeline, frame: Frame): boolean {
  if (timeline.endMs === null) return false;
  const skips = skippedBefore(timeline, frame) > 0;
  if (frame.t === undefined) return skips;
  const errorMs = frame.t - timeline.endMs;
  return frame.seq === undefined ? errorMs > toleranceMs(frame) : skips && errorMs > 500 / frame.rate;
}

/** A straggler that comes after its gap was filled has nothing left to add. */
function wasBridged({ bridged }: Timeline, frame: Frame): boolean {
  const middleMs = (frame.t ?? Number.NaN) + durationMs(frame) / 2;
  return bridged.some(
    ({ fromMs, toMs }) => middleMs > fromMs && middleMs < toMs && durationMs(frame) <= toMs - fromMs + jitterMs(frame),
  );
}

function precedes(a: Frame, b: Frame): boolean {
  return a.t !== undefined && b.t !== undefined ? a.t < b.t : (a.seq ?? 0) < (b.seq ?? 0);
}

function isCrowded(held: Held[]): boolean {
  return held.length > HELD_FRAMES_MAX || held.reduce((sum, { frame }) => sum + frame.length, 0) > HELD_SAMPLES_MAX;
}

function durationMs({ length, rate }: Frame): number {
  return (length * 1000) / rate;
}

/** A twentieth of the frame, from 25 to 50 ms, and never under one and a half samples. */
function jitterMs(frame: Frame): number {
  return Math.max(1500 / frame.rate, Math.min(50, Math.max(25, durationMs(frame) / 20)));
}

/** How far from where it was expected a frame may be and still be the next one. */
function toleranceMs(frame: Frame): number {
  return 3 * jitterMs(frame);
}
