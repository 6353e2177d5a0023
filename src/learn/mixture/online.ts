import type { Component, Mixture } from '../../dissimilarity/mixture.ts';
import type { Example } from '../learner.ts';
import { below } from '../random.ts';
import { spaced } from '../scaling.ts';
import { estimateComponents, type Group, meanOf, withoutOutliers } from './components.ts';
import { Descent, deviationsOf } from './descent.ts';
import { type CustomMeasures, createDistanceFunction, type DistanceFunction } from './distance-function.ts';
import { MixtureLearner } from './learner.ts';
import { asPrototypes } from './median.ts';
import { normOf } from './minimise.ts';
import { diagonalMixing, revived, rowsOf, stepMixing, survivors } from './mixing.ts';
import type { MixtureSnapshot } from './snapshot.ts';

const PROTOTYPE_RATE = 0.01;
const MIXING_RATE = 0.002;
/** One example moves Ω no further than a gradient of this norm would. */
const GRADIENT_MAX = 4;
/** Steps start long, and shorten as 1/√n until a task has this many examples. */
const SETTLING_EXAMPLES = 1024;
/** Until a class has more examples, their means are better prototypes than descent has found. */
const YOUNG_EXAMPLES = 16;
const VECTORS_AVERAGED = 128;
/** With each new estimate of the components, those that were switched off get another chance at this weight. */
const REVIVAL = 0.02;

/**
 * Online CD-GLVQ. Each example moves two prototypes and Ω down the gradient, and is followed by remembered ones from
 * classes drawn evenly, so that no class is forgotten.
 */
export class OnlineLearner extends MixtureLearner {
  #engine: { mixture: Mixture; distanceFns: DistanceFunction[]; descent: Descent } | undefined;

  constructor(snapshot: MixtureSnapshot, customs: CustomMeasures) {
    super(snapshot, customs);
    if (this.state.mixture) this.#load(this.state.mixture);
  }

  protected update(values: Float32Array, classIndex: number): void {
    const { reservoir, settings, random } = this.state;
    const { classes } = reservoir;
    if (this.isStale()) this.#refresh();
    else if (classes[classIndex].seen <= YOUNG_EXAMPLES) this.#replace(classIndex);
    if (!this.#engine || classes.length < 2) return;

    const { mixture, distanceFns, descent } = this.#engine;
    const share = Math.sqrt(Math.max(1, SETTLING_EXAMPLES / (this.exampleCount() + YOUNG_EXAMPLES)));
    let mixing: Float64Array = new Float64Array(mixture.mixing.flat());
    const step = (vector: Float32Array, label: number): void => {
      const inUse = survivors(mixing);
      const x = distanceFns.map((distanceFn, k) => (inUse.includes(k) ? distanceFn.sample(vector) : undefined));
      const contest = descent.step(x, label, mixing, share * PROTOTYPE_RATE);
      if (settings.mixing === 'fixed') return;
      const gradient = contest.byMixing(inUse, settings.mixing === 'diagonal');
      const rate = (share * MIXING_RATE) / Math.max(1, normOf(gradient) / GRADIENT_MAX);
      mixing = stepMixing(mixing, gradient, rate, settings.sparsity);
    };
    step(values, classIndex);
    for (let turn = 0; turn < settings.replay; turn++) {
      const drawn = below(random, classes.length);
      const { examples } = classes[drawn];
      step(examples[below(random, examples.length)].values, drawn);
    }
    mixture.mixing = rowsOf(mixing);
    this.use(mixture);
  }

  /** The prototypes of a young class are means of very few examples, or of one. */
  protected dropCopies(_: Mixture, forgotten: readonly Example[]): void {
    for (const [classIndex, { label, seen }] of this.state.reservoir.classes.entries()) {
      if (seen <= YOUNG_EXAMPLES && forgotten.some((example) => example.label === label)) this.#replace(classIndex);
    }
  }

  /** Estimates the components again. Prototypes stay where they are, unless they were placed when their class was young. */
  #refresh(): void {
    const { settings, reservoir, mixture, seenAtFit } = this.state;
    const groups = withoutOutliers(reservoir.classes);
    const components = estimateComponents(settings.dissimilarities, groups, this.customs);
    const supports = groups.flatMap((group, classIndex) =>
      mixture && groups.length > 1 && seenAtFit[classIndex] > YOUNG_EXAMPLES
        ? mixture.supports.slice(
            classIndex * settings.prototypesPerClass,
            (classIndex + 1) * settings.prototypesPerClass,
          )
        : this.#meansOf(group),
    );
    this.state.deviations = deviationsOf(groups.map(({ examples }) => examples.map(({ values }) => values)));
    this.#load(this.#assemble({ components, mixing: rowsOf(this.#carryMixing(components)) }, supports));
    this.markFresh();
  }

  #replace(classIndex: number): void {
    const { settings, reservoir, mixture } = this.state;
    if (!mixture) return;
    const { prototypesPerClass } = settings;
    const means = this.#meansOf(withoutOutliers([reservoir.classes[classIndex]])[0]);
    this.#load(
      this.#assemble(
        mixture,
        mixture.supports.toSpliced(classIndex * prototypesPerClass, prototypesPerClass, ...means),
      ),
    );
  }

  /** The means of consecutive parts of a class. */
  #meansOf({ examples }: Group): Float32Array[] {
    const count = this.state.settings.prototypesPerClass;
    const vectors = spaced(examples, VECTORS_AVERAGED).map(({ values }) => values);
    const whole = meanOf(vectors, this.state.mixture?.supports[0]);
    const size = vectors.length / count;
    return Array.from({ length: count }, (_, part) =>
      meanOf(vectors.slice(Math.floor(part * size), Math.ceil((part + 1) * size)), whole),
    );
  }

  /** Ω for new components: what it was for those of the same name, and equal weights while it has learned little. */
  #carryMixing(components: readonly Component[]): Float64Array {
    const { mixture, settings } = this.state;
    const informative = components.flatMap(({ gain }, k) => (gain > 0 ? [k] : []));
    if (!mixture || settings.mixing === 'fixed' || this.exampleCount() <= YOUNG_EXAMPLES) {
      return diagonalMixing(components.map(({ gain }) => +(gain > 0 || informative.length === 0)));
    }
    const places = components.map(({ name }) => mixture.components.findIndex((former) => former.name === name));
    const carried = places.flatMap((row) => places.map((column) => mixture.mixing[row]?.[column] ?? 0));
    return revived(new Float64Array(carried), informative, REVIVAL);
  }

  #assemble({ components, mixing }: Pick<Mixture, 'components' | 'mixing'>, supports: Float32Array[]): Mixture {
    const { prototypesPerClass } = this.state.settings;
    const vectors = supports.map((values, at) => ({ classIndex: Math.floor(at / prototypesPerClass), values }));
    return { components, mixing, ...asPrototypes(vectors, components.length) };
  }

  #load({ components, mixing, prototypes, supports }: Mixture): void {
    const distanceFns = components.map((component) => createDistanceFunction(component, this.customs));
    const owners = Int32Array.from(prototypes, ({ classIndex }) => classIndex);
    const descent = new Descent({ components, distanceFns, owners, deviations: this.state.deviations }, supports);
    // The mixture's supports are the very vectors that the descent moves.
    this.#engine = { mixture: { components, mixing, prototypes, supports: descent.vectors }, distanceFns, descent };
    this.use(this.#engine.mixture);
  }
}
