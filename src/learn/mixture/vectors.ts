import { sum } from 'd3-array';
import type { Mixture } from '../../dissimilarity/mixture.ts';
import { below, type Random } from '../random.ts';
import { Contest, type Distances } from './cost.ts';
import { Descent, type DescentContext, deviationsOf, type Prepared } from './descent.ts';
import { asPrototypes, type Medians } from './median.ts';
import { least } from './minimise.ts';
import { survivors } from './mixing.ts';
import { type Problem, workOf } from './problem.ts';
import type { Placer } from './search.ts';

/** The prototypes, with the distances to them, which are costly here. */
export interface Vectors {
  vectors: readonly Float32Array[];
  distances: Distances;
}

const RATE = 0.03;
const EPOCHS = 4;
const STEPS_MAX = 2000;
/** For one descent, in the units of `workOf`. */
const WORK_MAX = 3e7;
/** Moving two prototypes costs about as much as this many comparisons. */
const MOVE_WORK = 40;

/** CD-GLVQ in a batch: the online learner's steps, from the median solution, at a rate that falls to 0. */
export class VectorPlacer implements Placer<Vectors> {
  readonly #problem: Problem;
  readonly #medians: Placer<Medians>;
  readonly #random: Random;
  readonly #context: DescentContext;
  readonly #samples: Prepared[];

  constructor(problem: Problem, medians: Placer<Medians>, random: Random) {
    const { components, distanceFns, owners, samples } = problem;
    this.#problem = problem;
    this.#medians = medians;
    this.#random = random;
    this.#context = { components, distanceFns, owners, deviations: deviationsOf([samples]) };
    this.#samples = samples.map((values) => distanceFns.map((distanceFn) => distanceFn.sample(values)));
  }

  place(mixing: Float64Array): Vectors {
    const medians = this.#medians.place(mixing);
    const vectors = medians.map((candidate) => this.#problem.candidates[candidate].values);
    return this.improve({ vectors, distances: this.#medians.distances(medians) }, mixing);
  }

  improve(start: Vectors, mixing: Float64Array): Vectors {
    const { labels, components, owners } = this.#problem;
    const inUse = survivors(mixing);
    const stepWork = (owners.length + MOVE_WORK) * sum(inUse, (k) => workOf(components[k]));
    const steps = Math.min(STEPS_MAX, EPOCHS * labels.length, WORK_MAX / stepWork);
    const descent = new Descent(this.#context, start.vectors);
    for (let step = 0; step < steps; step++) {
      const sample = below(this.#random, labels.length);
      const x = this.#samples[sample].map((part, k) => (inUse.includes(k) ? part : undefined));
      descent.step(x, labels[sample], mixing, RATE * (1 - step / steps));
    }
    const moved = { vectors: descent.vectors, distances: descent.distances(this.#samples) };
    return least([start, moved], ({ distances }) => new Contest(this.#problem, distances, mixing).cost);
  }

  distances({ distances }: Vectors): Distances {
    return distances;
  }

  describe({ vectors }: Vectors): Pick<Mixture, 'supports' | 'prototypes'> {
    const { owners, components } = this.#problem;
    return asPrototypes(
      vectors.map((values, prototype) => ({ classIndex: owners[prototype], values })),
      components.length,
    );
  }
}
