import { type Mixture, mixedDistance, weightsOf } from '../../dissimilarity/mixture.ts';
import { confidenceAt } from '../sparse.ts';
import { type CustomMeasures, createDistanceFunction } from './distance-function.ts';

export type Classifier = (values: Float32Array) => { label: string; confidence: number };

/** The nearest prototype names the class. Components with a zero column are never computed. */
export function createClassifier(
  mixture: Mixture,
  classes: readonly string[],
  customs: CustomMeasures = new Map(),
): Classifier {
  const weights = weightsOf(mixture.mixing);
  const readers = mixture.components.map((component, k) => {
    if (weights[k] === 0 || component.gain === 0) return () => undefined;
    const distanceFn = createDistanceFunction(component, customs);
    const supports = mixture.supports.map(distanceFn.support);
    return (values: Float32Array): number[] | undefined => {
      const x = distanceFn.sample(values);
      return x && supports.map((w) => distanceFn.between(x, w));
    };
  });
  return (values) => {
    const distances = readers.map((read) => read(values));
    const byClass = classes.map(() => Infinity);
    for (const prototype of mixture.prototypes) {
      const distance = mixedDistance(mixture, prototype, distances);
      if (distance < byClass[prototype.classIndex]) byClass[prototype.classIndex] = distance;
    }
    const [nearest, rival = nearest] = byClass.toSorted((a, b) => a - b);
    const margin = (rival - nearest) / (rival + nearest) || 0;
    return { label: classes[byClass.indexOf(nearest)], confidence: confidenceAt(margin) };
  };
}
