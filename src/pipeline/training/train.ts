// Where the per-task half takes over: it learns lessons, and corrects the examples that a later span contradicts.
import type { Example } from '../../learn/learner.ts';
import { reviseBoxed } from '../boxed.ts';
import { noteLesson } from '../release/history.ts';
import { keepUnlabelled, type LabelledSpan, type Lesson, type Taught } from '../ingest/join.ts';
import { labelCovering, SLACK_MS } from '../ingest/labels.ts';
import { isPartial, keepPartial } from '../partial.ts';
import { keepPersonal } from '../release/personal.ts';
import { examineCanary } from '../release/rollouts.ts';
import type { Task } from '../task.ts';

/** All that the per-device half has for the learner. */
export type Teaching = Taught | LabelledSpan;

export function study(task: Task, teaching: Teaching): never[] {
  if (teaching.type === 'lesson') learn(task, teaching.lesson);
  else correct(task, teaching);
  return [];
}

function learn(task: Task, lesson: Lesson): void {
  keepPersonal(task, lesson);
  if (isPartial(task, lesson)) keepPartial(task, lesson);
  else {
    task.tally.isEmptied &&= false;
    noteLesson(task, lesson);
    examineCanary(task, lesson);
    task.schooling.learn(lesson, task.nowMs);
  }
}

/** Examples that a span contradicts take its label. Those that no one label covers any more wait in the backlog again. */
function correct(task: Task, { device, book, label, fromMs, toMs }: LabelledSpan): void {
  const { clock } = book;
  const isContradicted = (example: Example): boolean =>
    example.clock === clock &&
    example.device === device &&
    example.label !== label &&
    example.firstMs + SLACK_MS < toMs &&
    example.lastMs + SLACK_MS >= fromMs;
  const relabel = ({ firstMs, lastMs }: Example): string | null => labelCovering(book, firstMs, lastMs) ?? null;
  reviseBoxed(task, (example) => (isContradicted(example) ? relabel(example) : example.label), device);
  for (const { firstMs, lastMs, values } of task.schooling.correct(isContradicted, relabel, task.nowMs)) {
    keepUnlabelled(task, { device, clock, firstMs, lastMs, values });
  }
}
