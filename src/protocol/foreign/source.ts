// What all of other people's formats have in common, described in docs/configuration.md.

export const FORMATS = ['sensor-logger', 'senml', 'edge-impulse', 'json', 'number'] as const;

/** Topics that someone else's devices already publish on, and how to read them. */
export interface Source {
  /** An MQTT filter whose `+` levels may have a name: `+device`, `+field` or `+label`. */
  topic: string;
  format: (typeof FORMATS)[number];
  /** The name of the only device, for messages that give none. */
  device?: string;
  deviceField?: string;
  labelField?: string;
  timeField?: string;
  /** What 1 in the time field is worth. */
  timeUnitMs: number;
  /** Of times that name no zone. By default UTC. */
  timeZone?: string;
  /** The only devices that it takes, by the names that they send. */
  devices?: string[];
  rowsField?: string;
  /** The step between readings that have no times of their own. */
  periodMs: number;
  /** Which phones report with Apple's signs. */
  ios: boolean | string[];
  /** How long readings wait for other sensors and for earlier messages. */
  waitMs: number;
  /** How long a feature's last value stands in for a new one. */
  holdMs: number;
  /** What each field adds to. */
  terms: Map<string, Term[]>;
}

/** A channel, or a feature, is the sum of its terms. */
export interface Term {
  channel: number;
  /** This is term `part` of `parts`. */
  part: number;
  parts: number;
  scale: number;
  offset: number;
  /** The unit after `scale` and `offset`, in place of the one that the message gives. */
  unit?: string;
  channelUnit?: string;
}

/** What one message says about one device. */
export interface Batch {
  device?: string;
  /** Without a clock, times count from the message's first reading. */
  clock: 'device' | 'none';
  /** The step between the readings, where the message gives one. */
  periodMs?: number;
  /** Names the recording. Neither windows nor labels reach from one into the next. */
  session?: string;
  /** The message is a whole recording. */
  isWhole?: boolean;
  /** With the same bytes, the same number means the same message again. */
  serial?: number;
  readings: Reading[];
  marks: Mark[];
}

export interface Reading {
  field: string;
  timeMs: number;
  /** NaN is a missing value. */
  value: number;
  unit?: string;
}

/** A label that holds until the next mark. */
export interface Mark {
  timeMs: number;
  label: string | null;
}

/** The named levels of a topic. */
export interface Levels {
  device?: string;
  field?: string;
  label?: string;
}

/** Reads one format. It gives only the fields that the source maps, and throws a `MessageError`. */
export type Reader = (payload: Uint8Array, context: { source: Source; levels: Levels; nowMs: number }) => Batch[];
