import { createStandardiser, Lvq } from '../kernel/lvq.ts';
import { AT_REST, matrixCountOf, type Pace, type Parameters, type Scaling, SLOPE } from '../kernel/parameters.ts';
import { Workspace } from '../kernel/workspace.ts';
import { measureClassScaling } from './class-scaling.ts';
import {
  type BuiltInLearner,
  CLASSES_MAX,
  checkLabel,
  checkVector,
  createExample,
  type Example,
  type Origin,
  readVector,
} from './learner.ts';
import { MOMENTS_FEATURES_MAX } from './moments.ts';
import { type DiscriminantState, OnlineDiscriminant, renewMoments, solveRows } from './online-discriminant.ts';
import { catchUp, type Descender, exampleCountOf, isReserved, REPLAYS, type Replay, stepAndReplay } from './replay.ts';
import { copyReservoir, offer, type Reservoir, vectorsOf, withdraw } from './reservoir.ts';
import { spaced } from './scaling.ts';
import { allowsDiscriminant, fixedShapeOf, type Mode, parametersOf, type SparseSnapshot } from './sparse-snapshot.ts';
import { carryOver, concatenate, keepClasses, matrixFrom, repeat, sharpenedFeatures } from './start.ts';

/** What lives in the kernel, and is replaced as a whole at each refresh. */
interface Engine extends Pick<Descender, 'lvq' | 'standardise'> {
  scaling: Scaling;
  discriminant: OnlineDiscriminant | null;
}

type State = Omit<SparseSnapshot, 'scaling' | 'discriminant' | 'prototypes' | 'matrices' | 'pace'>;
type Predictor = 'discriminant' | 'descent';

/** Of prototypes and Ω together: 128 MB. */
const PARAMETERS_MAX = 2 ** 25;

const DESCENT = { prototypeRate: 0.02, matrixRate: 0.005, slope: SLOPE, noise: 0.1 };
/** A refresh is due when a quarter of the examples are new or gone, or sooner, when a 64th are and half as many as there are features. */
const REFRESH = { changesMin: 16, earlyShare: 1 / 4, perFeature: 1 / 2, lateShare: 1 / 64, changesMax: 4096 };
/** And when a class has had this many. Up to `YOUNG_EXAMPLES`, their mean is a better prototype than descent has found. */
const CLASS_MILESTONES = [1, 2, 4, 16, 64];
const YOUNG_EXAMPLES = 16;
/** The scaling is measured, and the two predictors are compared, on this many examples. */
const REFRESH_VECTORS = 512;
/** Descent has to make fewer errors than this share of the discriminant's, less the margin: it fits a new device worse. */
const TAKEOVER = { share: 2 / 3, margin: 0.03 };
/** A stream is varied once it has brought this many examples, and every class within so few. */
const VARIED = { examplesMin: 512, absenceMax: 256 };
const INSISTENCE = { roundsMax: 16, confidence: 0.8 };

/** The confidence at a margin (d₂ − d₁) / (d₂ + d₁) between the two nearest classes. */
export function confidenceAt(margin: number): number {
  return 1 / (1 + Math.exp(-SLOPE * margin));
}

/**
 * The nearest prototype under d(x, w) = ‖Ω(x − w)‖² names the class. While each class is one cloud, the prototypes are the
 * class means and Ω is the discriminant of their running covariance. Where that fails, or the stream drifts, descent takes
 * over: sparse LGMLVQ, after Brinkrolf and Hammer, "Sparse Metric Learning in Prototype-based Classification".
 */
export class SparseLearner implements BuiltInLearner {
  readonly features: readonly string[];
  readonly #state: State;
  readonly #workspace = new Workspace();
  readonly #allowsDiscriminant: boolean;
  #classes: readonly string[];
  #engine: Engine;

  constructor(snapshot: SparseSnapshot) {
    const { scaling, discriminant, prototypes, matrices, pace, ...state } = snapshot;
    this.features = Object.freeze([...snapshot.features]);
    this.#state = copyState(state);
    this.#allowsDiscriminant = allowsDiscriminant(fixedShapeOf(state));
    this.#classes = Object.freeze(snapshot.reservoir.classes.map(({ label }) => label));
    this.#engine = this.#load(structuredClone(scaling), discriminant, parametersOf(snapshot), pace);
  }

  get classes(): readonly string[] {
    return this.#classes;
  }

  get reservoir(): Readonly<Reservoir> {
    return this.#state.reservoir;
  }

  get classesMax(): number {
    const { settings } = this.#state;
    const vectorsFor = (classCount: number): number =>
      classCount * settings.prototypesPerClass + matrixCountOf(settings, classCount) * settings.rank;
    const room = PARAMETERS_MAX / this.features.length - vectorsFor(1);
    return Math.min(CLASSES_MAX, 1 + Math.floor(room / (vectorsFor(2) - vectorsFor(1))));
  }

