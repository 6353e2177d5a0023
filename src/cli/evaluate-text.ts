// An evaluation as lines for the terminal.

import { figure, percent } from '../charts/numbers.ts';
import type { Evaluation } from '../evaluate/evaluation.ts';
import { classTable, costTable, sizeTable, type Table } from '../evaluate/tables.ts';
import {
  describeData,
  describeFolding,
  describeSize,
  describeSpread,
  describeSweep,
  headlineResultOf,
  mistakesOf,
} from '../evaluate/wording.ts';
import { layOut } from './table.ts';

/** A larger matrix would wrap, so its largest entries are listed. */
const MATRIX_CLASSES_MAX = 12;
const MISTAKES_SHOWN = 10;

export function describeEvaluation(evaluation: Evaluation): string[] {
  const { costs } = evaluation;
  const headlineResult = headlineResultOf(evaluation);
  const paragraphs = [
    [
      `Data      ${describeData(evaluation)}`,
      `Tested    in ${describeFolding(evaluation)}`,
      `Model     ${describeSize(headlineResult)}`,
      `Accuracy  ${percent(headlineResult.accuracy)} (${describeSpread(headlineResult)} by fold)`,
      `Macro-F1  ${headlineResult.macroF1.toFixed(3)}`,
    ],
    layOut(classTable(evaluation)),
    layOut(confusionTable(evaluation)),
    layOut(sizeTable(evaluation)),
    [describeSweep(evaluation)].filter(Boolean),
    costs ? layOut(costTable(costs)) : [],
  ];
  return paragraphs.filter(({ length }) => length > 0).flatMap((lines, at) => (at > 0 ? ['', ...lines] : lines));
}

function confusionTable(evaluation: Evaluation): Table {
  const { labels, confusion } = evaluation;
  if (labels.length > MATRIX_CLASSES_MAX) {
    return {
      headings: ['Most often mistaken', 'Times'],
      rows: mistakesOf(evaluation, MISTAKES_SHOWN).map(({ truth, predicted, count }) => ({
        name: truth,
        figures: [figure(count)],
        remark: `for ${predicted}`,
      })),
    };
  }
  return {
    headings: ['True ↓  predicted →', ...labels.map((_, at) => `${at + 1}`)],
    rows: confusion.map((counts, at) => ({
      name: `${`${at + 1}`.padStart(2)} ${labels[at]}`,
      figures: counts.map((count) => (count === 0 ? '·' : figure(count))),
    })),
  };
}
