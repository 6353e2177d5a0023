// What a checkpoint holds of a trainer. The examples are nearly all of it, and are stored apart.
import { type LearnerSettings, upToDate } from '../../learn/create.ts';
import type { HoldOut } from '../../learn/hold-out.ts';
import { type Example, type LearnerSnapshot, withFewerExamples } from '../../learn/learner.ts';
import type { ClassSample, Reservoir } from '../../learn/reservoir.ts';
import { Archive } from '../../store/archive.ts';
import type { StateStore } from '../../store/store.ts';

export interface TrainerState {
  /** As they were configured. */
  settings: LearnerSettings;
  learner: LearnerSnapshot;
  holdOut: HoldOut;
  classCounts: [string, number][];
  learned: number;
  learnedAtMs: number;
  revisions: number;
  editedAt: number;
  /** State format 1 lacks these two. */
  nextId?: number;
  isEmptied?: boolean;
}

/** Its reservoirs are empty, and `numbers` has the examples of each of their classes in turn. */
interface Stored extends TrainerState {
  numbers: Float64Array[];
}

const [SECTION, NAME] = ['task', 'schooling'];

export class TrainerCheckpoint {
  readonly #store: StateStore;
  readonly #examples: Archive<Example>;

  constructor(store: StateStore) {
    this.#store = store;
    this.#examples = new Archive(store, 'examples');
  }

  load(): TrainerState | undefined {
    const stored = this.#store.get<Stored>(SECTION, NAME);
    if (!stored) return undefined;
    const { numbers, ...state } = stored;
    samplesIn(state).forEach((sample, at) => {
      sample.examples = Array.from(numbers[at], (number) => this.#examples.itemAt(number));
    });
    return { ...state, learner: upToDate(state.learner, state.settings) };
  }

  saveAhead(state: TrainerState): Generator<void> {
    return this.#examples.saveAhead(examplesIn(state));
  }

  save(state: TrainerState): void {
    this.#examples.save(examplesIn(state));
    const numbers = samplesIn(state).map(
      ({ examples }) => new Float64Array(examples.map((example) => this.#examples.numberOf(example))),
    );
    const stored: Stored = {
      ...state,
      learner: withFewerExamples(state.learner, 0),
      holdOut: withFewerExamples(state.holdOut, 0),
      numbers,
    };
    this.#store.put(SECTION, NAME, stored);
  }
}

/** A trainer, or its saved state. */
type Remembering = Record<'learner' | 'holdOut', { reservoir: Reservoir }>;

export function samplesIn({ learner, holdOut }: Remembering): ClassSample[] {
  return [...learner.reservoir.classes, ...holdOut.reservoir.classes];
}

export function examplesIn(state: Remembering): Example[] {
  return samplesIn(state).flatMap(({ examples }) => examples);
}
