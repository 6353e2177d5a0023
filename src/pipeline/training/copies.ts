// Varied copies in a stream, which cannot know how many windows a class will have in the end.
import { computeBank } from '../../kernel/bank.ts';
import type { Example, Learner } from '../../learn/learner.ts';
import { createRandom, uniform } from '../../learn/random.ts';
import type { Bank } from '../../signal/bank.ts';
import { copiesEach, Varier } from '../../signal/copies.ts';
import type { TaskPlan } from '../plan.ts';

/** At these counts of a class, its earlier windows give up the copies that a class of that size would not have had. */
const TRIMMED_AT = [8, 16, 32, 64];

/** Teaches copies of an example that is the `count`th of its class. They depend on its id alone, so a replay repeats them. */
export function learnCopies(
  learner: Learner,
  plan: TaskPlan,
  example: Example,
  samples: Float32Array[],
  count: number,
): void {
  const bank = plan.space.bank as Bank;
  const { label, values, firstMs, lastMs, ...origin } = example;
  const random = createRandom(plan.seed, 'copies', origin.id);
  const varier = new Varier(bank.spec, () => uniform(random));
  const window = samples.map((channel) => channel.subarray(-bank.spec.window));
  const before = samples[0].length > bank.spec.window ? samples : undefined;
  for (let copy = 0; copy < copiesEach(count); copy++) {
    const { channels, earlierMs } = varier.vary(window, before);
    const times = { firstMs: firstMs - earlierMs, lastMs: lastMs - earlierMs };
    learner.learn(computeBank(bank, channels), label, { ...origin, ...times, isCopy: true });
  }
}

export function trimCopies(learner: Learner, label: string, count: number): void {
  if (!TRIMMED_AT.includes(count)) return;
  const kept = new Map<number, number>();
  learner.forget(({ id, isCopy, label: own }) => {
    if (!isCopy || own !== label) return false;
    kept.set(id, (kept.get(id) ?? 0) + 1);
    return (kept.get(id) as number) > copiesEach(count);
  });
}
