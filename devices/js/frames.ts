import type { Encoding } from '../../src/protocol/encoding.ts';
import type { FrameMessage, Numbers } from '../../src/protocol/messages.ts';
import type { Sensor } from './settings.ts';

export interface Framer {
  add(row: Float32Array, timeMs: number): void;
  /** Sends the partial frame, if there is one. */
  flush(): void;
}

/** A slow channel. */
interface Track {
  index: number;
  periodMs: number;
  lastMs: number;
  /** Those of this frame. Undefined once they come too fast for the channel's rate: it then has a place in every sample. */
  readings: number[] | undefined;
}

/** Keeps a frame under the gateway's limit on payloads, even as JSON. */
const FRAME_VALUES_MAX = 16_384;
/** A frame that is still partial this long after it was due is sent as it is: the sensor has stopped. */
const OVERDUE_MS = 1000;

/**
 * Batches samples into frames. A frame has one time, and one rate for each channel, so a sample or a slow reading that is
 * off its grid opens the next.
 */
export function createFramer(
  { channels, rate, slow }: Sensor,
  { frameMs, encoding }: { frameMs: number; encoding: Encoding },
  send: (frame: FrameMessage) => void,
): Framer {
  const periodMs = 1000 / rate;
  const capacity = Math.min(Math.ceil((frameMs * rate) / 1000), Math.floor(FRAME_VALUES_MAX / channels.length));
  const columns = channels.map(() => new Float32Array(capacity));
  const tracks = slow.map(
    ({ index, rate }): Track => ({ index, periodMs: 1000 / rate, lastMs: -Infinity, readings: [] }),
  );
  let length = 0;
  let firstMs = 0;
  let overdue: ReturnType<typeof setTimeout> | undefined;

  function add(row: Float32Array, timeMs: number): void {
    const isOffGrid = (count: number, stepMs: number): boolean =>
      Math.abs(timeMs - firstMs - count * stepMs) > periodMs / 2;
    const read = tracks.filter(({ index }) => !Number.isNaN(row[index]));
    const strays = (track: Track): boolean =>
      !isEarly(track, timeMs) && isOffGrid(track.readings?.length ?? 0, track.periodMs);
    if (isOffGrid(length, periodMs) || read.some(strays)) flush();
    if (length === 0) {
      firstMs = timeMs;
      overdue = setTimeout(flush, frameMs + OVERDUE_MS);
    }
    for (let channel = 0; channel < row.length; channel++) columns[channel][length] = row[channel];
    for (const track of read) {
      if (isEarly(track, timeMs)) track.readings = undefined;
      track.readings?.push(row[track.index]);
      track.lastMs = timeMs;
    }
    if (++length === capacity) flush();
  }

  function flush(): void {
    if (length === 0) return;
    clearTimeout(overdue);
    const samples = channels.flatMap((name, at) => {
      const readings = tracks.find(({ index }) => index === at)?.readings;
      const values = readings ? Float32Array.from(readings) : columns[at].slice(0, length);
      return values.length > 0 ? [[name, toNumbers(values, encoding)]] : [];
    });
    for (const track of tracks) track.readings = [];
    length = 0;
    send({ t: firstMs, rate, channels: Object.fromEntries(samples) });
  }

  return { add, flush };
}

/** Opening a frame for each such reading would flood the broker. */
function isEarly({ lastMs, periodMs }: Track, timeMs: number): boolean {
  return Math.abs(timeMs - lastMs) < periodMs / 2;
}

/** A `bin` where it can be. The gateway refuses NaN, so missing values go as nulls in an array. */
export function toNumbers(values: Float32Array, encoding: Encoding): Numbers {
  if (encoding === 'msgpack' && !values.includes(Number.NaN)) {
    return new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  }
  return Array.from(values, toNumber);
}

/** 0.1 for the float32 nearest to it, which would print as 0.10000000149011612. Nine digits hold any float32. */
export function toNumber(value: number): number | null {
  if (Number.isNaN(value)) return null;
  const short = Number(value.toPrecision(7));
  return Math.fround(short) === value ? short : Number(value.toPrecision(9));
}
