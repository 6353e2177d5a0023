import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, LEASE_MS } from './connection.ts';
import { type Assignment, keyOf } from './names.ts';

/** Works on an assignment until `leaving`, and rejects when it cannot go on. */
export type Work = (assignment: Assignment, signals: { leaving: AbortSignal; lost: AbortSignal }) => Promise<void>;

interface HeldLease {
  assignment: Assignment;
  revision: number;
  leaving: AbortController;
  lost: AbortController;
  ended?: Promise<void>;
}

const ROUND_MS = 1000;
/** A worker that leaves an assignment has this long to save. */
const GRACE_MS = 20_000;
/** An assignment that failed here is left to others for this long. */
const REST_MS = 2000;

/**
 * Shares the assignments among the workers that are alive. Each takes free ones up to its even share, and gives up what it has
 * beyond that. A lease only spares the cluster doubled work: what keeps two holders from harm is that they fold one log to
 * the same result, and that only the later can checkpoint.
 */
export class Leases {
  readonly #cluster: Cluster;
  readonly #assignments: Assignment[];
  readonly #work: Work;
  readonly #worker = `worker.${randomUUID()}`;
  readonly #held = new Map<string, HeldLease>();
  readonly #failedAtMs = new Map<string, number>();
  readonly #closing = new AbortController();
  #heardAtMs = -Infinity;
  #running: Promise<void> | undefined;

  /** Earlier assignments are taken first, and given up last. */
  constructor(cluster: Cluster, assignments: Assignment[], work: Work) {
    this.#cluster = cluster;
    this.#assignments = assignments;
    this.#work = work;
  }

  /** Whether the cluster has heard from this worker lately. */
  get isAlive(): boolean {
    return performance.now() - this.#heardAtMs < LEASE_MS;
  }

  start(): void {
    this.#running = this.#repeat(() => this.#balance(), this.#closing.signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#running;
    for (const lease of this.#held.values()) leave(lease);
    await Promise.all([...this.#held.values()].map(({ ended }) => ended));
    await this.#free(this.#worker);
  }

  /** A round that gets no answer, as while the servers elect a leader, is made up for by the next. */
  async #repeat(round: () => Promise<void>, until: AbortSignal): Promise<void> {
    while (!until.aborted) {
      await round().catch(() => {});
      await sleep(ROUND_MS, undefined, { signal: until }).catch(() => {});
    }
  }

  async #balance(): Promise<void> {
    const { leases, streams, names } = this.#cluster;
    await leases.put(this.#worker, '');
    this.#heardAtMs = performance.now();
    const { state } = await streams.info(`KV_${names.root}-leases`, { subjects_filter: '>' });
    const keys = Object.keys(state.subjects ?? {}).map((subject) => subject.split('.').slice(2).join('.'));
    const share = Math.ceil(
      this.#assignments.length / Math.max(1, keys.filter((key) => key.startsWith('worker.')).length),
    );

    const staying = this.#assignments
      .flatMap((assignment) => this.#held.get(leaseOf(assignment)) ?? [])
      .filter(({ leaving }) => !leaving.signal.aborted);
    for (const lease of staying.slice(share)) leave(lease);
    const isFree = (key: string): boolean =>
      !keys.includes(key) &&
      !this.#held.has(key) &&
      performance.now() - (this.#failedAtMs.get(key) ?? -Infinity) > REST_MS;
    const wanted = this.#assignments
      .filter((assignment) => isFree(leaseOf(assignment)))
      .slice(0, Math.max(0, share - staying.length));
    await Promise.all(wanted.map((assignment) => this.#take(assignment)));
  }

  async #take(assignment: Assignment): Promise<void> {
    const revision = await this.#cluster.leases.replace(leaseOf(assignment), this.#worker, 0);
    if (revision === undefined) return;
    const lease: HeldLease = { assignment, revision, leaving: new AbortController(), lost: new AbortController() };
    this.#held.set(leaseOf(assignment), lease);
    lease.ended = this.#hold(lease);
  }

  async #hold(lease: HeldLease): Promise<void> {
    const { logger } = this.#cluster;
    const { assignment, leaving, lost } = lease;
    const renewing = this.#repeat(() => this.#renew(lease), lost.signal);
    logger.info(assignment, 'took an assignment');
    try {
      await this.#work(assignment, { leaving: leaving.signal, lost: lost.signal });
      logger.info(assignment, 'left an assignment');
    } catch (error) {
      this.#failedAtMs.set(leaseOf(assignment), performance.now());
      logger.error({ ...assignment, cause: (error as Error).message }, 'gave up an assignment');
    }
    const isOwn = !lost.signal.aborted;
    lost.abort();
    await renewing;
    if (isOwn) await this.#free(leaseOf(assignment));
    this.#held.delete(leaseOf(assignment));
  }

  /** A lease that has expired, or whose last renewal went unanswered, is kept unless another worker has it by now. */
  async #renew(lease: HeldLease): Promise<void> {
    const { leases, logger } = this.#cluster;
    const key = leaseOf(lease.assignment);
    const renewed = await leases.replace(key, this.#worker, lease.revision);
    const { value: holder = this.#worker, revision } = renewed ? { revision: renewed } : await leases.get<string>(key);
    lease.revision = revision;
    if (holder === this.#worker) return;
    logger.warn(lease.assignment, 'another worker has the lease of an assignment');
    lease.lost.abort();
    lease.leaving.abort();
  }

  /** A deleted key would stay listed until it expires. If this fails, it does expire. */
  async #free(key: string): Promise<void> {
    const { streams, names } = this.#cluster;
    await streams.purge(`KV_${names.root}-leases`, { filter: `$KV.${names.root}-leases.${key}` }).catch(() => {});
  }
}

/** Workers of every release have to agree on this key. */
function leaseOf(assignment: Assignment): string {
  return `seat.${keyOf(assignment)}`;
}

function leave({ leaving, lost }: HeldLease): void {
  leaving.abort();
  setTimeout(() => lost.abort(), GRACE_MS).unref();
}
