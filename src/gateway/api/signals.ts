import type { Device } from '../../pipeline/ingest/devices.ts';
import type { Sampled } from '../../pipeline/ingest/observe.ts';
import type { Task } from '../../pipeline/task.ts';
import type { Placed } from '../../pipeline/ingest/timeline.ts';
import type { SignalReport } from '../../protocol/api.ts';

interface Piece {
  serial: number;
  fromMs: number;
  toMs: number;
  values: Float32Array[];
}

interface Tape {
  clock: number;
  pieces: Piece[];
  valueCount: number;
}

const TAPES_MAX = 16;
const TAPE_MAX = { ms: 120_000, pieces: 2000, values: 200_000 };
/** Faster signals are thinned to this, which is finer than a screen shows them. */
const VALUES_PER_SECOND_MAX = 100;
const CHANNELS_SHOWN_MAX = 12;

/**
 * The latest samples of a few devices. The first to send get a tape, so that a small fleet has its past at hand. Any other
 * gets one when somebody looks at it, in place of the one that was looked at longest ago.
 */
export class Signals {
  readonly #task: Task;
  readonly #tapes = new Map<string, Tape>();
  #serial = 0;

  constructor(task: Task) {
    this.#task = task;
  }

  note({ device, placed }: Sampled): void {
    const { clock } = placed;
    const tape = this.#tapes.get(device.name) ?? (this.#tapes.size < TAPES_MAX ? this.#start(device) : undefined);
    const piece = tape && this.#pieceOf(placed);
    if (!tape || !piece) return;
    if (tape.clock !== clock) Object.assign(tape, { clock, pieces: [], valueCount: 0 });
    tape.pieces.push({ serial: ++this.#serial, ...piece });
    tape.valueCount += countValues(piece);
    const isOverfull = ({ pieces, valueCount }: Tape): boolean =>
      pieces.length > TAPE_MAX.pieces || valueCount > TAPE_MAX.values || piece.toMs - pieces[0].toMs > TAPE_MAX.ms;
    while (isOverfull(tape)) tape.valueCount -= countValues(tape.pieces.shift() as Piece);
  }

  read(device: Device, after: number): SignalReport {
    const tape = this.#tapes.get(device.name) ?? this.#start(device);
    this.#tapes.delete(device.name);
    this.#tapes.set(device.name, tape);
    const { bank, names } = this.#task.plan.space;
    const sinceMs = tape.pieces[0]?.fromMs ?? Infinity;
    const finite = (value: number): number | null => (Number.isFinite(value) ? value : null);
    return {
      clock: tape.clock,
      channels: (bank?.spec.channels.map(({ name }) => name) ?? names).slice(0, CHANNELS_SHOWN_MAX),
      cursor: this.#serial,
      pieces: tape.pieces
        // A cursor from before a restart may be ahead of this one.
        .filter(({ serial }) => serial > after || after > this.#serial)
        .map(({ fromMs, toMs, values }) => ({
          fromMs,
          toMs,
          values: values.map((channel) => Array.from(channel, (value) => finite(Number(value.toPrecision(5))))),
        })),
      labels: device.labels.spans
        .filter(({ toMs }) => toMs > sinceMs)
        .map(({ label, fromMs, toMs }) => ({ label, fromMs: finite(fromMs), toMs: finite(toMs) })),
    };
  }

  forget(name: string): void {
    this.#tapes.delete(name);
  }

  #start({ name, timeline }: Device): Tape {
    const [stalest] = this.#tapes.keys();
    if (this.#tapes.size >= TAPES_MAX) this.#tapes.delete(stalest);
    const tape = { clock: timeline.clock, pieces: [], valueCount: 0 };
    this.#tapes.set(name, tape);
    return tape;
  }

  #pieceOf(placed: Placed): Omit<Piece, 'serial'> | undefined {
    if (placed.type === 'vector' && !this.#task.plan.space.bank) {
      const values = Array.from(placed.vector.values.subarray(0, CHANNELS_SHOWN_MAX), (value) =>
        Float32Array.of(value),
      );
      return { fromMs: placed.timeMs, toMs: placed.timeMs, values };
    }
    if (placed.type !== 'frame' || !Number.isFinite(placed.startMs)) return undefined;
    const { frame, startMs, periodMs } = placed;
    const lengthMs = frame.length * periodMs;
    const pairsMax = Math.ceil((Math.min(lengthMs, TAPE_MAX.ms) * VALUES_PER_SECOND_MAX) / 2000) || 1;
    const values = frame.channels
      .slice(0, CHANNELS_SHOWN_MAX)
      .map((samples) => extremesOf(samples ?? NOTHING, pairsMax));
    return { fromMs: startMs, toMs: startMs + lengthMs, values };
  }
}

const NOTHING = new Float32Array();

function countValues({ values }: Pick<Piece, 'values'>): number {
  return values.reduce((sum, { length }) => sum + length, 0);
}

/** The lowest and the highest sample of each stretch, so that a line through them fills what the signal would. */
function extremesOf(samples: Float32Array, pairCount: number): Float32Array {
  if (samples.length <= 2 * pairCount) return samples;
  const extremes = new Float32Array(2 * pairCount).map((_, at) => (at % 2 === 0 ? Infinity : -Infinity));
  samples.forEach((value, at) => {
    const pair = 2 * Math.floor((at * pairCount) / samples.length);
    if (value < extremes[pair]) extremes[pair] = value;
    if (value > extremes[pair + 1]) extremes[pair + 1] = value;
  });
  return extremes;
}
