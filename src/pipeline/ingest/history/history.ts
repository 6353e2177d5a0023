import type { HistoryEntry } from '../../../protocol/history.ts';
import { Bundled } from '../../../store/bundled.ts';
import type { StateStore } from '../../../store/store.ts';
import { Outbox } from './outbox.ts';

/** Plain data, and part of the stored format. */
export type Kept = HistoryEntry & {
  /** The device detected it. */
  isReported?: true;
};

/** A run of one device's entries, in the order that they came. */
interface Page {
  /** Its serial, as text. */
  name: string;
  device: string;
  entries: Kept[];
}

/** What outlasts a device's entries. Plain data, and part of the stored format. */
export interface Summary {
  name: string;
  counts: [label: string, count: number][];
  /** Its latest change, and the clock that this was on. */
  state?: { label: string; t: number; at: number; clock: number | string };
  /** How many entries the limits have dropped. */
  dropped: number;
}

const PAGE_LENGTH = 64;
/** For all of a task's devices together. Past either, the oldest go. */
export const HISTORY_MAX = { entries: 500_000, devices: 20_000 };

/** Each device's events and changes. It is part of the fold's state, so a restart neither repeats one nor loses one. */
export class History {
  readonly outbox: Outbox;
  readonly #entriesMax: number;
  /** The oldest first. */
  readonly #pages = new Map<string, Page>();
  /** In the order of their latest entries. */
  readonly #devices = new Map<string, { summary: Summary; pages: Page[]; length: number }>();
  readonly #saved: { pages: Bundled<Page>; summaries: Bundled<Summary> };
  #length = 0;
  #nextSerial = 0;

  /** `entriesMax` is for each device. */
  constructor(store: StateStore, entriesMax: number) {
    this.outbox = new Outbox(store);
    this.#entriesMax = entriesMax;
    this.#saved = { pages: new Bundled(store, 'history-pages'), summaries: new Bundled(store, 'history-summaries') };
    for (const summary of this.#saved.summaries.load())
      this.#devices.set(summary.name, { summary, pages: [], length: 0 });
    for (const page of this.#saved.pages.load().sort((a, b) => Number(a.name) - Number(b.name))) this.#file(page);
  }

  devices(): string[] {
    return [...this.#devices.keys()].sort();
  }

  summaryOf(device: string): Readonly<Summary> | undefined {
    return this.#devices.get(device)?.summary;
  }

  /** The oldest first. With `latest`, at least that many of the newest. */
  entriesOf(device: string, latest = Infinity): Kept[] {
    const pages = this.#devices.get(device)?.pages ?? [];
    return pages.slice(-Math.ceil(latest / PAGE_LENGTH) - 1).flatMap(({ entries }) => entries);
  }

  /** A device's summary, to be changed. */
  edit(device: string): Summary {
    if (!this.#devices.has(device)) {
      if (this.#devices.size >= HISTORY_MAX.devices) this.#makeRoom();
      this.#devices.set(device, { summary: { name: device, counts: [], dropped: 0 }, pages: [], length: 0 });
    }
    this.#saved.summaries.outdate(device);
    return this.summaryOf(device) as Summary;
  }

  add(device: string, entry: Kept): void {
    this.edit(device);
    const own = this.#ownOf(device);
    if ((own.pages.at(-1)?.entries.length ?? PAGE_LENGTH) >= PAGE_LENGTH)
      this.#file({ name: String(this.#nextSerial), device, entries: [] });
    const page = own.pages[own.pages.length - 1];
    page.entries.push(entry);
    this.#saved.pages.outdate(page.name);
    own.length++;
    this.#length++;
    while (own.length > this.#entriesMax) this.#dropOldest(device);
    while (this.#length > HISTORY_MAX.entries) this.#dropOldest((this.#pages.values().next().value as Page).device);
  }

  /** Tells whether there was anything to forget. */
  forget(device: string): boolean {
    if (!this.#devices.has(device)) return false;
    while (this.#ownOf(device).length > 0) this.#dropOldest(device);
    this.#saved.summaries.outdate(device);
    this.outbox.forget(device);
    return this.#devices.delete(device);
  }

  save(): void {
    this.#saved.pages.save([...this.#pages.values()]);
    this.#saved.summaries.save([...this.#devices.values()].map(({ summary }) => summary));
    this.outbox.save();
  }

  #ownOf(device: string): { summary: Summary; pages: Page[]; length: number } {
    return this.#devices.get(device) as { summary: Summary; pages: Page[]; length: number };
  }

  #file(page: Page): void {
    const own = this.#ownOf(page.device);
    own.pages.push(page);
    own.length += page.entries.length;
    this.#length += page.entries.length;
    this.#pages.set(page.name, page);
    this.#nextSerial = Number(page.name) + 1;
  }

  #dropOldest(device: string): void {
    const own = this.#ownOf(device);
    const [page] = own.pages;
    page.entries.shift();
    this.#saved.pages.outdate(page.name);
    this.edit(device).dropped++;
    own.length--;
    this.#length--;
    if (page.entries.length > 0) return;
    own.pages.shift();
    this.#pages.delete(page.name);
  }

  /** Forgets the twentieth of the devices whose latest entries are oldest, since choosing them sorts them all. */
  #makeRoom(): void {
    const latestOf = (device: string): number => this.#ownOf(device).pages.at(-1)?.entries.at(-1)?.at ?? 0;
    const ranked = this.devices().sort((a, b) => latestOf(a) - latestOf(b));
    for (const device of ranked.slice(0, HISTORY_MAX.devices / 20)) this.forget(device);
  }
}
