// The paper's three LGMLVQ methods. They descend with Whittle's kernel and step lengths, and are scored unquantised.
import {
  type Batch,
  columnsByRelevance,
  createBatch,
  descentOf,
  type Fit,
  keepColumns,
  refit,
  startFit,
} from '../../../src/compact/batch.ts';
import { createStandardiser, Lvq } from '../../../src/kernel/lvq.ts';
import { AT_REST, type Parameters } from '../../../src/kernel/parameters.ts';
import { Workspace } from '../../../src/kernel/workspace.ts';
import type { Example } from '../../../src/learn/learner.ts';
import { below, createRandom, type Random } from '../../../src/learn/random.ts';
import { measureScaling } from '../../../src/learn/scaling.ts';
import type { Split } from './data.ts';
import { pursue } from './pursuit.ts';
import { SETTINGS } from './whittle.ts';

const SHAPE = { ...SETTINGS, metric: 'class', prototypesPerClass: 1 } as const;
const TRAINING = { epochs: 10, sparsity: 0 };
const RETRAINING = { epochs: 3, sparsity: 0 };
/** S in the paper's equation 3, per unit of step length. */
const PENALTY = 0.002;
const PENALTY_EVERY_UPDATES = 64;
/** The pursuit's time grows with the square of its length. Its longest model stands in for any larger one. */
const PURSUIT_FEATURES_MAX = 600;

/** Each method gives its accuracy at each number of features. */
export class Baselines {
  readonly #test: Example[];
  readonly #classes: string[];
  readonly #batch: Batch;
  readonly #random: Random;
  readonly #all: number[];

  constructor({ features, train, test }: Split, seed: number) {
    this.#test = test;
    this.#classes = [...new Set(train.map(({ label }) => label))];
    const vectors = this.#classes.map((name) =>
      train.filter(({ label }) => label === name).map(({ values }) => values),
    );
    // The paper standardises each feature over all classes.
    this.#batch = createBatch(vectors, { scaling: measureScaling(vectors) });
    this.#random = createRandom(seed, 'baselines');
    this.#all = [...features.keys()];
  }

  /** Group lasso by its gradient, one pass of orthogonal matching pursuit, and a short retraining. */
  pursuit(counts: number[]): number[] {
    const lengths = counts.map((count) => Math.min(count, PURSUIT_FEATURES_MAX));
    const fits = pursue(this.#batch, this.#trainPenalised(), lengths);
    return fits.map((fit) => this.#accuracy(refit(this.#batch, fit, RETRAINING, this.#random)));
  }

  /** Plain low-rank LGMLVQ, with all but its most relevant columns deleted. */
  cutByRelevance(counts: number[]): number[] {
    const fit = this.#train(this.#all);
    const columns = columnsByRelevance(fit.parameters);
    return counts.map((count) => this.#accuracy(keepColumns(fit, columns.slice(0, count))));
  }

  /** Plain low-rank LGMLVQ, trained on the first features of a ranking. */
  onRanking(ranking: number[], counts: number[]): number[] {
    return counts.map((count) => this.#accuracy(this.#train(ranking.slice(0, count))));
  }

  #train(features: number[]): Fit {
    return refit(this.#batch, startFit(this.#batch, features, SHAPE, this.#random), TRAINING, this.#random);
  }

  #trainPenalised(): Fit {
    const { table } = this.#batch;
    const descent = descentOf(this.#batch, this.#all.length, 0);
    const rounds = Math.ceil((TRAINING.epochs * table.rowCount) / PENALTY_EVERY_UPDATES);
    let { parameters } = startFit(this.#batch, this.#all, SHAPE, this.#random);
    let pace = AT_REST;
    for (let round = 0; round < rounds; round++) {
      table.workspace.scoped(() => {
        const lvq = new Lvq(table.workspace, parameters, descent, pace);
        const order = Uint32Array.from({ length: PENALTY_EVERY_UPDATES }, () => below(this.#random, table.rowCount));
        const share = 1 - round / rounds;
        lvq.train(table, order, share, share);
        const updates = lvq.pace().updates - pace.updates;
        [parameters, pace] = [lvq.parameters(), lvq.pace()];
        penalise(parameters, updates * share * descent.matrixRate * PENALTY);
      });
    }
    return { features: this.#all, parameters };
  }

  #accuracy({ features, parameters }: Fit): number {
    const workspace = new Workspace();
    const lvq = new Lvq(workspace, parameters, descentOf(this.#batch, features.length, 0));
    const pick = (values: Float32Array): Float32Array => new Float32Array(features.map((feature) => values[feature]));
    const { offsets, gains } = this.#batch.scaling;
    const standardise = createStandardiser(workspace, { offsets: pick(offsets), gains: pick(gains) });
    const hits = this.#test.filter(({ values, label }) => {
      const distances = lvq.distances(standardise(pick(values)));
      return this.#classes[distances.indexOf(Math.min(...distances))] === label;
    });
    return hits.length / this.#test.length;
  }
}

/** A step down the gradient of the summed column norms. A short column overshoots zero, and so never stays there. */
function penalise({ matrices, featureCount }: Parameters, step: number): void {
  const squares = new Float64Array(featureCount);
  for (let at = 0; at < matrices.length; at++) squares[at % featureCount] += matrices[at] ** 2;
  const factors = squares.map((square) => (square > 0 ? 1 - step / Math.sqrt(square) : 0));
  for (let at = 0; at < matrices.length; at++) matrices[at] *= factors[at % featureCount];
}
