import { createReleases, type Releases } from '../../fleet/releases.ts';
import type { Learner } from '../../learn/learner.ts';
import type { Segment } from '../../signal/segment.ts';
import type { Unlabelled } from '../../store/blocks.ts';
import type { StateStore } from '../../store/store.ts';
import type { Devices } from '../ingest/devices.ts';
import type { StageContext, StreamTime, TaskPlan } from '../plan.ts';
import type { ExampleBuffers } from '../training/buffers.ts';
import type { Trainer } from '../training/trainer.ts';
import type { MetricHistory } from './history.ts';
import { LabelEnd } from './label-end.ts';

/** What releases are made from. The release stages only read it. */
export interface ReleaseInputs {
  trainer: Readonly<
    Pick<Trainer, 'holdOut' | 'classCounts' | 'learned' | 'learnedAtMs' | 'editedAt' | 'progress' | 'nextId'> &
      Record<'personalExamples' | 'partialExamples', Pick<ExampleBuffers, 'all' | 'get'>> & {
        learner: Pick<Learner, 'classes' | 'snapshot'>;
      }
  >;
  devices: Pick<Devices, 'all' | 'get'>;
  /** A sample of the windows that wait for a label. */
  unlabelled(): Unlabelled[];
  /** The latest recordings. Reading them takes a while. */
  segments(): Segment[];
}

const SECTION = 'task';

/** The state of the stages that work for one profile at a time: its candidates, releases and roll-outs, and their history. */
export class ReleaseManager {
  readonly plan: TaskPlan;
  readonly time: StreamTime;
  readonly inputs: ReleaseInputs;
  readonly releases: Releases;
  readonly history: MetricHistory;
  readonly labelEnd = new LabelEnd();
  readonly #store: StateStore;

  constructor({ plan, time, store }: StageContext, inputs: ReleaseInputs) {
    this.plan = plan;
    this.time = time;
    this.inputs = inputs;
    this.releases = store.get(SECTION, 'releases') ?? createReleases();
    this.history = store.get(SECTION, 'chronicle') ?? { repeats: [], profiles: [], chart: null };
    this.#store = store;
  }

  save(): void {
    this.#store.put(SECTION, 'releases', this.releases);
    this.#store.put(SECTION, 'chronicle', this.history);
  }
}
