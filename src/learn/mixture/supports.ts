// The supports of a median or relational mixture are copies of examples, and must go when their examples do.
import { least, sum } from 'd3-array';
import { type Mixture, weightsOf } from '../../dissimilarity/mixture.ts';
import type { Example } from '../learner.ts';
import { type Group, meanOf } from './components.ts';
import { type CustomMeasures, createDistanceFunction } from './distance-function.ts';

/**
 * Replaces supports by the nearest remaining example of their class, so that predictions stay close until the next fit.
 * A support does not say where it came from, so this also replaces any whose example left the reservoir earlier.
 */
export function withoutForgotten(
  mixture: Mixture,
  classes: readonly Group[],
  forgotten: readonly Example[],
  customs: CustomMeasures,
): Mixture {
  const { components, prototypes } = mixture;
  const weights = weightsOf(mixture.mixing);
  const distanceFns = components.map((component) => createDistanceFunction(component, customs));
  const distance = (k: number, from: Float32Array, to: Float32Array): number => {
    const x = components[k].gain > 0 ? distanceFns[k].sample(from) : undefined;
    return x ? distanceFns[k].between(x, distanceFns[k].support(to)) : 0;
  };
  const supports = mixture.supports.map((support, index) => {
    const isSource = ({ values }: Example): boolean => values.every((x, at) => x === support[at] || Number.isNaN(x));
    if (!forgotten.some(isSource) && classes.some(({ examples }) => examples.some(isSource))) return support;
    const owner = prototypes.find(({ terms }) => terms.some((term) => term.support === index));
    const vectors = classes[owner?.classIndex ?? 0].examples.map(({ values }) => values);
    const classMean = meanOf(vectors);
    return least(
      vectors.map((values) => meanOf([values], classMean)),
      (values) => sum(components, ({ gain }, k) => weights[k] && weights[k] * gain * distance(k, values, support)),
    ) as Float32Array;
  });
  const updated = prototypes.map((prototype) => {
    const { terms } = prototype;
    if (terms.length === 1 || terms.every(({ support }) => supports[support] === mixture.supports[support]))
      return prototype;
    const spreadOf = (k: number): number =>
      sum(terms, (a) =>
        sum(terms, (b) => a.weight * b.weight * distance(k, supports[a.support], supports[b.support])),
      ) / 2;
    return { ...prototype, spreads: components.map((_, k) => spreadOf(k)) };
  });
  return { ...mixture, supports, prototypes: updated };
}
