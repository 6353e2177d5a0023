// Cuts examples into folds, and refuses those on which a score would mean nothing.

import { group } from 'd3-array';
import { assignFolds, type FoldUnit, splitFold } from '../learn/folds.ts';
import { CLASSES_MAX, type Example } from '../learn/learner.ts';
import { distinctLabels } from './scores.ts';

/** The examples cannot be cross-validated in this way. The message names the cure. */
export class EvaluationError extends Error {
  override readonly name = 'EvaluationError';
}

export interface Folding {
  folds: number;
  by: FoldUnit;
  seed: number;
}

export interface Split {
  train: Example[];
  test: Example[];
}

/** Varied copies are learned with their windows, and never tested. */
export function splitExamples(
  withCopies: readonly Example[],
  folding: Folding,
): { splits: Split[]; warnings: string[] } {
  const examples = recorded(withCopies);
  const classes = classesOf(examples);
  checkClasses(classes);
  if (folding.by === 'device') checkGroups(examples, classes, folding.folds);

  const folds = assignFolds(withCopies, folding.folds, folding.by, folding.seed);
  const splits = Array.from({ length: folding.folds }, (_, fold) => {
    const { train, test } = splitFold(withCopies, folds, fold);
    return { train, test: recorded(test) };
  });
  if (splits.some(({ test }) => test.length === 0)) {
    throw new EvaluationError(
      `${examples.length} examples are too few for ${folding.folds} folds. Lower --folds, or record more`,
    );
  }
  const learned = splits.map(({ train }) => new Set(train.map(({ label }) => label)));
  if (learned.some(({ size }) => size < 2)) {
    throw new EvaluationError('a fold would have fewer than two classes to learn from. Raise --folds, or record more');
  }
  const warnings = [...classes.keys()]
    .filter((label) => learned.some((labels) => !labels.has(label)))
    .map((label) => `a fold has no example of "${label}" to learn from, and so gets it wrong. Record more of it`);
  return { splits, warnings };
}

export function recorded(examples: readonly Example[]): Example[] {
  return examples.filter(({ isCopy }) => !isCopy);
}

/** The examples of each class, in the order of the labels. */
export function classesOf(examples: readonly Example[]): Map<string, Example[]> {
  const classes = group(examples, ({ label }) => label);
  return new Map(distinctLabels([...classes.keys()]).map((label) => [label, classes.get(label) as Example[]]));
}

export function groupsOf(examples: readonly Example[]): string[] {
  return [...new Set(examples.map(({ device }) => device))];
}

function checkClasses(classes: Map<string, Example[]>): void {
  const [first] = classes.keys();
  if (classes.size < 2) {
    const found = first === undefined ? 'nothing is labelled' : `everything is "${first}"`;
    throw new EvaluationError(`${found}. A model needs two classes: add recordings, or check the labels`);
  }
  if (classes.size > CLASSES_MAX) {
    throw new EvaluationError(`${classes.size} classes are over ${CLASSES_MAX}. Is --label a column of classes?`);
  }
  for (const [label, { length }] of classes) {
    if (length > 1) continue;
    throw new EvaluationError(
      `"${label}" has one example, which cannot be both learned and tested. Check its spelling, or record more`,
    );
  }
}

function checkGroups(examples: readonly Example[], classes: Map<string, Example[]>, folds: number): void {
  const groups = groupsOf(examples);
  if (groups.length === 1) {
    throw new EvaluationError(`everything is in the group "${groups[0]}". Add another group, or use --split run`);
  }
  if (groups.length < folds) {
    throw new EvaluationError(`${groups.length} groups cannot fill ${folds} folds. Use --folds ${groups.length}`);
  }
  for (const [label, members] of classes) {
    const [only, ...others] = groupsOf(members);
    if (others.length > 0) continue;
    throw new EvaluationError(
      `"${label}" occurs only in the group "${only}", so it cannot be both learned and tested. ` +
        'Record it in another group, or use --split run',
    );
  }
}
