import type { FittedMixture } from '../dissimilarity/mixture.ts';
import type { PersonalDecision } from '../fleet/personal.ts';
import type { Decision } from '../fleet/releases.ts';
import type { CommandMessage } from '../protocol/commands.ts';
import type { Assessed } from './release/history.ts';
import type { Handovers } from './repartition.ts';

/** A message as it came, before anything is known about it. */
export interface Received {
  type: 'received';
  route: string;
  device: string;
  payload: Uint8Array;
  /** For a message from one of the task's sources, which is yet to say who its device is. */
  topic?: string;
  /** It was too large to keep. The payload is its first byte, which tells the encoding to refuse it in. */
  oversize?: true;
  /** It came faster than the gateway can or may take it, and is shed unless a label makes it worth the work. */
  overloaded?: true;
}

export interface Commanded {
  type: 'command';
  command: CommandMessage;
}

export interface Decided {
  type: 'decision';
  decision: Decision;
  /** What a median or relational learner predicts with from here on. */
  fitted: FittedMixture | null;
}

export interface PersonallyDecided {
  type: 'personalDecision';
  decision: PersonalDecision;
}

export type Happening =
  | Received
  | Commanded
  | Decided
  | Assessed
  | Handovers
  | PersonallyDecided
  /** Time has passed, which ends the wait for stragglers. */
  | { type: 'tick' }
  /** The embedded broker has started, so no device is connected. */
  | { type: 'brokerStart' };

/** What the log holds. A task's state is a fold over its entries, and `atMs` is the only clock that the fold sees. */
export type Entry = Happening & { task: string; atMs: number };
