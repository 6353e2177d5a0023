import { createShadow, type Shadow } from '../../fleet/shadow.ts';
import type { Prediction } from '../../model/model.ts';
import type { Encoding } from '../../protocol/encoding.ts';
import type { Cutter } from '../../signal/windows.ts';
import { Bundled } from '../../store/bundled.ts';
import type { StateStore } from '../../store/store.ts';
import type { StreamTime } from '../plan.ts';
import type { Arrival } from './arrivals.ts';
import type { Detection } from './detect.ts';
import { forgetOld, type Recent } from './duplicates.ts';
import type { Kind, Run } from './gaps.ts';
import type { Holder } from './hold.ts';
import { createLabelTrack, type LabelTrack } from './labels.ts';
import type { SignalMerger } from './sources/signal-merger.ts';
import type { VectorMerger } from './sources/vector-merger.ts';
import type { Steadiness } from './states.ts';
import { createTimeline, type Timeline } from './timeline.ts';
import type { Trouble, WindowProgress } from './troubles.ts';

/** Everything that a task knows about one device. Plain data, and part of the stored format. */
export interface Device {
  name: string;
  /** The log position and the time of its latest message, and how many it has sent. */
  heardAt: number;
  heardAtMs: number;
  messages: number;
  /** Replies use the encoding that the device last used. */
  encoding: Encoding;
  /** Apart for each route, since a device may count the two apart. */
  recent: Record<Kind, Recent> & { occurrences?: Recent };
  runs: Run[];
  /** Holds what came from the task's sources until it makes frames or vectors. */
  merger: SignalMerger | VectorMerger | null;
  timeline: Timeline;
  cutter: Cutter | null;
  labels: LabelTrack;
  shadow: Shadow;
  /** When its samples came, in a task without recordings. */
  arrivals?: Arrival[];
  /** Labels for samples that have yet to arrive, on the gateway's steady clock. */
  awaited?: Pick<LabelTrack, 'spans'>;
  progress?: WindowProgress;
  trouble?: Trouble;
  /** Its latest predictions, in a task that smooths them. */
  ballot?: { clock: number; lastMs: number; votes: Prediction[] };
  holder?: Holder;
  detection?: Detection;
  steadiness?: Steadiness;
  /** When time has to move on for it although it sends nothing, on the gateway's clock. */
  dueAtMs?: number;
}

/** Past this, the devices that are least in use are forgotten. Their examples stay. */
export const DEVICES_MAX = 20_000;
/** Choosing them sorts all devices, so room is made for many at once. */
const FORGOTTEN_AT_ONCE = 1000;
/** A device streams once it has sent this many messages, and until it has been silent this long. */
const STREAMING = { messages: 8, silenceMs: 24 * 3_600_000 };
/** In log entries: how often devices that have gone quiet give back the memory that a burst took. */
const TIDY_INTERVAL = 2 ** 17;

const SECTION = 'devices';

/** State format 1 calls the shadow `standing`. */
function toStored({ shadow, ...device }: Device): unknown {
  return { ...device, standing: shadow };
}

function fromStored(stored: Device): Device {
  const { standing, ...device } = stored as Device & { standing: Shadow };
  return { ...device, shadow: standing };
}

/** How much of what a device sent is held back for stragglers. */
function heldBy({ timeline, merger }: Device): number {
  return timeline.held.length + (merger?.waiting.length ?? 0);
}

function byName(a: Device, b: Device): number {
  return a.name < b.name ? -1 : 1;
}

/** A task's devices. A checkpoint writes those that changed, and few others. */
export class Devices {
  /** The devices that hold frames back for stragglers. */
  readonly waiting = new Set<Device>();
  /** Those with a time at which they are due. */
  readonly #timed = new Set<Device>();
  /** Those that have a trouble. */
  readonly troubled = new Set<Device>();
  /** In the order that they were last heard. */
  readonly #byName = new Map<string, Device>();
  readonly #saved: Bundled<Device>;
  #heardAt = 0;

  constructor(store: StateStore) {
    this.#saved = new Bundled<Device>(store, SECTION, toStored);
    for (const device of this.#saved
      .load()
      .map(fromStored)
      .sort((a, b) => a.heardAt - b.heardAt)) {
      this.#byName.set(device.name, device);
      this.#heardAt = device.heardAt;
      if (heldBy(device) > 0) this.waiting.add(device);
      if (device.dueAtMs !== undefined) this.#timed.add(device);
      if (device.trouble) this.troubled.add(device);
    }
  }

  /** How much they hold back for stragglers, all together. */
  get held(): number {
    return [...this.waiting].reduce((sum, device) => sum + heldBy(device), 0);
  }

