// How a running task's models do on its held-out examples.
import { type Admitted, admitExamples } from '../compact/admission.ts';
import { CompactionError } from '../compact/budget.ts';
import { CandidateBuilder } from '../compact/candidates.ts';
import type { Order } from '../compact/compactor.ts';
import { locateFeatures, validationSetOf } from '../compact/metrics.ts';
import { restoreLearner } from '../learn/create.ts';
import type { Example, LearnerSnapshot } from '../learn/learner.ts';
import type { DistanceCache } from '../learn/mixture/fit.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { spaced } from '../learn/scaling.ts';
import { pick } from '../learn/vectors.ts';
import { type CompactModel, decodeModel, encodeModel, UNRELEASED } from '../model/format.ts';
import { type FeatureSpace, featureCountOf } from '../model/inputs.ts';
import { nearestClass } from '../model/model.ts';
import { type Chart, chartOf } from './class-plane.ts';
import { type Scores, scoresOf } from './scores.ts';

interface AssessmentInput {
  learner: LearnerSnapshot;
  heldOut: Example[];
  space: FeatureSpace;
  seed: number;
  admitted?: Admitted;
}

export interface AssessmentJob extends AssessmentInput {
  release: Uint8Array | null;
}

export interface Assessment {
  full: Scores;
  released: Scores | null;
  /** Every class has examples held out. */
  validated: boolean;
  chart: Chart | null;
}

/** `released` are the classes of the current release. */
export type SizeJob = AssessmentInput & Order & { released: string[] };

export type SizeFinding = { features: number; bytes: number; score: number; validated: boolean } | { problem: string };

/** Warping costs milliseconds an example. */
const VALIDATION_EXAMPLES_MAX = { sparse: 4000, mixture: 600 };
/** An assessment makes no model. */

/** Leaves out what the gate does, so that a release's score means the same here as there. */
export function assess(job: AssessmentJob): Assessment {
  const release = job.release && decodeModel(job.release);
  const admitted = admitExamples({ ...job, released: release?.classes ?? [] });
  const { classes, heldOut } =
    admitted.classes.length < 2
      ? { classes: job.learner.reservoir.classes, heldOut: job.heldOut }
      : new CandidateBuilder({ ...job, ...admitted, envelope: UNRELEASED });
  const { sample, validated } = sampleValidationSet(job.learner, classes, heldOut);
  const learner = restoreLearner(job.learner, { fitting: 'outside' });
  return {
    full: scoreOn(sample, (values) => learner.predict(values).label),
    released: release && scoreModel(release, job.space, sample),
    validated,
    chart: job.learner.kind === 'sparse' ? chartOf(job.learner) : null,
  };
}

/** What a release under another budget would score. Nothing is released. */
export function trySize(job: SizeJob, cache?: DistanceCache): SizeFinding {
  const builder = new CandidateBuilder({ ...job, ...admitExamples(job), cache });
  const { sample, validated } = sampleValidationSet(job.learner, builder.classes, builder.heldOut);
  try {
    const { model } = builder.compactorFor(job.budget).select();
    const { meanRecall } = scoreModel(model, job.space, sample) as Scores;
    return { features: featureCountOf(model.inputs), bytes: encodeModel(model).length, score: meanRecall, validated };
  } catch (error) {
    if (error instanceof CompactionError) return { problem: error.message };
    throw error;
  }
}

/** An even sample of the gate's validation set. */
function sampleValidationSet(
  { kind }: LearnerSnapshot,
  classes: readonly ClassSample[],
  heldOut: readonly Example[],
): { sample: Example[]; validated: boolean } {
  const { examples, unvalidated } = validationSetOf(classes, heldOut);
  const share = Math.ceil(VALIDATION_EXAMPLES_MAX[kind === 'sparse' ? 'sparse' : 'mixture'] / classes.length);
  return { sample: examples.flatMap((members) => spaced(members, share)), validated: unvalidated.length === 0 };
}

function scoreModel(model: CompactModel, space: FeatureSpace, sample: Example[]): Scores | null {
  const features = locateFeatures(model, space);
  if (!features) return null;
  return scoreOn(sample, (values) => model.classes[nearestClass(model, pick(values, features)).classIndex]);
}

function scoreOn(sample: Example[], predict: (values: Float32Array) => string): Scores {
  return scoresOf(
    sample.map(({ label }) => label),
    sample.map(({ values }) => predict(values)),
  );
}
