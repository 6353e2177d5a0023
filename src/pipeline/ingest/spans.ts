// What a label does: to the device's later samples, to its recordings, and to the windows that waited for it.
import type { Stretch } from '../../protocol/recordings.ts';
import { arrivalOf, arrivedWithin, partWithin } from './arrivals.ts';
import { countUnused } from './counters.ts';
import type { Device } from './devices.ts';
import type { Ingest } from './ingest.ts';
import { keepUnlabelled, type Labelled, labelledOf } from './join.ts';
import { followClock, type LabelTrack, labelCovering, SLACK_MS, setLabel } from './labels.ts';
import type { Sampled } from './observe.ts';
import { valuesAt } from './recordings/cut.ts';
import { recordedFrameOf } from './recordings/record.ts';
import { labelRecordings, lengthMsOf, type Recorded, type Relabelled, recordedOf } from './recordings/relabel.ts';
import type { Placed, PlacedFrame, PlacedLabel } from './timeline.ts';
import { noteExample, noteLabelTrouble } from './troubles.ts';

/** A label for a span of a device's time, which may contradict examples that were learned before. */
export interface LabelledSpan {
  type: 'span';
  device: string;
  label: string | null;
  fromMs: number;
  toMs: number;
  /** The device's labels around it, with this one among them. */
  book: LabelTrack;
  /** The contradicted examples that are cut again from the recordings, and need only be taken back. */
  recorded?: Recorded;
  /** How many examples follow it. */
  added?: number;
}

const DAY_MS = 86_400_000;
/** A span that lies further ahead of a device's samples is on another clock, as one from before a wrap is. */
const AHEAD_MAX_MS = 3_600_000;

/** Notes the label that a message carries. For a span, gives that and the examples that it makes of earlier windows. */
export function noteLabel(ingest: Ingest, { device, placed }: Sampled): (LabelledSpan | Labelled)[] {
  if (placed.type !== 'label' || placed.clock === device.timeline.clock) followClock(device.labels, placed.clock);
  if (placed.type !== 'label') {
    noteSamples(ingest, device, placed);
    return [];
  }
  const { label } = placed;
  const events = stretchesOf(ingest, device, placed).flatMap((stretch) => {
    const own = stretch.clock === device.labels.clock ? device.labels : undefined;
    if (own) setLabel(own, label, stretch.fromMs, stretch.toMs);
    return labelStretch(ingest, stretch, label, own);
  });
  accountForLabel(ingest, device, placed, events);
  return events;
}

function stretchesOf(ingest: Ingest, device: Device, placed: PlacedLabel): Stretch[] {
  const { clock, label, fromMs, toMs, byArrival } = placed;
  const stretch = { device: device.name, clock, fromMs, toMs };
  if (!byArrival) return [stretch, ...earlierStretches(ingest, stretch, placed)];
  const nowMs = ingest.steadyMs();
  const [fromAtMs, toAtMs] = [ingest.steadyMs(byArrival.from), ingest.steadyMs(byArrival.to ?? Infinity)];
  const holdsFromNow = toAtMs === Infinity && fromAtMs <= nowMs;
  if (toAtMs > nowMs) {
    device.awaited ??= { spans: [] };
    setLabel(device.awaited, holdsFromNow ? null : label, Math.max(nowMs, fromAtMs), toAtMs);
  }
  return [...arrivedWithin(ingest, device, fromAtMs, toAtMs), ...(holdsFromNow ? [stretch] : [])];
}

/** Gives samples the labels that awaited them and their own, and notices a label that has ended before a window could fill. */
function noteSamples(ingest: Ingest, device: Device, placed: Exclude<Placed, PlacedLabel>): void {
  const { labels, awaited } = device;
  if (awaited) {
    const arrival = arrivalOf(ingest, placed.clock, recordedFrameOf(placed));
    for (const { label, fromMs, toMs } of awaited.spans) {
      const part = partWithin(arrival, fromMs, toMs);
      if (part) setLabel(labels, label, part.fromMs, part.toMs);
    }
    if (awaited.spans.every(({ toMs }) => toMs < arrival.firstAtMs)) device.awaited = undefined;
  }
  if (placed.type !== 'frame' || placed.frame.length === 0) return;
  noteInlineLabel(labels, placed);
  if (ingest.plan.events) return;
  const endMs = placed.startMs + placed.frame.length * placed.periodMs;
  const ended = labels.spans.findLast(({ toMs }) => toMs < endMs - SLACK_MS);
  if (
    ended &&
    ended.toMs >= (placed.joinsMs ?? placed.startMs) - SLACK_MS &&
    ended.toMs - ended.fromMs < ingest.windowMs
  ) {
    noteLabelTrouble(ingest, device, 'label-short', ended.label);
  }
}

