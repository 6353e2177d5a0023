// Which chunks give way when a task's recordings are over their limits.
import { bisector, greatest, sum } from 'd3-array';
import { type Chunk, classesOf } from './chunk.ts';

export interface RetentionLimits {
  labelledBytes: number;
  unlabelledBytes: number;
  unlabelledMs: number;
}

/** Chunks, the oldest first. */
interface Queue {
  bytes: number;
  chunks: Chunk[];
}

const bySerial = bisector((chunk: Chunk) => chunk.serial);

/** Derived from the chunks alone, whatever order they are told in, so a restart changes no choice. */
export class Retention {
  labelledBytes = 0;
  readonly #unlabelled: Queue = { bytes: 0, chunks: [] };
  /** By class and device. A chunk counts for each class that it has. */
  readonly #labelled = new Map<string, Map<string, Queue>>();
  readonly #counted = new Map<Chunk, { bytes: number; classes: string[] }>();

  get unlabelledBytes(): number {
    return this.#unlabelled.bytes;
  }

  /** Takes a chunk that is new, has grown, or has other labels. */
  update(chunk: Chunk): void {
    const [before, classes] = [this.#counted.get(chunk), classesOf(chunk)];
    const staysPut =
      before?.classes.length === classes.length && classes.every((label, at) => label === before.classes[at]);
    if (!staysPut) this.remove(chunk);
    const growth = chunk.bytes - (staysPut ? before.bytes : 0);
    for (const queue of this.#queuesOf(chunk, classes)) {
      if (!staysPut) queue.chunks.splice(bySerial.left(queue.chunks, chunk.serial), 0, chunk);
      queue.bytes += growth;
    }
    if (classes.length > 0) this.labelledBytes += growth;
    this.#counted.set(chunk, { bytes: chunk.bytes, classes });
  }

  remove(chunk: Chunk): void {
    const counted = this.#counted.get(chunk);
    if (!counted) return;
    for (const queue of this.#queuesOf(chunk, counted.classes)) {
      queue.chunks.splice(bySerial.left(queue.chunks, chunk.serial), 1);
      queue.bytes -= counted.bytes;
    }
    for (const label of counted.classes) {
      const devices = this.#labelled.get(label) as Map<string, Queue>;
      if (devices.get(chunk.device)?.chunks.length === 0) devices.delete(chunk.device);
      if (devices.size === 0) this.#labelled.delete(label);
    }
    if (counted.classes.length > 0) this.labelledBytes -= counted.bytes;
    this.#counted.delete(chunk);
  }

  /** The oldest unlabelled chunk, if it is too old or one too many. */
  expired({ unlabelledBytes, unlabelledMs }: RetentionLimits, nowMs: number): Chunk | undefined {
    const { bytes, chunks } = this.#unlabelled;
    return bytes > unlabelledBytes || chunks[0]?.atMs < nowMs - unlabelledMs ? chunks[0] : undefined;
  }

  /** While labelled chunks are too many: the oldest of the device that has the most of the class that has the most. */
  surplus({ labelledBytes }: RetentionLimits): Chunk | undefined {
    if (this.labelledBytes <= labelledBytes) return undefined;
    const devices = largest(this.#labelled, (queues) => sum(queues.values(), ({ bytes }) => bytes));
    const { chunks } = largest(devices, ({ bytes }) => bytes);
    // One that holds another class too may be all that there is of that.
    return chunks.find((chunk) => this.#counted.get(chunk)?.classes.length === 1) ?? chunks[0];
  }

  #queuesOf({ device }: Chunk, classes: string[]): Queue[] {
    if (classes.length === 0) return [this.#unlabelled];
    return classes.map((label) => {
      const devices = this.#labelled.get(label) ?? new Map<string, Queue>();
      const queue = devices.get(device) ?? { bytes: 0, chunks: [] };
      this.#labelled.set(label, devices.set(device, queue));
      return queue;
    });
  }
}

/** Ties go by name. */
function largest<Value>(byName: Map<string, Value>, sizeOf: (value: Value) => number): Value {
  const inOrder = [...byName.keys()].sort().map((name) => byName.get(name) as Value);
  return greatest(inOrder, (value: Value) => sizeOf(value)) as Value;
}
