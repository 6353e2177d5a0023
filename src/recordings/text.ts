// From the bytes of a file to its text, however it was compressed and encoded.
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import AutoDetectDecoderStream from 'autodetect-decoder-stream';
import { ENCODING_CURE } from './errors.ts';

type Bytes = AsyncIterable<Buffer>;

const PEEK_BYTES = 2;
/** The encoding is judged from this much. Judging costs about 0.4 ms a kilobyte once there is an accent. */
const SAMPLE_BYTES = 128 * 1024;
const LINE_LENGTH_MAX = 64 * 1024 * 1024;

/** Gzip and the encoding are told from the content, since names lie. Every line of the result ends in a plain \n. */
export async function* decodeText(stored: Bytes, warn?: (problem: string) => void): AsyncGenerator<string> {
  const [head, bytes] = await peek(stored);
  const isGzip = head[0] === 0x1f && head[1] === 0x8b;
  // An error in a pipeline reaches whoever reads its result.
  const plain = isGzip ? pipeline(bytes, createGunzip({ chunkSize: 64 * 1024 }), () => {}) : bytes;
  const decoder = new AutoDetectDecoderStream({ defaultEncoding: 'utf8', consumeSize: SAMPLE_BYTES });
  let afterReturn = false;
  for await (const decoded of pipeline(plain, decoder, () => {}) as AsyncIterable<string>) {
    const encoding = decoder._detectedEncoding;
    if (!/^(utf|windows-1252)/i.test(encoding))
      warn?.(`read as ${encoding}, so accents may be wrong. ${ENCODING_CURE}`);
    const text = afterReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    afterReturn = decoded.endsWith('\r');
    yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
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