  learn(vector: ArrayLike<number>, label: string, origin?: Origin): void {
    const values = readVector(vector, this.features);
    checkLabel(label, this.#classes);
    if (!this.#classes.includes(label)) this.#admit(label);

    const state = this.#state;
    const { classes } = state.reservoir;
    const example = createExample(values, label, origin, exampleCountOf(classes));
    const classIndex = offer(state.reservoir, example, state.random);
    state.absences = classes.map((_, index) => (index === classIndex ? 0 : state.absences[index] + 1));
    state.changes++;
    const { seen } = classes[classIndex];
    // The first example of a class has no mean to differ from.
    if (seen > 1) this.#engine.discriminant?.add(this.#engine.standardise(values), classIndex);
    if (CLASS_MILESTONES.includes(seen) || this.#isStale()) this.#refresh(classIndex);
    if (state.mode !== 'discriminant')
      this.#descend(example, classIndex, this.#isVaried() ? REPLAYS.brief : REPLAYS.usual);
  }

  /**
   * Means are slow to follow a class that has moved, so descent takes over. Its cost is flat for an example that is far on
   * the wrong side, so it needs many steps. Those bend the borders of the other classes too, which a longer replay mends.
   */
  insist(vector: ArrayLike<number>, label: string): void {
    const values = readVector(vector, this.features);
    const classIndex = this.#classes.indexOf(label);
    if (classIndex < 0) throw new RangeError(`the learner has no class "${label}"`);
    const example = { id: 0, values };
    this.#state.hasInsisted = true;
    this.#enter('descent');
    this.#descend(example, classIndex, REPLAYS.insistent);
    for (let round = 0; round < INSISTENCE.roundsMax; round++) {
      const answer = this.predict(values);
      if (answer.label === label && answer.confidence >= INSISTENCE.confidence) return;
      this.#descend(example, classIndex, REPLAYS.usual);
    }
  }

  predict(vector: ArrayLike<number>): { label: string; confidence: number } {
    const values = checkVector(vector, this.features);
    if (this.#classes.length === 0) return { label: 'unknown', confidence: 0 };
    const { classIndex, margin } = this.#decide(values, this.#state.mode === 'descent' ? 'descent' : 'discriminant');
    return { label: this.#classes[classIndex], confidence: confidenceAt(margin) };
  }

  forget(chosen: (example: Example) => boolean): Example[] {
    const state = this.#state;
    const forgotten = withdraw(state.reservoir, chosen);
    state.changes += forgotten.length;
    for (const { label } of forgotten) this.#engine.discriminant?.restart(this.#classes.indexOf(label));
    const remaining = state.reservoir.classes.map(({ label }) => label);
    const hasLostClass = remaining.length < this.#classes.length;
    if (hasLostClass) {
      const { lvq, scaling } = this.#engine;
      const places = remaining.map((label) => this.#classes.indexOf(label));
      this.#engine = this.#load(scaling, null, keepClasses(lvq.parameters(), places), lvq.pace());
      this.#classes = Object.freeze(remaining);
      state.absences = places.map((place) => state.absences[place]);
    }
    if (forgotten.length > 0 && remaining.length > 0 && (hasLostClass || this.#isStale())) this.#refresh();
    return forgotten;
  }

  snapshot(): SparseSnapshot {
    const { lvq, scaling, discriminant } = this.#engine;
    const { prototypes, matrices } = lvq.parameters();
    return {
      ...copyState(this.#state),
      scaling: structuredClone(scaling),
      discriminant: discriminant?.state() ?? null,
      prototypes,
      matrices,
      pace: lvq.pace(),
    };
  }

  #decide(values: Float32Array, predictor: Predictor): { classIndex: number; margin: number } {
    const { lvq, standardise, discriminant } = this.#engine;
    const distances = ((predictor === 'discriminant' && discriminant) || lvq).distances(standardise(values));
    const prototypesPerClass = distances.length / this.#classes.length;
    let winner = 0;
    let nearest = Infinity;
    let rival = Infinity;
    for (let prototype = 0; prototype < distances.length; prototype++) {
      const classIndex = Math.floor(prototype / prototypesPerClass);
      const distance = distances[prototype];
      if (classIndex !== winner) rival = Math.min(rival, Math.max(nearest, distance));
      if (distance < nearest) winner = classIndex;
      if (distance < nearest) nearest = distance;
    }
    const margin = rival === nearest || this.#classes.length === 1 ? 0 : (rival - nearest) / (rival + nearest);
    return { classIndex: winner, margin };
  }

  #descend(example: Pick<Example, 'id' | 'values'>, classIndex: number, replay: Replay): void {
    stepAndReplay(this.#descender(), example, classIndex, replay, this.#state.settings.replay);
  }

  #descender(): Descender {
    const { lvq, standardise } = this.#engine;
    const { reservoir, random } = this.#state;
    return { lvq, standardise, reservoir, random, sparesReserved: this.#hasChoice() };
  }

  /** Whether the discriminant may predict, if it is good enough. */
  #hasChoice(): boolean {
    return !this.#state.hasInsisted && this.#engine.discriminant !== null && this.#allowsDiscriminant;
  }

  #isVaried(): boolean {
    const { reservoir, absences } = this.#state;
    const hasEnough = this.#classes.length > 1 && exampleCountOf(reservoir.classes) > VARIED.examplesMin;
    return hasEnough && Math.max(...absences) <= VARIED.absenceMax;
  }

  #isStale(): boolean {
    const { reservoir, changes } = this.#state;
    if (!this.#engine.discriminant && this.features.length <= MOMENTS_FEATURES_MAX) return true;
    const count = exampleCountOf(reservoir.classes);
    const due = Math.min(
      REFRESH.earlyShare * count,
      REFRESH.perFeature * this.features.length + REFRESH.changesMin + REFRESH.lateShare * count,
      REFRESH.changesMax,
    );
    return changes >= Math.max(REFRESH.changesMin, due);
  }

  #admit(label: string): void {
    if (this.#classes.length >= this.classesMax) {
      throw new RangeError(`there is no room for the class "${label}": lower the rank, or use the global metric`);
    }
    this.#classes = Object.freeze([...this.#classes, label]);
  }

  /** Measures the scaling again, solves the discriminant under it, carries descent over to it, and chooses between the two. */
  #refresh(latestClass?: number): void {
    const state = this.#state;
    const { classes } = state.reservoir;
    const { lvq, scaling: former } = this.#engine;
    const vectors = classes.map(vectorsOf);
    const scaling = measureClassScaling(vectors, REFRESH_VECTORS);
    const discriminant = this.#solve(vectors, scaling);
    const before = lvq.parameters();
    const isUntrained = (index: number): boolean =>
      index >= before.classCount ||
      classes.length === 1 ||
      (index === latestClass && classes[index].seen <= YOUNG_EXAMPLES);

    if (state.mode === 'discriminant' && discriminant && this.#allowsDiscriminant) {
      // Descent is idle, and will start from here.
      const matrix = matrixFrom(discriminant.rows, before.rank, before.featureCount, state.random);
      const matrices = repeat(matrix, matrixCountOf(before, classes.length));
      const start = { ...before, classCount: classes.length, prototypes: concatenate(discriminant.means), matrices };
      this.#engine = this.#load(scaling, discriminant, start, AT_REST);
    } else {
      const carried = carryOver(before, { from: former, to: scaling }, vectors, isUntrained, state.random);
      this.#engine = this.#load(scaling, discriminant, carried, lvq.pace());
    }
    this.#enter(this.#bestMode());
    Object.assign(state, { changes: 0, hasInsisted: false });
  }

  #solve(vectors: Float32Array[][], scaling: Scaling): DiscriminantState | null {
    if (this.features.length > MOMENTS_FEATURES_MAX) return null;
    const { discriminant, scaling: former } = this.#engine;
    // The first examples were measured against means and units that hardly knew them.
    const isSettled = exampleCountOf(this.#state.reservoir.classes) > REFRESH_VECTORS;
    const isSound = discriminant && isSettled && !sharpenedFeatures(former, scaling).includes(true);
    const moments = renewMoments(
      vectors,
      scaling,
      isSound ? { ...discriminant.flushed(), scaling: former } : undefined,
    );
    return { ...moments, rows: solveRows(moments, fixedShapeOf(this.#state).rank) };
  }

  #bestMode(): Mode {
    if (!this.#hasChoice()) return 'descent';
    const { classes } = this.#state.reservoir;
    const samples = classes.map(({ examples }) => {
      const reserved = examples.filter(isReserved);
      return spaced(reserved.length > 0 ? reserved : examples, Math.ceil(REFRESH_VECTORS / classes.length));
    });
    const errorOf = (predictor: Predictor): number =>
      samples.reduce((sum, members, classIndex) => {
        const misses = members.filter(({ values }) => this.#decide(values, predictor).classIndex !== classIndex);
        return sum + misses.length / members.length / samples.length;
      }, 0);
    const errorToBeat = TAKEOVER.share * errorOf('discriminant') - TAKEOVER.margin;
    if (errorToBeat <= 0) return 'discriminant';
    this.#enter('contested');
    return errorOf('descent') < errorToBeat ? 'descent' : 'contested';
  }

  #enter(mode: Mode): void {
    if (this.#state.mode === 'discriminant' && mode !== 'discriminant') catchUp(this.#descender());
    this.#state.mode = mode;
  }

  #load(scaling: Scaling, discriminant: DiscriminantState | null, parameters: Parameters, pace: Pace): Engine {
    const { settings } = this.#state;
    const workspace = this.#workspace;
    workspace.clear();
    return {
      scaling,
      standardise: createStandardiser(workspace, scaling),
      discriminant: discriminant && new OnlineDiscriminant(workspace, discriminant),
      lvq: new Lvq(workspace, parameters, { ...DESCENT, sparsity: settings.sparsity }, pace),
    };
  }
}

function copyState({ reservoir, ...rest }: State): State {
  return { ...structuredClone(rest), reservoir: copyReservoir(reservoir) };
}
