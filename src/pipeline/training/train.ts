// Training's stages: it learns examples, and corrects those that a later span contradicts.
import { sum } from 'd3-array';
import type { Example } from '../../learn/learner.ts';
import type { Revision } from '../../learn/revision.ts';
import type { LabelOutcome } from '../../protocol/recordings.ts';
import type { Unlabelled } from '../../store/blocks.ts';
import type { Attributed } from '../ingest/join.ts';
import { labelCovering } from '../ingest/labels.ts';
import { overlaps, type Recorded } from '../ingest/recordings/relabel.ts';
import type { LabelledSpan } from '../ingest/spans.ts';
import { isPartial, profileOf } from '../plan.ts';
import type { Trainer } from './trainer.ts';
/** An example that has lost its label, and waits for another. */
export interface Withdrawn extends Omit<Unlabelled, 'serial' | 'keptAtMs'> {
  type: 'withdrawn';
}

export interface Corrected extends Required<LabelOutcome> {
  type: 'corrected';
}

export function train(trainer: Trainer, labelled: Attributed): void {
  const { example, sender } = labelled;
  const { plan, time } = trainer;
  const profile = profileOf(plan, sender);
  // A correction has relabelled the personal examples where they are.
  if (!labelled.isRecut) keepPersonal(trainer, labelled);
  if (!isPartial(plan, example)) trainer.learn(example, labelled);
  else if (profile) {
    trainer.partialExamples.add(profile.name, example, time);
    trainer.noteOutsideChange();
  }
}

/** Keeps the example for its device, if both the device and its profile have opted in. */
export function keepPersonal(
  { plan, time, personalExamples }: Trainer,
  { example, sender }: Pick<Attributed, 'example' | 'sender'>,
): void {
  if (sender?.personal && profileOf(plan, sender)?.personal) personalExamples.add(example.device, example, time);
}

/** Examples that a span contradicts take its label. Gives those that no one label covers any more, and then the outcome. */
export function correct(trainer: Trainer, span: LabelledSpan): (Withdrawn | Corrected)[] {
  const { device, book, label, recorded } = span;
  const { clock } = book;
  const isContradicted = (example: Example): boolean =>
    example.clock === clock && example.device === device && example.label !== label && overlaps(example, span);
  const relabel = ({ firstMs, lastMs }: Example): string | null => labelCovering(book, firstMs, lastMs) ?? null;
  reviseBuffers(trainer, (example) => (isContradicted(example) ? relabel(example) : example.label), device);
  const before = new Map(trainer.classCounts);
  const withdrawn = trainer
    .correct(isContradicted, relabel, recorded)
    .map(({ firstMs, lastMs, values }): Withdrawn => ({ type: 'withdrawn', device, clock, firstMs, lastMs, values }));
  const removed = sum(before, ([name, count]) => Math.max(0, count - (trainer.classCounts.get(name) ?? 0)));
  const moved = label === null ? 0 : (trainer.classCounts.get(label) ?? 0) - (before.get(label) ?? 0);
  return [...withdrawn, { type: 'corrected', added: moved + (span.added ?? 0), removed }];
}

/** An operator's edit. Gives how many remembered examples it changed. */
export function editExamples(trainer: Trainer, revise: Revision, recorded?: Recorded): number {
  reviseBuffers(trainer, revise);
  return trainer.edit(revise, recorded);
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
