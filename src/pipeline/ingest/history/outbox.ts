import type { ChangeMessage, EventMessage } from '../../../protocol/history.ts';
import type { StateStore } from '../../../store/store.ts';

export type Publication = { device: string } & (
  | { route: 'events'; message: EventMessage }
  | { route: 'changes'; message: ChangeMessage }
);

/** The broker has taken the outbox up to and with this serial. */
export interface Published {
  type: 'published';
  through: number;
}

interface Stored {
  nextSerial: number;
  waiting: (Publication & { serial: number })[];
}

/** Past this, the oldest are only in the history. */
export const OUTBOX_MAX = 10_000;

const [SECTION, NAME] = ['task', 'outbox'];

/** The events and changes that the broker is not known to have. They outlast an outage of either side. */
export class Outbox {
  readonly #store: StateStore;
  readonly #state: Stored;
  #isSaved = true;

  constructor(store: StateStore) {
    this.#store = store;
    this.#state = store.get(SECTION, NAME) ?? { nextSerial: 0, waiting: [] };
  }

  get waiting(): Readonly<Stored['waiting']> {
    return this.#state.waiting;
  }

  /** Tells whether there was room, without dropping another. */
  add(publication: Publication): boolean {
    const { waiting } = this.#state;
    this.#isSaved = false;
    waiting.push({ ...publication, serial: this.#state.nextSerial++ });
    return waiting.splice(0, waiting.length - OUTBOX_MAX).length === 0;
  }

  confirm({ through }: Published): void {
    this.#keep(({ serial }) => serial > through);
  }

  forget(name: string): void {
    this.#keep(({ device }) => device !== name);
  }

  save(): void {
    if (!this.#isSaved) this.#store.put(SECTION, NAME, this.#state);
    this.#isSaved = true;
  }

  #keep(isKept: (waiting: Stored['waiting'][number]) => boolean): void {
    this.#state.waiting = this.#state.waiting.filter(isKept);
    this.#isSaved = false;
  }
}
