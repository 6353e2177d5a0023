// What a task says about itself on its `status` topic.
import type { Counters } from './messages.ts';
import type { RecordingsStatus } from './recordings.ts';

/** A release that only canaries run. */
export interface TrialStatus {
  release: number;
  /** What it is waiting for. */
  reason: string;
  /** How many canaries there are, and how many are online and run it. */
  devices: number;
  confirmed: number;
  /** Their labelled examples, and the share of those that it and the current release got right. */
  examples: number;
  accuracy: number | null;
  baseline: number | null;
}

export interface ProfileStatus {
  /** Why the latest candidate was released or not, or that an earlier one still waits. */
  reason: string;
  /** The release that awaits approval, or its turn with the canaries. */
  waiting?: number;
  canary?: TrialStatus;
  /** Why automatic releases are paused. */
  paused?: string;
  /** The rest describes the current release, and is absent before the first. */
  release?: number;
  format?: number;
  bytes?: number;
  features?: string[];
  classes?: string[];
  /** Mean per-class recall on held-out blocks of time. */
  score?: number | null;
  /** The same on devices that were held out whole: what a new one can expect. Once three have sent every class. */
  newDeviceScore?: number;
  /** Classes with nothing held out yet. */
  unvalidated?: string[];
  /** How many devices have a personal release that was built on it. Absent unless the profile makes them. */
  personal?: number;
  /** Examples that the latest candidate left out as mislabelled. */
  disputed?: number;
}

export interface DriftStatus {
  /** The share of misses among the latest 128, and among the thousand or so before. */
  recent: number;
  usual: number;
  alarms: number;
  /** The gateway's time of the latest alarm, and the devices behind it: null for the fleet as a whole. */
  latest?: { atMs: number; devices: string[] | null };
}

/** The status lists this many warnings of each code, and the first of them say what the rest would. */
export const WARNINGS_OF_A_KIND_MAX = 32;

/** Something that is wrong now. It goes away when its cause does. */
export interface Warning {
  code: string;
  /** The cause and the cure. */
  message: string;
  device?: string;
  class?: string;
  profile?: string;
  /** The class that it could be merged into. */
  like?: string;
  count: number;
}

export interface StatusMessage extends Counters {
  online: boolean;
  /** The Ed25519 key that verifies this gateway's releases, in hex. */
  publicKey: string;
  learned: number;
  pending: number;
  /** The current release number of each profile that has one. */
  releases: Record<string, number>;
  /** Labelled windows or vectors, by class. */
  classes: Record<string, number>;
  /** How many of those the learner remembers, and releases are fitted to or tested on. */
  remembered: number;
  /** Frames, vectors and labels that were accepted: how many gave something, and how many gave nothing, by the reason. */
  used: number;
  unused: Record<string, number>;
  /** Absent when the task keeps none. */
  recordings?: RecordingsStatus;
  profiles: Record<string, ProfileStatus>;
  /** A miss is a labelled example that the learner got wrong, or an input unlike the class that it was taken for. */
  drift: { errors: DriftStatus; inputs: DriftStatus };
  devices: {
    /** How many say that they are online. The other counts are among those. */
    online: number;
    /** By release number. */
    running: Record<string, number>;
    /** They lack a release that there is for them. */
    behind: number;
    /** They run a model, and there is no later one for them. */
    upToDate: number;
    /** They run none, whether or not there is one for them. */
    withoutModel: number;
  };
  warnings: Warning[];
}
