import { isDeepStrictEqual } from 'node:util';
import { sum } from 'd3-array';
import type { FittedMixture } from '../../dissimilarity/mixture.ts';
import { blankLike, createLearner, type LearnerSettings, restoreLearner } from '../../learn/create.ts';
import { createHoldOut, type HoldOut, reviseHoldOut, trainOrHoldOut, withdrawExamples } from '../../learn/hold-out.ts';
import type { BuiltInLearner, Example, LearnerSnapshot } from '../../learn/learner.ts';
import { type Reservoir, recordedCount } from '../../learn/reservoir.ts';
import { type Revision, revised } from '../../learn/revision.ts';
import type { StateStore } from '../../store/store.ts';
import { type Convert, convertExamples } from '../conversion.ts';
import type { Labelled, NewExample } from '../ingest/join.ts';
import { type Recorded, recordedTest } from '../ingest/recordings/relabel.ts';
import { type StageContext, type StreamTime, type TaskPlan, windowMsOf } from '../plan.ts';
import { countByClass, ExampleBuffers } from './buffers.ts';
import { examplesIn, samplesIn, TrainerCheckpoint, type TrainerState } from './checkpoint.ts';
import { learnCopies, trimCopies } from './copies.ts';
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
  learner: BuiltInLearner;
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
  /** Examples that are cut again get new ids, and are not learned once more. */
  nextId: number;
  /** The `progress` just after the latest edit or correction. Whatever was fitted before it is outdated. */
  editedAt: number;
  /** Corrections and edits so far. */
  #revisions: number;
  readonly #store: StateStore;
  readonly #checkpoint: TrainerCheckpoint;
  #settings: LearnerSettings;
  #isSaved: boolean;
  #counted: { progress: number; count: number } | undefined;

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
    this.nextId = saved?.nextId ?? this.learned;
    this.editedAt = saved?.editedAt ?? 0;
    this.#revisions = saved?.revisions ?? 0;
    this.#store = store;
    this.#isSaved = !saved || isDeepStrictEqual(saved.settings, settings);
  }

  /** Rises with everything that a release should take into account. */
  get progress(): number {
    return this.nextId + this.#revisions;
  }

  learn(given: NewExample, { samples, isRecut }: Pick<Labelled, 'samples' | 'isRecut'> = {}): void {
    const example = { ...given, id: this.nextId++ };
    const { label } = example;
    // Only examples that come as they happen say anything about drift.
    const isLive = example.clock !== undefined && !isRecut;
    if (!isRecut) this.learned++;
    if (isLive) watchError(this, example);
    const isTrained = trainOrHoldOut(this.learner, this.holdOut, example);
    if (isTrained && example.id < this.drift.insistsBefore) this.learner.insist?.(example.values, label);
    this.#count(label, 1);
    const count = this.classCounts.get(label) as number;
    if (isTrained && samples) learnCopies(this.learner, this.plan, example, samples, count);
    if (samples) trimCopies(this.learner, label, count);
    moveOn(this, example);
    this.learnedAtMs = this.time.nowMs;
    this.isEmptied = this.#isSaved = false;
  }

  /**
   * Takes back the chosen examples. Those that are not `recorded` are learned again under the label that `revise` says,
   * and are given if they have none. It costs what learning them did, and nothing is refitted.
   */
  correct(chosen: (example: Example) => boolean, revise: Revision, recorded?: Recorded): Example[] {
    const withdrawn = withdrawExamples(this.learner, this.holdOut, chosen);
    if (withdrawn.length === 0 && !recorded?.counts.length) return [];
    const remembered = [...examplesIn(this), ...withdrawn];
    const unrecorded = this.#recount(remembered, withdrawn, revise, recorded);
    for (const example of revised(unrecorded, revise)) trainOrHoldOut(this.learner, this.holdOut, example);
    this.outdateReleases(this.time.nowMs);
    return unrecorded.filter((example) => revise(example) === null);
  }

  /**
   * Starts a new learner on the remembered examples as `revise` has them, so that nothing stays of those that go. Gives
   * how many it changed.
   */
  edit(revise: Revision, recorded?: Recorded): number {
    const [before, remembered] = [this.learner.snapshot(), examplesIn(this)];
    const changed = remembered.filter((example) => revise(example) !== example.label);
    this.#recount(remembered, changed, revise, recorded);
    this.learner = retrain(blankLike(before, this.plan.seed, OFF_THREAD), before, revise);
    reviseHoldOut(this.holdOut, revise, this.learner.classes);
    startWatchingAgain(this.drift);
    this.outdateReleases(this.time.nowMs);
    return changed.filter(({ isCopy }) => !isCopy).length;
  }

  /** The examples of events are the labelled spans of the recordings, and the learner sees none of them. */
  countEvents(counts: ReadonlyMap<string, number>): void {
    this.learned += Math.max(0, sum(counts.values()) - sum(this.classCounts.values()));
    this.classCounts.clear();
    for (const [label, count] of counts) this.classCounts.set(label, count);
    this.noteOutsideChange();
  }

  /** For classes that no release has, so none is outdated. */
  dropClasses(labels: readonly string[]): void {
    withdrawExamples(this.learner, this.holdOut, ({ label }) => labels.includes(label));
    for (const label of labels) this.classCounts.delete(label);
    this.noteOutsideChange();
  }

  /** Counts a change to the partial examples, which releases are made from too. */
  noteOutsideChange(atMs = this.time.nowMs): void {
    this.#revisions++;
    this.learnedAtMs = atMs;
    this.#isSaved = false;
  }

  remembers(device: string): boolean {
    return examplesIn(this).some((example) => example.device === device);
  }

  /** Held-out ones too, and no copies. */
  get rememberedCount(): number {
    if (this.#counted?.progress !== this.progress) {
      let count = 0;
      for (const { examples } of samplesIn(this)) for (const { isCopy } of examples) if (!isCopy) count++;
      this.#counted = { progress: this.progress, count };
    }
    return this.#counted.count;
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
      this.nextId += recordedCount(sample);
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
    if (!convert) this.classCounts.clear();
    this.#isSaved = false;
    for (const buffers of [this.personalExamples, this.partialExamples]) buffers.convert(convert);
    this.holdOut = convert
      ? { ...this.holdOut, reservoir: convertReservoir(this.holdOut.reservoir, convert) }
      : holdOutFor(plan);
    startWatchingAgain(this.drift);
    this.outdateReleases();
  }

  /** Has every profile evaluated again, and its release replaced whatever the gain. */
  outdateReleases(atMs = this.learnedAtMs): void {
    if (this.nextId > 0 || (this.plan.events && this.learned > 0)) this.noteOutsideChange(atMs);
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
    const { learner, holdOut, classCounts, learned, learnedAtMs, nextId, editedAt, isEmptied } = this;
    return {
      settings: this.#settings,
      learner: learner.snapshot(),
      holdOut,
      classCounts: [...classCounts],
      learned,
      learnedAtMs,
      nextId,
      revisions: this.#revisions,
      editedAt,
      isEmptied,
    };
  }

  #count(label: string, change: number): void {
    this.classCounts.set(label, (this.classCounts.get(label) ?? 0) + change);
  }

  /**
   * Moves the counts of examples that change. Recordings tell them exactly. Beyond those, a count also covers examples that
   * were not kept, so each that is remembered moves its part of it. Gives the changed examples that are not recorded.
   */
  #recount(remembered: Example[], changed: Example[], revise: Revision, recorded: Recorded | undefined): Example[] {
    const isRecorded = recordedTest(recorded);
    const kept = countByClass(remembered.filter(({ isCopy }) => !isCopy));
    const parts = new Map([...kept].map(([label, count]) => [label, (this.classCounts.get(label) ?? 0) / count]));
    const unrecorded = changed.filter((example) => !example.isCopy && !isRecorded(example));
    for (const [label, count] of recorded?.counts ?? []) this.#count(label, -count);
    for (const example of unrecorded) {
      const [label, part] = [revise(example), parts.get(example.label) as number];
      this.#count(example.label, -part);
      if (label !== null) this.#count(label, part);
    }
    for (const [label, count] of this.classCounts) {
      if (count < 0.5) this.classCounts.delete(label);
      else this.classCounts.set(label, Math.round(count));
    }
    return unrecorded;
  }
}

export function blankLearnerFor({ learner, space, seed }: TaskPlan): BuiltInLearner {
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

/** A learner with other settings starts from the examples that the one before had kept. */
function retrain(
  learner: BuiltInLearner,
  before: LearnerSnapshot | undefined,
  revise: Revision = ({ label }) => label,
): BuiltInLearner {
  const examples = before?.reservoir.classes.flatMap((sample) => sample.examples) ?? [];
  for (const { values, label, ...origin } of revised(examples, revise)) learner.learn(values, label, origin);
  return learner;
}
