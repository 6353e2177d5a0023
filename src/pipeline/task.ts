import type { Releases } from '../fleet/releases.ts';
import type { BuiltInLearner } from '../learn/learner.ts';
import type { Store } from '../store/store.ts';
import type { Devices } from './ingest/devices.ts';
import { Ingest } from './ingest/ingest.ts';
import { recordedSegments } from './ingest/recordings/segments.ts';
import { sampleBacklog } from './ingest/wanted.ts';
import type { TaskPlan } from './plan.ts';
import { type Models, Predictor } from './predictor.ts';
import { ReleaseManager } from './release/manager.ts';
import { Trainer } from './training/trainer.ts';

/** What a task keeps in a database. */
export type TaskStore = Pick<Store<unknown>, 'stateOf' | 'backlog'>;

/** The state of a task's three parts, each with a view of those before it. Only the pipeline has them all to change. */
export class Task implements Models {
  readonly plan: TaskPlan;
  readonly time = { position: 0, nowMs: 0 };
  readonly ingest: Ingest;
  readonly trainer: Trainer;
  readonly manager: ReleaseManager;

  constructor(plan: TaskPlan, store: TaskStore) {
    const context = { plan, time: this.time, store: store.stateOf(plan.name) };
    this.plan = plan;
    this.ingest = new Ingest(context, store.backlog(plan.name), new Predictor(plan.space, this));
    this.trainer = new Trainer(context);
    this.manager = new ReleaseManager(context, {
      trainer: this.trainer,
      devices: this.ingest.devices,
      unlabelled: () => sampleBacklog(this.ingest, this.time.nowMs),
      segments: () => (plan.space.bank ? recordedSegments(plan, this.ingest.recordings) : []),
    });
  }

  get learner(): BuiltInLearner {
    return this.trainer.learner;
  }

  get learned(): number {
    return this.trainer.learned;
  }

  get releases(): Releases {
    return this.manager.releases;
  }

  get devices(): Devices {
    return this.ingest.devices;
  }

  get unsavedBytes(): number {
    return this.ingest.unsavedBytes;
  }

  *saveAhead(): Generator<void> {
    yield* this.trainer.saveAhead();
    yield* this.ingest.saveAhead();
  }

  save(): void {
    for (const part of [this.ingest, this.trainer, this.manager]) part.save();
  }
}
