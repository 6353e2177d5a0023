// The alternation between prototypes and Ω, from several starts. It is the same for every kind of prototype.
import type { Mixture } from '../../dissimilarity/mixture.ts';
import { Contest, type Distances } from './cost.ts';
import { least } from './minimise.ts';
import { columnNorms, diagonalMixing, fitMixing, revived, survivors, withoutColumn } from './mixing.ts';
import type { Problem } from './problem.ts';
import type { MixtureSettings } from './settings.ts';

/** One kind of prototype. A `Placement` says where they all are, and is never changed once made. */
export interface Placer<Placement> {
  /** A good placement under Ω, from nothing. */
  place(mixing: Float64Array): Placement;
  /** One that costs no more under Ω. */
  improve(placement: Placement, mixing: Float64Array): Placement;
  distances(placement: Placement): Distances;
  describe(placement: Placement): Pick<Mixture, 'supports' | 'prototypes'>;
}

export interface Solution<Placement> {
  placement: Placement;
  mixing: Float64Array;
  cost: number;
  /**
   * What solutions are compared by: the training error, and a price for each component. The cost would not do, since
   * it favours whichever dissimilarity has the widest range.
   */
  score: number;
}

const ROUNDS_MAX = 3;
const GAIN_MIN = 5e-4;
/** At the usual sparsity a component has to put three examples right, which chance alone seldom does. */
const ERRORS_PER_SPARSITY = 1500;
/** The entry that the other components start with, beside the best single one. */
const LEANING = 0.2;

export class Search<Placement> {
  readonly #problem: Problem;
  readonly #placer: Placer<Placement>;
  readonly #settings: Pick<MixtureSettings, 'mixing' | 'sparsity'>;

  constructor(problem: Problem, placer: Placer<Placement>, settings: Pick<MixtureSettings, 'mixing' | 'sparsity'>) {
    this.#problem = problem;
    this.#placer = placer;
    this.#settings = settings;
  }

  /** From an equal start alone, a mixture often ends worse than its best component does alone. */
  run(onProgress?: (share: number) => void): Solution<Placement> {
    const { components } = this.#problem;
    const informative = components.flatMap(({ gain }, k) => (gain > 0 ? [k] : []));
    const usable = informative.length > 0 ? informative : [0];
    const placeUnder = (chosen: number[]): Solution<Placement> => {
      const mixing = diagonalMixing(components.map((_, k) => +chosen.includes(k)));
      return this.#evaluate(this.#placer.place(mixing), mixing);
    };
    const equal = placeUnder(usable);
    if (this.#settings.mixing === 'fixed' || usable.length === 1) return equal;

    const singles = usable.map((k, done) => {
      onProgress?.((done + 1) / (2 * usable.length + 2));
      return placeUnder([k]);
    });
    const widened = ({ placement, mixing }: Solution<Placement>) =>
      this.#evaluate(placement, revived(mixing, usable, LEANING));
    const found = [...singles, ...[equal, widened(bestOf(singles))].map((start) => this.#alternate(start, true))];
    onProgress?.(0.75);
    if (this.#settings.mixing === 'full') {
      found.push(...[equal, widened(bestOf(found))].map((start) => this.#alternate(start, false)));
    }
    return bestOf([...singles, ...found.slice(singles.length).map((solution) => this.#prune(solution))]);
  }

  /** Carries on from a placement that was made elsewhere. */
  resume(placement: Placement, mixing: Float64Array): Solution<Placement> {
    const start = this.#evaluate(this.#placer.improve(placement, mixing), mixing);
    if (this.#settings.mixing === 'fixed') return start;
    return this.#prune(this.#alternate(start, this.#settings.mixing === 'diagonal'));
  }

  #alternate(start: Solution<Placement>, isDiagonal: boolean): Solution<Placement> {
    const rule = { isDiagonal, sparsity: this.#settings.sparsity };
    let solution = start;
    for (let round = 0; round < ROUNDS_MAX; round++) {
      const { placement, cost } = solution;
      const mixing = fitMixing(this.#problem, this.#placer.distances(placement), solution.mixing, rule);
      solution = this.#evaluate(this.#placer.improve(placement, mixing), mixing);
      if (cost - solution.cost < GAIN_MIN) break;
    }
    return solution;
  }

  /** The lasso is a local force. This tries each column at zero, lightest first, while that lowers the score. */
  #prune(start: Solution<Placement>): Solution<Placement> {
    const { mixing: form, sparsity } = this.#settings;
    if (sparsity === 0) return start;
    const distances = this.#placer.distances(start.placement);
    const norms = columnNorms(start.mixing);
    let solution = start;
    for (const k of survivors(start.mixing).sort((a, b) => norms[a] - norms[b])) {
      const left = survivors(solution.mixing);
      if (left.length === 1 || !left.includes(k)) continue;
      const rule = { isDiagonal: form === 'diagonal', sparsity };
      const mixing = fitMixing(this.#problem, distances, withoutColumn(solution.mixing, k), rule);
      solution = bestOf([this.#evaluate(start.placement, mixing, distances), solution]);
    }
    if (solution === start) return start;
    return this.#evaluate(this.#placer.improve(solution.placement, solution.mixing), solution.mixing);
  }

  #evaluate(
    placement: Placement,
    mixing: Float64Array,
    distances = this.#placer.distances(placement),
  ): Solution<Placement> {
    const contest = new Contest(this.#problem, distances, mixing);
    const price = (this.#settings.sparsity * ERRORS_PER_SPARSITY) / this.#problem.labels.length;
    return { placement, mixing, cost: contest.cost, score: contest.error() + price * survivors(mixing).length };
  }
}

function bestOf<Placement>(solutions: readonly Solution<Placement>[]): Solution<Placement> {
  return least(solutions, ({ score }) => score);
}
