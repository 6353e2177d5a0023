import { isUnchanged, type ReloadReport } from '../protocol/reload.ts';
import type { Assembly } from './assembly.ts';
import type { Settings } from './config/config.ts';
import type { Logger } from './link.ts';

export type ReadSettings = () => Settings | Promise<Settings>;

/** Takes reloads one at a time, and logs what came of each. */
export class Reloader {
  readonly #assembly: Assembly;
  readonly #logger: Logger;
  #last: Promise<unknown> = Promise.resolve();
  #isClosing = false;

  constructor(assembly: Assembly, logger: Logger) {
    this.#assembly = assembly;
    this.#logger = logger;
  }

  /** `read` is called when its turn comes, so the last reload has the newest file. */
  reload(read: ReadSettings): Promise<ReloadReport> {
    const reloading = this.#last.then(() => this.#apply(read));
    this.#last = reloading.then(
      (report) => this.#logger.info(report, isUnchanged(report) ? 'reloaded: nothing has changed' : 'reloaded'),
      (error) => this.#logger.error({ cause: error.message }, 'refused to reload: the configuration stays as it was'),
    );
    return reloading;
  }

  /** Lets the reload that is under way finish, and refuses the rest. */
  async close(): Promise<void> {
    this.#isClosing = true;
    await this.#last;
  }

  async #apply(read: ReadSettings): Promise<ReloadReport> {
    if (this.#isClosing) throw new DOMException('the gateway is closing', 'AbortError');
    if (!this.#assembly.reload) {
      throw new Error("a cluster's worker cannot reload, since all workers must have the same tasks: restart them all");
    }
    return this.#assembly.reload(await read());
  }
}
