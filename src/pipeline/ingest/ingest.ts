import type { SampleShape } from '../../protocol/parse.ts';
import type { Backlog } from '../../store/backlog.ts';
import type { Horizon } from '../../store/blocks.ts';
import type { StateStore } from '../../store/store.ts';
import { type StageContext, type StreamTime, type TaskPlan, windowMsOf } from '../plan.ts';
import type { Predictor } from '../predictor.ts';
import { createCounters, type IngestCounters } from './counters.ts';
import { Devices } from './devices.ts';
import { HISTORY_MAX, History } from './history/history.ts';
import { retentionOf, waitingMsOf, waitingWindowsMaxOf } from './limits.ts';
import { Recordings } from './recordings/recordings.ts';
import { type Refusal, Refusals } from './refusals.ts';
import type { SteadyClock } from './steady-clock.ts';

const [SECTION, NAME] = ['task', 'tally'];
const REFUSALS_NAME = 'refusals';

/** The state of the stages that work for one device at a time: from a message to its predictions and examples. */
export class Ingest {
  readonly plan: TaskPlan;
  readonly time: StreamTime;
  readonly predictor: Predictor;
  readonly shape: SampleShape;
  readonly windowMs: number;
  readonly counters: IngestCounters;
  readonly clock: SteadyClock;
  readonly devices: Devices;
  /** The windows that wait for a label. */
  readonly backlog: Backlog;
  readonly recordings: Recordings;
  readonly history: History;
  readonly refusals: Refusals;
  readonly #store: StateStore;
  #hasNewRefusals = false;

  constructor(context: StageContext, backlog: Backlog, predictor: Predictor) {
    const { plan, time, store } = context;
    const { bank, names } = plan.space;
    this.plan = plan;
    this.time = time;
    this.predictor = predictor;
    this.shape = bank ? { ...bank.spec, features: names } : { names };
    this.windowMs = windowMsOf(plan.space);
    this.counters = { ...createCounters(), ...store.get(SECTION, NAME) };
    this.clock = store.get(SECTION, 'clock') ?? { lastMs: 0, skewMs: 0 };
    this.devices = new Devices(store);
    this.backlog = backlog;
    this.recordings = new Recordings(context, retentionOf(plan), () => this.steadyMs());
    this.history = new History(store, plan.history?.entries ?? HISTORY_MAX.entries);
    this.refusals = new Refusals(store.get(SECTION, REFUSALS_NAME));
    this.#store = store;
  }

  noteRefusals(refusals: readonly Refusal[]): void {
    for (const refusal of refusals) this.refusals.note(refusal);
    this.#hasNewRefusals = true;
  }

  /** A time of the gateway's, by default now, on the steady clock. */
  steadyMs(gatewayMs = this.time.nowMs): number {
    return gatewayMs - this.clock.skewMs;
  }

  backlogHorizon(nowMs = this.time.nowMs): Horizon {
    return {
      serial: this.counters.kept - waitingWindowsMaxOf(this.plan),
      keptAtMs: this.steadyMs(nowMs) - waitingMsOf(this.plan),
    };
  }

  get unsavedBytes(): number {
    return this.backlog.changedBytes;
  }

  *saveAhead(): Generator<void> {
    yield* this.recordings.saveAhead();
    yield* this.devices.saveAhead();
  }

  save(): void {
    this.#store.put(SECTION, NAME, this.counters);
    this.#store.put(SECTION, 'clock', this.clock);
    if (this.#hasNewRefusals) this.#store.put(SECTION, REFUSALS_NAME, this.refusals.all());
    this.#hasNewRefusals = false;
    this.devices.save();
    this.recordings.save();
    this.history.save();
    this.backlog.save(this.backlogHorizon());
  }
}
