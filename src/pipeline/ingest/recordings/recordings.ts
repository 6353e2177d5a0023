import { isDeepStrictEqual } from 'node:util';
import { bisector } from 'd3-array';
import type { RecordingsStatus, Stretch } from '../../../protocol/recordings.ts';
import { Blobs } from '../../../store/blobs.ts';
import { Bundled } from '../../../store/bundled.ts';
import type { StateStore } from '../../../store/store.ts';
import type { StageContext } from '../../plan.ts';
import type { Span } from '../labels.ts';
import { BACKWARD_JUMP_MAX_MS } from '../timeline.ts';
import { type Chunk, type Layout, labelChunk, layoutOf } from './chunk.ts';
import { packFrame, type RecordedFrame, spanOfPacked, unpackFrame } from './frames.ts';
import { Retention, type RetentionLimits } from './retention.ts';

/** Plain data, and part of the stored format. */
interface Catalogue {
  nextSerial: number;
  layouts: Layout[];
  droppedBytes: number;
  /** The task's inputs have changed, and the chunks' windows have yet to be cut again. */
  isStale: boolean;
}

/** A part fills a page of the database. A chunk is large enough that a day's list of them takes little memory. */
const PART_BYTES = 3900;
export const CHUNK_BYTES = 2 ** 15;
/** A chunk expires as a whole, so it spans only this share of the time that unlabelled samples are kept for. */
const CHUNK_SPAN = { share: 1 / 24, msMin: 60_000 };
/** About what a chunk's own record takes, and each window in it. */
const [CHUNK_OVERHEAD_BYTES, WINDOW_BYTES] = [300, 16];

const byStart = bisector((chunk: Chunk) => chunk.fromMs);

export function isStale(store: StateStore): boolean {
  return store.get<Catalogue>('task', 'recordings')?.isStale ?? false;
}

/** The samples that a task has been sent, with their labels. Examples are cut from these, and can be cut again. */
export class Recordings {
  readonly catalogue: Catalogue;
  readonly #limits: RetentionLimits;
  readonly #steadyMs: () => number;
  readonly #store: StateStore;
  readonly #saved: Bundled<Chunk>;
  readonly #parts: Blobs<Uint8Array[]>;
  readonly #retention = new Retention();
  /** In the order of their serials: all by name, and each device's by clock. */
  readonly #chunks = new Map<string, Chunk>();
  readonly #byDevice = new Map<string, Map<number, Chunk[]>>();
  readonly #layout: number;

