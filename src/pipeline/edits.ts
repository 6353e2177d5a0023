// An operator's edits of what a task has learned. Each gives how many remembered examples it changed.
import type { Revision } from '../learn/revision.ts';
import type { CommandMessage } from '../protocol/commands.ts';
import { MessageError, quote } from '../protocol/refusal.ts';
import { isName } from '../protocol/topics.ts';
import { reviseBoxed } from './boxed.ts';
import { replaceLabels } from './ingest/labels.ts';
import type { Task } from './task.ts';

export function renameClass(task: Task, label: string, to: string): number {
  if (task.schooling.classCounts.has(to)) {
    throw new MessageError('value', `there is a class ${quote(to)} already: merge the two instead`);
  }
  return replaceClasses(task, [label], to);
}

export function replaceClasses(task: Task, labels: string[], by: string | null): number {
  const stranger = labels.find((label) => !task.tally.labels.includes(label));
  if (stranger !== undefined) throw new MessageError('value', `the task has no class ${quote(stranger)}`);
  replaceInSpans(task, labels, by);
  return edit(task, ({ label }) => (labels.includes(label) ? by : label));
}

export function forgetDevice(task: Task, name: string): number {
  if (!dropDevice(task, name) && !task.schooling.remembers(name)) {
    throw new MessageError('value', `the task knows no device ${quote(name)}`);
  }
  return edit(task, ({ device, label }) => (device === name ? null : label));
}

/** A partition's part in an edit that the learner has checked. */
export function editDevices(task: Task, message: CommandMessage): never[] {
  if (message.command === 'rename') replaceInSpans(task, [message.class], message.to);
  if (message.command === 'merge') replaceInSpans(task, message.classes, message.into);
  if (message.command === 'delete') replaceInSpans(task, [message.class], null);
  if (message.command === 'forget') dropDevice(task, message.device);
  return [];
}

function replaceInSpans({ tally, devices }: Task, labels: string[], by: string | null): void {
  tally.labels = [...new Set(tally.labels.flatMap((label) => (labels.includes(label) ? (by ?? []) : label)))];
  for (const device of devices.all()) {
    const marks = device.merger?.marks.filter(({ label }) => label !== null && labels.includes(label)) ?? [];
    if (marks.length === 0 && !device.labels.spans.some(({ label }) => labels.includes(label))) continue;
    for (const mark of marks) mark.label = by;
    replaceLabels(device.labels, labels, by);
    devices.changed(device);
  }
}

/** Tells whether the device was known. */
function dropDevice({ devices, backlog, position }: Task, name: string): boolean {
  if (isName(name)) backlog.drop(name);
  return devices.forget(name, position);
}

function edit(task: Task, revise: Revision): number {
  reviseBoxed(task, revise);
  return task.schooling.edit(revise, task.nowMs);
}
