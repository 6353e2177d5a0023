// The phone's buttons: the gateway's classes, and those that were named here and have yet to reach it.

export interface ClassButton {
  label: string;
  /** The gateway's total from all devices, when it last said. */
  examples: number;
  /**
   * `named` here, then `taught` here, then `known` to the gateway, after which it goes when its class does. One whose
   * recording was `undone` outlives its class, since the user is about to record it again.
   */
  stage: 'named' | 'taught' | 'known' | 'undone';
}

/** As many classes as a model holds. */
const BUTTONS_MAX = 255;

export class Buttons {
  #all: ClassButton[];
  /** Those that were in use as the connection came. Their teaching may be acknowledged before the first status arrives. */
  #wereInUse: string[] = [];
  readonly #isInUse: (label: string) => boolean;

  /** A button is in use while it is held, or has teaching that waits to be sent. */
  constructor(all: ClassButton[], isInUse: (label: string) => boolean) {
    this.#all = all;
    this.#isInUse = isInUse;
  }

  /** In the order in which they came, so that none moves under a finger. */
  get all(): ClassButton[] {
    return this.#all;
  }

  /** Those that the gateway has. */
  get classes(): string[] {
    return this.#all.filter(({ examples }) => examples > 0).map(({ label }) => label);
  }

  find(label: string): ClassButton | undefined {
    return this.#all.find((button) => button.label === label);
  }

  add(label: string): void {
    if (this.find(label)) return;
    if (this.#all.length >= BUTTONS_MAX) throw new Error(`There is room for ${BUTTONS_MAX} buttons.`);
    this.#all.push({ label, examples: 0, stage: 'named' });
  }

  /** A class with examples is the operator's to delete. */
  isRemovable(label: string): boolean {
    return this.find(label)?.examples === 0 && !this.#isInUse(label);
  }

  remove(label: string): void {
    if (this.isRemovable(label)) this.#all = this.#all.filter((button) => button.label !== label);
  }

  noteTaught(label: string): void {
    const button = this.find(label);
    if (button?.stage === 'named') button.stage = 'taught';
  }

  noteUndone(label: string): void {
    const button = this.find(label);
    if (button) button.stage = button.examples > 0 ? 'undone' : 'named';
  }

  /** What was sent over an earlier connection has been learned, even if the phone left before it heard so. */
  noteConnected(): void {
    this.#wereInUse = this.#all.map(({ label }) => label).filter(this.#isInUse);
    for (const button of this.#all)
      if (button.stage === 'taught' && !this.#isInUse(button.label)) button.stage = 'known';
  }

  /** Takes the gateway's totals by class. Gives the classes that it has lost, and that teaching from here will revive. */
  follow(totals: ReadonlyMap<string, number>): string[] {
    const wereInUse = this.#wereInUse.splice(0);
    const isInUse = (label: string): boolean => wereInUse.includes(label) || this.#isInUse(label);
    const revived = this.#all.filter(({ label, stage }) => stage === 'known' && !totals.has(label) && isInUse(label));
    for (const label of totals.keys()) if (!this.find(label)) this.#all.push({ label, examples: 0, stage: 'known' });
    this.#all = this.#all.flatMap(({ label, examples: before, stage }): ClassButton | [] => {
      const examples = totals.get(label) ?? 0;
      if (examples > 0) return { label, examples, stage: stage === 'undone' && examples === before ? stage : 'known' };
      if (stage === 'known') return isInUse(label) ? { label, examples, stage: 'taught' } : [];
      return { label, examples, stage: stage === 'undone' ? 'named' : stage };
    });
    return revived.map(({ label }) => label);
  }
}
