// Whether the person who taught last has finished, so that a candidate need not wait to see if more is coming.
import type { NewExample } from '../ingest/join.ts';
import { labelCovering } from '../ingest/labels.ts';
import type { Sampled } from '../ingest/observe.ts';

/** It only times evaluations, whose outcomes are logged, and so is not stored. Positions are the log's. */
export class LabelEnd {
  #example: { device: string; label: string; position: number } | undefined;
  #unlabelled: { device: string; position: number } | undefined;

  /** The class of the task's latest example, once its device has gone on without a label. */
  get label(): string | undefined {
    const [example, unlabelled] = [this.#example, this.#unlabelled];
    const hasEnded = example && unlabelled?.device === example.device && unlabelled.position >= example.position;
    return hasEnded ? example.label : undefined;
  }

  noteExample({ device, label }: NewExample, position: number): void {
    this.#example = { device, label, position };
  }

  /** A label for a past span comes before its examples, and has ended already. */
  noteSampled(sampled: Sampled, position: number): void {
    const { device, placed } = sampled;
    if (placed.type !== 'label' && device.name !== this.#example?.device) return;
    if (presentLabelOf(sampled) === undefined) this.#unlabelled = { device: device.name, position };
  }
}

function presentLabelOf({ device: { labels, timeline }, placed }: Sampled): string | undefined {
  const labelAt = (timeMs: number): string | undefined => labelCovering(labels, timeMs, timeMs);
  if (placed.type === 'vector') return placed.vector.label ?? labelAt(placed.timeMs);
  if (placed.type === 'label') return labelAt(timeline.endMs ?? placed.fromMs);
  return placed.frame.label ?? labelAt(placed.startMs + (placed.frame.length - 1) * placed.periodMs);
}
