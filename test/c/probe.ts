// Calls the C runtime on the host, under the sanitizers, or on an emulated chip. The other end is devices/c/test/probe.c.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { make, runOrThrow } from '../support/c.ts';

export const EMULATED_CHIPS = ['m0', 'm4', 'rv32', 'avr'] as const;
export const CHIPS = ['host', ...EMULATED_CHIPS] as const;
export type Chip = (typeof CHIPS)[number];

/** Room for a whole feature bank. */
export const WIDE_LIMITS = '-DWHITTLE_FEATURES_MAX=8192 -DWHITTLE_RANK_MAX=255';
export const AVR_LIMITS = '-DWHITTLE_FEATURES_MAX=400 -DWHITTLE_RANK_MAX=255';
export const MIXTURE_LIMITS = '-DWHITTLE_MIXTURES=1';
export const EVENT_LIMITS = '-DWHITTLE_EVENTS=1';
export const REJECT_LIMITS = '-DWHITTLE_REJECT=1';
export const INTEGER_LIMITS = '-DWHITTLE_INTEGER=1';

const QEMU = '-display none -monitor none -serial none -nic none -semihosting';
/** Each chip's compiler, and the command that runs an image. `run-avr` is built beside the image. */
const TOOLS = {
  m0: [
    'arm-none-eabi-gcc',
    `qemu-system-arm -M microbit -global nrf51-soc.sram-size=0x100000 ${QEMU} -icount shift=3 -kernel`,
  ],
  m4: ['arm-none-eabi-gcc', `qemu-system-arm -M mps2-an386 ${QEMU} -icount shift=3 -kernel`],
  rv32: [
    'riscv64-unknown-elf-gcc',
    `qemu-system-riscv32 -M virt -cpu rv32,a=off,f=off,d=off -bios none ${QEMU} -icount shift=0 -kernel`,
  ],
  avr: ['avr-gcc', './run-avr'],
};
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
  'scale',
];

export interface Reply<T> {
  value: T;
  instructions: number;
  stackBytes: number;
  /** In instructions. */
  longestPush: number;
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

function withMissing(rows: number[][]): Int16Array {
  const missing = (row: number[]) => row.reduce((bits, count, at) => bits | (Number(Number.isNaN(count)) << at), 0);
  return Int16Array.from(rows.flatMap((row) => [missing(row), ...row]));
}

const asFloats = ({ buffer }: Uint32Array) => new Float32Array(buffer);

export const ask = {
  /** Names, or a count for the task's own order. A `windowMax` of 0 means vectors. Replies whether it was accepted. */
  sensor(values: string[] | number, windowMax = 0, { floatsShort = 0 } = {}) {
    const [count, names] = typeof values === 'number' ? [values, []] : [values.length, values];
    const text = Buffer.from(names.map((name) => `${name}\0`).join(''));
    return request('sensor', ([status]) => status === 0, Uint32Array.of(count, windowMax, floatsShort), text);
  },
  /** Opens the model and swaps to it. Replies with the status's name. */
  model: (bytes: Uint8Array) => request('model', (words) => String.fromCharCode(...words), bytes),
  push: (rows: ArrayLike<number>) => request('push', asDecisions, Float32Array.from(rows)),
  pushCounts: (rows: number[][]) => request('pushCounts', asDecisions, withMissing(rows)),
  scale: (scales: number[]) => request('scale', asNumbers, Float32Array.from(scales)),
  /** Replies with the event of the last reset or swap, and those of these rows. */
  detect: (rows: Float32Array) => request('detect', asEvents, rows),
  reset: () => request('reset', asNumbers),
  needs: () => request('needs', asNumbers),
  features: (channels: Float32Array[]) => request('features', asFloats, ...channels),
  /** These two are for an integer build. */
  detectInCounts: (rows: number[][]) => request('detect', asEvents, withMissing(rows)),
  featuresOfCounts: (channels: Int16Array[], scales: number[]) =>
    request('features', asFloats, Float32Array.from(scales), ...channels),
  classify: (features: Float32Array) => request('classify', (words) => asDecisions(words)[0], features),
  sizes: () => request('sizes', ([stateBytes, windowBytes, lag]) => ({ stateBytes, windowBytes, lag })),
  spin: (turns: number) => request('spin', asNumbers, Uint32Array.of(turns)),
};

export type Probe = (requests: Request[]) => Promise<Reply<unknown>[]>;

/** Builds the probe into a new folder inside `parent`. Each call of the result is a fresh run of it. */
export async function buildProbe(parent: string, chip: Chip, limits = ''): Promise<Probe> {
  const cwd = mkdtempSync(join(parent, `${chip}-`));
  const image = await make(cwd, chip === 'host' ? 'probe' : `probe-${chip}.elf`, { LIMITS: limits });
  return async (requests) => {
    writeFileSync(join(cwd, 'requests'), Buffer.concat(requests.map(({ bytes }) => bytes)));
    const [program, ...args] = [...(chip === 'host' ? [] : TOOLS[chip][1].split(' ')), image];
    await runOrThrow(program, args, { cwd });
    const words = new Uint32Array(new Uint8Array(readFileSync(join(cwd, 'replies'))).buffer);
    let at = 0;
    return requests.map(({ decode }) => {
      const [instructions, stackBytes, longestPush, count] = words.subarray(at);
      at += 4 + count;
      return { instructions, stackBytes, longestPush, value: decode(words.slice(at - count, at)) };
    });
  };
}

export const compilerOf = (chip: Chip): string => TOOLS[chip][0];

export function programsFor(chip: Chip): string[] {
  if (chip === 'host') return ['make', 'cc'];
  const [compiler, command] = TOOLS[chip];
  return ['make', compiler, ...(chip === 'avr' ? ['cc', 'simavr'] : command.split(' ', 1))];
}
