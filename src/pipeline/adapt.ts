// Carries a task's state over to a configuration with other inputs, another learner or other limits.
import { isDeepStrictEqual } from 'node:util';
import { sum } from 'd3-array';
import { withdrawReleases } from '../fleet/releases.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { converterOf, matchFeatures } from './conversion.ts';
import { dropDerived } from './derive.ts';
import { retentionOf, waitingMsOf, waitingWindowsMaxOf } from './ingest/limits.ts';
import { makesCopies, type TaskPlan } from './plan.ts';
import type { Task } from './task.ts';
import { blankLearnerFor } from './training/trainer.ts';

export interface Change {
  /** For each feature from now on, its place among those before, or −1. */
  places: number[];
  added: string[];
  /** The features whose stored values cannot be kept. */
  dropped: string[];
  /** Some feature stays, and so the examples do. */
  keepsExamples: boolean;
  /** Every feature and every channel is where it was, as when only the hop has changed. */
  keepsLayout: boolean;
}

/** Undefined when the inputs are the same. */
export function changeBetween(before: FeatureSpace, after: FeatureSpace): Change | undefined {
  const places = matchFeatures(before, after);
  const [channelsBefore, channels] = [before, after].map(({ bank }) => bank?.spec.channels.map(({ name }) => name));
  const keepsLayout =
    isDeepStrictEqual(places, [...before.names.keys()]) &&
    isDeepStrictEqual([before.names, channelsBefore], [after.names, channels]);
  if (keepsLayout && before.bank?.spec.hop === after.bank?.spec.hop) return undefined;
  const kept = new Set(places);
  return {
    places,
    added: after.names.filter((_, at) => places[at] < 0),
    dropped: before.names.filter((_, at) => !kept.has(at)),
    keepsExamples: places.some((at) => at >= 0),
    keepsLayout,
  };
}

/**
 * Saves `task`, which was loaded under its old plan, as the state of `plan`, and is of no use afterwards. Its devices must
 * hold nothing back for stragglers. Belongs inside a checkpoint.
 */
export function adaptTask(task: Task, plan: TaskPlan, change: Change | undefined): void {
  const { ingest, trainer, devices, releases } = task;
  if (change || learnsOtherwise(task.plan, plan)) dropDerived(task);
  if (change?.keepsLayout) trainer.outdateReleases();
  else if (change) {
    const convert = change.keepsExamples ? converterOf(change.places) : null;
    for (const device of devices.all()) devices.changed(Object.assign(device, { cutter: null, merger: null }));
    ingest.backlog.convert(convert);
    trainer.convert(plan, convert);
    withdrawReleases(releases);
  }
  task.save();
}

/** Whether a task's state has to be looked at before it runs under another plan. */
export function differs(before: TaskPlan, plan: TaskPlan): boolean {
  const limitsOf = ({ recordings, unlabelled: { hours, megabytes } }: TaskPlan): unknown[] => [
    recordings?.megabytes,
    hours,
    megabytes,
  ];
  return (
    changeBetween(before.space, plan.space) !== undefined ||
    learnsOtherwise(before, plan) ||
    !isDeepStrictEqual(limitsOf(before), limitsOf(plan))
  );
}

/** What the limits of `plan` have no room for, of all that a task holds under its old one. */
export function lossesUnder(plan: TaskPlan, { plan: before, learner, ingest }: Task): string[] {
  const { examplesPerClass } = blankLearnerFor(plan).reservoir;
  const surplus = sum(learner.reservoir.classes, ({ examples }) => Math.max(0, examples.length - examplesPerClass));
  const [kept, limits] = [ingest.recordings.status, retentionOf(plan)];
  const waiting = Math.min(ingest.counters.kept, waitingWindowsMaxOf(before));
  const losesWaiting = waiting > waitingWindowsMaxOf(plan) || (waiting > 0 && waitingMsOf(plan) < waitingMsOf(before));
  return [
    surplus > 0 && `${surplus} remembered examples, since "learner.examplesPerClass" is ${examplesPerClass}`,
    kept.labelledBytes > limits.labelledBytes &&
      `${Math.ceil((kept.labelledBytes - limits.labelledBytes) / 1024)} kB of labelled recordings, under "recordings"`,
    (losesWaiting || kept.unlabelledBytes > limits.unlabelledBytes) &&
      'the oldest unlabelled data, under "unlabelled" and "recordings"',
  ].filter((loss) => loss !== false);
}

function learnsOtherwise(before: TaskPlan, plan: TaskPlan): boolean {
  return !isDeepStrictEqual(before.learner, plan.learner) || makesCopies(before) !== makesCopies(plan);
}
