import { isDeepStrictEqual } from 'node:util';
import type { FittedMixture } from '../../dissimilarity/mixture.ts';
import { blankLike, createLearner, type LearnerSettings, restoreLearner } from '../../learn/create.ts';
import { createHoldOut, type HoldOut, reviseHoldOut, trainOrHoldOut, withdrawExamples } from '../../learn/hold-out.ts';
import type { Example, Learner, LearnerSnapshot } from '../../learn/learner.ts';
import { type ClassSample, type Reservoir, recordedCount } from '../../learn/reservoir.ts';
import { type Revision, revised } from '../../learn/revision.ts';
import type { Shelf } from '../../store/store.ts';
import { type Convert, convertExamples } from './conversion.ts';
import { createDrift, type Drift, moveOn, startWatchingAgain, watchError } from './drift.ts';
import type { TaskPlan } from '../plan.ts';
import { type Schooled, Transcript } from './checkpoint.ts';

const SECTION = 'task';
/** Batch fits belong to the worker, and come back through the log. */
const OFF_THREAD = { fitting: 'outside' } as const;

/** The per-task half of the pipeline: the learner, the held-out examples, and how much they have seen. */
export class Schooling {
  learner: Learner;
  holdOut: HoldOut;
  readonly drift: Drift;
  readonly classCounts: Map<string, number>;
  /** Examples so far, held-out ones too, and when the latest came. */
  learned: number;
  learnedAtMs: number;
  /** The `progress` just after an operator's latest edit. Whatever was fitted before it is outdated. */
  editedAt: number;
  /** Corrections and edits so far. */
  #revisions: number;
  readonly #shelf: Shelf;
  readonly #transcript: Transcript;
  readonly #seed: number;
  #settings: LearnerSettings;
  #isSaved: boolean;

  constructor({ space, seed, learner: settings }: TaskPlan, shelf: Shelf) {
    this.#transcript = new Transcript(shelf);
    const saved = this.#transcript.load();
    this.learner =
      saved && isDeepStrictEqual(saved.settings, settings)
        ? restoreLearner(saved.learner, OFF_THREAD)
        : reteach(createLearner({ ...settings, ...OFF_THREAD, features: space.names, seed }), saved?.learner);
    this.#settings = settings;
    this.holdOut = saved?.holdOut ?? holdOutFor(space, seed);
    this.drift = shelf.get(SECTION, 'drift') ?? createDrift();
    this.classCounts = new Map(saved?.classCounts);
    this.learned = saved?.learned ?? 0;
    this.learnedAtMs = saved?.learnedAtMs ?? 0;
    this.editedAt = saved?.editedAt ?? 0;
    this.#revisions = saved?.revisions ?? 0;
    this.#shelf = shelf;
    this.#seed = seed;
    this.#isSaved = !saved || isDeepStrictEqual(saved.settings, settings);
  }

  /** Rises with everything that a release should take into account. */
  get progress(): number {
    return this.learned + this.#revisions;
  }

  learn(lesson: Omit<Example, 'id'>, atMs: number): void {
    const example = { ...lesson, id: this.learned++ };
    // The order of a head start's files says nothing about time.
    if (example.clock !== undefined) watchError(this.drift, this, example, atMs);
    const isTrained = trainOrHoldOut(this.learner, this.holdOut, example);
    if (isTrained && example.id < this.drift.insistsBefore) this.learner.insist?.(example.values, example.label);
    moveOn(this.drift, this, example);
    this.#count(example.label, 1);
    this.learnedAtMs = atMs;
    this.#isSaved = false;
  }

