import { Duplex } from 'node:stream';
import { IN_FLIGHT_MAX } from '../broker-terms.ts';
import type { BrokerLimits } from './limits.ts';
import { PacketSizes } from './packet-sizes.ts';
import { ClientPatience } from './patience.ts';
import { SendQuota } from './send-quota.ts';

/**
 * Stands between a connection and aedes. Inwards it lets no packet through that is too large. Outwards it takes every
 * write at once, since aedes would make a publisher wait for its slowest subscriber, and cuts off one that stalls.
 */
export class SocketLimiter extends Duplex {
  readonly patience = new ClientPatience();
  readonly #socket: Duplex;
  readonly #limits: BrokerLimits;
  readonly #onCut: (cause: 'size' | 'stalled') => void;
  #unsent: Buffer[] = [];
  #quota: SendQuota | undefined;
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(socket: Duplex, limits: BrokerLimits, onCut: (cause: 'size' | 'stalled') => void) {
    super();
    this.#socket = socket;
    this.#limits = limits;
    this.#onCut = onCut;

    const sizes = new PacketSizes(limits);
    socket.on('data', (chunk: Buffer) => {
      this.patience.noteArrival();
      const passed = sizes.filter(chunk);
      if (!passed) return this.#cut('size');
      for (const bytes of passed) if (!this.push(bytes)) socket.pause();
    });
    // However the socket ends, what it delivered before is still read.
    socket.on('error', () => {}).once('end', () => socket.end());
    socket.once('close', () => this.push(null));
    socket.on('drain', () => this.#stopTimer());
  }

  limitInFlight(receiveMaximum = IN_FLIGHT_MAX): void {
    if (receiveMaximum < IN_FLIGHT_MAX) this.#quota = new SendQuota(receiveMaximum);
  }

  /** The client has finished with a message of QoS 1 or 2. */
  acknowledge(): void {
    this.#quota?.acknowledge();
    if (this.#quota?.heldBytes) this.write('');
  }

  /** Aedes reads once and expects all that has come, but from Node 26 on a stream gives one chunk at a time. */
  override read(size?: number | null): Buffer | null {
    const first = super.read(size ?? undefined);
    if (typeof size === 'number' || first === null || this.readableLength === 0) return first;
    const chunks = [first];
    while (this.readableLength > 0) chunks.push(super.read());
    return Buffer.concat(chunks);
  }

  override _read(): void {
    this.#socket.resume();
  }

  /** Aedes writes each packet in pieces. All that it writes in one turn of the event loop goes out in one system call. */
  override write(piece: Buffer | string): boolean {
    if (this.#unsent.push(typeof piece === 'string' ? Buffer.from(piece) : piece) === 1)
      setImmediate(() => this.#flush());
    return true;
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#flush();
    this.#stopTimer();
    this.#socket.destroy();
    done(error);
  }

  #flush(): void {
    const [socket, pieces] = [this.#socket, this.#unsent];
    this.#unsent = [];
    if (pieces.length === 0 || !socket.writable) return;
    const packets = Buffer.concat(pieces);
    const isBehind = !socket.write(
      this.#quota ? Buffer.concat(this.#quota.pass(packets)) : packets,
      this.#noteProgress,
    );
    if (socket.writableLength + (this.#quota?.heldBytes ?? 0) > this.#limits.unsentBytes) this.#cut('stalled');
    else if (isBehind) this.#stallTimer ??= setTimeout(() => this.#cut('stalled'), this.#limits.stallMs);
  }

  readonly #noteProgress = (): void => void this.#stallTimer?.refresh();

  #stopTimer(): void {
    clearTimeout(this.#stallTimer);
    this.#stallTimer = undefined;
  }

  #cut(cause: 'size' | 'stalled'): void {
    if (!this.destroyed) this.#onCut(cause);
    this.destroy();
  }
}
