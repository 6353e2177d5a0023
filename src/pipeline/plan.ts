import type { Budget } from '../compact/compact.ts';
import type { RolloutPolicy } from '../fleet/rollout.ts';
import type { LearnerSettings } from '../learn/create.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import type { Source } from '../protocol/foreign/source.ts';
import type { QuietShares } from '../protocol/messages.ts';
import type { Format } from '../signal/kinds.ts';
import type { Device } from './ingest/devices.ts';

/** A class of devices. */
export interface Profile {
  name: string;
  budget: Budget;
  rollout: RolloutPolicy;
  quiet?: QuietShares;
  personal?: boolean;
}

/** One classification problem, as configured. */
export interface TaskPlan {
  name: string;
  space: FeatureSpace;
  /** Of its releases, where the devices read it. Default 1. */
  format?: Format;
  seed: number;
  learner: LearnerSettings;
  profiles: Profile[];
  sources: Source[];
  /** How many consecutive predictions vote. */
  smoothing: number;
  releases: { intervalSeconds: number; numberFrom: number };
  /** How long, and how many, unlabelled windows wait for a late label, and whether releases learn from guesses at them. */
  unlabelled: { hours: number; megabytes: number; guess?: boolean };
}

/** Undefined for a device that names a profile which the task does not have. */
export function profileOf({ profiles }: TaskPlan, { standing }: Device): Profile | undefined {
  return profiles.find(({ name }) => name === standing.profile);
}
