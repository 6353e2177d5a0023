// Where observations meet labels, whichever comes first, and become examples.
import type { Example } from '../../learn/learner.ts';
import type { Unlabelled } from '../../store/backlog.ts';
import { followClock, type LabelBook, labelCovering, SLACK_MS, setLabel } from './labels.ts';
import type { Observation, Sampled } from './observe.ts';
import type { Task } from '../task.ts';
import type { PlacedFrame } from './timeline.ts';

export type Lesson = Omit<Example, 'id'>;

export interface Taught {
  type: 'lesson';
  lesson: Lesson;
}

/** A label for a span of a device's time, which may contradict examples that were learned before. */
export interface LabelledSpan {
  type: 'span';
  device: string;
  label: string | null;
  fromMs: number;
  toMs: number;
  /** The device's labels around it, with this one among them. */
  book: LabelBook;
}

/** Notes the label that a message carries. For a span, gives that and the earlier windows that it completes. */
export function noteLabel(task: Task, { device, placed }: Sampled): (LabelledSpan | Taught)[] {
  const { clock } = placed;
  followClock(device.labels, clock);
  if (placed.type === 'frame') noteInlineLabel(device.labels, placed);
  if (placed.type !== 'label') return [];

  const { label, fromMs, toMs } = placed;
  setLabel(device.labels, label, fromMs, toMs);
  const marginMs = task.windowMs + 2 * SLACK_MS;
  const near = device.labels.spans.filter((each) => each.toMs >= fromMs - marginMs && each.fromMs <= toMs + marginMs);
  const book = { clock, spans: near.map((each) => ({ ...each })) };
  const span: LabelledSpan = { type: 'span', device: device.name, label, fromMs, toMs, book };
  return [span, ...takeCovered(task, span)];
}

/** Takes the windows that wait for this label out of the backlog. */
export function takeCovered(task: Task, { device, label, fromMs, toMs, book }: LabelledSpan): Taught[] {
  if (label === null) return [];
  const { clock } = book;
  // A window that starts before the span can be covered too, when the span touches another with the same label.
  const reach = { device, clock, fromMs: fromMs - task.windowMs - SLACK_MS, toMs };
  return task.backlog
    .take(reach, task.backlogHorizon, ({ firstMs, lastMs }) => labelCovering(book, firstMs, lastMs) === label)
    .map(({ firstMs, lastMs, values }) => ({
      type: 'lesson',
      lesson: { device, clock, firstMs, lastMs, label, values },
    }));
}

/** A lesson when one label covers the observation. Otherwise it goes to the backlog. */
export function joinLabel(task: Task, { device, clock, firstMs, lastMs, values, label: own }: Observation): Taught[] {
  const label = own ?? labelCovering(device.labels, firstMs, lastMs);
  const window = { device: device.name, clock, firstMs, lastMs, values };
  if (label !== undefined) return [{ type: 'lesson', lesson: { label, ...window } }];
  keepUnlabelled(task, window);
  return [];
}

export function keepUnlabelled(
  task: Task,
  { device, clock, firstMs, lastMs, values }: Omit<Unlabelled, 'serial' | 'keptAtMs'>,
): void {
  task.backlog.keep({ serial: task.tally.kept++, device, clock, firstMs, lastMs, keptAtMs: task.nowMs, values });
}

function noteInlineLabel(labels: LabelBook, { frame, startMs, periodMs, joinsMs }: PlacedFrame): void {
  if (frame.label === undefined || frame.length === 0) return;
  const before = (joinsMs ?? -Infinity) - 2 * SLACK_MS;
  // A bridged gap between two frames with one label has that label too.
  const fromMs = joinsMs !== null && labelCovering(labels, before, before) === frame.label ? joinsMs : startMs;
  setLabel(labels, frame.label, fromMs, startMs + frame.length * periodMs);
}
