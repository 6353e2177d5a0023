// What a checkpoint holds of a task's schooling. The examples are nearly all of it, and are stored apart.
import { type LearnerSettings, upToDate } from '../../learn/create.ts';
import type { HoldOut } from '../../learn/hold-out.ts';
import { type Example, type LearnerSnapshot, withFewerExamples } from '../../learn/learner.ts';
import type { ClassSample } from '../../learn/reservoir.ts';
import { Archive } from '../../store/archive.ts';
import type { Shelf } from '../../store/store.ts';

export interface Schooled {
  /** As they were configured. */
  settings: LearnerSettings;
  learner: LearnerSnapshot;
  holdOut: HoldOut;
  classCounts: [string, number][];
  learned: number;
  learnedAtMs: number;
  revisions: number;
  editedAt: number;
}

/** Its reservoirs are empty, and `numbers` has the examples of each of their classes in turn. */
interface Stored extends Schooled {
  numbers: Float64Array[];
}

const [SECTION, NAME] = ['task', 'schooling'];

export class Transcript {
  readonly #shelf: Shelf;
  readonly #examples: Archive<Example>;

  constructor(shelf: Shelf) {
    this.#shelf = shelf;
    this.#examples = new Archive(shelf, 'examples');
  }

  load(): Schooled | undefined {
    const stored = this.#shelf.get<Stored>(SECTION, NAME);
    if (!stored) return undefined;
    const { numbers, ...schooled } = stored;
    samplesIn(schooled).forEach((sample, at) => {
      sample.examples = Array.from(numbers[at], (number) => this.#examples.itemAt(number));
    });
    return { ...schooled, learner: upToDate(schooled.learner, schooled.settings) };
  }

  saveAhead(schooled: Schooled): Generator<void> {
    return this.#examples.saveAhead(examplesIn(schooled));
  }

  save(schooled: Schooled): void {
    this.#examples.save(examplesIn(schooled));
    const numbers = samplesIn(schooled).map(
      ({ examples }) => new Float64Array(examples.map((example) => this.#examples.numberOf(example))),
    );
    const stored: Stored = {
      ...schooled,
      learner: withFewerExamples(schooled.learner, 0),
      holdOut: withFewerExamples(schooled.holdOut, 0),
      numbers,
    };
    this.#shelf.put(SECTION, NAME, stored);
  }
}

function samplesIn({ learner, holdOut }: Schooled): ClassSample[] {
  return [...learner.reservoir.classes, ...holdOut.reservoir.classes];
}

function examplesIn(schooled: Schooled): Example[] {
  return samplesIn(schooled).flatMap(({ examples }) => examples);
}
