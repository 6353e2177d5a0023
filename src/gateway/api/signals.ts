import type { Device } from '../../pipeline/ingest/devices.ts';
import type { History } from '../../pipeline/ingest/history/history.ts';
import type { Ingest } from '../../pipeline/ingest/ingest.ts';
import type { Sampled } from '../../pipeline/ingest/observe.ts';
import type { Placed } from '../../pipeline/ingest/timeline.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import type { SignalReport } from '../../protocol/api.ts';

interface Piece {
  serial: number;
  fromMs: number;
  toMs: number;
  values: Float32Array[];
}

interface SignalBuffer {
  clock: number;
  pieces: Piece[];
  valueCount: number;
}

const BUFFERS_MAX = 16;
const BUFFER_MAX = { ms: 120_000, pieces: 2000, values: 200_000 };
/** Faster signals are thinned to this, which is finer than a screen shows them. */
const VALUES_PER_SECOND_MAX = 100;
const EVENTS_SHOWN_MAX = 128;
const CHANNELS_SHOWN_MAX = 12;

/**
 * The latest samples of a few devices. The first to send get a buffer, so that a small fleet has its past at hand. Any other
 * gets one when somebody looks at it, in place of the one that was looked at longest ago.
 */
export class Signals {
  readonly #plan: TaskPlan;
  readonly #history: History;
  readonly #buffers = new Map<string, SignalBuffer>();
  #serial = 0;

  constructor({ history, plan }: Ingest) {
    this.#plan = plan;
    this.#history = history;
  }

  note({ device, placed }: Sampled): void {
    const { clock } = placed;
    const buffer =
      this.#buffers.get(device.name) ?? (this.#buffers.size < BUFFERS_MAX ? this.#start(device) : undefined);
    const piece = buffer && this.#pieceOf(placed);
    if (!buffer || !piece) return;
    if (buffer.clock !== clock) Object.assign(buffer, { clock, pieces: [], valueCount: 0 });
    buffer.pieces.push({ serial: ++this.#serial, ...piece });
    buffer.valueCount += countValues(piece);
    const isOverfull = ({ pieces, valueCount }: SignalBuffer): boolean =>
      pieces.length > BUFFER_MAX.pieces ||
      valueCount > BUFFER_MAX.values ||
      piece.toMs - pieces[0].toMs > BUFFER_MAX.ms;
    while (isOverfull(buffer)) buffer.valueCount -= countValues(buffer.pieces.shift() as Piece);
  }

  read(device: Device, after: number): SignalReport {
    const buffer = this.#buffers.get(device.name) ?? this.#start(device);
    this.#buffers.delete(device.name);
    this.#buffers.set(device.name, buffer);
    const { bank, names } = this.#plan.space;
    const sinceMs = buffer.pieces[0]?.fromMs ?? Infinity;
    const finite = (value: number): number | null => (Number.isFinite(value) ? value : null);
    return {
      clock: buffer.clock,
      endMs: device.timeline.endMs,
      channels: (bank?.spec.channels.map(({ name }) => name) ?? names).slice(0, CHANNELS_SHOWN_MAX),
      cursor: this.#serial,
      pieces: buffer.pieces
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
      events: this.#history
        .entriesOf(device.name, EVENTS_SHOWN_MAX)
        .flatMap((each) =>
          each.kind === 'event' && each.end > sinceMs ? { label: each.label, fromMs: each.t, toMs: each.end } : [],
        ),
    };
  }

  forget(name: string): void {
    this.#buffers.delete(name);
  }

  #start({ name, timeline }: Device): SignalBuffer {
    const [stalest] = this.#buffers.keys();
    if (this.#buffers.size >= BUFFERS_MAX) this.#buffers.delete(stalest);
    const buffer = { clock: timeline.clock, pieces: [], valueCount: 0 };
    this.#buffers.set(name, buffer);
    return buffer;
  }

  #pieceOf(placed: Placed): Omit<Piece, 'serial'> | undefined {
    if (placed.type === 'vector' && !this.#plan.space.bank) {
      const values = Array.from(placed.vector.values.subarray(0, CHANNELS_SHOWN_MAX), (value) =>
        Float32Array.of(value),
      );
      return { fromMs: placed.timeMs, toMs: placed.timeMs, values };
    }
    if (placed.type !== 'frame' || !Number.isFinite(placed.startMs)) return undefined;
    const { frame, startMs, periodMs } = placed;
    const lengthMs = frame.length * periodMs;
    const pairsMax = Math.ceil((Math.min(lengthMs, BUFFER_MAX.ms) * VALUES_PER_SECOND_MAX) / 2000) || 1;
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
