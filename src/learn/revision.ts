import type { Example } from './learner.ts';

/** The label that an example should have from now on, or null when it should go. */
export type Revision = (example: Example) => string | null;

/** The examples that stay, in order, under their new labels. */
export function revised(examples: readonly Example[], revise: Revision): Example[] {
  return inOrder(examples).flatMap((example) => {
    const label = revise(example);
    return label === null ? [] : { ...example, label };
  });
}

/** By id, with each window after its copies. */
export function inOrder(examples: readonly Example[]): Example[] {
  return examples.toSorted((a, b) => a.id - b.id || Number(!a.isCopy) - Number(!b.isCopy));
}
