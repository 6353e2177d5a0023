// Finds recordings whose values lie beyond all that a model was taught, as those in other units do.
import type { CompactModel } from '../model/format.ts';
import { featureNames } from '../model/inputs.ts';
import { distancesOf, LEVEL_MAX, type ProjectionClassifier, quantiseFeatures } from '../model/projection.ts';

export interface OutOfRange {
  /** The first such recording, and how many there are. */
  file: string;
  count: number;
  /** A feature that is out of range in most of it, one of its values, and the range that the model holds. */
  feature: string;
  value: number;
  range: [low: number, high: number];
}

/**
 * A model may clip a whole class on purpose, and that class's prototype then lies at the end of the range too. So input
 * counts only if its squared distance to the nearest class is at least this share of that to the next.
 */
const DISTANCE_SHARE_MIN = 0.05;

/** Takes the features of one recording after another. A mixture holds no range for each feature, and gives no finding. */
export class RangeWatch {
  readonly #model: CompactModel;
  #tally = { file: '', inputs: 0, beyond: new Map<number, { count: number; value: number }>() };
  #found: OutOfRange | undefined;

  constructor(model: CompactModel) {
    this.#model = model;
  }

  note(file: string, features: ArrayLike<number>): void {
    const { classifier } = this.#model;
    if (classifier.kind !== 'projection') return;
    if (file !== this.#tally.file) this.#judge(classifier, file);
    this.#tally.inputs++;
    const levels = quantiseFeatures(classifier, features);
    const isClipped = (level: number): boolean => Math.abs(level) === LEVEL_MAX;
    if (!levels.some(isClipped) || isFamiliar(classifier, levels)) return;
    const { beyond } = this.#tally;
    levels.forEach((level, at) => {
      if (isClipped(level)) beyond.set(at, { count: (beyond.get(at)?.count ?? 0) + 1, value: features[at] });
    });
  }

  finish(): OutOfRange | undefined {
    const { classifier } = this.#model;
    if (classifier.kind === 'projection') this.#judge(classifier, '');
    return this.#found;
  }

  #judge({ offsets, gains }: ProjectionClassifier, nextFile: string): void {
    const { file, inputs, beyond } = this.#tally;
    this.#tally = { file: nextFile, inputs: 0, beyond: new Map() };
    const [worst] = [...beyond].sort(([, a], [, b]) => b.count - a.count);
    if (!worst || 2 * worst[1].count <= inputs) return;
    const [at, { value }] = worst;
    const reach = LEVEL_MAX / gains[at];
    const feature = featureNames(this.#model.inputs)[at];
    this.#found ??= { file, count: 0, feature, value, range: [offsets[at] - reach, offsets[at] + reach] };
    this.#found.count++;
  }
}

function isFamiliar(classifier: ProjectionClassifier, levels: Int16Array): boolean {
  const { prototypeClasses } = classifier;
  const distances = distancesOf(classifier, levels);
  const nearest = Math.min(...distances);
  const own = prototypeClasses[distances.indexOf(nearest)];
  return nearest < DISTANCE_SHARE_MIN * Math.min(...distances.filter((_, at) => prototypeClasses[at] !== own));
}
