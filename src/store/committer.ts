import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RootDatabase } from 'lmdb';
import { Deadline } from './deadline.ts';

/** How long a write can wait for others to share its transaction. */
export interface Patience {
  readonly ms: number;
  /** The committer sets this, and whoever waits calls it if it can wait no longer. */
  giveUp?: () => void;
}

/** For writes that nobody waits for. */
export const UNHURRIED: Patience = { ms: 250 };

/**
 * Gathers writes into transactions, one at a time. After one has failed it writes nothing more, so the disk always holds
 * an unbroken prefix of what was staged.
 */
export class Committer {
  readonly #root: RootDatabase;
  readonly #explain: (cause: Error) => Error;
  readonly #preparations: (() => void)[] = [];
  #staged: (() => void)[] = [];
  #latest: Promise<void> = Promise.resolve();
  #next: { committed: Promise<void>; deadline: Deadline } | undefined;

  constructor(root: RootDatabase, explain: (cause: Error) => Error) {
    this.#root = root;
    this.#explain = explain;
  }

  stage(write: () => void): void {
    this.#staged.push(write);
  }

  /** `prepare` has the last chance to stage something for each transaction. */
  beforeEach(prepare: () => void): void {
    this.#preparations.push(prepare);
  }

  /** Keeps all that `stage` stages, or nothing if it throws. lmdb's own batch would commit the part before the throw. */
  allOrNothing(stage: () => void): void {
    const before = this.#staged.length;
    try {
      stage();
    } catch (error) {
      this.#staged.length = before;
      throw error;
    }
  }

  /** Resolves once all that is staged is on disk. A transaction rewrites several pages however little it holds. */
  commit(patience?: Patience): Promise<void> {
    if (!this.#next) {
      const deadline = new Deadline();
      this.#latest = Promise.all([this.#latest, deadline.reached])
        .then(() => nextTurn())
        .then(() => this.#write());
      this.#next = { committed: this.#latest, deadline };
    }
    const { committed, deadline } = this.#next;
    deadline.within(patience?.ms ?? 0);
    if (patience) patience.giveUp = deadline.now;
    return committed;
  }

  /** Resolves once no transaction is on its way, however the last one ended. */
  settled(): Promise<void> {
    this.#next?.deadline.now();
    return this.#latest.catch(() => {});
  }

  async #write(): Promise<void> {
    for (const prepare of this.#preparations) prepare();
    const writes = this.#staged;
    [this.#staged, this.#next] = [[], undefined];
    try {
      await this.#root.batch(() => {
        for (const write of writes) write();
      });
    } catch (error) {
      // lmdb gives the cause as a second promise, which it rejects.
      const { commitError } = error as { commitError?: Promise<never> };
      throw this.#explain((await commitError?.catch((cause) => cause)) ?? error);
    }
  }
}
