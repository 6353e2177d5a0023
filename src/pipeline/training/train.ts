// Training's stages: it learns examples, and corrects those that a later span contradicts.
import type { Example } from '../../learn/learner.ts';
import type { Revision } from '../../learn/revision.ts';
import type { Unlabelled } from '../../store/blocks.ts';
import type { Attributed, LabelledSpan } from '../ingest/join.ts';
import { labelCovering, SLACK_MS } from '../ingest/labels.ts';
import { isPartial, profileOf } from '../plan.ts';
import type { Trainer } from './trainer.ts';
/** An example that has lost its label, and waits for another. */
export interface Withdrawn extends Omit<Unlabelled, 'serial' | 'keptAtMs'> {
  type: 'withdrawn';
}

export function train(trainer: Trainer, { example, sender }: Attributed): void {
  const { plan, time } = trainer;
  const profile = profileOf(plan, sender);
  if (profile?.personal && sender?.personal) trainer.personalExamples.add(example.device, example, time);
  if (!isPartial(plan, example)) trainer.learn(example);
  else if (profile) {
    trainer.partialExamples.add(profile.name, example, time);
    trainer.noteOutsideChange();
  }
}

/** Examples that a span contradicts take its label. Gives those that no one label covers any more. */
export function correct(trainer: Trainer, { device, book, label, fromMs, toMs }: LabelledSpan): Withdrawn[] {
  const { clock } = book;
  const isContradicted = (example: Example): boolean =>
    example.clock === clock &&
    example.device === device &&
    example.label !== label &&
    example.firstMs + SLACK_MS < toMs &&
    example.lastMs + SLACK_MS >= fromMs;
  const relabel = ({ firstMs, lastMs }: Example): string | null => labelCovering(book, firstMs, lastMs) ?? null;
  reviseBuffers(trainer, (example) => (isContradicted(example) ? relabel(example) : example.label), device);
  return trainer
    .correct(isContradicted, relabel)
    .map(({ firstMs, lastMs, values }) => ({ type: 'withdrawn', device, clock, firstMs, lastMs, values }));
}

/** An operator's edit. Gives how many remembered examples it changed. */
export function editExamples(trainer: Trainer, revise: Revision): number {
  reviseBuffers(trainer, revise);
  return trainer.edit(revise);
}

/** Naming a device spares the others' personal examples. */
function reviseBuffers(trainer: Trainer, revise: Revision, device?: string): void {
  const { personalExamples, partialExamples, time } = trainer;
  for (const owner of device ? [device] : personalExamples.all().map((buffer) => buffer.owner)) {
    personalExamples.revise(owner, revise, time.position);
  }
  for (const { owner } of partialExamples.all()) {
    if (partialExamples.revise(owner, revise, time.position)) trainer.noteOutsideChange();
  }
}
