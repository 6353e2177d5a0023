/** Keeps requests and a reload apart: a reload waits for those under way, and later ones wait for it. */
export class RequestGate {
  readonly #underWay = new Set<Promise<unknown>>();
  #shut: Promise<unknown> | undefined;

  async pass<T>(answer: () => T | Promise<T>): Promise<T> {
    while (this.#shut) await this.#shut;
    const answering = Promise.resolve().then(answer);
    this.#underWay.add(answering);
    return answering.finally(() => this.#underWay.delete(answering));
  }

  /** For one piece of work at a time. */
  shutFor(work: () => Promise<void>): Promise<void> {
    const working = Promise.allSettled(this.#underWay)
      .then(work)
      .finally(() => {
        this.#shut = undefined;
      });
    this.#shut = working.catch(() => {});
    return working;
  }
}
