import type { Budget } from '../compact/compact.ts';
import type { RolloutPolicy } from '../fleet/rollout.ts';
import type { Shadow } from '../fleet/shadow.ts';
import type { LearnerSettings } from '../learn/create.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import type { Source } from '../protocol/foreign/source.ts';
import type { QuietShares } from '../protocol/messages.ts';
import { canVary } from '../signal/copies.ts';
import type { Format } from '../signal/kinds.ts';
import type { StateStore } from '../store/store.ts';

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
  /** Where the window was not given, the signal's is a first guess, and so is its hop. */
  events?: { falseAlarmsPerHour?: number; isWindowGiven: boolean; isHopGiven: boolean };
  /** Without `minSeconds`, how long a change has to last is learned. */
  states?: { minSeconds?: number };
  /** How many events and changes are kept for each device. */
  history?: { entries: number };
  releases: { intervalSeconds: number; numberFrom: number };
  /** How much of the labelled samples is kept. Without it no samples are. */
  recordings?: { megabytes: number };
  /** Whether windows of three-axis sensors are also learned as varied copies. */
  copies?: boolean;
  /** How long, and how many, unlabelled windows wait for a late label, and whether releases learn from guesses at them. */
  unlabelled: { hours: number; megabytes: number; guess?: boolean };
}

/** The position and the time of the log's entry that is being processed. It is the only clock that a stage has. */
export interface StreamTime {
  readonly position: number;
  readonly nowMs: number;
}

/** What each part of a task is made from. */
export interface StageContext {
  plan: TaskPlan;
  time: StreamTime;
  store: StateStore;
}

/** Undefined for a device that names a profile which the task does not have. */
export function profileOf({ profiles }: TaskPlan, shadow: Shadow | undefined): Profile | undefined {
  return profiles.find(({ name }) => name === shadow?.profile);
}

/** How long a window lasts; 0 for vectors. */
export function windowMsOf({ bank }: FeatureSpace): number {
  return bank ? (bank.spec.window * 1000) / bank.spec.rate : 0;
}

/**
 * Whether this is a vector of some of the features of a task of raw samples: a window lasts, and a vector does not. It
 * teaches only its device's profile, since to the learner and to other profiles it would be mostly missing values.
 */
export function isPartial({ space }: TaskPlan, { firstMs, lastMs }: { firstMs: number; lastMs: number }): boolean {
  return space.bank !== undefined && firstMs === lastMs;
}

export function makesCopies({ copies, learner, space: { bank } }: TaskPlan): boolean {
  return copies === true && (learner.kind ?? 'sparse') === 'sparse' && bank !== undefined && canVary(bank.spec);
}
