import { createReleases, type Releases } from '../fleet/releases.ts';
import type { SampleShape } from '../protocol/parse.ts';
import type { Backlog, Horizon } from '../store/backlog.ts';
import type { Shelf } from '../store/store.ts';
import { Boxes } from './training/buffers.ts';
import { type Chronicle, createChronicle } from './release/history.ts';
import { Devices } from './ingest/devices.ts';
import type { TaskPlan } from './plan.ts';
import { Schooling } from './training/trainer.ts';
import { createTally, type Tally } from './ingest/counters.ts';

const SECTION = 'task';
/** What the keys and the index add to each window in the backlog. */
const BACKLOG_OVERHEAD_BYTES = 250;
const PERSONAL_LIMITS = { boxesMax: 256, examplesPerClass: 32, valuesMax: 2 ** 16 };
const PARTIAL_LIMITS = { boxesMax: 32, examplesPerClass: 500, valuesMax: 2 ** 20 };

/** All of a task's state: what its checkpoint holds, carried on by the entries since. */
export class Task {
  readonly plan: TaskPlan;
  readonly shape: SampleShape;
  readonly tally: Tally;
  readonly devices: Devices;
  readonly backlog: Backlog;
  readonly schooling: Schooling;
  readonly releases: Releases;
  readonly chronicle: Chronicle;
  /** By device, for personal releases, and by profile, the vectors that hold only some features. */
  readonly personalExamples: Boxes;
  readonly partialExamples: Boxes;
  /** The position and the time of the entry that is being folded. */
  position = 0;
  nowMs = 0;
  readonly #shelf: Shelf;

  constructor(plan: TaskPlan, shelf: Shelf, backlog: Backlog) {
    this.plan = plan;
    const { bank, names } = plan.space;
    this.shape = bank ? { ...bank.spec, features: names } : { names };
    this.#shelf = shelf;
    this.tally = shelf.get(SECTION, 'tally') ?? createTally();
    this.releases = shelf.get(SECTION, 'releases') ?? createReleases();
    this.chronicle = shelf.get(SECTION, 'chronicle') ?? createChronicle();
    this.schooling = new Schooling(plan, shelf);
    this.devices = new Devices(shelf);
    this.personalExamples = new Boxes(shelf, 'personal', PERSONAL_LIMITS);
    this.partialExamples = new Boxes(shelf, 'partial', PARTIAL_LIMITS);
    this.backlog = backlog;
  }

  /** How long a window lasts; 0 for vectors. */
  get windowMs(): number {
    const spec = this.plan.space.bank?.spec;
    return spec ? (spec.window * 1000) / spec.rate : 0;
  }

  get backlogHorizon(): Horizon {
    const { unlabelled, space } = this.plan;
    const windowsMax = Math.floor((unlabelled.megabytes * 2 ** 20) / (4 * space.names.length + BACKLOG_OVERHEAD_BYTES));
    return { serial: this.tally.kept - windowsMax, keptAtMs: this.nowMs - unlabelled.hours * 3_600_000 };
  }

  save(): void {
    this.#shelf.put(SECTION, 'tally', this.tally);
    this.#shelf.put(SECTION, 'releases', this.releases);
    this.#shelf.put(SECTION, 'chronicle', this.chronicle);
    this.schooling.save();
    this.devices.save();
    this.personalExamples.save();
    this.partialExamples.save();
    this.backlog.save(this.backlogHorizon);
  }
}
