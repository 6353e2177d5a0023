import type { SampleShape } from '../../protocol/parse.ts';
import type { Backlog } from '../../store/backlog.ts';
import type { Horizon } from '../../store/blocks.ts';
import type { StateStore } from '../../store/store.ts';
import { type StageContext, type StreamTime, type TaskPlan, windowMsOf } from '../plan.ts';
import type { Predictor } from '../predictor.ts';
import { createCounters, type IngestCounters } from './counters.ts';
import { Devices } from './devices.ts';

const [SECTION, NAME] = ['task', 'tally'];
/** What the keys and the index add to each window in the backlog. */
const BACKLOG_OVERHEAD_BYTES = 250;

/** The state of the stages that work for one device at a time: from a message to its predictions and examples. */
export class Ingest {
  readonly plan: TaskPlan;
  readonly time: StreamTime;
  readonly predictor: Predictor;
  readonly shape: SampleShape;
  readonly windowMs: number;
  readonly counters: IngestCounters;
  readonly devices: Devices;
  /** The windows that wait for a label. */
  readonly backlog: Backlog;
  readonly #store: StateStore;

  constructor({ plan, time, store }: StageContext, backlog: Backlog, predictor: Predictor) {
    const { bank, names } = plan.space;
    this.plan = plan;
    this.time = time;
    this.predictor = predictor;
    this.shape = bank ? { ...bank.spec, features: names } : { names };
    this.windowMs = windowMsOf(plan.space);
    this.counters = store.get(SECTION, NAME) ?? createCounters();
    this.devices = new Devices(store);
    this.backlog = backlog;
    this.#store = store;
  }

  backlogHorizon(nowMs = this.time.nowMs): Horizon {
    const { unlabelled, space } = this.plan;
    const windowsMax = Math.floor((unlabelled.megabytes * 2 ** 20) / (4 * space.names.length + BACKLOG_OVERHEAD_BYTES));
    return { serial: this.counters.kept - windowsMax, keptAtMs: nowMs - unlabelled.hours * 3_600_000 };
  }

  get unsavedBytes(): number {
    return this.backlog.changedBytes;
  }

  saveAhead(): Generator<void> {
    return this.devices.saveAhead();
  }

  save(): void {
    this.#store.put(SECTION, NAME, this.counters);
    this.devices.save();
    this.backlog.save(this.backlogHorizon());
  }
}
