import type { Mixture } from '../../dissimilarity/mixture.ts';
import type { Example } from '../learner.ts';
import { createDistanceCache } from './cache.ts';
import { estimateComponents, meanOf } from './components.ts';
import type { CustomMeasures } from './distance-function.ts';
import { fitMixture } from './fit.ts';
import { MixtureLearner } from './learner.ts';
import { diagonalMixing, rowsOf } from './mixing.ts';
import { copyOf, type MixtureSnapshot } from './snapshot.ts';
import { withoutForgotten } from './supports.ts';

/** Who fits a median or relational learner: `learn` itself now and then, or its owner, who then calls `adopt`. */
export type Fitting = 'inline' | 'outside';

/** The median and the relational learner. Their prototypes are made of examples, so they learn by fitting the reservoir. */
export class RefittingLearner extends MixtureLearner {
  readonly #fitting: Fitting;
  readonly #cache = createDistanceCache();

  constructor(snapshot: MixtureSnapshot, customs: CustomMeasures, fitting: Fitting) {
    super(snapshot, customs);
    this.#fitting = fitting;
  }

  /** `classes` are the mixture's, in the order that it counts them. */
  adopt(mixture: Mixture, classes: readonly string[]): void {
    const foreign = classes.find((label) => !this.classes.includes(label));
    if (foreign !== undefined) throw new RangeError(`the mixture has the class "${foreign}", which the learner lacks`);
    const fits = ({ length }: Float32Array): boolean => length === this.features.length;
    if (!mixture.supports.every(fits) || mixture.prototypes.some(({ classIndex }) => classIndex >= classes.length)) {
      throw new RangeError('the mixture was fitted to other features or other classes');
    }
    const own = copyOf(mixture);
    for (const prototype of own.prototypes) prototype.classIndex = this.classes.indexOf(classes[prototype.classIndex]);
    this.use(this.#completed(own));
    this.markFresh();
  }

  protected update(_: Float32Array, classIndex: number): void {
    const { mixture, reservoir, seenAtFit } = this.state;
    if (this.#fitting === 'inline' && this.isStale()) {
      this.use(fitMixture(this.state, { cache: this.#cache, dissimilarities: [...this.customs.values()] }));
      this.markFresh();
    } else if (!mixture || reservoir.classes[classIndex].seen === 1) {
      this.use(this.#completed(mixture && seenAtFit.length > 0 ? mixture : this.#unfitted()));
    }
  }

  protected dropCopies(mixture: Mixture, forgotten: readonly Example[]): void {
    this.use(withoutForgotten(mixture, this.state.reservoir.classes, forgotten, this.customs));
  }

  /** Equal weights and no prototypes, estimated from one example of each class. */
  #unfitted(): Mixture {
    const { settings, reservoir } = this.state;
    const firsts = reservoir.classes.map(({ label, examples }) => ({ label, examples: examples.slice(0, 1) }));
    const components = estimateComponents(settings.dissimilarities, firsts, this.customs);
    return { components, mixing: rowsOf(diagonalMixing(components.map(() => 1))), supports: [], prototypes: [] };
  }

  /** Each class that the mixture lacks gets its first example as a prototype. */
  #completed(mixture: Mixture): Mixture {
    const { components, supports, prototypes } = mixture;
    const known = new Set(prototypes.map(({ classIndex }) => classIndex));
    for (const [classIndex, { examples }] of this.state.reservoir.classes.entries()) {
      if (known.has(classIndex)) continue;
      const support = supports.push(meanOf([examples[0].values], supports[0])) - 1;
      prototypes.push({ classIndex, terms: [{ support, weight: 1 }], spreads: components.map(() => 0) });
    }
    return mixture;
  }
}
