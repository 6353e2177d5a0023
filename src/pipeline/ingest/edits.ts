// Ingest's part in an operator's edit of the classes or the devices.
import type { CommandMessage } from '../../protocol/commands.ts';
import { isName } from '../../protocol/topics.ts';
import { breakRun } from '../../signal/windows.ts';
import type { Ingest } from './ingest.ts';
import type { Labelled } from './join.ts';
import { replaceLabels, SLACK_MS, setLabel } from './labels.ts';
import {
  eraseRecordings,
  lengthMsOf,
  overlaps,
  type Recorded,
  recordedIn,
  renameInRecordings,
} from './recordings/relabel.ts';
import { recut, takeCovered } from './spans.ts';

const EDITS = ['rename', 'merge', 'delete', 'forget', 'erase'] as const;

export type Edit = Extract<CommandMessage, { command: (typeof EDITS)[number] }>;

export function isEdit(message: CommandMessage): message is Edit {
  return EDITS.some((edit) => edit === message.command);
}

/** Gives the spans of some classes another label, or with null none. Gives the windows that two spans now cover together. */
export function relabelSpans(ingest: Ingest, labels: string[], by: string | null): Labelled[] {
  const { counters, devices, plan } = ingest;
  counters.labels = [...new Set(counters.labels.flatMap((label) => (labels.includes(label) ? (by ?? []) : label)))];
  for (const device of devices.all()) {
    const marks = device.merger?.marks.filter(({ label }) => label !== null && labels.includes(label)) ?? [];
    if (marks.length === 0 && !device.labels.spans.some(({ label }) => labels.includes(label))) continue;
    for (const mark of marks) mark.label = by;
    replaceLabels(device.labels, labels, by);
    devices.changed(device);
  }
  const windows = renameInRecordings(ingest, labels, by);
  const waiting = windows.flatMap(({ chunk: { device, clock, windowStarts }, index, after: label }) => {
    const [fromMs, toMs] = [windowStarts[index] - SLACK_MS, windowStarts[index] + lengthMsOf(plan.space) + 1];
    return takeCovered(ingest, {
      device,
      label,
      fromMs,
      toMs,
      book: { clock, spans: [{ label: label as string, fromMs, toMs }] },
    });
  });
  return recut(ingest, windows, waiting);
}

/** Undefined when the device was not known. */
export function dropDevice(
  { devices, backlog, recordings, history, time }: Ingest,
  device: string,
): Recorded | undefined {
  if (isName(device)) backlog.drop(device);
  const chunks = recordings.all().filter((chunk) => chunk.device === device);
  for (const chunk of chunks) recordings.drop(chunk);
  const hadHistory = history.forget(device);
  const isKnown = devices.forget(device, time.position) || hadHistory || chunks.length > 0;
  return isKnown ? recordedIn(chunks) : undefined;
}

export function eraseStretch(
  ingest: Ingest,
  { device: name, clock, from: fromMs, to: toMs }: Extract<Edit, { command: 'erase' }>,
): Recorded {
  const stretch = { device: name, clock, fromMs, toMs };
  const reach = { ...stretch, fromMs: fromMs - ingest.windowMs };
  ingest.backlog.take(reach, ingest.backlogHorizon(), (window) => overlaps(window, stretch));
  const device = ingest.devices.get(name);
  if (device?.labels.clock === clock) {
    setLabel(device.labels, null, fromMs, Math.min(toMs, device.timeline.endMs ?? toMs));
    // The window that is being filled may hold some of the samples.
    if (device.cutter && toMs > (device.timeline.endMs ?? 0) - ingest.windowMs) breakRun(device.cutter);
    ingest.devices.changed(device);
  }
  return eraseRecordings(ingest, stretch);
}

/** The classes that an edit replaces, and by what. */
export function relabellingOf(edit: Exclude<Edit, { command: 'forget' | 'erase' }>): {
  labels: string[];
  by: string | null;
} {
  if (edit.command === 'merge') return { labels: edit.classes, by: edit.into };
  return { labels: [edit.class], by: edit.command === 'rename' ? edit.to : null };
}

/** For a cluster's partition, whose learner has checked the command. */
export function applyEdit(ingest: Ingest, message: CommandMessage): Labelled[] {
  if (message.command === 'forget') dropDevice(ingest, message.device);
  else if (message.command === 'erase') eraseStretch(ingest, message);
  else if (isEdit(message)) {
    const { labels, by } = relabellingOf(message);
    return relabelSpans(ingest, labels, by);
  }
  return [];
}
