import type { Observable } from 'rxjs';
import type { Patience } from '../store/committer.ts';

/** A task's way to and from its devices, through whichever broker. */
export interface Link {
  /** Fires on each connection, and at once if there is one. A broker may have lost its retained messages meanwhile. */
  readonly connected$: Observable<unknown>;
  isConnected(): boolean;
  /** Sends without a promise of delivery. With no connection, the message is dropped. */
  send(topic: string, payload: Uint8Array): void;
  /** Resolves with whether the broker now retains the message. */
  retain(topic: string, payload: Uint8Array): Promise<boolean>;
  /** Sends at QoS 1, and resolves with whether the broker has taken the message. */
  deliver(topic: string, payload: Uint8Array): Promise<boolean>;
  /** The cause and the cure, if the broker did not take the latest message that it was to retain there. */
  refusalOf?(topic: string): string | undefined;
}

/** Stores a message that is for the gateway, which is acknowledged when the promise resolves. Undefined for any other. */
export type Inbox = (topic: string, payload: Uint8Array, patience?: Patience) => Promise<unknown> | undefined;

export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export const SILENT: Logger = { info() {}, warn() {}, error() {} };

/** V8 keeps so few bytes inside their array, and asking for its buffer would allocate one. */
const INLINE_BYTES_MAX = 64;

export function asBuffer(bytes: Uint8Array): Buffer {
  if (bytes.length <= INLINE_BYTES_MAX) return Buffer.from(bytes);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
