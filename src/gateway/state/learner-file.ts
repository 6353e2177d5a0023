// The full learner as `whittle train` saves it, for a gateway to go on from.
import { readFile } from 'node:fs/promises';
import crc32 from 'crc-32';
import { Packr } from 'msgpackr/index-no-eval';
import { upToDate } from '../../learn/create.ts';
import type { LearnerSnapshot } from '../../learn/learner.ts';
import { unreadable } from '../../recordings/errors.ts';
import type { SignalSpec } from '../../signal/spec.ts';

export interface SavedLearner {
  /** Null when it learned from ready-made vectors. */
  signal: SignalSpec | null;
  learner: LearnerSnapshot;
}

/** A file is these letters, the format as one byte, the CRC-32 of the rest (little-endian), and then MessagePack. */
const MAGIC = 'WHITTLE-LEARNER';
const FORMAT = 1;
const HEADER_BYTES = MAGIC.length + 5;

const packr = new Packr({ useRecords: false, moreTypes: true, variableMapSize: true, int64AsType: 'number' });

export function encodeLearner(saved: SavedLearner): Uint8Array {
  const body = packr.pack(saved);
  const header = Buffer.alloc(HEADER_BYTES, MAGIC);
  header.writeInt32LE(crc32.buf(body), header.writeUInt8(FORMAT, MAGIC.length));
  return Buffer.concat([header, body]);
}

export async function readLearnerFile(path: string): Promise<SavedLearner> {
  const bytes = await readFile(path).catch((error) => Promise.reject(unreadable(path, error)));
  if (bytes.length < HEADER_BYTES || bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) {
    throw new Error(`${path}: this is not a saved learner. Make one with whittle train --save-learner`);
  }
  if (bytes[MAGIC.length] !== FORMAT) throw new Error(`${path}: format ${bytes[MAGIC.length]} needs a newer Whittle`);
  const body = bytes.subarray(HEADER_BYTES);
  if (bytes.readInt32LE(MAGIC.length + 1) !== crc32.buf(body)) {
    throw new Error(`${path}: it is damaged or cut short. Copy it again`);
  }
  const { signal, learner }: SavedLearner = packr.unpack(body);
  return { signal, learner: upToDate(learner) };
}
