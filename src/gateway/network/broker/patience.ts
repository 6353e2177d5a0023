import type { Patience } from '../../../store/committer.ts';

const PATIENCE_MS_MAX = 250;

/**
 * How long a connection's acknowledgement may wait, so that one write to the disk serves many messages: half as long as the
 * client itself has paused. So one that sends as fast as it is acknowledged is not slowed, nor one that has more to say.
 */
export class ClientPatience implements Patience {
  ms = 0;
  giveUp: (() => void) | undefined = undefined;
  #activeAtMs = Infinity;

  noteArrival(): void {
    const nowMs = performance.now();
    this.ms = this.giveUp ? 0 : Math.max(0, Math.min(PATIENCE_MS_MAX, (nowMs - this.#activeAtMs) / 2));
    this.#activeAtMs = nowMs;
    this.giveUp?.();
  }

  noteStored(): void {
    this.giveUp = undefined;
    this.#activeAtMs = performance.now();
  }
}
