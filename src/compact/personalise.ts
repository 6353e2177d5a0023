// Decides whether one device gets a release of its own: its profile's, with prototypes from its wearer's examples.
import type { Example } from '../learn/learner.ts';
import { budgetedBytes, type CompactModel, decodeModel, type Envelope } from '../model/format.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { PROTOTYPES_MAX } from '../model/projection.ts';
import { addPrototypes, movePrototypes, type Projected } from './adapt.ts';
import { type Budget, bytesMaxOf } from './budget.ts';
import { locateFeatures, type Metrics, metricsOf } from './metrics.ts';

export interface PersonalJob {
  /** The bytes of the profile's release, and of the personal one that was built on it, if there is one. */
  base: Uint8Array;
  current: Uint8Array | null;
  /** The wearer's, oldest first. */
  examples: Example[];
  /** The task's held-out examples, which speak for the classes that the wearer has not shown. */
  heldOut: Example[];
  space: FeatureSpace;
  budget: Budget;
  envelope: Envelope;
}

export interface PersonalVerdict {
  release: CompactModel | null;
  reason: string;
}

/** The rise in recall, and the fall in the smooth loss. */
interface Gain {
  rise: number;
  fall: number;
}

/** With fewer, one half of a class would have nothing to say about the other. */
const PERSONAL_EXAMPLES_MIN = 4;
/** The mean of the rise in recall and the fall in loss that is worth a release. */
const GAIN_MIN = 0.001;
/** The recall that the classes without personal examples may lose to the new prototypes. */
const OTHERS_LOSS_MAX = 0.02;

/** The same job gives the same verdict. */
export function personalise(job: PersonalJob): PersonalVerdict {
  const base = { ...decodeModel(job.base), envelope: job.envelope };
  const features = locateFeatures(base, job.space);
  if (!features || !isProjected(base)) return { release: null, reason: "the profile's release takes no prototypes" };
  const byClass = (examples: Example[]): Example[][] =>
    base.classes.map((name) => examples.filter(({ label }) => label === name));
  const whole = job.examples.filter(({ values }) => features.every((feature) => !Number.isNaN(values[feature])));
  const shown = byClass(whole).filter(({ length }) => length >= PERSONAL_EXAMPLES_MIN);
  if (shown.length === 0) return { release: null, reason: `waiting for ${PERSONAL_EXAMPLES_MIN} examples of a class` };

  const metricsFor = (model: CompactModel, classes = shown): Metrics => metricsOf(model, features, classes);
  const worstFirst = shown.toSorted((a, b) => metricsFor(base, [b]).loss - metricsFor(base, [a]).loss);
  // So few examples choose badly between the two ways, and adding is the better one where there is room.
  const hasRoom = fits(addPrototypes(base, features, shown), job.budget);
  const trials = (hasRoom ? [addPrototypes] : [addPrototypes, movePrototypes]).flatMap((adapt) => {
    const make = (classes: Example[][]): Projected => adapt(base, features, classes);
    // When the budget has no room for every class, those that the profile's release serves best go without.
    const chosen = [...worstFirst];
    while (chosen.length > 0 && !fits(make(chosen), job.budget)) chosen.pop();
    if (chosen.length === 0) return [];
    const folds = [0, 1].map((half) => {
      const validation = shown.map((examples) => halvesOf(examples)[1 - half]);
      const model = make(chosen.map((examples) => halvesOf(examples)[half]));
      return gainOf(metricsFor(base, validation), metricsFor(model, validation));
    });
    return {
      model: make(chosen),
      rise: (folds[0].rise + folds[1].rise) / 2,
      fall: (folds[0].fall + folds[1].fall) / 2,
    };
  });
  if (trials.length === 0) return { release: null, reason: "the profile's budget has no room for a personal release" };

  const others = byClass(job.heldOut).filter(
    (examples) => examples.length > 0 && !shown.some(([{ label }]) => label === examples[0].label),
  );
  const spares = (model: CompactModel): boolean =>
    others.length === 0 || metricsFor(model, others).recall >= metricsFor(base, others).recall - OTHERS_LOSS_MAX;
  const helpful = trials.filter(isWorthwhile);
  // The sort is stable, so prototypes are moved only where that gets more examples right than adding does.
  const best = helpful
    .filter(({ model }) => spares(model))
    .sort((a, b) => b.rise - a.rise)
    .at(0);
  const current = job.current && metricsFor(decodeModel(job.current));
  if (best && (!current || isWorthwhile(gainOf(current, metricsFor(best.model))))) {
    return { release: best.model, reason: "better on the wearer's held-out examples" };
  }
  // A device takes only rising numbers, so the way back to the profile's model is a copy of it.
  if (current && metricsFor(base).recall > current.recall) {
    return { release: base, reason: "the profile's model is better again" };
  }
  const harms = !best && helpful.length > 0;
  return { release: null, reason: harms ? 'it would cost the classes that the wearer has not shown' : 'no real gain' };
}

function gainOf(before: Metrics, after: Metrics): Gain {
  return { rise: after.recall - before.recall, fall: before.loss - after.loss };
}

function isWorthwhile({ rise, fall }: Gain): boolean {
  return rise >= 0 && (rise + fall) / 2 >= GAIN_MIN;
}

/** The earlier and the later examples, less the windows of the first half that share samples with the second's first. */
function halvesOf(examples: Example[]): Example[][] {
  const late = examples.slice(Math.ceil(examples.length / 2));
  const [{ firstMs, lastMs }] = late;
  const early = examples.slice(0, -late.length);
  const apart = early.filter((example) => example.lastMs < firstMs || example.firstMs > lastMs);
  // Under a short hop, a few windows all overlap. The first shares the least.
  return [apart.length > 0 ? apart : early.slice(0, 1), late];
}

function fits(model: Projected, budget: Budget): boolean {
  return model.classifier.prototypeClasses.length <= PROTOTYPES_MAX && budgetedBytes(model) <= bytesMaxOf(budget);
}

function isProjected(model: CompactModel): model is Projected {
  return model.classifier.kind === 'projection';
}
