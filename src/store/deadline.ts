/** A moment that can only be brought forward. */
export class Deadline {
  #resolve = (): void => {};
  readonly reached = new Promise<void>((resolve) => {
    this.#resolve = resolve;
  });
  #atMs = Infinity;
  #timer: NodeJS.Timeout | undefined;

  readonly now = (): void => {
    clearTimeout(this.#timer);
    this.#atMs = -Infinity;
    this.#resolve();
  };

  within(ms: number): void {
    if (this.#atMs === -Infinity) return;
    const atMs = performance.now() + ms;
    // No timer is shorter than a millisecond.
    if (ms < 1) this.now();
    else if (atMs < this.#atMs) {
      clearTimeout(this.#timer);
      this.#atMs = atMs;
      this.#timer = setTimeout(this.now, ms);
    }
  }
}
