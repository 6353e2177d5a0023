// Reads the size of each MQTT packet from its first bytes, so that one that is too large is never held.
import { randomBytes } from 'node:crypto';
import { PAYLOAD_BYTES_MAX } from '../../../protocol/messages.ts';
import type { BrokerLimits } from './limits.ts';

/**
 * Takes the place of a payload that was discarded. It is never relayed, so no client can know it. In MQTT 5 its first
 * byte says that there are no properties, and the rest is the payload.
 */
export const DISCARDED: Buffer = Buffer.concat([Buffer.alloc(1), randomBytes(16)]);
const DISCARDED_IN_MQTT_5 = DISCARDED.subarray(1);

export function wasDiscarded(payload: Buffer): boolean {
  return payload.length <= DISCARDED.length && (DISCARDED.equals(payload) || DISCARDED_IN_MQTT_5.equals(payload));
}

const CONNECT = 1;
export const PUBLISH = 3;
export const QOS_BITS = 0b0110;
/** In CONNECT, the protocol's level follows "MQTT" and its length. */
const LEVEL_AT = 6;
const NOTHING: Buffer = Buffer.alloc(0);

interface Header {
  /** Of the type and the length. */
  bytes: number;
  /** Of what follows them. */
  length: number;
}

export class PacketSizes {
  readonly #limits: Pick<BrokerLimits, 'connectBytes' | 'controlBytes'>;
  /** The start of a packet that cannot be passed or refused yet. */
  #held = NOTHING;
  /** Bytes of the current packet that are still to come. */
  #left = 0;
  /** What goes on in place of the current packet, while that is being discarded. */
  #standIn: Buffer | undefined;
  #isFirst = true;
  /** In MQTT 5 a PUBLISH has properties before its payload, of at least the one byte that gives their length. */
  #propertyBytes = 0;

  constructor(limits: Pick<BrokerLimits, 'connectBytes' | 'controlBytes'>) {
    this.#limits = limits;
  }

  /** The bytes to pass on, or undefined when the connection has to end. */
  filter(chunk: Buffer): Buffer[] | undefined {
    const bytes = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    const passed: Buffer[] = [];
    let [from, at] = [0, 0];
    while (at < bytes.length) {
      if (this.#left === 0) {
        const verdict = this.#begin(bytes, at);
        if (verdict === 'refused') return undefined;
        if (verdict === 'incomplete') break;
        if (this.#standIn) passed.push(bytes.subarray(from, at));
      }
      const taken = Math.min(this.#left, bytes.length - at);
      this.#left -= taken;
      at += taken;
      if (!this.#standIn) continue;
      from = at;
      if (this.#left > 0) continue;
      passed.push(this.#standIn);
      this.#standIn = undefined;
    }
    this.#held = at < bytes.length ? Buffer.from(bytes.subarray(at)) : NOTHING;
    return [...passed, bytes.subarray(from, at)].filter(({ length }) => length > 0);
  }

  #begin(bytes: Buffer, at: number): 'begun' | 'incomplete' | 'refused' {
    const type = bytes[at] >> 4;
    if (this.#isFirst !== (type === CONNECT)) return 'refused';
    const header = readHeader(bytes, at);
    if (!header) return bytes.length - at > 4 ? 'refused' : 'incomplete';
    if (type !== PUBLISH) {
      if (header.length > (this.#isFirst ? this.#limits.connectBytes : this.#limits.controlBytes)) return 'refused';
      if (this.#isFirst && header.length > LEVEL_AT) {
        if (bytes.length <= at + header.bytes + LEVEL_AT) return 'incomplete';
        this.#propertyBytes = Number(bytes[at + header.bytes + LEVEL_AT] === 5);
      }
    } else if (header.length > PAYLOAD_BYTES_MAX) {
      const start = at + header.bytes;
      if (bytes.length < start + 2) return 'incomplete';
      const topicAndId = 2 + bytes.readUInt16BE(start) + (bytes[at] & QOS_BITS ? 2 : 0);
      if (bytes.length < start + topicAndId) return 'incomplete';
      if (header.length - topicAndId - this.#propertyBytes > PAYLOAD_BYTES_MAX) {
        const head = Buffer.from([bytes[at], ...encodeLength(topicAndId + DISCARDED.length)]);
        this.#standIn = Buffer.concat([head, bytes.subarray(start, start + topicAndId), DISCARDED]);
      }
    }
    this.#isFirst = false;
    this.#left = header.bytes + header.length;
    return 'begun';
  }
}

/** The length is one to four bytes of seven bits each, lowest first. */
export function readHeader(bytes: Buffer, at: number): Header | undefined {
  let length = 0;
  for (let digit = 0; digit < 4 && at + 1 + digit < bytes.length; digit++) {
    const byte = bytes[at + 1 + digit];
    length += (byte & 0x7f) << (7 * digit);
    if (byte < 0x80) return { bytes: digit + 2, length };
  }
  return undefined;
}

function encodeLength(length: number): number[] {
  return length < 0x80 ? [length] : [(length & 0x7f) | 0x80, ...encodeLength(length >> 7)];
}