function accountForLabel(
  ingest: Ingest,
  device: Device,
  placed: PlacedLabel,
  events: (LabelledSpan | Labelled)[],
): void {
  const { plan, counters, windowMs } = ingest;
  const { label, byArrival } = placed;
  const spans = events.filter((event) => event.type === 'span');
  const { endMs } = device.timeline;
  const isAhead = byArrival
    ? (byArrival.to ?? Infinity) > ingest.time.nowMs
    : endMs === null || (placed.toMs > endMs + SLACK_MS && placed.fromMs < endMs + AHEAD_MAX_MS);
  // Without recordings, nothing tells whether the span had samples.
  const hasSamples = spans.some(
    ({ recorded }) => recorded?.stretches.length || (!plan.recordings && placed.fromMs < (endMs ?? 0)),
  );
  const taught = plan.events ? hasSamples : events.length > spans.length;
  if (isAhead || hasSamples || taught || label === null) counters.used++;
  else countUnused(counters, 'label-unmatched');
  if (label === null) return;
  if (taught) noteExample(ingest, device, label);
  else if (!isAhead && !hasSamples) noteLabelTrouble(ingest, device, 'label-unmatched', label);
  else if (
    !isAhead &&
    !plan.events &&
    spans.every(({ book }) => book.spans.every((span) => span.label !== label || span.toMs - span.fromMs < windowMs))
  ) {
    noteLabelTrouble(ingest, device, 'label-short', label);
  }
}

/** A time of day means the same before a reboot, so a span reaches the earlier clocks where the later ones have no samples. */
function earlierStretches({ recordings, clock: steady }: Ingest, stretch: Stretch, { reach }: PlacedLabel): Stretch[] {
  if (reach === 'own') return [];
  const stretches: Stretch[] = [];
  let { toMs } = stretch;
  for (const clock of recordings.clocksOf(stretch.device)) {
    const part = { ...stretch, clock, toMs };
    const chunks = recordings
      .within(part)
      .filter((chunk) => reach === 'any' || Math.abs(chunk.atMs + steady.skewMs - chunk.toMs) < DAY_MS);
    if (chunks.length === 0) continue;
    if (clock !== stretch.clock) stretches.push(part);
    toMs = chunks[0].fromMs;
    if (toMs <= stretch.fromMs) break;
  }
  return stretches;
}

/** `own` are the device's labels, if the stretch is on its present clock. */
function labelStretch(
  ingest: Ingest,
  stretch: Stretch,
  label: string | null,
  own?: LabelTrack,
): (LabelledSpan | Labelled)[] {
  const { device, fromMs, toMs } = stretch;
  const { track: book, chunks, windows } = labelRecordings(ingest, stretch, label);
  const marginMs = ingest.windowMs + 2 * SLACK_MS;
  const near = own?.spans.filter((each) => each.toMs >= fromMs - marginMs && each.fromMs <= toMs + marginMs) ?? [];
  for (const each of near) setLabel(book, each.label, each.fromMs, each.toMs);
  const recorded = recordedOf(
    chunks,
    windows.map(({ before }) => before),
  );
  const span: LabelledSpan = { type: 'span', device, label, fromMs, toMs, book, recorded };
  const waiting = takeCovered(ingest, span);
  for (const chunk of chunks) ingest.recordings.changed(chunk);
  const examples = recut(ingest, windows, waiting);
  ingest.recordings.keepWithinLimits();
  return [{ ...span, added: examples.length }, ...examples];
}

/**
 * Counts recorded windows under their new labels. Gives the examples of those and of the windows that were `waiting`, whose
 * features are at hand. Those that are left without a label go to the backlog.
 */
export function recut(ingest: Ingest, windows: Relabelled[], waiting: Labelled[]): Labelled[] {
  const { plan, recordings } = ingest;
  const atHand = new Set(waiting.map(({ example }) => example.firstMs));
  const examples = windows.flatMap(({ chunk, index, before, after }): Labelled[] => {
    const [{ device, clock }, firstMs] = [chunk, chunk.windowStarts[index]];
    const isAtHand = before === null && atHand.has(firstMs);
    const values = isAtHand ? undefined : valuesAt(plan, recordings, chunk, index);
    chunk.windowLabels[index] = isAtHand || values ? after : null;
    if (!values) return [];
    const window = { device, clock, firstMs, lastMs: firstMs + lengthMsOf(plan.space), values };
    if (after === null) keepUnlabelled(ingest, window);
    if (after === null) return [];
    return [{ ...labelledOf(ingest, { ...window, label: after }), ...(before !== null && { isRecut: true }) }];
  });
  for (const chunk of new Set(windows.map((each) => each.chunk))) recordings.changed(chunk);
  return [...waiting, ...examples].sort((a, b) => a.example.firstMs - b.example.firstMs);
}

/** Takes the windows that wait for this label out of the backlog. */
export function takeCovered(
  ingest: Ingest,
  { device, label, fromMs, toMs, book }: Omit<LabelledSpan, 'type'>,
): Labelled[] {
  if (label === null) return [];
  const { clock } = book;
  // A window that starts before the span can be covered too, when the span touches another with the same label.
  const reach = { device, clock, fromMs: fromMs - ingest.windowMs - SLACK_MS, toMs };
  return ingest.backlog
    .take(reach, ingest.backlogHorizon(), ({ firstMs, lastMs }) => labelCovering(book, firstMs, lastMs) === label)
    .map(({ firstMs, lastMs, values }) => labelledOf(ingest, { device, clock, firstMs, lastMs, label, values }));
}

function noteInlineLabel(labels: LabelTrack, { frame, startMs, periodMs, joinsMs }: PlacedFrame): void {
  if (frame.label === undefined || frame.length === 0) return;
  const before = (joinsMs ?? -Infinity) - 2 * SLACK_MS;
  // A bridged gap between two frames with one label has that label too.
  const fromMs = joinsMs !== null && labelCovering(labels, before, before) === frame.label ? joinsMs : startMs;
  setLabel(labels, frame.label, fromMs, startMs + frame.length * periodMs);
}
