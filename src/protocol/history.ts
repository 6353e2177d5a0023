// A device's events and changes of state, as they travel and as the history has them.

/** Times are on the device's own clock. */
export interface DetectedEvent {
  t: number;
  end: number;
  label: string;
  confidence: number;
}

export interface EventMessage extends DetectedEvent {
  /** Of this label on this device, with this one. */
  count: number;
}

export interface DetectedChange {
  /** When the new state began. */
  t: number;
  label: string;
}

export interface ChangeMessage extends DetectedChange {
  /** Both are null for a device's first state. */
  previous: string | null;
  previousSeconds: number | null;
}

/** What a device that detects on its own may add to an event or a change. */
export interface Dated {
  /** Its clock as it sends, from which the gateway tells the time of day. */
  now?: number;
  boot?: number | string;
}

/** `at` is the time of day at `t`. */
export type HistoryEntry = { at: number } & (({ kind: 'event' } & EventMessage) | ({ kind: 'change' } & ChangeMessage));

/** Times of day, in milliseconds since 1970. `to` is exclusive. */
export interface HistoryQuery {
  device?: string;
  from?: number;
  to?: number;
}

export interface DeviceHistory {
  device: string;
  /** How long it was in each state. */
  seconds: Record<string, number>;
  /** How many of each event it had. */
  counts: Record<string, number>;
  /** Both the oldest first. */
  visits: { label: string; from: number; to: number }[];
  entries: HistoryEntry[];
  /** How many earlier entries the totals count and the list leaves out. */
  unlisted: number;
  /** Only if the limit has dropped entries that may have been in the time: the oldest that is kept. */
  keptFrom?: number;
}

export interface HistoryReport {
  devices: DeviceHistory[];
}
