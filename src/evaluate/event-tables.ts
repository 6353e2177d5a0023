// A detector's evaluation in words and tables, for the terminal and the report alike.
import { counted, percent, roughly } from '../charts/numbers.ts';
import type { EventEvaluation, EventScores } from './events.ts';
import type { Table } from './tables.ts';

const HEADINGS = ['Found', 'Missed', 'False alarms', 'An hour', 'F1'];
const CURVE_ROWS = 8;

export function describeEventData({ hits, misses, hours, folding: { folds, by } }: EventEvaluation): string {
  const parts = by === 'device' ? 'whole files or groups' : 'runs of events, so not on a new device';
  return `${counted(hits + misses, 'event')} in ${roughly(60 * hours)} minutes, tested in ${folds} folds of ${parts}`;
}

export function describeEventResult({ f1, hits, misses, falseAlarmsPerHour, delaySeconds }: EventEvaluation): string {
  const delay =
    delaySeconds === null ? '' : `. Half are reported within ${roughly(delaySeconds)} s of their label's end`;
  return `F1 ${f1.toFixed(3)}: ${percent(misses / (hits + misses))} missed, ${roughly(falseAlarmsPerHour)} false alarms an hour${delay}`;
}

export function eventClassTable({ classes }: EventEvaluation): Table {
  return {
    headings: ['Event', ...HEADINGS],
    rows: classes.map((each) => ({ name: each.label, figures: figuresOf(each) })),
  };
}

export function thresholdTable({ curve }: EventEvaluation): Table {
  const step = Math.ceil(curve.length / CURVE_ROWS);
  const shown = curve.filter((_, at) => at % step === step >> 1);
  return {
    headings: ['Threshold', ...HEADINGS],
    rows: shown.map((point) => ({ name: point.threshold.toFixed(2), figures: figuresOf(point) })),
  };
}

function figuresOf({ hits, misses, falseAlarms, falseAlarmsPerHour, f1 }: EventScores): string[] {
  return [`${hits}`, `${misses}`, `${falseAlarms}`, roughly(falseAlarmsPerHour), f1.toFixed(3)];
}
