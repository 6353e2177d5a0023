import { sum } from 'd3-array';

export interface Scores {
  /** Every label that was true or predicted, sorted. */
  labels: string[];
  /** `confusion[i][j]` counts the examples of `labels[i]` that were taken for `labels[j]`. */
  confusion: number[][];
  accuracy: number;
  /** Means over the classes that have examples. */
  meanRecall: number;
  macroF1: number;
}

export interface ClassScore {
  label: string;
  examples: number;
  recall: number;
  /** 0 for a class that is never predicted. */
  precision: number;
  f1: number;
}

const NATURAL_ORDER = new Intl.Collator('en', { numeric: true });

/** Compares predictions with the true labels. Without examples every score is NaN. */
export function scoresOf(truth: readonly string[], predicted: readonly string[]): Scores {
  if (truth.length !== predicted.length) {
    throw new RangeError(`there are ${truth.length} labels but ${predicted.length} predictions`);
  }
  const labels = distinctLabels([...truth, ...predicted]);
  const confusion = labels.map(() => labels.map(() => 0));
  for (const [at, label] of truth.entries()) confusion[labels.indexOf(label)][labels.indexOf(predicted[at])]++;

  const classes = classScoresOf({ labels, confusion });
  return {
    labels,
    confusion,
    accuracy: sum(confusion.map((row, index) => row[index])) / truth.length,
    meanRecall: sum(classes.map(({ recall }) => recall)) / classes.length,
    macroF1: sum(classes.map(({ f1 }) => f1)) / classes.length,
  };
}

/** Of the classes that have examples. */
export function classScoresOf({ labels, confusion }: Pick<Scores, 'labels' | 'confusion'>): ClassScore[] {
  return labels.flatMap((label, index) => {
    const hits = confusion[index][index];
    const examples = sum(confusion[index]);
    const claimed = sum(confusion.map((row) => row[index]));
    if (examples === 0) return [];
    return {
      label,
      examples,
      recall: hits / examples,
      precision: hits / claimed || 0,
      f1: (2 * hits) / (examples + claimed),
    };
  });
}

/** In the order that a person would list them: `state 2` before `state 10`. */
export function distinctLabels(labels: readonly string[]): string[] {
  // The plain sort settles ties, such as `1` and `01`.
  return [...new Set(labels)].sort().sort(NATURAL_ORDER.compare);
}
