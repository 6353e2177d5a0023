// The one rule by which compaction tells how a way of fitting will do on examples that it has not seen.
import { type Contests, Lvq } from '../kernel/lvq.ts';
import { SLOPE } from '../kernel/parameters.ts';
import { loadTable, selectColumns, type Table } from '../kernel/table.ts';
import { assignFolds, splitFold } from '../learn/folds.ts';
import type { Example } from '../learn/learner.ts';
import type { Random } from '../learn/random.ts';
import { type ClassSample, vectorsByClass } from '../learn/reservoir.ts';
import { inOrder } from '../learn/revision.ts';
import { spaced } from '../learn/scaling.ts';
import { type Batch, createBatch, descentOf, type Fit } from './batch.ts';
import { byDevice, isFromFleet, toppedUp } from './fleet.ts';

export interface Fold {
  batch: Batch;
  /** The examples that the batch lacks, by class. The table has an even sample of them. */
  held: Example[][];
  sample: Example[][];
  table: Table;
}

/** A way of fitting, which every fold tries for itself. */
export type Method = (batch: Batch) => Fit;

export interface Trial {
  method: Method;
  /** One for each fold. */
  fits: Fit[];
  /** Of each class, on the examples that were held out. */
  recalls: number[];
  /** 1 less their mean. */
  error: number;
  /** The GLVQ cost there, above that of a perfect fit. It still falls when no error is left, but depends on the shape. */
  loss: number;
  /** The error on devices that the fits were taught by. */
  taughtError(): number;
}

const FOLDS = 3;
/** Enough to choose between models, at a cost that does not grow with the data. */
const EXAMPLES_MAX = 6000;
/** In a fold no device counts for more than this many median ones, so that it cannot outvote the few others there. */
const DEVICE_MEDIANS_MAX = 2;
const COST_MIN = 1 / (1 + Math.exp(SLOPE));

/** Three folds, of whole devices in each class that three or more have sent, and of runs of time in any other. */
export class Validation {
  readonly folds: Fold[];

  constructor(classes: readonly ClassSample[], { scaling, isFleet, table: { workspace } }: Batch, random: Random) {
    const examples = inOrder(classes.flatMap((sample) => sample.examples));
    const fleet = new Set(classes.filter(isFromFleet).map(({ label }) => label));
    const places = assignFolds(examples, FOLDS, (label) => (fleet.has(label) ? 'device' : 'run'), random.state);
    const share = (members: Example[], folds: number): Example[] =>
      spaced(members, Math.ceil((EXAMPLES_MAX * folds) / FOLDS / classes.length));
    this.folds = Array.from({ length: FOLDS }, (_, fold) => {
      const { train, test } = splitFold(examples, places, fold);
      const taught = byClass(classes, train).map((members, at) => ({
        ...classes[at],
        // A class that is too small to split has to stay whole.
        examples: share(evenedOut(members.length > 0 ? members : classes[at].examples), FOLDS - 1),
      }));
      const held = byClass(classes, test);
      const sample = held.map((members) => share(members, 1));
      return {
        batch: createBatch(toppedUp(taught, random), { scaling, isFleet, sizes: sizesOf(taught), workspace }),
        held,
        sample,
        table: loadTable(workspace, vectorsByClass(classes, sample.flat()), scaling),
      };
    });
  }

  run(method: Method): Trial {
    const fits = this.folds.map(({ batch }) => method(batch));
    let taughtError: number | undefined;
    // Each fit was taught what the other folds hold out.
    const rotated = [...fits.slice(1), fits[0]];
    return { method, fits, ...this.#score(fits), taughtError: () => (taughtError ??= this.#score(rotated).error) };
  }

  #score(fits: readonly Fit[]): Pick<Trial, 'recalls' | 'error' | 'loss'> {
    const totals = this.folds[0].held.map(() => ({ count: 0, hits: 0, cost: 0 }));
    for (const [at, fold] of this.folds.entries()) {
      const { margins } = contestsOn(fold.table, fold.batch, fits[at]);
      for (const [classIndex, { first, count }] of fold.table.classes.entries()) {
        const total = totals[classIndex];
        total.count += count;
        for (const margin of margins.subarray(first, first + count)) {
          total.hits += Number(margin < 0);
          total.cost += 1 / (1 + Math.exp(-SLOPE * margin)) - COST_MIN;
        }
      }
    }
    const recalls = totals.map(({ hits, count }) => hits / count);
    return {
      recalls,
      error: 1 - meanOf(recalls),
      loss: meanOf(totals.map(({ cost, count }) => cost / count)),
    };
  }
}

/** How many examples of each class these stand for. Copies tell something, but far less than as many recordings. */
export function sizesOf(classes: readonly ClassSample[]): number[] {
  return classes.map(({ examples }) => {
    const windows = new Set(examples.map(({ id, isCopy }, at) => (isCopy ? id : -1 - at)));
    return Math.min(examples.length, windows.size);
  });
}

/** For the rows of a table that the fit's batch need not hold. */
export function contestsOn(table: Table, batch: Batch, { features, parameters }: Fit): Contests {
  const { workspace } = table;
  const descent = descentOf(batch, 0, 0);
  return workspace.scoped(() => new Lvq(workspace, parameters, descent).contests(selectColumns(table, features)));
}

function evenedOut(examples: Example[]): Example[] {
  const holdings = byDevice(examples);
  const counts = holdings.map(({ length }) => length).sort((a, b) => a - b);
  return holdings.flatMap((own) => spaced(own, DEVICE_MEDIANS_MAX * counts[counts.length >> 1]));
}

function byClass(classes: readonly ClassSample[], examples: readonly Example[]): Example[][] {
  return classes.map(({ label }) => examples.filter((example) => example.label === label));
}

export function meanOf(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
