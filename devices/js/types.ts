import type { IClientOptions, MqttClient } from 'mqtt';
import type { Model, Prediction, Values } from '../../src/model/model.ts';
import type { Encoding } from '../../src/protocol/encoding.ts';
import type { ChangeMessage, EventMessage } from '../../src/protocol/history.ts';
import type { ErrorMessage } from '../../src/protocol/messages.ts';

export interface DeviceOptions {
  /** The broker, such as `mqtt://gateway.local:1883`. A browser needs `ws://` or `wss://`. */
  url?: string;
  /** What `whittle device add` printed for this device's name. It goes with `url`. */
  secret?: string;
  /** Options for mqtt.js, such as `ca`, `cert` and `key` for TLS. They go with `url`. */
  mqtt?: IClientOptions;
  /** A connection of your own, in place of `url`. The device never ends it, and cannot give it a will. */
  client?: MqttClient;
  task: string;
  /** This device's name, unique within the task. */
  device: string;
  /** Whose releases to run. Default: `default`. */
  profile?: string;
  /** Asks for releases that are fitted to this device's own labels, where its profile makes them. Default: false. */
  personal?: boolean;
  /** The first levels of every topic. Default: `whittle`. */
  prefix?: string;
  /** What each sample holds, in the order of the arrays that you push. */
  channels?: readonly (string | SlowChannel)[];
  /** Samples a second. It need not be the task's rate. */
  rate?: number;
  /** For a task of ready-made vectors, in place of `channels` and `rate`. */
  vector?: { size: number } | { names: readonly string[] };
  /** A stored model to run until a newer release arrives. */
  model?: Uint8Array | ArrayBuffer;
  /** The gateway's key, as `whittle key` prints it. With it, only releases that the gateway signed are taken. */
  publicKey?: string | Uint8Array;
  /** How many consecutive predictions vote on each answer, up to 32. Default: 1, which is no smoothing. */
  smoothing?: number;
  /** How much time one frame covers. Default: 500. */
  frameMs?: number;
  /** Default: `msgpack`. */
  encoding?: Encoding;
  /** The first value of `Device.streaming`. Default: true. */
  streaming?: boolean;
  /** How much may wait for the broker before the oldest messages are dropped. Default: 4 MiB. */
  outboxBytesMax?: number;
}

/** A channel that is read less often than the rest, at the `rate` that the task gives it. */
export interface SlowChannel {
  name: string;
  rate: number;
}

export interface TimedPrediction extends Prediction {
  /** The start of the window, or the time of the vector, in milliseconds on the device's clock. */
  t: number;
}

/** Milliseconds on the device's clock. `from` is inclusive and `to` exclusive. */
export interface Span {
  from: number;
  to: number;
}

/** Why the device did not take a release. */
export interface Refusal {
  reason: 'format' | 'version' | 'checksum' | 'signature' | 'task' | 'audience' | 'stale' | 'channels';
  /** The cause, for a person. */
  message: string;
  /** The release's number, where it could be read. */
  offered?: number;
}

/** What the listeners of each event are given. */
export interface DeviceEvents {
  prediction: [prediction: TimedPrediction];
  /** Once for each event that a model of events finds. Its `count` is of that label, since the device was made. */
  event: [event: EventMessage];
  /** Once for each change that has lasted, under a model of states. */
  change: [change: ChangeMessage];
  /** A new model runs from the next window on. Store `model.bytes` to start from it next time. */
  release: [model: Model];
  refusal: [refusal: Refusal];
  /** The gateway could not use one of this device's messages or, with a `code`, warns of what it sends. */
  gatewayError: [error: ErrorMessage];
  /** The connection came or went, or something on it failed. The device goes on trying by itself. */
  connection: [state: { online: boolean; error?: Error }];
}

export interface Device {
  /** The model that runs now. */
  readonly model: Model | undefined;
  /** Whether the broker is connected. */
  readonly online: boolean;
  /** Messages that the broker has yet to acknowledge, their size, and how many were delivered or given up. */
  readonly outbox: { messages: number; bytes: number; delivered: number; dropped: number };
  /** While false, samples stay on the device. It still predicts and takes releases. */
  streaming: boolean;
  /** `quiet` when the gateway has asked for that and there is a model: only labelled and chosen windows are sent. */
  readonly mode: 'stream' | 'quiet';
  /**
   * Takes one sample or vector, and gives a prediction when it completes a window. Without `timeMs` a sample follows
   * the one before at the device's rate, and a vector is timed by the wall clock.
   */
  push(values: Values, timeMs?: number): TimedPrediction | undefined;
  /** Labels everything pushed from now on, until the next label or null. With a span, labels that span alone. */
  label(name: string | null, span?: Span): void;
  /** Resolves once no message is queued behind those on their way. A sender that awaits it drops nothing. */
  ready(): Promise<void>;
  /** Sends the partial frame, and resolves once all that was pushed so far is acknowledged or counted as dropped. */
  flush(): Promise<void>;
  on<E extends keyof DeviceEvents>(event: E, listener: (...event: DeviceEvents[E]) => void): this;
  off<E extends keyof DeviceEvents>(event: E, listener: (...event: DeviceEvents[E]) => void): this;
  /** Gives the outbox two seconds to empty, reports the device offline, and disconnects. */
  close(): Promise<void>;
}
