import { type Committer, UNHURRIED } from './committer.ts';
import type { StateStore } from './store.ts';
import type { Table } from './table.ts';

/** The features of a window, or a vector, that no label covers yet. */
export interface Unlabelled extends Heading {
  values: Float32Array;
}

export interface Heading {
  /** Rises by 1 with each one that a task keeps. */
  serial: number;
  device: string;
  clock: number;
  firstMs: number;
  lastMs: number;
  keptAtMs: number;
}

/** Whatever has a lower serial, or was kept earlier, has expired. */
export interface Horizon {
  serial: number;
  keptAtMs: number;
}

/** The headings of one block. A place with no device is empty. */
interface Headings {
  devices: (string | null)[];
  /** For each place: `clock`, `firstMs`, `lastMs` and `keptAtMs`. */
  times: Float64Array;
}

interface Block extends Headings {
  values: Float32Array;
}

type BlockKey = [task: string, block: number];

/** Apart, so that going through the headings reads no values. */
export interface BlockTables {
  headings: Table<Headings, BlockKey>;
  values: Table<Float32Array, BlockKey>;
}

const PLACES = 32;
const TIMES = 4;

/**
 * A task's unlabelled windows by serial, stored in blocks of neighbours, since a record costs far more than its bytes.
 * Only the blocks in the checkpoint's range count, and changes to them stay in memory until `save`. A later one is written
 * as soon as it is full, which keeps checkpoints short.
 */
export class Blocks {
  readonly #tables: BlockTables;
  readonly #task: string;
  readonly #store: StateStore;
  readonly #committer: Committer;
  /** Written ahead, and not yet readable. */
  readonly #underWay = new Map<number, Block>();
  readonly #unsaved = new Map<number, Block>();
  /** The numbers of the first block and of the one after the last. */
  #start: number;
  #end: number;
  #savedEnd: number;
  #changedBytes = 0;

