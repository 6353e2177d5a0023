// Calls the C runtime on the host, under the sanitizers, or on an emulated chip. The other end is devices/c/test/probe.c.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSize } from '../../src/signal/spectrum.ts';
import { make, runOrThrow } from '../support/c.ts';

export const CHIPS = ['host', 'm0', 'm4'] as const;
export type Chip = (typeof CHIPS)[number];

/** Room for a whole feature bank. */
export const WIDE_LIMITS = '-DWHITTLE_FEATURES_MAX=8192 -DWHITTLE_RANK_MAX=255';
export const MIXTURE_LIMITS = '-DWHITTLE_MIXTURES=1';
export const EVENT_LIMITS = '-DWHITTLE_EVENTS=1';
export const REJECT_LIMITS = '-DWHITTLE_REJECT=1';

const BOARDS = { m0: ['-M', 'microbit', '-global', 'nrf51-soc.sram-size=0x100000'], m4: ['-M', 'mps2-an386'] };
const EMULATION = '-display none -monitor none -serial none -nic none -semihosting -icount shift=3'.split(' ');
const KINDS = [
  'sensor',
  'model',
  'push',
  'pushCounts',
  'reset',
  'needs',
  'features',
  'classify',
  'sizes',
  'spin',
  'detect',
];

export interface Reply<T> {
  value: T;
  instructions: number;
  stackBytes: number;
}

export interface Request<T = unknown> {
  bytes: Buffer;
  decode(words: Uint32Array): T;
}

function request<T>(kind: string, decode: (words: Uint32Array) => T, ...parts: ArrayBufferView[]): Request<T> {
  const view = ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength);
  const payload = Buffer.concat(parts.map(view));
  return { bytes: Buffer.concat([view(Uint32Array.of(KINDS.indexOf(kind), payload.length)), payload]), decode };
}

const asNumbers = (words: Uint32Array) => [...words];
const asDecisions = (words: Uint32Array) =>
  Array.from({ length: words.length / 2 }, (_, at) => ({
    classIndex: words[2 * at],
    confidence: (words[2 * at + 1] & 0xffff) / 255,
    ...(words[2 * at + 1] > 0xffff && { anomaly: (words[2 * at + 1] >>> 16) / 256 }),
  }));

function asEvents(words: Uint32Array) {
  const events = [];
  for (let at = 0; at < words.length; ) {
    const [pushed, beganMsAgo, endedMsAgo, level, count, size] = words.subarray(at, at + 6);
    const label = Buffer.from([...words.subarray(at + 6, at + 6 + size)]).toString();
    events.push({ pushed, beganMsAgo, endedMsAgo, label, confidence: level / 255, count });
    at += 6 + size;
  }
  return events;
}

export const ask = {
  /** Names, or a count for the task's own order. A `windowMax` of 0 means vectors. Replies whether it was accepted. */
  sensor(values: string[] | number, windowMax = 0, { floatsShort = 0 } = {}) {
    const [count, names] = typeof values === 'number' ? [values, []] : [values.length, values];
    const floats = windowMax && count * windowMax + transformSize(windowMax) - floatsShort;
    const text = Buffer.from(names.map((name) => `${name}\0`).join(''));
    return request('sensor', ([status]) => status === 0, Uint32Array.of(count, windowMax, floats), text);
  },
  /** Opens the model and swaps to it. Replies with the status's name. */
  model: (bytes: Uint8Array) => request('model', (words) => String.fromCharCode(...words), bytes),
  push: (rows: ArrayLike<number>) => request('push', asDecisions, Float32Array.from(rows)),
  pushCounts(rows: number[][]) {
    const missing = (row: number[]) => row.reduce((bits, count, at) => bits | (Number(Number.isNaN(count)) << at), 0);
    return request('pushCounts', asDecisions, Int16Array.from(rows.flatMap((row) => [missing(row), ...row])));
  },
  /** Replies with the event of the last reset or swap, and those of these rows. */
  detect: (rows: Float32Array) => request('detect', asEvents, rows),
  reset: () => request('reset', asNumbers),
  needs: () => request('needs', asNumbers),
  features: (channels: Float32Array[]) => request('features', ({ buffer }) => new Float32Array(buffer), ...channels),
  classify: (features: Float32Array) => request('classify', (words) => asDecisions(words)[0], features),
  sizes: () => request('sizes', asNumbers),
  spin: (turns: number) => request('spin', asNumbers, Uint32Array.of(turns)),
};

export type Probe = (requests: Request[]) => Promise<Reply<unknown>[]>;

/** Builds the probe into a new folder inside `parent`. Each call of the result is a fresh run of it. */
export async function buildProbe(parent: string, chip: Chip, limits = ''): Promise<Probe> {
  const cwd = mkdtempSync(join(parent, `${chip}-`));
  const image = await make(cwd, chip === 'host' ? 'probe' : `probe-${chip}.elf`, { LIMITS: limits });
  return async (requests) => {
    writeFileSync(join(cwd, 'requests'), Buffer.concat(requests.map(({ bytes }) => bytes)));
    if (chip === 'host') await runOrThrow(image, [], { cwd });
    else await runOrThrow('qemu-system-arm', [...BOARDS[chip], ...EMULATION, '-kernel', image], { cwd });
    const words = new Uint32Array(new Uint8Array(readFileSync(join(cwd, 'replies'))).buffer);
    let at = 0;
    return requests.map(({ decode }) => {
      const [instructions, stackBytes, count] = words.subarray(at);
      at += 3 + count;
      return { instructions, stackBytes, value: decode(words.slice(at - count, at)) };
    });
  };
}

export function programsFor(chip: Chip): string[] {
  return chip === 'host' ? ['make', 'cc'] : ['make', 'arm-none-eabi-gcc', 'qemu-system-arm'];
}
