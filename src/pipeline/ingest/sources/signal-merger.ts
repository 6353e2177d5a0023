// From one device's readings, which come apart and out of order, to the frames and labels of a task of raw samples.
import type { Mark, Source, Term } from '../../../protocol/foreign/source.ts';
import type { Delivery, Point } from '../../../protocol/foreign/translate.ts';
import { type Frame, type Label, UPSAMPLING_MAX } from '../../../protocol/parse.ts';
import { MessageError } from '../../../protocol/refusal.ts';
import { type Channel, isSlow, type SignalSpec } from '../../../signal/spec.ts';
import { type Alignment, align } from './align.ts';
import { addMark, forgetOldMarks } from './marks.ts';
import { addKnots, type Track } from './track.ts';

/** Plain data, and part of the stored format. */
export interface SignalMerger extends Alignment {
  type: 'signal';
  /** The `boot` and the `seq` of its frames. */
  boot: number;
  seq: number;
  /** The current recording, and the one before it. */
  sessions: string[];
  marks: Mark[];
  /** Messages that still wait: when they came, on the gateway's clock, and how far they reach on the device's. */
  waiting: { atMs: number; waitMs: number; untilMs: number }[];
  settledMs: number;
  /** The latest reading of a channel that is not slow: its time on the device, and when it came. */
  latestMs: number;
  heardAtMs: number;
  /** For the channels that hold, the latest value of each term, by channel and part. */
  terms?: Record<number, number[]>;
}

export interface Arrival {
  source: Source;
  delivery: Delivery;
  nowMs: number;
}

/** Past this many, nothing more is waited for. */
const KNOTS_MAX = 131_072;
const SLOW_KNOTS_MAX = 1024;
/** Messages that come this close together wait as one, which bounds their number. */
const WAIT_GRAIN_MS = 50;
/** A message that is further behind than this, and than the wait, shows that the clock was set back. */
const BACKWARD_JUMP_MAX_MS = 10_000;

export function createSignalMerger(): SignalMerger {
  return { type: 'signal', boot: 0, seq: 0, sessions: [], latestMs: -Infinity, heardAtMs: -Infinity, ...blank() };
}

/** Throws for evenly spaced samples that are too far apart to interpolate, as for a frame. */
export function checkRate(spec: SignalSpec, { clock, periodMs, points }: Delivery): void {
  if (clock === 'device' || Number.isNaN(lastFastMs(points, spec))) return;
  if (periodMs * spec.rate > 1000 * UPSAMPLING_MAX) {
    throw new MessageError(
      'limit',
      `${1000 / periodMs} samples a second is under 1/${UPSAMPLING_MAX} of the task's rate`,
    );
  }
}

/** Whether the time of all of a message's samples has been given up on. */
export function isTooLate(merger: SignalMerger, spec: SignalSpec, { source, delivery }: Arrival): boolean {
  const { session, clock, points, marks } = delivery;
  if (session !== undefined && session !== merger.sessions[0]) return session === merger.sessions[1];
  // An annotation reaches beyond the samples that it came with, so it is of use however late.
  if (clock === 'none' || (source.format === 'sensor-logger' && marks.length > 0)) return false;
  const untilMs = lastFastMs(points, spec);
  return untilMs <= merger.doneMs && !wasSetBack(merger, source, untilMs);
}

export function mergeSignal(merger: SignalMerger, spec: SignalSpec, arrival: Arrival): (Frame | Label)[] {
  const { source, delivery, nowMs } = arrival;
  const { session, isWhole, points, marks } = delivery;
  const shiftMs = delivery.clock === 'none' ? startOf(merger, spec, arrival) : 0;
  const untilMs = lastFastMs(points, spec) + shiftMs;
  const isNewSession = session !== undefined && session !== merger.sessions[0];
  const wentBack = delivery.clock === 'device' && wasSetBack(merger, source, untilMs);
  const before = isWhole || isNewSession || wentBack ? startAfresh(merger, spec) : [];
  if (isNewSession) merger.sessions = [session, ...merger.sessions].slice(0, 2);
  if (isNewSession || wentBack) merger.latestMs = -Infinity;

  const labels = marks.flatMap(({ timeMs, label }): Label[] => {
    const span = addMark(merger.marks, { timeMs: timeMs + shiftMs, label });
    return span ? [{ type: 'label', boot: merger.boot, label, from: span.fromMs, to: span.toMs }] : [];
  });
  forgetOldMarks(merger.marks);

  for (const [term, own] of groupByTerm(points)) {
    const track = trackOf(merger, term);
    addKnots(
      track,
      own.map(({ timeMs, value }) => ({ timeMs: timeMs + shiftMs, value })),
    );
    if (isSlow(spec.channels[term.channel], spec)) track.knots = track.knots.slice(-SLOW_KNOTS_MAX);
  }
  if (!Number.isNaN(untilMs)) {
    merger.latestMs = Math.max(merger.latestMs, untilMs);
    merger.heardAtMs = nowMs;
    const last = merger.waiting.at(-1);
    if (last && Math.abs(nowMs - last.atMs) < WAIT_GRAIN_MS) last.untilMs = Math.max(last.untilMs, untilMs);
    else merger.waiting.push({ atMs: nowMs, waitMs: source.waitMs, untilMs });
  }
  return [...before, ...labels, ...(isWhole ? finish(merger, spec) : releaseSignal(merger, spec, nowMs))];
}

