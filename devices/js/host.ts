// What the phone page needs of a device beyond its public face. None of it is exported from the package.
import type { FrameMessage, LabelMessage, VectorMessage } from '../../src/protocol/messages.ts';
import type { OutgoingMessage } from './outbox.ts';
import type { Device } from './types.ts';

/** A program that keeps some of a device's messages across restarts, and follows its task's status. */
export interface Host {
  /** What it kept in earlier runs. They are sent first and byte for byte, so the gateway knows those that it has had. */
  unsent: readonly OutgoingMessage[];
  /** Sees each message on its way into the outbox, and gives the one to send. */
  keep(outgoing: OutgoingMessage, message: FrameMessage | VectorMessage | LabelMessage): OutgoingMessage;
  statusArrived(payload: Uint8Array): void;
}

export interface HostedDevice extends Device {
  /** Takes these messages out of the outbox, unless they are on their way. */
  withdraw(messages: readonly OutgoingMessage[]): void;
  /** Cuts the connection at once, and sends nothing more. */
  halt(): void;
}
