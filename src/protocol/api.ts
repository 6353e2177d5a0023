// What the HTTP API answers, described in docs/protocol.md. Times are milliseconds on the gateway's clock.
import type { Size } from './commands.ts';
import type { StatusMessage } from './status.ts';

export interface GatewayReport {
  version: string;
  publicKey: string;
  /** The start of every topic. */
  prefix: string;
  /** The tasks that have channels which a phone can fill. */
  phoneTasks: string[];
  /** How long a window of each task lasts; 0 for a task of vectors. */
  windowMs: Record<string, number>;
  tasks: Record<string, StatusMessage>;
}

export interface ReleaseReport {
  profile: string;
  number: number;
  /** One that was `skipped` never reached the whole profile. */
  stage: 'waiting' | 'canary' | 'current' | 'replaced' | 'rolledBack' | 'skipped';
  /** The number that its model was first given. */
  origin: number;
  atMs: number;
  /** Why it was made or, if it was rolled back or skipped, why that was. */
  reason: string;
  score: number | null;
  bytes: number;
  features: number;
  classes: string[];
  /** How many online devices run it. */
  running: number;
  /**
   * Only on the release that a roll-back would take back: the one whose model would return. Send the two as `from` and
   * `to`. Without it on any release, there is nothing to go back to.
   */
  rollsBackTo?: number;
}

export interface DeviceReport {
  name: string;
  profile: string;
  /** As it last said. A device that only sends samples says nothing, and has null. */
  online: boolean | null;
  /** When the task last took a message under its name. Null once it was forgotten. A cluster counts only reports and examples. */
  lastSeenMs: number | null;
  /** The release that it runs, and the one that it should. */
  running: number | null;
  due: number | null;
  canary: boolean;
  /** Why it refused the release that it should run. */
  refusal: string | null;
  /** The latest prediction for it, its own or the gateway's, and when that came if it did since the gateway started. */
  predicted: string | null;
  predictedAtMs: number | null;
}

/** `GET devices` takes `search`, `offset`, `limit`, and `only`: online, offline, behind, refusing or canaries. */
export interface DevicePage {
  /** How many match, on all pages. */
  total: number;
  devices: DeviceReport[];
}

/** Mean per-class recalls at one time. */
export interface ScorePoint {
  atMs: number;
  learned: number;
  release: number | null;
  /** On held-out examples: of the gateway's full learner, and of that release. */
  full: number;
  released: number | null;
  /** On the stream: of repeating each device's last label. */
  lastLabel: number | null;
  /** False while some class has nothing held out, and is scored on the examples that it was trained on. */
  validated: boolean;
}

export interface LearningReport {
  history: ScorePoint[];
  /** `counts[i][j]` examples of `labels[i]` were taken for `labels[j]`, by that release or else by the full learner. */
  confusion: { release: number | null; labels: string[]; counts: number[][] } | null;
}

export type Point = [x: number, y: number];

export interface ModelReport {
  /** Of the current release. */
  release: {
    number: number;
    bytes: number;
    /** The most relevant first. Relevances sum to 1. */
    features: { name: string; sensor: string; meaning: string; relevance: number }[];
    /** The sensors that it does not read. */
    idle: string[];
    mixture: { dissimilarities: { name: string; weight: number }[]; mixing: number[][] } | null;
  } | null;
  /** The full learner along the two leading directions of its Ω. A mixture has none. */
  map: {
    shares: [number, number];
    classes: { label: string; prototypes: Point[]; examples: Point[] }[];
    /** The latest windows, labelled or not, the newest last. */
    recent: { device: string; predicted: string; at: Point }[];
  } | null;
}

export interface SizesReport {
  /** The profile's limits, whether an operator chose them, and whether the gate has tried them yet. */
  budget: Size & { chosen: boolean; evaluated: boolean };
  measuring: boolean;
  /** How many examples had been learned when the sizes were measured. Null before that, and once they are out of date. */
  learned: number | null;
  validated: boolean;
  /** The smallest first. `budget` asks for one: by features, or by bytes for a mixture. */
  sizes: { features: number; bytes: number; score: number; budget: Size }[];
  problem: string | null;
}

/** Times are on the device's clock. */
export interface SignalReport {
  /** Changes when that clock starts again. */
  clock: number;
  /** Where its latest samples end, if it has sent any on that clock. */
  endMs: number | null;
  channels: string[];
  /** Pass it as `after` to get only what is new. */
  cursor: number;
  /** Each channel's values spread evenly from `fromMs` to `toMs`. A fast signal is thinned to its extremes. */
  pieces: { fromMs: number; toMs: number; values: (number | null)[][] }[];
  /** Null is an open end. */
  labels: { label: string; fromMs: number | null; toMs: number | null }[];
  /** Those that were detected within the samples. */
  events?: { label: string; fromMs: number; toMs: number }[];
}

/**
 * The latest refusal of one device. `GET refusals` gives the newest first, and takes `limit` (100, up to 2,000) and
 * `search`, which looks in `device`, `reason` and `error`.
 */
export interface RefusalReport {
  atMs: number;
  /** "(unnamed)" for clients with no name that can be shown, and "(others)" for all that the list has no room for. */
  device: string;
  /** As on the `errors` topic. The broker's are anonymous, password, certificate, revoked, will, limit and forbidden. */
  reason: string;
  /** The cause, for a person. */
  error: string;
  /** How often it has been refused, for any reason. */
  count: number;
  /** The gateway refuses a message that it cannot use, and its own broker a connection or a topic. */
  by: 'gateway' | 'broker';
  /** Where the broker saw it come from. */
  address?: string;
}
