// What a model has learned, in a form that can be drawn.
import type { Example } from '../learn/learner.ts';
import { featureNames } from '../model/inputs.ts';
import { type MixtureSummary, summariseMixture } from '../model/mixture.ts';
import { relevancesOf } from '../model/model.ts';
import { type ProjectionClassifier, quantiseFeatures } from '../model/projection.ts';
import { type Fitted, featuresOf } from './cross-validate.ts';
import { along, leadingDirections } from './directions.ts';
import { classesOf } from './splits.ts';

export interface ModelSummary {
  bytes: number;
  /** The most relevant first. Relevances sum to 1. */
  features: { name: string; relevance: number }[];
  /** One of the two, by the kind of model. */
  map: ClassProjection | null;
  mixture: MixtureSummary | null;
}

/** Examples along the two leading eigenvectors of Λ = ΩᵀΩ, summed over all Ω. */
export interface ClassProjection {
  /** The two eigenvalues, as shares of the trace. The second is 0 for a metric of one direction. */
  shares: [number, number];
  classes: { label: string; points: [number, number][] }[];
}

const POINTS_MAX = 1500;

export function summariseModel(fitted: Fitted, examples: readonly Example[]): ModelSummary {
  const { inputs, classifier } = fitted.model;
  const weights = relevancesOf(fitted.model);
  const features = featureNames(inputs).map((name, at) => ({ name, relevance: weights[at] }));
  return {
    bytes: fitted.bytes,
    features: features.sort((a, b) => b.relevance - a.relevance),
    map: classifier.kind === 'projection' ? mapOf(fitted, classifier, examples) : null,
    mixture: classifier.kind === 'mixture' ? summariseMixture(classifier) : null,
  };
}

function mapOf(fitted: Fitted, classifier: ProjectionClassifier, examples: readonly Example[]): ClassProjection {
  const { omega, rowScales, gains } = classifier;
  const entries = Array.from(omega, (entry, at) => entry * rowScales[Math.floor(at / gains.length)]);
  const [first, second] = leadingDirections(entries, gains.length);
  const place = (example: Example): [number, number] => {
    const levels = quantiseFeatures(classifier, featuresOf(fitted, example));
    return [Math.round(along(first, levels)), Math.round(along(second, levels))];
  };
  const classes = classesOf(examples);
  const pointCount = Math.floor(POINTS_MAX / classes.size);
  return {
    shares: [first.share, second.share],
    classes: [...classes].map(([label, members]) => {
      const stride = Math.ceil(members.length / pointCount);
      return { label, points: members.filter((_, at) => at % stride === 0).map(place) };
    }),
  };
}
