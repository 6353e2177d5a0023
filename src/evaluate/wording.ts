// The figures and sentences that the terminal and the report share.
import { counted, figure, percent } from '../charts/numbers.ts';
import type { Budget } from '../compact/budget.ts';
import { type Evaluation, isMeasured, type Measured, type Usage } from './evaluation.ts';

/** A difference of two shares, in points, with its sign. */
export function points(difference: number): string {
  const size = Math.abs(100 * difference).toFixed(1);
  return size === '0.0' ? size : `${difference < 0 ? '−' : '+'}${size}`;
}

export function foldRange({ foldAccuracies }: Measured): [number, number] {
  return [Math.min(...foldAccuracies), Math.max(...foldAccuracies)];
}

export function describeSpread(result: Measured): string {
  return foldRange(result)
    .map((share) => percent(share))
    .join('–')
    .replace('%', '');
}

/** The result that the scores at the top of an evaluation are of. */
export function headlineResultOf({ chosen, full }: Evaluation): Measured {
  return isMeasured(chosen) ? chosen : full;
}

export function describeBudget({ features, maxBytes, within }: Budget): string {
  const limits = [
    features !== undefined && counted(features, 'feature'),
    maxBytes !== undefined && counted(maxBytes, 'byte'),
    within !== undefined && `within ${counted(within, 'point')}`,
  ];
  return limits.filter(Boolean).join(', ');
}

export function describeSize({ features, bytes }: Measured): string {
  return `${counted(features, 'feature')} in ${counted(bytes, 'byte')}`;
}

export function describeData({ data, classes }: Evaluation): string {
  return `${figure(data.examples)} ${data.unit}, ${counted(data.features, 'feature')}, ${classes.length} classes`;
}

export function describeFolding({ folding: { folds, by }, data }: Evaluation): string {
  const purged = data.unit === 'windows' ? ', with no sample in both training and test' : '';
  if (by === 'device') return `${folds} folds that keep ${figure(data.groups)} groups apart`;
  return `${folds} stratified folds of ${by === 'run' ? 'consecutive' : 'shuffled'} ${data.unit}${purged}`;
}

/** The result of the sweep in one sentence. Empty when there was none. */
export function describeSweep({ smallest, full, sweep }: Evaluation): string {
  if (sweep.length === 0) return '';
  const reference = `within 1 point of the full model's ${percent(full.accuracy)}`;
  if (!smallest) return `No budget that was tried comes ${reference}.`;
  return `The smallest model ${reference} has ${describeSize(smallest)}, and scores ${percent(smallest.accuracy)}.`;
}

/** The warnings, and that the scores are the full model's if they are. */
export function caveatsOf({ chosen, warnings }: Evaluation): string[] {
  return isMeasured(chosen) ? warnings : [`${chosen.problem}, so the scores are those of the full model`, ...warnings];
}

/** The sensors and families that a result's models do without. */
export function describeOff({ spending }: Measured): string {
  return spending?.usage.flatMap(describeUnused).join('; ') || 'nothing';
}

function describeUnused({ name, available, usedByFold }: Usage): string[] {
  const mostUsed = Math.max(...usedByFold);
  const idleFolds = usedByFold.filter((used) => used === 0).length;
  if (mostUsed === 0) return [name];
  if (mostUsed < available) return [`${name} on ${available - mostUsed} of ${available} sources`];
  return idleFolds > 0 ? [`${name} in ${idleFolds} of ${usedByFold.length} folds`] : [];
}

/** The most frequent confusions, the worst first. */
export function mistakesOf({ labels, confusion }: Evaluation, limit: number): Mistake[] {
  return confusion
    .flatMap((row, i) => row.map((count, j) => ({ truth: labels[i], predicted: labels[j], count })))
    .filter(({ truth, predicted, count }) => count > 0 && truth !== predicted)
    .sort((a, b) => b.count - a.count)
    .slice(0, limit);
}

interface Mistake {
  truth: string;
  predicted: string;
  count: number;
}