  constructor({ plan, store }: StageContext, limits: RetentionLimits, steadyMs: () => number) {
    this.catalogue = store.get('task', 'recordings') ?? { nextSerial: 0, layouts: [], droppedBytes: 0, isStale: false };
    this.#limits = limits;
    this.#steadyMs = steadyMs;
    this.#store = store;
    this.#saved = new Bundled(store, 'recording-chunks');
    this.#parts = new Blobs(store, 'recording-parts');
    const [{ layouts }, layout] = [this.catalogue, layoutOf(plan.space)];
    const known = layouts.findIndex((each) => isDeepStrictEqual(each, layout));
    this.#layout = known >= 0 ? known : layouts.push(layout) - 1;
    for (const chunk of this.#saved.load().sort((a, b) => a.serial - b.serial)) this.#add(chunk);
    this.keepWithinLimits(-Infinity);
  }

  get status(): RecordingsStatus {
    const { labelledBytes, unlabelledBytes } = this.#retention;
    return { labelledBytes, unlabelledBytes, droppedBytes: this.catalogue.droppedBytes };
  }

  all(): Chunk[] {
    return [...this.#chunks.values()];
  }

  /** The latest first. */
  clocksOf(device: string): number[] {
    return [...(this.#byDevice.get(device)?.keys() ?? [])].sort((a, b) => b - a);
  }

  latest({ device, clock }: Pick<Stretch, 'device' | 'clock'>): Chunk | undefined {
    return this.#byDevice.get(device)?.get(clock)?.at(-1);
  }

  /** The chunks that overlap a stretch. */
  within({ device, clock, fromMs, toMs }: Stretch): Chunk[] {
    const chunks = this.#byDevice.get(device)?.get(clock) ?? [];
    // They are in the order of their times, but for the jumps back that a clock survives.
    const first = Math.max(0, byStart.left(chunks, fromMs - 2 * BACKWARD_JUMP_MAX_MS) - 1);
    const end = byStart.right(chunks, toMs + 2 * BACKWARD_JUMP_MAX_MS);
    return chunks.slice(first, end).filter((chunk) => chunk.fromMs < toMs && chunk.toMs > fromMs);
  }

  /** A chunk's frames in order, less most of those that end before `fromMs`. Slow readings come wherever they lie. */
  *framesOf(chunk: Chunk, fromMs = -Infinity, toMs = Infinity): Generator<RecordedFrame> {
    const hasSlow = this.catalogue.layouts[chunk.layout].channels.some(({ rate }) => rate);
    for (let part = 0; part <= chunk.partEnds.length; part++) {
      if (!hasSlow && chunk.partEnds[part] < fromMs) continue;
      for (const bytes of part < chunk.partEnds.length ? this.#parts.get(partName(chunk, part)) : chunk.tail) {
        const [startMs, endMs] = spanOfPacked(bytes);
        if (startMs < toMs && (hasSlow || endMs > fromMs)) yield unpackFrame(bytes);
      }
    }
  }

  /**
   * Adds a frame that covers a span, which begins before the frame does where a gap was bridged. `opening` gives what a
   * new chunk needs to be read alone. The caller adds the windows that the frame completes, and then calls `changed`.
   */
  append(
    { device, clock, fromMs, toMs }: Stretch,
    frame: RecordedFrame,
    labels: readonly Span[],
    opening: () => RecordedFrame[],
  ): Chunk {
    let chunk = this.latest({ device, clock });
    if (!chunk || !this.#hasRoom(chunk)) {
      if (chunk) this.#storeTail(chunk);
      const serial = this.catalogue.nextSerial++;
      const lists = { runs: [], arrivals: [], partEnds: [], tail: [], spans: [], windowStarts: [], windowLabels: [] };
      const sizes = { fromMs, toMs, openedAtMs: this.#steadyMs(), atMs: 0, firstPart: 0, bytes: CHUNK_OVERHEAD_BYTES };
      chunk = { name: `${serial}`, serial, device, clock, layout: this.#layout, ...sizes, ...lists };
      this.#add(chunk);
      for (const earlier of opening()) this.#pack(chunk, earlier);
    }
    this.#pack(chunk, frame);
    chunk.atMs = this.#steadyMs();
    if (frame.length === 0) return chunk;
    const run = chunk.runs.at(-1);
    if (run && frame.joins) run[1] = Math.max(run[1], toMs);
    else chunk.runs.push([fromMs, toMs]);
    chunk.fromMs = Math.min(chunk.fromMs, fromMs);
    chunk.toMs = Math.max(chunk.toMs, toMs);
    for (const span of labels) labelChunk(chunk, span.label, Math.max(span.fromMs, fromMs), Math.min(span.toMs, toMs));
    return chunk;
  }

  addWindow(chunk: Chunk, firstMs: number, label: string | null): void {
    chunk.windowStarts.push(firstMs);
    chunk.windowLabels.push(label);
    chunk.bytes += WINDOW_BYTES;
  }

  /** Keeps only the windows that begin at the chosen times. */
  keepWindows(chunk: Chunk, isKept: (firstMs: number) => boolean): void {
    const kept = chunk.windowStarts.map(isKept);
    chunk.windowStarts = chunk.windowStarts.filter((_, at) => kept[at]);
    chunk.windowLabels = chunk.windowLabels.filter((_, at) => kept[at]);
    chunk.bytes -= WINDOW_BYTES * (kept.length - chunk.windowStarts.length);
    this.changed(chunk);
  }

  /** Gives a chunk these frames in place of its own. */
  replaceFrames(chunk: Chunk, frames: RecordedFrame[]): void {
    this.#removeParts(chunk);
    chunk.tail = frames.map((frame) => packFrame(frame, true));
    chunk.bytes = chunk.tail.reduce(
      (sum, { length }) => sum + length,
      CHUNK_OVERHEAD_BYTES + WINDOW_BYTES * chunk.windowStarts.length,
    );
    this.changed(chunk);
  }

  /** To be called after a change to a chunk. */
  changed(chunk: Chunk): void {
    this.#saved.outdate(chunk.name);
    this.#retention.update(chunk);
  }

  drop(chunk: Chunk): void {
    const clocks = this.#byDevice.get(chunk.device) as Map<number, Chunk[]>;
    const siblings = clocks.get(chunk.clock) as Chunk[];
    siblings.splice(siblings.indexOf(chunk), 1);
    if (siblings.length === 0) clocks.delete(chunk.clock);
    if (clocks.size === 0) this.#byDevice.delete(chunk.device);
    this.#chunks.delete(chunk.name);
    this.#saved.outdate(chunk.name);
    this.#retention.remove(chunk);
    this.#removeParts(chunk);
  }

  keepWithinLimits(nowMs = this.#steadyMs()): void {
    const [retention, limits] = [this.#retention, this.#limits];
    for (let chunk = retention.surplus(limits); chunk; chunk = retention.surplus(limits)) {
      this.catalogue.droppedBytes += chunk.bytes;
      this.drop(chunk);
    }
    for (let chunk = retention.expired(limits, nowMs); chunk; chunk = retention.expired(limits, nowMs))
      this.drop(chunk);
  }

  /** Those that have just had a frame go first, since they have the longest until their next. */
  saveAhead(): Generator<void> {
    const names = this.all()
      .sort((a, b) => b.atMs - a.atMs)
      .map(({ name }) => name);
    return this.#saved.saveAhead(names, this.#chunks);
  }

  save(): void {
    this.#store.put('task', 'recordings', this.catalogue);
    this.#saved.save(this.all());
    this.#parts.save();
  }

  #hasRoom({ bytes, layout, openedAtMs }: Chunk): boolean {
    const spanMaxMs = Math.max(CHUNK_SPAN.msMin, CHUNK_SPAN.share * this.#limits.unlabelledMs);
    return bytes < CHUNK_BYTES && layout === this.#layout && this.#steadyMs() - openedAtMs < spanMaxMs;
  }

  #add(chunk: Chunk): void {
    const clocks = this.#byDevice.get(chunk.device) ?? new Map<number, Chunk[]>();
    const siblings = clocks.get(chunk.clock) ?? [];
    siblings.push(chunk);
    this.#byDevice.set(chunk.device, clocks.set(chunk.clock, siblings));
    this.#chunks.set(chunk.name, chunk);
    this.#retention.update(chunk);
  }

  #pack(chunk: Chunk, frame: RecordedFrame): void {
    const bytes = packFrame(frame, this.catalogue.layouts[chunk.layout].isVector);
    if (chunk.tail.reduce((sum, { length }) => sum + length, bytes.length) > PART_BYTES) this.#storeTail(chunk);
    chunk.tail.push(bytes);
    chunk.bytes += bytes.length;
  }

  #storeTail(chunk: Chunk): void {
    if (chunk.tail.length === 0) return;
    this.#parts.put(partName(chunk, chunk.partEnds.length), chunk.tail);
    chunk.partEnds.push(chunk.toMs);
    chunk.tail = [];
    this.#saved.outdate(chunk.name);
  }

  /** The last checkpoint still refers to their names, so those are not used again. */
  #removeParts(chunk: Chunk): void {
    for (const part of chunk.partEnds.keys()) this.#parts.remove(partName(chunk, part));
    chunk.firstPart += chunk.partEnds.length;
    chunk.partEnds = [];
  }
}

function partName({ serial, firstPart }: Chunk, part: number): string {
  return `${serial}.${firstPart + part}`;
}
