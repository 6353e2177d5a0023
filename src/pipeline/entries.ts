import type { CommandMessage } from '../protocol/commands.ts';
import type { Received } from './ingest/admit.ts';
import type { Published } from './ingest/history/outbox.ts';
import type { Refusal } from './ingest/refusals.ts';
import type { Decided } from './release/candidates.ts';
import type { Assessed } from './release/history.ts';
import type { PersonallyDecided } from './release/personal.ts';
import type { Repartitioned } from './repartition.ts';

export interface Commanded {
  type: 'command';
  command: CommandMessage;
}

export type LogEvent =
  | Received
  | Commanded
  | Decided
  | Assessed
  | Repartitioned
  | PersonallyDecided
  | Published
  /** Time has passed, which ends the wait for stragglers. */
  | { type: 'tick' }
  /** Whom the embedded broker has refused since the last such entry. */
  | { type: 'turnedAway'; refusals: Refusal[] }
  /** The broker has started afresh, so no device is known to be connected. */
  | { type: 'brokerStart'; isOutside?: true };

/** What the log holds. A task's state is a fold over its entries, and `atMs` is the only clock that the fold sees. */
export type Entry = LogEvent & {
  task: string;
  atMs: number;
  /** How far the gateway's clock was set since the task's entry before. */
  stepMs?: number;
};
