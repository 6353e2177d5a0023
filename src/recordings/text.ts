// From the bytes of a file to its text, however it was compressed and encoded.
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

type Bytes = AsyncIterable<Buffer>;

const PEEK_BYTES = 512;
const LINE_LENGTH_MAX = 64 * 1024 * 1024;

/** Gzip and the encoding are told from the content, since names lie. Every line of the result ends in a plain \n. */
export async function* decodeText(stored: Bytes): AsyncGenerator<string> {
  let [head, bytes] = await peek(stored);
  if (head[0] === 0x1f && head[1] === 0x8b) [head, bytes] = await peek(gunzip(bytes));
  const decode = createDecoder(head);
  let afterReturn = false;
  for await (const chunk of bytes) {
    const decoded = decode(chunk);
    const text = afterReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    afterReturn = decoded.endsWith('\r');
    yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
  yield decode();
}

/** Whole lines, as many at a time as a chunk of text holds. */
export async function* splitLines(chunks: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (rest.length > LINE_LENGTH_MAX) throw new Error('a line is longer than 64 MB. Save one row a line');
    if (lines.length > 0) yield lines;
  }
  if (rest !== '') yield [rest];
}

function gunzip(bytes: Bytes): Bytes {
  // An error reaches whoever reads the result.
  return pipeline(Readable.from(bytes), createGunzip({ chunkSize: 64 * 1024 }), () => {});
}

async function peek(bytes: Bytes): Promise<[head: Buffer, all: Bytes]> {
  const rest = bytes[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < PEEK_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): Bytes {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return [head, all()];
}

/**
 * Text that turns out not to be UTF-8 is Windows-1252, which is what Excel saves as plain "CSV". Charset detectors decide
 * from the first bytes, and so garble a recording whose first accented label comes after megabytes of digits.
 */
function createDecoder(head: Buffer): (chunk?: Buffer) => string {
  const wide = wideEncodingOf(head);
  let decoder = new TextDecoder(wide ?? 'utf-8', { fatal: wide === undefined });
  return (chunk) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      decoder = new TextDecoder('windows-1252');
      return decoder.decode(chunk, { stream: true });
    }
  };
}

/** Without a byte-order mark, UTF-16 shows in the zero byte of each of its first two letters. */
function wideEncodingOf([first, second, third, fourth]: Buffer): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0 && third > 0 && fourth === 0))
    return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0 && third === 0 && fourth > 0))
    return 'utf-16be';
  return undefined;
}
