// Keeps one device from filling a class of the reservoir, however much it sends.
import type { Example } from './learner.ts';
import { below, type Random } from './random.ts';

/** A device may hold this many even shares of a full class, and at most this much of it. */
const SHARES_MAX = 2;
const FRACTION_MAX = 2 / 3;

/** How many examples each device holds. Derived, and only for full classes, which change through `replaceFairly` or are replaced. */
const counted = new WeakMap<readonly Example[], Map<string, number>>();

/**
 * Puts a new example into a full class. `drawn` is the slot that an even sample would give it, or one past the end for none.
 * A device that has its share replaces only its own examples, and one that has more yields to any other at once.
 */
export function replaceFairly(examples: Example[], example: Example, drawn: number, random: Random): void {
  const counts = counted.get(examples) ?? countByDevice(examples);
  counted.set(examples, counts);
  const own = counts.get(example.device) ?? 0;
  const deviceCount = counts.size + (own === 0 ? 1 : 0);
  const limit = deviceCount === 1 ? Infinity : examples.length * Math.min(FRACTION_MAX, SHARES_MAX / deviceCount);

  let slot = drawn;
  if (own >= limit) {
    if (drawn < examples.length) slot = slotOf(examples, example.device, drawn);
  } else {
    const overLimit = findOverLimit(counts, Math.ceil(limit));
    if (overLimit !== undefined) slot = slotOf(examples, overLimit, below(random, examples.length));
  }
  if (slot >= examples.length) return;
  count(counts, examples[slot].device, -1);
  count(counts, example.device, 1);
  examples[slot] = example;
}

function countByDevice(examples: readonly Example[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { device } of examples) count(counts, device, 1);
  return counts;
}

/** The device that is furthest over the limit. Ties go by name, since the order of the map does not survive a restart. */
function findOverLimit(counts: Map<string, number>, limit: number): string | undefined {
  let overLimit: string | undefined;
  let most = limit;
  counts.forEach((held, device) => {
    if (held > most || (held === most && overLimit !== undefined && device < overLimit))
      [overLimit, most] = [device, held];
  });
  return overLimit;
}

/** The device's first slot from `start` on, going round. */
function slotOf(examples: readonly Example[], device: string, start: number): number {
  let slot = start;
  while (examples[slot].device !== device) slot = (slot + 1) % examples.length;
  return slot;
}

function count(counts: Map<string, number>, device: string, change: number): void {
  const held = (counts.get(device) ?? 0) + change;
  if (held > 0) counts.set(device, held);
  else counts.delete(device);
}
