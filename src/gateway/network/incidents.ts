// Counts what the network turns away, and logs it without letting a flood fill the log.
import { Subject } from 'rxjs';
import type { Logger } from '../link.ts';
import type { TurnedAway } from './broker/turned-away.ts';

function createCounts() {
  return {
    clientsConnected: 0,
    connectionsRefused: {
      anonymous: 0,
      password: 0,
      certificate: 0,
      revoked: 0,
      will: 0,
      limit: 0,
      size: 0,
      tls: 0,
      protocol: 0,
    },
    publishesRefused: { forbidden: 0, size: 0 },
    subscriptionsRefused: { forbidden: 0, limit: 0 },
    /** HTTP requests and WebSocket handshakes. */
    requestsRefused: { host: 0, origin: 0, token: 0 },
    /** What the broker gave up to stay within its limits: stalled subscribers, and what it keeps for clients. */
    dropped: { subscriber: 0, session: 0, queued: 0, retained: 0 },
  };
}

/** Live: the numbers change in place. All but `clientsConnected` only grow. */
export type NetworkCounts = ReturnType<typeof createCounts>;

type Kind = Exclude<keyof NetworkCounts, 'clientsConnected'>;

const MESSAGES: Record<Kind, string> = {
  connectionsRefused: 'refused a connection',
  publishesRefused: 'refused a publish',
  subscriptionsRefused: 'refused a subscription',
  requestsRefused: 'refused a request',
  dropped: 'the broker reached a limit',
};

/** For each kind and reason, so that a flood of one hides no other. */
const LINES_A_MINUTE = 10;
const TEXT_LENGTH_MAX = 200;

export class Incidents {
  readonly counts: NetworkCounts = createCounts();
  /** Those that an operator has to hear of, one by one. */
  readonly turnedAway$ = new Subject<TurnedAway>();
  readonly #logger: Pick<Logger, 'warn'>;
  readonly #lines = new Map<string, { minute: number; written: number }>();

  constructor(logger: Pick<Logger, 'warn'>) {
    this.#logger = logger;
  }

  note<K extends Kind>(
    kind: K,
    reason: keyof NetworkCounts[K] & string,
    about: Record<string, string | undefined> = {},
  ): void {
    const total = ++(this.counts[kind] as Record<string, number>)[reason];
    const key = `${kind} ${reason}`;
    const minute = Math.floor(performance.now() / 60_000);
    const before = this.#lines.get(key);
    const written = before?.minute === minute ? before.written : 0;
    if (written >= LINES_A_MINUTE) return;
    this.#lines.set(key, { minute, written: written + 1 });
    const shown = Object.entries(about).map(([name, text]) => [name, text?.slice(0, TEXT_LENGTH_MAX) || undefined]);
    this.#logger.warn({ reason, ...Object.fromEntries(shown), total }, MESSAGES[kind]);
  }
}
