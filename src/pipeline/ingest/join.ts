// Where observations meet labels, whichever comes first, and become examples.
import type { Shadow } from '../../fleet/shadow.ts';
import type { Example } from '../../learn/learner.ts';
import type { Unlabelled } from '../../store/backlog.ts';
import { isPartial } from '../plan.ts';
import type { Ingest } from './ingest.ts';
import { followClock, type LabelTrack, labelCovering, SLACK_MS, setLabel } from './labels.ts';
import type { Observation, Sampled } from './observe.ts';
import type { PlacedFrame } from './timeline.ts';

export type NewExample = Omit<Example, 'id'>;

export interface Labelled {
  type: 'labelled';
  example: NewExample;
}

/** The same, with what the later stages need to know of its device. */
export interface Attributed extends Labelled {
  sender: Readonly<Shadow> | undefined;
  /** Whether the device's example before had the same label. */
  repeatsLabel: boolean;
}

/** A label for a span of a device's time, which may contradict examples that were learned before. */
export interface LabelledSpan {
  type: 'span';
  device: string;
  label: string | null;
  fromMs: number;
  toMs: number;
  /** The device's labels around it, with this one among them. */
  book: LabelTrack;
}

/** Notes the label that a message carries. For a span, gives that and the earlier windows that it completes. */
export function noteLabel(ingest: Ingest, { device, placed }: Sampled): (LabelledSpan | Labelled)[] {
  const { clock } = placed;
  followClock(device.labels, clock);
  if (placed.type === 'frame') noteInlineLabel(device.labels, placed);
  if (placed.type !== 'label') return [];

  const { label, fromMs, toMs } = placed;
  setLabel(device.labels, label, fromMs, toMs);
  const marginMs = ingest.windowMs + 2 * SLACK_MS;
  const near = device.labels.spans.filter((each) => each.toMs >= fromMs - marginMs && each.fromMs <= toMs + marginMs);
  const book = { clock, spans: near.map((each) => ({ ...each })) };
  const span: LabelledSpan = { type: 'span', device: device.name, label, fromMs, toMs, book };
  return [span, ...takeCovered(ingest, span)];
}

/** Takes the windows that wait for this label out of the backlog. */
export function takeCovered(ingest: Ingest, { device, label, fromMs, toMs, book }: LabelledSpan): Labelled[] {
  if (label === null) return [];
  const { clock } = book;
  // A window that starts before the span can be covered too, when the span touches another with the same label.
  const reach = { device, clock, fromMs: fromMs - ingest.windowMs - SLACK_MS, toMs };
  return ingest.backlog
    .take(reach, ingest.backlogHorizon(), ({ firstMs, lastMs }) => labelCovering(book, firstMs, lastMs) === label)
    .map(({ firstMs, lastMs, values }) => ({
      type: 'labelled',
      example: { device, clock, firstMs, lastMs, label, values },
    }));
}

/** An example when one label covers the observation. Otherwise it goes to the backlog. */
export function joinLabel(
  ingest: Ingest,
  { device, clock, firstMs, lastMs, values, label: own }: Observation,
): Labelled[] {
  const label = own ?? labelCovering(device.labels, firstMs, lastMs);
  const window = { device: device.name, clock, firstMs, lastMs, values };
  if (label !== undefined) return [{ type: 'labelled', example: { label, ...window } }];
  keepUnlabelled(ingest, window);
  return [];
}

export function keepUnlabelled(
  ingest: Ingest,
  { device, clock, firstMs, lastMs, values }: Omit<Unlabelled, 'serial' | 'keptAtMs'>,
): void {
  ingest.backlog.keep({
    serial: ingest.counters.kept++,
    device,
    clock,
    firstMs,
    lastMs,
    keptAtMs: ingest.time.nowMs,
    values,
  });
}

export function attribute({ plan, devices, time }: Ingest, { example }: Labelled): Attributed[] {
  const device = devices.get(example.device);
  const repeatsLabel = device?.shadow.taught?.label === example.label;
  if (device && !isPartial(plan, example)) {
    device.shadow.taught = { label: example.label, atMs: time.nowMs };
    devices.changed(device);
  }
  return [{ type: 'labelled', example, sender: device?.shadow, repeatsLabel }];
}

function noteInlineLabel(labels: LabelTrack, { frame, startMs, periodMs, joinsMs }: PlacedFrame): void {
  if (frame.label === undefined || frame.length === 0) return;
  const before = (joinsMs ?? -Infinity) - 2 * SLACK_MS;
  // A bridged gap between two frames with one label has that label too.
  const fromMs = joinsMs !== null && labelCovering(labels, before, before) === frame.label ? joinsMs : startMs;
  setLabel(labels, frame.label, fromMs, startMs + frame.length * periodMs);
}
