import { crc32 } from '../../store/crc.ts';

/**
 * Fingerprints of a device's recent messages, oldest first. Comparing bytes rather than numbers lets a device count from
 * 0 again. It grows with the device's rate, since a fast sender has more to send again after a lost connection.
 */
export type Recent = Page[];

/** The range of its `seq`s spares a search for all but stragglers and repeats. */
interface Page {
  lowest: number;
  highest: number;
  /** When its first message came. */
  atMs: number;
  prints: number[];
}

const PAGE_LENGTH = 128;
/** A full page, and the one that is being filled. */
const PAGES_MIN = 2;
/** MQTT allows 65,535 unacknowledged messages on a connection. */
const PAGES_MAX = 65_536 / PAGE_LENGTH + 1;
const REMEMBERED_MS = 120_000;

/** Remembers the message, and tells whether it was already known. */
export function isRepeat(recent: Recent, seq: number, payload: Uint8Array, nowMs: number): boolean {
  // 21 bits of the one and 32 of the other fill the mantissa of a double.
  const print = (seq % 2 ** 21) * 2 ** 32 + crc32(payload);
  for (const { lowest, highest, prints } of recent) {
    if (seq <= highest && seq >= lowest && prints.includes(print)) return true;
  }
  const page = recent.at(-1);
  if (page && page.prints.length < PAGE_LENGTH) {
    page.lowest = Math.min(page.lowest, seq);
    page.highest = Math.max(page.highest, seq);
    page.prints.push(print);
  } else {
    recent.push({ lowest: seq, highest: seq, atMs: nowMs, prints: [print] });
    if (recent.length > PAGES_MAX) recent.shift();
    // Counted from the page before, so that the first messages after an outage of the gateway make it forget nothing.
    forgetOld(recent, page?.atMs ?? nowMs);
  }
  return false;
}

/** Tells whether there was anything to forget. */
export function forgetOld(recent: Recent, nowMs: number): boolean {
  const { length } = recent;
  while (recent.length > PAGES_MIN && Math.abs(nowMs - recent[1].atMs) > REMEMBERED_MS) recent.shift();
  return recent.length < length;
}
