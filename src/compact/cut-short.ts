import { groups } from 'd3-array';
import type { ClassSample } from '../learn/reservoir.ts';
import { inOrder } from '../learn/revision.ts';

const GROWTH_MIN = 0.1;

/** The classes that a device was in the middle of teaching when the example with this id came, and that have grown since. */
export function classesCutShort(classes: readonly ClassSample[], nextId = Infinity): string[] {
  const recorded = classes.map(({ examples }) => examples.filter(({ isCopy }) => !isCopy));
  const interrupted = groups(inOrder(recorded.flat()), ({ device }) => device).map(([, own]) => {
    const next = own.findIndex(({ id }) => id >= nextId);
    return next > 0 && own[next - 1].label === own[next].label ? own[next].label : undefined;
  });
  const hasGrown = (at: number): boolean => {
    const added = recorded[at].filter(({ id }) => id >= nextId).length;
    return added >= GROWTH_MIN * (recorded[at].length - added);
  };
  return classes.filter(({ label }, at) => interrupted.includes(label) && hasGrown(at)).map(({ label }) => label);
}