/** Gives the frames that are complete, or have waited long enough. */
export function releaseSignal(merger: SignalMerger, spec: SignalSpec, nowMs: number): Frame[] {
  const isCrowded = merger.tracks.reduce((sum, { knots }) => sum + knots.length, 0) > KNOTS_MAX;
  const overdue = merger.waiting.filter(({ atMs, waitMs }) => isCrowded || Math.abs(nowMs - atMs) >= waitMs);
  merger.settledMs = Math.max(merger.settledMs, ...overdue.map(({ untilMs }) => untilMs));
  const frames = framesOf(merger, spec, merger.settledMs);
  const settledMs = Math.max(merger.settledMs, merger.doneMs);
  merger.waiting = merger.waiting.filter((message) => message.untilMs > settledMs);
  // Readings too dense to be used up by the rows that they give.
  return merger.tracks.some(({ knots }) => knots.length > KNOTS_MAX) ? [...frames, ...finish(merger, spec)] : frames;
}

function wasSetBack({ doneMs }: SignalMerger, { waitMs }: Source, untilMs: number): boolean {
  return doneMs - untilMs > BACKWARD_JUMP_MAX_MS + waitMs;
}

function blank(): Pick<SignalMerger, keyof Alignment | 'marks' | 'waiting' | 'settledMs'> {
  return { tracks: [], run: null, doneMs: -Infinity, marks: [], waiting: [], settledMs: -Infinity };
}

function finish(merger: SignalMerger, spec: SignalSpec): Frame[] {
  merger.waiting = [];
  return framesOf(merger, spec, Infinity);
}

/** Ends the recording, along with the label that it left open. */
function startAfresh(merger: SignalMerger, spec: SignalSpec): (Frame | Label)[] {
  const rest = finish(merger, spec);
  const isOpen = Boolean(merger.marks.at(-1)?.label);
  Object.assign(merger, blank(), { boot: merger.boot + 1 });
  return isOpen ? [...rest, { type: 'label', boot: merger.boot, label: null, from: -Infinity }] : rest;
}

function framesOf(merger: SignalMerger, spec: SignalSpec, settledMs: number): Frame[] {
  return align(merger, spec, settledMs).map((aligned) => ({
    type: 'frame',
    boot: merger.boot,
    seq: merger.seq++,
    ...aligned,
  }));
}

/**
 * Where a message without a clock starts. Arrival times are too uneven to sample by, so it carries on from the last
 * reading of its channels, or lines up with the other channels if it has fallen behind them. After a silence it ends now.
 */
function startOf(merger: SignalMerger, spec: SignalSpec, { source, delivery, nowMs }: Arrival): number {
  const { points, periodMs, isWhole } = delivery;
  const { latestMs, heardAtMs, tracks, doneMs } = merger;
  const spanMs = lastFastMs(points, spec);
  if (Number.isNaN(spanMs)) return latestMs === -Infinity ? latestMs : latestMs + periodMs;

  const own = tracks.filter(({ channel, part }) => {
    const isSent = points.some(({ term }) => term.channel === channel && term.part === part);
    return isSent && !isSlow(spec.channels[channel], spec);
  });
  const ownMs = Math.max(...own.map(({ knots }) => knots[knots.length - 1].timeMs));
  const startMs = Math.max(ownMs + periodMs, latestMs - spanMs, own.length === 0 ? doneMs + periodMs : -Infinity);
  const wasSilent = isWhole || nowMs - heardAtMs > source.waitMs + 2 * (spanMs + periodMs);
  return wasSilent ? Math.max(startMs, latestMs + periodMs, nowMs - spanMs) : startMs;
}

/** NaN for a message of labels, slow channels or channels that hold alone. */
function lastFastMs(points: Point[], spec: SignalSpec): number {
  const streams = (channel: Channel): boolean => !channel.hold && !isSlow(channel, spec);
  return points.findLast(({ term }) => streams(spec.channels[term.channel]))?.timeMs ?? Number.NaN;
}

function groupByTerm(points: Point[]): Map<Term, Point[]> {
  const groups = new Map<Term, Point[]>(points.map(({ term }) => [term, []]));
  for (const point of points) groups.get(point.term)?.push(point);
  return groups;
}

function trackOf(merger: SignalMerger, { channel, part, parts }: Term): Track {
  // Another source may have made the channel of other terms.
  merger.tracks = merger.tracks.filter((track) => track.channel !== channel || track.parts === parts);
  const known = merger.tracks.find((track) => track.channel === channel && track.part === part);
  if (known) return known;
  const track = { channel, part, parts, knots: [] };
  merger.tracks.push(track);
  return track;
}
