// Carries a task's state over to a configuration in which its inputs have changed.
import { isDeepStrictEqual } from 'node:util';
import { withdrawReleases } from '../fleet/releases.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import type { TaskPlan } from './plan.ts';
import type { Task } from './task.ts';
import { converterOf, matchFeatures } from './training/conversion.ts';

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
export function adaptTask(task: Task, plan: TaskPlan, { places, keepsExamples, keepsLayout }: Change): void {
  const { ingest, trainer, devices, releases } = task;
  if (keepsLayout) trainer.outdateReleases();
  else {
    const convert = keepsExamples ? converterOf(places) : null;
    for (const device of devices.all()) devices.changed(Object.assign(device, { cutter: null, merger: null }));
    ingest.backlog.convert(convert);
    trainer.convert(plan, convert);
    withdrawReleases(releases);
  }
  task.save();
}
