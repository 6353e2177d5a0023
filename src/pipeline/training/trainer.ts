import { isDeepStrictEqual } from 'node:util';
import type { FittedMixture } from '../../dissimilarity/mixture.ts';
import { blankLike, createLearner, type LearnerSettings, restoreLearner } from '../../learn/create.ts';
import { createHoldOut, type HoldOut, reviseHoldOut, trainOrHoldOut, withdrawExamples } from '../../learn/hold-out.ts';
import type { Example, Learner, LearnerSnapshot } from '../../learn/learner.ts';
import { type ClassSample, type Reservoir, recordedCount } from '../../learn/reservoir.ts';
import { type Revision, revised } from '../../learn/revision.ts';
import type { StateStore } from '../../store/store.ts';
import type { NewExample } from '../ingest/join.ts';
import { type StageContext, type StreamTime, type TaskPlan, windowMsOf } from '../plan.ts';
import { ExampleBuffers } from './buffers.ts';
import { TrainerCheckpoint, type TrainerState } from './checkpoint.ts';
import { type Convert, convertExamples } from './conversion.ts';
import { createDrift, type Drift, moveOn, startWatchingAgain, watchError } from './drift.ts';

const SECTION = 'task';
/** Batch fits belong to the worker, and come back through the log. */
export const OFF_THREAD = { fitting: 'outside' } as const;
const PERSONAL_LIMITS = { buffersMax: 256, examplesPerClass: 32, valuesMax: 2 ** 16 };
const PARTIAL_LIMITS = { buffersMax: 32, examplesPerClass: 500, valuesMax: 2 ** 20 };

/** The state of training: the learner, its examples and the held-out ones, and how much they have seen. */
export class Trainer {
  readonly plan: TaskPlan;
  readonly time: StreamTime;
  learner: Learner;
  holdOut: HoldOut;
  readonly drift: Drift;
  readonly classCounts: Map<string, number>;
  /** By device, for personal releases, and by profile, the vectors that hold only some features. */
  readonly personalExamples: ExampleBuffers;
  readonly partialExamples: ExampleBuffers;
  /** A change of inputs has left no example, and there has been none since. */
  isEmptied: boolean;
  /** Examples so far, held-out ones too, and when the latest came. */
  learned: number;
  learnedAtMs: number;
  /** The `progress` just after an operator's latest edit. Whatever was fitted before it is outdated. */
  editedAt: number;
  /** Corrections and edits so far. */
  #revisions: number;
  readonly #store: StateStore;
  readonly #checkpoint: TrainerCheckpoint;
  #settings: LearnerSettings;
  #isSaved: boolean;

  constructor({ plan, time, store }: StageContext) {
    const { learner: settings } = plan;
    this.plan = plan;
    this.time = time;
    this.#checkpoint = new TrainerCheckpoint(store);
    const saved = this.#checkpoint.load();
    this.learner =
      saved && isDeepStrictEqual(saved.settings, settings)
        ? restoreLearner(saved.learner, OFF_THREAD)
        : retrain(blankLearnerFor(plan), saved?.learner);
    this.#settings = settings;
    this.holdOut = saved?.holdOut ?? holdOutFor(plan);
    this.drift = store.get(SECTION, 'drift') ?? createDrift();
    this.classCounts = new Map(saved?.classCounts);
    this.personalExamples = new ExampleBuffers(store, 'personal', PERSONAL_LIMITS);
    this.partialExamples = new ExampleBuffers(store, 'partial', PARTIAL_LIMITS);
    // Released gateways kept this among the counters.
    this.isEmptied = (saved?.isEmptied ?? store.get<TrainerState>(SECTION, 'tally')?.isEmptied) === true;
    this.learned = saved?.learned ?? 0;
    this.learnedAtMs = saved?.learnedAtMs ?? 0;
    this.editedAt = saved?.editedAt ?? 0;
    this.#revisions = saved?.revisions ?? 0;
    this.#store = store;
    this.#isSaved = !saved || isDeepStrictEqual(saved.settings, settings);
  }

  /** Rises with everything that a release should take into account. */
  get progress(): number {
    return this.learned + this.#revisions;
  }

  learn(given: NewExample): void {
    const example = { ...given, id: this.learned++ };
    // The order of a warm start's files says nothing about time.
    if (example.clock !== undefined) watchError(this, example);
    const isTrained = trainOrHoldOut(this.learner, this.holdOut, example);
    if (isTrained && example.id < this.drift.insistsBefore) this.learner.insist?.(example.values, example.label);
    moveOn(this, example);
    this.#count(example.label, 1);
    this.learnedAtMs = this.time.nowMs;
    this.isEmptied = this.#isSaved = false;
  }

  /**
   * Takes back the chosen examples, learns each again under the label that `revise` says, and gives those that have none.
   * It costs what learning them did, and nothing is refitted.
   */
  correct(chosen: (example: Example) => boolean, revise: Revision): Example[] {
    const withdrawn = withdrawExamples(this.learner, this.holdOut, chosen);
    if (withdrawn.length === 0) return [];
    for (const { label } of withdrawn) this.#count(label, -1);
    for (const example of revised(withdrawn, revise)) {
      trainOrHoldOut(this.learner, this.holdOut, example);
      this.#count(example.label, 1);
    }
    this.#noteRevision();
    return withdrawn.filter((example) => revise(example) === null);
  }