  constructor(task: string, tables: BlockTables, store: StateStore, committer: Committer) {
    this.#task = task;
    this.#tables = tables;
    this.#store = store;
    this.#committer = committer;
    [this.#start, this.#end] = store.get<number[]>('backlog', 'range') ?? [0, 0];
    this.#savedEnd = this.#end;
  }

  /** Since the last `save`. */
  get changedBytes(): number {
    return this.#changedBytes;
  }

  /** No window has a lower serial, nor will have. */
  get floor(): number {
    return PLACES * Math.max(0, Math.min(this.#start, this.#end - 1));
  }

  *headings(): Iterable<Heading> {
    for (let block = this.#start; block < this.#end; block++) yield* this.#headingsOf(block);
  }

  heading(serial: number): Heading | undefined {
    return headingIn(this.#read(blockOf(serial)), serial);
  }

  /** Of a window that has a heading. */
  values(serial: number): Float32Array {
    const block = blockOf(serial);
    const values = this.#valuesOf(block);
    return rowOf(values, serial % PLACES).slice();
  }

  /** Serials rise by 1. */
  put({ serial, device, clock, firstMs, lastMs, keptAtMs, values }: Unlabelled): void {
    const [block, place] = [blockOf(serial), serial % PLACES];
    const edited = this.#edit(block, values.length);
    if (this.#start >= this.#end) this.#start = block;
    this.#end = block + 1;
    edited.devices[place] = device;
    edited.times.set([clock, firstMs, lastMs, keptAtMs], TIMES * place);
    edited.values.set(values, place * values.length);
    if (place === PLACES - 1 && block >= this.#savedEnd) this.#writeAhead(block, edited);
  }

  /** Leaves nothing of the window. */
  remove(serial: number): void {
    if (!this.heading(serial)) return;
    const place = serial % PLACES;
    const { devices, times, values } = this.#edit(blockOf(serial), 0);
    devices[place] = null;
    rowOf(times, place).fill(0);
    rowOf(values, place).fill(0);
  }

  /** Gives each window other values, or with null removes them all. */
  convert(convert: ((values: Float32Array) => Float32Array) | null): void {
    for (let block = this.#start; block < this.#end; block++) {
      const edited = this.#edit(block, 0);
      const rows = edited.devices.map((device, place) => device && convert?.(rowOf(edited.values, place)));
      edited.values = new Float32Array(PLACES * (rows.find((row) => row)?.length ?? 0));
      rows.forEach((row, place) => {
        if (row) edited.values.set(row, place * row.length);
        else edited.devices[place] = null;
      });
    }
  }

  /** Writes every change, and deletes the oldest blocks for as long as all of their windows have expired. */
  save(horizon: Horizon): void {
    const hasExpired = (block: number): boolean =>
      block < blockOf(horizon.serial) || this.#headingsOf(block).every((heading) => isExpired(heading, horizon));
    while (this.#start < this.#end && hasExpired(this.#start)) this.#delete(this.#start++);
    for (const [block, edited] of this.#unsaved) {
      if (edited.devices.every((device) => device === null)) this.#delete(block);
      else this.#write(block, edited);
    }
    // These were written ahead before a crash.
    const beyond = { start: [this.#task, this.#end], end: [this.#task, Infinity] };
    for (const [, block] of this.#tables.headings.keys(beyond)) this.#delete(block);
    this.#store.put('backlog', 'range', [this.#start, this.#end]);
    this.#savedEnd = this.#end;
    this.#unsaved.clear();
    this.#changedBytes = 0;
  }

  #write(block: number, { devices, times, values }: Block): void {
    this.#tables.headings.put([this.#task, block], { devices, times });
    this.#tables.values.put([this.#task, block], values);
  }

  #writeAhead(block: number, edited: Block): void {
    this.#write(block, edited);
    this.#unsaved.delete(block);
    this.#underWay.set(block, edited);
    // A failure fails every later commit too, and is reported there.
    this.#committer.commit(UNHURRIED).then(
      () => this.#underWay.delete(block),
      () => {},
    );
  }

  #inMemory(block: number): Block | undefined {
    return this.#unsaved.get(block) ?? this.#underWay.get(block);
  }

  #read(block: number): Headings | undefined {
    if (block < this.#start || block >= this.#end) return undefined;
    return this.#inMemory(block) ?? this.#tables.headings.get([this.#task, block]);
  }

  #valuesOf(block: number): Float32Array {
    return this.#inMemory(block)?.values ?? (this.#tables.values.get([this.#task, block]) as Float32Array);
  }

  #headingsOf(block: number): Heading[] {
    const headings = this.#read(block);
    return headings?.devices.flatMap((_, place) => headingIn(headings, block * PLACES + place) ?? []) ?? [];
  }

  /** `width` is how many values each window has, if the block is new. */
  #edit(block: number, width: number): Block {
    const unsaved = this.#unsaved.get(block);
    if (unsaved) return unsaved;
    const headings = this.#read(block);
    const edited = headings ? { values: this.#valuesOf(block), ...headings } : createBlock(width);
    this.#unsaved.set(block, edited);
    this.#changedBytes += edited.times.byteLength + edited.values.byteLength;
    return edited;
  }

  #delete(block: number): void {
    this.#unsaved.delete(block);
    this.#underWay.delete(block);
    this.#tables.headings.remove([this.#task, block]);
    this.#tables.values.remove([this.#task, block]);
  }
}

export function isExpired({ serial, keptAtMs }: Heading, horizon: Horizon): boolean {
  return serial < horizon.serial || keptAtMs < horizon.keptAtMs;
}

function blockOf(serial: number): number {
  return Math.floor(serial / PLACES);
}

function createBlock(width: number): Block {
  return {
    devices: new Array(PLACES).fill(null),
    times: new Float64Array(TIMES * PLACES),
    values: new Float32Array(PLACES * width),
  };
}

function rowOf<Column extends Float32Array | Float64Array>(column: Column, place: number): Column {
  const width = column.length / PLACES;
  return column.subarray(place * width, (place + 1) * width) as Column;
}

function headingIn(headings: Headings | undefined, serial: number): Heading | undefined {
  const device = headings?.devices[serial % PLACES];
  if (!device) return undefined;
  const { times } = headings;
  const at = TIMES * (serial % PLACES);
  return { serial, device, clock: times[at], firstMs: times[at + 1], lastMs: times[at + 2], keptAtMs: times[at + 3] };
}
