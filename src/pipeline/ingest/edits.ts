// Ingest's part in an operator's edit of the classes or the devices.
import type { CommandMessage } from '../../protocol/commands.ts';
import { isName } from '../../protocol/topics.ts';
import type { Ingest } from './ingest.ts';
import { replaceLabels } from './labels.ts';

const EDITS = ['rename', 'merge', 'delete', 'forget'] as const;

export type Edit = Extract<CommandMessage, { command: (typeof EDITS)[number] }>;

export function isEdit(message: CommandMessage): message is Edit {
  return EDITS.some((edit) => edit === message.command);
}

/** Gives the spans of some classes another label, or with null none. */
export function relabelSpans({ counters, devices }: Ingest, labels: string[], by: string | null): void {
  counters.labels = [...new Set(counters.labels.flatMap((label) => (labels.includes(label) ? (by ?? []) : label)))];
  for (const device of devices.all()) {
    const marks = device.merger?.marks.filter(({ label }) => label !== null && labels.includes(label)) ?? [];
    if (marks.length === 0 && !device.labels.spans.some(({ label }) => labels.includes(label))) continue;
    for (const mark of marks) mark.label = by;
    replaceLabels(device.labels, labels, by);
    devices.changed(device);
  }
}

/** Tells whether the device was known. */
export function dropDevice({ devices, backlog, time }: Ingest, name: string): boolean {
  if (isName(name)) backlog.drop(name);
  return devices.forget(name, time.position);
}

/** The classes that an edit replaces, and by what. */
export function relabellingOf(edit: Exclude<Edit, { command: 'forget' }>): { labels: string[]; by: string | null } {
  if (edit.command === 'merge') return { labels: edit.classes, by: edit.into };
  return { labels: [edit.class], by: edit.command === 'rename' ? edit.to : null };
}

/** For a cluster's partition, whose learner has checked the command. */
export function applyEdit(ingest: Ingest, message: CommandMessage): void {
  if (!isEdit(message)) return;
  if (message.command === 'forget') dropDevice(ingest, message.device);
  else {
    const { labels, by } = relabellingOf(message);
    relabelSpans(ingest, labels, by);
  }
}