  /**
   * Takes back the chosen examples, learns each again under the label that `revise` says, and gives those that have none.
   * It costs what learning them did, and nothing is refitted.
   */
  correct(chosen: (example: Example) => boolean, revise: Revision, atMs: number): Example[] {
    const withdrawn = withdrawExamples(this.learner, this.holdOut, chosen);
    if (withdrawn.length === 0) return [];
    for (const { label } of withdrawn) this.#count(label, -1);
    for (const example of revised(withdrawn, revise)) {
      trainOrHoldOut(this.learner, this.holdOut, example);
      this.#count(example.label, 1);
    }
    this.#noteRevision(atMs);
    return withdrawn.filter((example) => revise(example) === null);
  }

  /**
   * Starts a new learner on the remembered examples as `revise` has them, so that nothing stays of those that go. Gives
   * how many it changed.
   */
  edit(revise: Revision, atMs: number): number {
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

    this.learner = reteach(blankLike(before, this.#seed, OFF_THREAD), before, revise);
    reviseHoldOut(this.holdOut, revise, this.learner.classes);
    this.#noteRevision(atMs);
    startWatchingAgain(this.drift);
    this.editedAt = this.progress;
    return changed.length;
  }

  /** Counts a change to examples that are kept elsewhere, but that releases are made from. */
  noteOutsideChange(atMs: number): void {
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
      : reteach(this.learner, { ...snapshot, reservoir });
    for (const sample of reservoir.classes) {
      this.classCounts.set(sample.label, recordedCount(sample));
      this.learned += recordedCount(sample);
    }
    this.#isSaved = false;
  }

  /** Moves to a plan with other features. `convert` gives an example's new values, and is null where none apply. */
  convert({ space, seed, learner: settings }: TaskPlan, convert: Convert | null): void {
    const before = this.learner.snapshot();
    const blank = createLearner({ ...settings, ...OFF_THREAD, features: space.names, seed });
    this.learner = reteach(blank, { ...before, reservoir: convertReservoir(before.reservoir, convert) });
    this.#settings = settings;
    this.holdOut = convert
      ? { ...this.holdOut, reservoir: convertReservoir(this.holdOut.reservoir, convert) }
      : holdOutFor(space, seed);
    startWatchingAgain(this.drift);
    this.outdateReleases();
  }

  /** Has every profile weighed again, and its release replaced whatever the gain. */
  outdateReleases(): void {
    if (this.learned > 0) this.#noteRevision(this.learnedAtMs);
    this.editedAt = this.progress;
  }

  *saveAhead(): Generator<void> {
    if (!this.#isSaved) yield* this.#transcript.saveAhead(this.#schooled());
  }

  save(): void {
    // Unlabelled windows change this too, and are no reason to write the learner.
    this.#shelf.put(SECTION, 'drift', this.drift);
    if (!this.#isSaved) this.#transcript.save(this.#schooled());
    this.#isSaved = true;
  }

  #schooled(): Schooled {
    const { learner, holdOut, classCounts, learned, learnedAtMs, editedAt } = this;
    return {
      settings: this.#settings,
      learner: learner.snapshot(),
      holdOut,
      classCounts: [...classCounts],
      learned,
      learnedAtMs,
      revisions: this.#revisions,
      editedAt,
    };
  }

  #count(label: string, change: number): void {
    this.classCounts.set(label, (this.classCounts.get(label) ?? 0) + change);
  }

  #noteRevision(atMs: number): void {
    for (const label of this.classCounts.keys())
      if (!this.learner.classes.includes(label)) this.classCounts.delete(label);
    this.noteOutsideChange(atMs);
  }
}

function holdOutFor({ bank }: TaskPlan['space'], seed: number): HoldOut {
  return createHoldOut({ seed, windowMs: bank && (bank.spec.window * 1000) / bank.spec.rate });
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
function reteach(
  learner: Learner,
  before: LearnerSnapshot | undefined,
  revise: Revision = ({ label }) => label,
): Learner {
  const examples = before?.reservoir.classes.flatMap((sample) => sample.examples) ?? [];
  for (const { values, label, ...origin } of revised(examples, revise)) learner.learn(values, label, origin);
  return learner;
}
