// Messages as they travel, described in docs/protocol.md. Times are milliseconds on the device's own clock.

/** Null is a missing value. In MessagePack, a `bin` holds little-endian float32, or int16 where the frame says so. */
export type Numbers = readonly (number | null)[] | Uint8Array;

interface Counted {
  /** Counts a device's messages, so that one delivered twice is used once. */
  seq?: number;
  /** Changes when the device's clock starts again. */
  boot?: number | string;
}

export interface FrameMessage extends Counted {
  /** The time of the first sample. */
  t?: number;
  rate?: number;
  channels: Record<string, Numbers>;
  format?: 'float32' | 'int16';
  /** What one count is worth, for all channels or by channel, in place of the task's scales. */
  scale?: number | Record<string, number>;
  label?: string | null;
}

export interface VectorMessage extends Counted {
  t?: number;
  features: Numbers | Record<string, number | null>;
  label?: string | null;
}

export interface LabelMessage extends Counted {
  label: string | null;
  /** Inclusive. By default now: the end of the device's latest sample. Text is an ISO time. */
  from?: number | string;
  /** Exclusive. By default the label holds until the next. */
  to?: number | string;
  /** A number is the clock of one of the device's recordings. */
  clock?: 'device' | 'gateway' | number;
}

export interface HelloMessage {
  profile?: string;
  channels?: string[];
  /** The largest MQTT packet that it can take. It then gets releases in chunks. */
  maxPacket?: number;
  /** The release that it runs, so that the gateway announces none needlessly. */
  running?: number;
  /** It takes releases that are for it alone. */
  personal?: boolean;
  /** The model formats that it reads. By default only 1. */
  formats?: readonly number[];
}

/** Always MessagePack, and an array because the names of a map would fill a small packet. */
export type ChunkMessage = [release: number, size: number, offset: number, data: Uint8Array];

export interface ChunkRequest {
  release: number;
  offset: number;
}

/** The shares of its unlabelled windows that a quiet device sends: the least sure, and some whatever they hold. */
export interface QuietShares {
  unsure: number;
  survey: number;
}

export type ModeMessage = { mode: 'stream' } | ({ mode: 'quiet' } & QuietShares);

/** The windows that the gateway would most like to have labelled, the most useful first. */
export interface WantedMessage {
  /** `from` and `to` are the span to label, on the device's clock. `guess` is the learner's own answer. */
  windows: { device: string; from: number; to: number; guess: string; confidence: number }[];
}

export interface PresenceMessage {
  online: boolean;
}

export interface RunningMessage {
  /** The release that the device runs, or null when it has none. */
  running: number | null;
  /** Why the device refused the model that it was just sent. */
  refused?: string;
  /** That model's release number, where the device could read it. */
  offered?: number;
}

export interface PredictionMessage {
  /** The start of the window. */
  t: number;
  label: string;
  confidence: number;
  /** Where the device's release rejects unfamiliar input. From 1 on, the window is unfamiliar. */
  anomaly?: number;
}

export const ERROR_REASONS = ['size', 'encoding', 'topic', 'schema', 'channel', 'length', 'value', 'limit'] as const;

export type ErrorReason = (typeof ERROR_REASONS)[number];

export interface ErrorMessage {
  reason: ErrorReason;
  /** The cause, for a person. */
  error: string;
  /** Where the message was sent: `samples`, `labels` or `up/<kind>`. */
  route: string;
  seq?: number;
  /** Makes it a warning, under this code in the task's status. No message was refused. */
  code?: string;
}

/** What a task takes on `samples`, under the keys of the gateway's configuration. */
export type InputsMessage = { signal: SignalInputs } | { vector: { size: number; names: string[] } };

export interface SignalInputs {
  rate: number;
  window: number;
  hop: number;
  channels: { name: string; unit?: string; scale?: number; rate?: number; hold?: { seconds: number } }[];
}

/** A task's counts of its sample and label messages. */
export interface Counters {
  accepted: number;
  rejected: number;
  duplicates: number;
  /** Messages that are missing by `seq`. It falls again when one of them turns up. */
  gaps: number;
  /** Accepted messages that were dropped under overload, since no label concerned them. */
  shed: number;
  /** Refused messages by reason, on every route. */
  refusals: Record<ErrorReason, number>;
}

export const PAYLOAD_BYTES_MAX = 1024 * 1024;
export const NESTING_MAX = 32;
export const LABEL_BYTES_MAX = 100;