  /**
   * Starts a new learner on the remembered examples as `revise` has them, so that nothing stays of those that go. Gives
   * how many it changed.
   */
  edit(revise: Revision): number {
    const before = this.learner.snapshot();
    const remembered = [before.reservoir, this.holdOut.reservoir].flatMap(({ classes }) => classes);
    const changed = remembered.flatMap(({ examples }) => examples.filter((each) => revise(each) !== each.label));
    // The counts cover examples that were not kept too, so each kept one moves its part of them.
    const worths = new Map([...this.classCounts].map(([label, count]) => [label, count / keptOf(remembered, label)]));
    for (const example of changed) {
      const [label, worth] = [revise(example), worths.get(example.label) ?? 1];
      this.#count(example.label, -worth);
      if (label !== null) this.#count(label, worth);
    }
    for (const [label, count] of this.classCounts) this.classCounts.set(label, Math.round(count));

    this.learner = retrain(blankLike(before, this.plan.seed, OFF_THREAD), before, revise);
    reviseHoldOut(this.holdOut, revise, this.learner.classes);
    this.#noteRevision();
    startWatchingAgain(this.drift);
    this.editedAt = this.progress;
    return changed.length;
  }

  /** Counts a change to the partial examples, which releases are made from too. */
  noteOutsideChange(atMs = this.time.nowMs): void {
    this.#revisions++;
    this.learnedAtMs = atMs;
    this.#isSaved = false;
  }

  remembers(device: string): boolean {
    const samples = [this.learner.snapshot().reservoir, this.holdOut.reservoir].flatMap(({ classes }) => classes);
    return samples.some(({ examples }) => examples.some((example) => example.device === device));
  }

  /** `progress` is what the mixture was fitted at. One that has been overtaken by an edit or a correction is ignored. */
  predictFrom({ mixture, classes }: FittedMixture, progress: number): void {
    if (progress < this.editedAt || !classes.every((label) => this.learner.classes.includes(label))) return;
    this.learner.adopt?.(mixture, classes);
    this.#isSaved = false;
  }

  /** Goes on from a learner that was trained elsewhere. It keeps its own settings unless the task has some, or other features. */
  startFrom(snapshot: LearnerSnapshot, convert?: Convert): void {
    const isAsWanted = !convert && Object.keys(this.#settings).length === 0;
    const reservoir = convert ? convertReservoir(snapshot.reservoir, convert) : snapshot.reservoir;
    this.learner = isAsWanted
      ? restoreLearner(snapshot, OFF_THREAD)
      : retrain(this.learner, { ...snapshot, reservoir });
    for (const sample of reservoir.classes) {
      this.classCounts.set(sample.label, recordedCount(sample));
      this.learned += recordedCount(sample);
    }
    this.isEmptied = this.#isSaved = false;
  }

  /** Moves to a plan with other features. `convert` gives an example's new values, and is null where none apply. */
  convert(plan: TaskPlan, convert: Convert | null): void {
    const before = this.learner.snapshot();
    this.learner = retrain(blankLearnerFor(plan), {
      ...before,
      reservoir: convertReservoir(before.reservoir, convert),
    });
    this.#settings = plan.learner;
    this.isEmptied ||= !convert;
    this.#isSaved = false;
    for (const buffers of [this.personalExamples, this.partialExamples]) buffers.convert(convert);
    this.holdOut = convert
      ? { ...this.holdOut, reservoir: convertReservoir(this.holdOut.reservoir, convert) }
      : holdOutFor(plan);
    startWatchingAgain(this.drift);
    this.outdateReleases();
  }

  /** Has every profile evaluated again, and its release replaced whatever the gain. */
  outdateReleases(): void {
    if (this.learned > 0) this.#noteRevision(this.learnedAtMs);
    this.editedAt = this.progress;
  }

  *saveAhead(): Generator<void> {
    if (!this.#isSaved) yield* this.#checkpoint.saveAhead(this.#state());
  }

  save(): void {
    // Unlabelled windows change this too, and are no reason to write the learner.
    this.#store.put(SECTION, 'drift', this.drift);
    if (!this.#isSaved) this.#checkpoint.save(this.#state());
    this.#isSaved = true;
    this.personalExamples.save();
    this.partialExamples.save();
  }

  #state(): TrainerState {
    const { learner, holdOut, classCounts, learned, learnedAtMs, editedAt, isEmptied } = this;
    return {
      settings: this.#settings,
      learner: learner.snapshot(),
      holdOut,
      classCounts: [...classCounts],
      learned,
      learnedAtMs,
      revisions: this.#revisions,
      editedAt,
      isEmptied,
    };
  }

  #count(label: string, change: number): void {
    this.classCounts.set(label, (this.classCounts.get(label) ?? 0) + change);
  }

  #noteRevision(atMs?: number): void {
    for (const label of this.classCounts.keys())
      if (!this.learner.classes.includes(label)) this.classCounts.delete(label);
    this.noteOutsideChange(atMs);
  }
}

export function blankLearnerFor({ learner, space, seed }: TaskPlan): Learner {
  return createLearner({ ...learner, ...OFF_THREAD, features: space.names, seed });
}

function holdOutFor({ space, seed }: TaskPlan): HoldOut {
  return createHoldOut({ seed, windowMs: space.bank && windowMsOf(space) });
}

function convertReservoir(reservoir: Reservoir, convert: Convert | null): Reservoir {
  const converted =
    convert && reservoir.classes.map((sample) => ({ ...sample, examples: convertExamples(sample.examples, convert) }));
  return { ...reservoir, classes: converted ?? [] };
}

function keptOf(samples: readonly ClassSample[], label: string): number {
  return samples.reduce((sum, sample) => sum + (sample.label === label ? sample.examples.length : 0), 0);
}

/** A learner with other settings starts from the examples that the one before had kept. */
function retrain(
  learner: Learner,
  before: LearnerSnapshot | undefined,
  revise: Revision = ({ label }) => label,
): Learner {
  const examples = before?.reservoir.classes.flatMap((sample) => sample.examples) ?? [];
  for (const { values, label, ...origin } of revised(examples, revise)) learner.learn(values, label, origin);
  return learner;
}
