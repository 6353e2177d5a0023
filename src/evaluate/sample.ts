import type { Example } from '../learn/learner.ts';
import { below, createRandom } from '../learn/random.ts';
import { inOrder } from '../learn/revision.ts';

/** Cross-validation needs its examples again for every fold, so it holds them: at most 128 MB of values. */
const VALUES_MAX = 2 ** 25;
const EXAMPLES_MAX = 200_000;

export interface Sample {
  /** In the order of their ids. */
  examples: Example[];
  /** How many there were, kept or not, without counting copies. */
  seen: number;
}

export function capacityFor(featureCount: number): number {
  return Math.min(EXAMPLES_MAX, Math.floor(VALUES_MAX / featureCount));
}

/** Vitter's algorithm R. Every example is as likely to stay, so classes keep their shares and accuracy its meaning. */
export async function sampleExamples(
  batches: AsyncIterable<Example[]> | Iterable<Example[]>,
  { capacity, seed, onBatch }: { capacity: number; seed: number; onBatch?: () => void },
): Promise<Sample> {
  const random = createRandom(seed, 'sample');
  const examples: Example[] = [];
  let [offered, seen] = [0, 0];
  for await (const batch of batches) {
    for (const example of batch) {
      if (!example.isCopy) seen++;
      const slot = ++offered <= capacity ? examples.length : below(random, offered);
      if (slot < capacity) examples[slot] = example;
    }
    onBatch?.();
  }
  return { examples: inOrder(examples), seen };
}
