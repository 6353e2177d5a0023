import { check, readBin, readList, toBin } from './fields.ts';
import { WAIT_MAX_MS, type Waits } from './states.ts';

export const STATES_KIND = 5;

export function encodeStates(classifier: unknown[], { leaveMs, enterMs }: Waits): unknown[] {
  return [STATES_KIND, classifier, toBin(Uint32Array.from([...leaveMs, ...enterMs]))];
}

/** Gives the classifier within as it is. */
export function decodeStates(value: unknown, classCount: number): { classifier: unknown; waits: Waits } {
  const [, classifier, table] = readList(value, 'states', 3);
  const waitsMs = [...readBin(table, 'waits', Uint32Array, 2 * classCount)];
  check(
    waitsMs.every((ms) => ms <= WAIT_MAX_MS),
    'waits',
  );
  return { classifier, waits: { leaveMs: waitsMs.slice(0, classCount), enterMs: waitsMs.slice(classCount) } };
}

/** At most what the waits add to a model: the array, the kind, and the table with its header. */
export function bytesOfWaits(classCount: number): number {
  return 5 + 8 * classCount;
}
