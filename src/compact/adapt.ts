// Two ways to fit a release to one wearer. Neither touches its features or Ω.
import { sum } from 'd3-array';
import type { Example } from '../learn/learner.ts';
import { pick } from '../learn/vectors.ts';
import type { CompactModel } from '../model/format.ts';
import { areRounded, roundPrototypes } from '../model/packing.ts';
import { type ProjectionClassifier, project, quantiseFeatures } from '../model/projection.ts';

export type Projected = CompactModel & { classifier: ProjectionClassifier };

/** Takes the places of the model's features in the examples, and the examples of each class to adapt. */
export type Adapt = (base: Projected, features: number[], classes: Example[][]) => Projected;

/** The prototype of a class that is nearest to the mean of some examples, and the mean's place under that one's Ω. */
interface Mean {
  nearest: number;
  place: Int16Array;
}

/** A few seconds show one posture or pace, so a prototype that moves keeps something of what the fleet taught it. */
const PULL = { besideNew: 0.5, alone: 0.7 };

/** Adds a prototype at each class's mean, and draws the old one after it, which may lie amid the wearer's other classes. */
export const addPrototypes: Adapt = (base, features, classes) => {
  const { prototypeClasses, prototypeMatrices } = base.classifier;
  const means = classes.map((examples) => meanOf(base, features, examples));
  const extend = (bytes: Uint8Array): Uint8Array =>
    Uint8Array.from([...bytes, ...means.map(({ nearest }) => bytes[nearest])]);
  const classifier = {
    ...base.classifier,
    prototypes: Int16Array.from([...pulled(base, means, PULL.besideNew), ...means.flatMap(({ place }) => [...place])]),
    prototypeClasses: extend(prototypeClasses),
    prototypeMatrices: extend(prototypeMatrices),
  };
  return withClassifier(base, classifier);
};

/** Moves a prototype towards each class's mean, which takes no room. */
export const movePrototypes: Adapt = (base, features, classes) => {
  const means = classes.map((examples) => meanOf(base, features, examples));
  return withClassifier(base, { ...base.classifier, prototypes: pulled(base, means, PULL.alone) });
};

/** Prototypes that took one byte for each coordinate go on doing so. */
function withClassifier(base: Projected, classifier: ProjectionClassifier): Projected {
  const isShort = base.format > 1 && areRounded(base.classifier.prototypes);
  return {
    ...base,
    classifier: isShort ? { ...classifier, prototypes: roundPrototypes(classifier.prototypes) } : classifier,
  };
}

/** The release's prototypes, with the nearest to each mean moved a share of the way there. */
function pulled({ classifier: { prototypes, rank } }: Projected, means: Mean[], share: number): Int16Array {
  const moved = prototypes.slice();
  for (const { nearest, place } of means) {
    for (const [row, target] of place.entries()) {
      const at = nearest * rank + row;
      moved[at] += Math.round(share * (target - prototypes[at]));
    }
  }
  return moved;
}

function meanOf({ classes, classifier }: Projected, features: number[], examples: Example[]): Mean {
  const { rank, rowScales, prototypes, prototypeClasses, prototypeMatrices } = classifier;
  const levels = examples.map(({ values }) => quantiseFeatures(classifier, pick(values, features)));
  const mean = features.map((_, at) => sum(levels, (each) => each[at]) / levels.length);
  const coordinates = project(classifier, mean);
  return [...prototypeClasses.keys()]
    .filter((prototype) => classes[prototypeClasses[prototype]] === examples[0].label)
    .map((nearest) => {
      const first = prototypeMatrices[nearest] * rank;
      // A row without a scale holds the floor of all distances, which a wearer's prototypes keep too.
      const place = coordinates
        .slice(first, first + rank)
        .map((value, row) => (rowScales[first + row] > 0 ? value : prototypes[nearest * rank + row]));
      const distance = sum(place, (value, row) => (value - prototypes[nearest * rank + row]) ** 2);
      return { nearest, place, distance };
    })
    .sort((a, b) => a.distance - b.distance)[0];
}
