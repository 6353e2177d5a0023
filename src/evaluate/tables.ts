// An evaluation's tables as plain text, for the terminal and the report to lay out.

import { figure, percent } from '../charts/numbers.ts';
import { keyOf } from './budgets.ts';
import { type CostSweep, type Evaluation, isMeasured, type Measured, type Result } from './evaluation.ts';
import { describeBudget, describeOff, describeSpread, points } from './wording.ts';

export interface Table {
  /** Of the names, and then of each column of figures. */
  headings: string[];
  rows: Row[];
}

export interface Row {
  name: string;
  /** Empty for a budget that nothing fits. */
  figures: string[];
  /** Free text that goes with the row. */
  remark?: string;
  isChosen?: boolean;
}

/** From the smallest model to the full one. */
export function sizeTable(evaluation: Evaluation): Table {
  const { chosen, full, smallest } = evaluation;
  const figuresOf = (result: Measured): string[] => [
    figure(result.features),
    figure(result.bytes),
    percent(result.accuracy),
    points(result.accuracy - full.accuracy),
    describeSpread(result),
    result.macroF1.toFixed(3),
  ];
  const rows = sizesOf(evaluation).map((result) => {
    const isChosen = isSame(result, chosen);
    const remarks = [isChosen && 'your budget', isSame(result, smallest) && 'smallest within 1 point'];
    return { ...rowOf(describeBudget(result.budget), result, figuresOf, remarks.filter(Boolean).join(', ')), isChosen };
  });
  return {
    headings: ['Budget', 'Features', 'Bytes', 'Accuracy', 'vs full', 'By fold', 'Macro-F1'],
    rows: [...rows, rowOf('full model', full, figuresOf)],
  };
}

/** The sweep with the chosen budget among it, by size. */
export function sizesOf({ chosen, sweep }: Evaluation): Result[] {
  const distinct = new Map([chosen, ...sweep].map((result) => [keyOf(result.budget), result]));
  const bytesOf = (result: Result): number => (isMeasured(result) ? result.bytes : 0);
  return [...distinct.values()].sort((a, b) => bytesOf(a) - bytesOf(b));
}

export function costTable({ unlimited, without, levels }: CostSweep): Table {
  const figuresOf = (result: Measured): string[] => [
    figure(result.spending?.cost ?? 0),
    figure(result.features),
    percent(result.accuracy),
    isMeasured(unlimited) ? points(result.accuracy - unlimited.accuracy) : '',
  ];
  const row = (name: string, result: Result): Row =>
    rowOf(name, result, figuresOf, isMeasured(result) ? `off: ${describeOff(result)}` : '');
  return {
    headings: ['Limit', 'Cost', 'Features', 'Accuracy', 'vs any'],
    rows: [
      row('any cost', unlimited),
      ...without.map(({ name, result }) => row(`without ${name}`, result)),
      ...levels.map((result) => row(`at most ${figure(result.budget.maxCost ?? 0)}`, result)),
    ],
  };
}

export function classTable({ classes }: Evaluation): Table {
  return {
    headings: ['Class', 'Examples', 'Recall', 'Precision', 'F1'],
    rows: classes.map(({ label, examples, recall, precision, f1 }) => ({
      name: label,
      figures: [figure(examples), percent(recall), percent(precision), f1.toFixed(3)],
    })),
  };
}

export function isSame(result: Result, other: Result | null): boolean {
  return other !== null && keyOf(result.budget) === keyOf(other.budget);
}

function rowOf(name: string, result: Result, figuresOf: (result: Measured) => string[], remark = ''): Row {
  if (isMeasured(result)) return { name, figures: figuresOf(result), remark };
  return { name, figures: [], remark: `nothing fits: ${result.problem}` };
}
