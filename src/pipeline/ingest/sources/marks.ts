// Labels that hold until the next, and may come out of order.
import type { Mark } from '../../../protocol/foreign/source.ts';
import type { Span } from '../labels.ts';

const MARKS_MAX = 256;

/** Files a mark in the order of time, and gives the span whose label it changes, if any. */
export function addMark(marks: Mark[], mark: Mark): (Omit<Span, 'label'> & Pick<Mark, 'label'>) | undefined {
  const at = marks.findLastIndex(({ timeMs }) => timeMs <= mark.timeMs) + 1;
  marks.splice(at, 0, mark);
  if (mark.label === (marks[at - 1]?.label ?? null)) return undefined;
  return { label: mark.label, fromMs: mark.timeMs, toMs: marks[at + 1]?.timeMs ?? Infinity };
}

export function labelAt(marks: Mark[], atMs: number): string | undefined {
  return marks.findLast(({ timeMs }) => timeMs <= atMs)?.label ?? undefined;
}

export function forgetOldMarks(marks: Mark[]): void {
  marks.splice(0, marks.length - MARKS_MAX);
}
