import { instantiate, type Memory, type Routines } from './instance.ts';

const PAGE_BYTES = 65_536;
const MEMORY_BYTES_MAX = 2 ** 31;
const LANES = 4;

let scratch: Workspace | undefined;

/** For work that leaves nothing behind, inside `scoped`. */
export function scratchWorkspace(): Workspace {
  scratch ??= new Workspace();
  return scratch;
}

/** The bytes that the kernel gives a vector of this many values. */
export function vectorBytes(length: number): number {
  return Math.ceil(length / LANES) * LANES * Float32Array.BYTES_PER_ELEMENT;
}

/**
 * An instance of the kernel with a memory of its own. WebAssembly memory never shrinks, so each learner and each
 * compaction has its own workspace, and the garbage collector frees it together with its owner.
 */
export class Workspace {
  readonly routines: Routines;
  readonly #memory: Memory;
  #floats: Float32Array;
  /** The kernel's own constants lie below this address. */
  readonly #bottom: number;
  #top: number;

  constructor() {
    const exports = instantiate();
    this.routines = exports;
    this.#memory = exports.memory;
    this.#floats = new Float32Array(this.buffer);
    this.#bottom = this.buffer.byteLength;
    this.#top = this.#bottom;
  }

  /** A view of it lasts only until the next allocation. */
  get buffer(): ArrayBuffer {
    return this.#memory.buffer;
  }

  /** The address of `count` vectors of zeros. */
  allocate(length: number, count = 1): number {
    const address = this.#reserve(count * vectorBytes(length));
    this.erase(address, this.#top - address);
    return address;
  }

  /** Takes back everything. */
  clear(): void {
    this.#top = this.#bottom;
  }

  /** Runs `work`, then takes back all that it allocated. */
  scoped<T>(work: () => T): T {
    const top = this.#top;
    try {
      return work();
    } finally {
      this.#top = top;
    }
  }

  write(address: number, values: ArrayLike<number>): void {
    this.#floats.set(values, address / 4);
  }

  erase(address: number, size: number): void {
    this.#floats.fill(0, address / 4, (address + size) / 4);
  }

  copy(target: number, source: number, size: number): void {
    this.#floats.copyWithin(target / 4, source / 4, (source + size) / 4);
  }

  /** Copies in vectors of `length` values that lie end to end, and gives their address. */
  store(values: Float32Array, length = values.length): number {
    const count = values.length / length;
    const size = vectorBytes(length);
    const address = this.#reserve(count * size);
    for (let index = 0; index < count; index++) {
      this.write(address + index * size, values.subarray(index * length, (index + 1) * length));
      this.erase(address + index * size + 4 * length, size - 4 * length);
    }
    return address;
  }

  storeIndexes(indexes: ArrayLike<number>): number {
    const address = this.allocate(indexes.length);
    new Uint32Array(this.buffer, address).set(indexes);
    return address;
  }

  /** A vector where it lies. The view lasts only until the next allocation. */
  view(address: number, length: number): Float32Array {
    return this.#floats.subarray(address / 4, address / 4 + length);
  }

  /** Copies out vectors, end to end without their padding. */
  read(address: number, length: number, count = 1): Float32Array {
    const values = new Float32Array(count * length);
    for (let index = 0; index < count; index++) {
      values.set(this.view(address + index * vectorBytes(length), length), index * length);
    }
    return values;
  }

  #reserve(size: number): number {
    const address = this.#top;
    const end = address + size;
    if (end > MEMORY_BYTES_MAX) throw new RangeError('the examples need more than 2 GB of memory: use fewer of them');
    if (end > this.#floats.byteLength) {
      this.#memory.grow(Math.ceil((end - this.#floats.byteLength) / PAGE_BYTES));
      this.#floats = new Float32Array(this.buffer);
    }
    this.#top = end;
    return address;
  }
}