  /** Whether any will change by time alone. */
  get needTime(): boolean {
    return this.waiting.size + this.#timed.size > 0;
  }

  /** By name, since the order in which they began to wait does not survive a restart. */
  waitingInOrder(): Device[] {
    return [...this.waiting].sort(byName);
  }

  dueInOrder(nowMs: number): Device[] {
    return [...this.#timed].filter(({ dueAtMs = Infinity }) => dueAtMs <= nowMs).sort(byName);
  }

  all(): Device[] {
    return [...this.#byName.values()];
  }

  get(name: string): Device | undefined {
    return this.#byName.get(name);
  }

  /** The device that sent the message at this position in the log. */
  hear(name: string, { position, nowMs }: StreamTime): Device {
    if (Math.floor(position / TIDY_INTERVAL) > Math.floor(this.#heardAt / TIDY_INTERVAL)) this.#tidy(position, nowMs);
    if (this.#byName.size >= DEVICES_MAX && !this.#byName.has(name)) this.#makeRoom(nowMs);
    const device = this.#byName.get(name) ?? createDevice(name, position);
    this.#byName.delete(name);
    this.#byName.set(name, device);
    this.#heardAt = device.heardAt = position;
    device.heardAtMs = nowMs;
    device.messages++;
    this.#saved.outdate(name);
    return device;
  }

  /** To be called after a change to a device. */
  changed(device: Device): void {
    this.#saved.outdate(device.name);
    if (heldBy(device) > 0) this.waiting.add(device);
    else this.waiting.delete(device);
    if (device.dueAtMs !== undefined) this.#timed.add(device);
    else this.#timed.delete(device);
    if (device.trouble) this.troubled.add(device);
    else this.troubled.delete(device);
  }

  /** Drops all that a device has sent. What it said about itself stays, so that it goes on getting releases. */
  forget(name: string, position: number): boolean {
    const device = this.#byName.get(name);
    if (!device) return false;
    const { merger, timeline, cutter, labels } = createDevice(name, position);
    for (const key of ['ballot', 'arrivals', 'awaited', 'progress', 'trouble'] as const) device[key] = undefined;
    this.changed(Object.assign(device, { merger, timeline, cutter, labels, heardAtMs: 0 }));
    return true;
  }

  /** Some may be back on an outside broker before the gateway is, and their hello is then lost. */
  disconnectAll({ isOutside }: { isOutside?: true }): void {
    for (const device of this.all().filter(({ shadow }) => shadow.online)) {
      device.shadow.online = false;
      if (isOutside) device.shadow.isUnconfirmed = true;
      this.changed(device);
    }
  }

  /** The devices that were heard last go first, since they have the longest until their next frame. */
  saveAhead(): Generator<void> {
    return this.#saved.saveAhead([...this.#byName.keys()].reverse(), this.#byName);
  }

  save(): void {
    this.#saved.save(this.all());
  }

  #makeRoom(nowMs: number): void {
    const ranked = this.all()
      .map((device) => ({ device, use: useOf(device, nowMs) }))
      .sort((a, b) => a.use - b.use || a.device.heardAt - b.device.heardAt || (a.device.name < b.device.name ? -1 : 1));
    for (const { device } of ranked.slice(0, FORGOTTEN_AT_ONCE)) {
      this.#byName.delete(device.name);
      this.waiting.delete(device);
      this.#timed.delete(device);
      this.troubled.delete(device);
      this.#saved.outdate(device.name);
    }
  }

  #tidy(position: number, nowMs: number): void {
    for (const { name, heardAt, recent } of this.#byName.values()) {
      if (position - heardAt < TIDY_INTERVAL) break;
      for (const pages of Object.values(recent)) if (forgetOld(pages, nowMs)) this.#saved.outdate(name);
    }
  }
}

/** Devices that stream come first, then those that only say that they are online, then the rest by their messages. */
function useOf(device: Device, nowMs: number): number {
  const messages = nowMs - device.heardAtMs < STREAMING.silenceMs ? Math.min(device.messages, STREAMING.messages) : 0;
  return Math.max(messages, device.shadow.online || heldBy(device) > 0 ? STREAMING.messages - 0.5 : 0);
}

function createDevice(name: string, position: number): Device {
  return {
    name,
    heardAt: position,
    heardAtMs: 0,
    messages: 0,
    encoding: 'json',
    recent: { samples: [], labels: [] },
    runs: [],
    merger: null,
    timeline: createTimeline(position),
    cutter: null,
    labels: createLabelTrack(position),
    shadow: createShadow(),
  };
}
