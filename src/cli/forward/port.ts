// Where a board's bytes come from: a serial port, opened again whenever it comes back, or standard input.
import { readdir } from 'node:fs/promises';
import { addAbortSignal, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { SerialPort } from 'serialport';
import { printable } from '../../recordings/errors.ts';

/** One stretch of being plugged in. */
export interface Opening {
  chunks: AsyncIterable<Uint8Array>;
  /** Undefined on standard input. */
  write: ((frame: Uint8Array) => void) | undefined;
}

const REOPEN_MS = 250;
/** An Arduino keeps 64 bytes that it has yet to read. At this pace it may be busy for 30 ms and lose none. */
const WRITE_BYTES = 32;
const WRITE_PAUSE_MS = 15;
/** More frames than this are not queued: a board asks again for what it misses. */
const WRITES_QUEUED_MAX = 8;

export async function listPorts(): Promise<string[]> {
  const { SerialPort } = await import('serialport');
  const ports = await SerialPort.list().catch((error) => (error.code === 'ENOENT' ? undefined : Promise.reject(error)));
  // On Linux that needs udev, which a container lacks.
  if (!ports)
    return (await readdir('/dev')).filter((name) => /^tty(ACM|USB|AMA)/.test(name)).map((name) => `/dev/${name}`);
  // A PC has dozens of built-in ports with nothing behind them.
  return ports
    .toSorted((a, b) => Number(!a.vendorId) - Number(!b.vendorId))
    .map(({ path, manufacturer, vendorId, productId }) =>
      printable([path, manufacturer, vendorId && `USB ${vendorId}:${productId}`].filter(Boolean).join('  ')),
    );
}

export async function* standardInput(stop: AbortSignal): AsyncGenerator<Opening> {
  yield { chunks: chunksOf(process.stdin, stop), write: undefined };
}

/** Only the first failure to open is an error, since that may be a wrong name. */
export async function* portOpenings(path: string, baudRate: number, stop: AbortSignal): AsyncGenerator<Opening> {
  let port: SerialPort | undefined = await open(path, baudRate).catch(async (error) => {
    throw new Error(`cannot open ${path}: ${await whyUnopened(error)}`);
  });
  while (port) {
    try {
      yield { chunks: chunksOf(port, stop), write: pacedWriter(port) };
    } finally {
      if (port.isOpen)
        await promisify(port.close)
          .call(port)
          .catch(() => {});
    }
    port = undefined;
    while (!port && (await sleep(REOPEN_MS, true, { signal: stop }).catch(() => false))) {
      port = await open(path, baudRate).catch(() => undefined);
    }
  }
}

async function open(path: string, baudRate: number): Promise<SerialPort> {
  // It has a binary of its own, which nothing but a real port should need.
  const { SerialPort } = await import('serialport');
  const port = new SerialPort({ path, baudRate, autoOpen: false });
  await promisify(port.open).call(port);
  // A port that is unplugged closes, but does not end what reads it.
  return port.on('error', () => {}).once('close', () => port.push(null));
}

async function whyUnopened({ message }: Error): Promise<string> {
  if (/permission denied/i.test(message)) return 'permission denied. On Linux, join the group dialout and log in again';
  if (/lock|busy|access denied/i.test(message)) return 'another program has it. Close the serial monitor';
  if (!/no such file|not found/i.test(message)) return `${message}. To send a file, use "whittle forward - < FILE"`;
  const ports = await listPorts().catch(() => []);
  return `there is no such port. ${ports.length > 0 ? `These are there:\n${ports.join('\n')}` : 'Plug the board in'}`;
}

/** Ends, with no error, when the stream fails or the user stops. */
async function* chunksOf(stream: Readable, stop: AbortSignal): AsyncGenerator<Uint8Array> {
  try {
    yield* addAbortSignal(stop, stream);
  } catch (error) {
    if (!stop.aborted && stream === process.stdin) throw error;
  }
}

function pacedWriter(port: SerialPort): (frame: Uint8Array) => void {
  let written = Promise.resolve();
  let queued = 0;
  return (frame) => {
    if (queued === WRITES_QUEUED_MAX) return;
    queued++;
    written = written.then(async () => {
      for (let at = 0; at < frame.length && port.isOpen; at += WRITE_BYTES) {
        await new Promise((resolve) => port.write(frame.subarray(at, at + WRITE_BYTES), resolve));
        await sleep(WRITE_PAUSE_MS);
      }
      queued--;
    });
  };
}
