// Frames among lines of text on a stream of bytes, as specified in docs/serial.md.
import CRC32 from 'crc-32';

export const FRAME_KINDS = { message: 0x4d, alive: 0x41, greet: 0x47, welcome: 0x57, chunk: 0x43 } as const;
export type FrameKind = keyof typeof FRAME_KINDS;

export type Piece =
  /** A kind that this version does not know is undefined. */
  | { type: 'frame'; kind: FrameKind | undefined; content: Uint8Array }
  | { type: 'line'; text: string }
  /** A frame with a wrong checksum, or a line that is too long. */
  | { type: 'damaged' };

/** Of a line, or of a frame without its escapes. */
export const PIECE_BYTES_MAX = 131_072;

const [START, ESCAPE, LF, CR, XON, XOFF] = [0xc0, 0xc1, 0x0a, 0x0d, 0x11, 0x13];
const SPECIAL = new Set([START, ESCAPE, LF, CR, XON, XOFF]);
const ESCAPED_BIT = 0x20;
const CHECKSUM_BYTES = 4;
const KINDS_BY_CODE = new Map(Object.entries(FRAME_KINDS).map(([kind, code]) => [code as number, kind as FrameKind]));
const DAMAGED: Piece = { type: 'damaged' };
const utf8 = new TextDecoder();

export function encodeFrame(kind: FrameKind, content: Iterable<number> = []): Uint8Array {
  const body = [FRAME_KINDS[kind], ...content];
  const checksum = CRC32.buf(body);
  body.push(...[0, 8, 16, 24].map((shift) => (checksum >>> shift) & 0xff));
  return Uint8Array.from([
    START,
    ...body.flatMap((byte) => (SPECIAL.has(byte) ? [ESCAPE, byte ^ ESCAPED_BIT] : byte)),
    LF,
  ]);
}

/** The content of a `message` frame. */
export function readMessage(content: Uint8Array): { topic: string; payload: Uint8Array } {
  const end = content.indexOf(0);
  return { topic: utf8.decode(content.subarray(0, Math.max(0, end))), payload: content.subarray(end + 1) };
}

/** Takes a stream apart, wherever its chunks happen to end. A frame may interrupt a line, which then goes on. */
export class Splitter {
  #line: number[] = [];
  #frame: number[] | undefined;
  #isEscaped = false;

  *push(bytes: Uint8Array): Generator<Piece> {
    for (const byte of bytes) {
      if (byte === START) {
        if (this.#frame) yield DAMAGED;
        [this.#frame, this.#isEscaped] = [[], false];
      } else if (byte === LF || byte === CR) {
        yield* this.#frame ? this.#endFrame(this.#frame) : this.endLine();
      } else if (this.#frame && byte === ESCAPE) {
        this.#isEscaped = true;
      } else {
        const piece = this.#frame ?? this.#line;
        if (piece.length <= PIECE_BYTES_MAX) piece.push(this.#frame && this.#isEscaped ? byte ^ ESCAPED_BIT : byte);
        this.#isEscaped = false;
      }
    }
  }

  /** Also for the last line of a stream, which may have no end of its own. */
  *endLine(): Generator<Piece> {
    const line = this.#line;
    this.#line = [];
    if (line.length > PIECE_BYTES_MAX) yield DAMAGED;
    else if (line.length > 0) yield { type: 'line', text: utf8.decode(Uint8Array.from(line)) };
  }

  *#endFrame(frame: number[]): Generator<Piece> {
    this.#frame = undefined;
    const bytes = Uint8Array.from(frame);
    const size = bytes.length - CHECKSUM_BYTES;
    const isSound = size > 0 && new DataView(bytes.buffer).getInt32(size, true) === CRC32.buf(bytes.subarray(0, size));
    yield isSound ? { type: 'frame', kind: KINDS_BY_CODE.get(bytes[0]), content: bytes.subarray(1, size) } : DAMAGED;
  }
}
