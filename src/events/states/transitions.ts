// Windows that reach from one state into the next. No one label covers them, so the learner has seen none, and it would
// take many for a third state.
import { group, pairs, range } from 'd3-array';
import type { Job } from '../../compact/gate.ts';
import { computeBank } from '../../kernel/bank.ts';
import type { Example } from '../../learn/learner.ts';
import { copyReservoir } from '../../learn/reservoir.ts';
import { spaced } from '../../learn/scaling.ts';
import { STATE_PLACE } from '../../model/states.ts';
import type { Bank } from '../../signal/bank.ts';
import { lengthOf, type Segment, windowAround } from '../../signal/segment.ts';

const WINDOWS_PER_TRANSITION = 32;
const EXAMPLES_PER_CLASS_MAX = 256;
/** The gate has to see some too, or it would keep a release that fails only there. */
const ONE_HELD_IN = 4;

/** The job with such windows among the examples, each under the label at the place that it tells of. */
export function withTransitions<Given extends Job>(job: Given, segments: readonly Segment[]): Given {
  const { bank } = job.space;
  const byClass = group(bank ? cutTransitions(bank, segments) : [], ({ label }) => label);
  if (byClass.size === 0) return job;
  const reservoir = copyReservoir(job.learner.reservoir);
  const heldOut = [...job.heldOut];
  for (const { label, examples } of reservoir.classes) {
    const isValidated = heldOut.some((example) => example.label === label);
    for (const [at, example] of spaced(byClass.get(label) ?? [], EXAMPLES_PER_CLASS_MAX).entries())
      (isValidated && at % ONE_HELD_IN === 0 ? heldOut : examples).push(example);
  }
  // The learner's running moments lack them.
  return {
    ...job,
    heldOut,
    learner: { ...job.learner, reservoir, ...(job.learner.kind === 'sparse' && { discriminant: null }) },
  };
}

function cutTransitions(bank: Bank, segments: readonly Segment[]): Example[] {
  const { window, rate } = bank.spec;
  const step = Math.ceil(window / WINDOWS_PER_TRANSITION);
  const ahead = (1 - STATE_PLACE) * window;
  const windows = segments.flatMap((segment) =>
    pairs(segment.spans)
      .filter(([before, after]) => after.from - before.to <= window / 2)
      .flatMap(([before, after]) => [
        ...range(before.to - 1, Math.max(before.from, before.to - ahead), -step).map((place) => ({ ...before, place })),
        ...range(after.from, Math.min(after.to, after.from + window - ahead), step).map((place) => ({
          ...after,
          place,
        })),
      ])
      .map(({ label, place }) => ({ label, middle: place + ahead - window / 2 }))
      .filter(({ middle }) => middle >= window / 2 && middle + window / 2 <= lengthOf(segment))
      .map(({ label, middle }) => ({ segment, label, middle })),
  );
  return windows.map(({ segment, label, middle }, at) => {
    // Only their distances in time matter, and their ids lie below those of the learner's examples.
    const firstMs = (1000 * (middle - window / 2)) / rate;
    const values = computeBank(bank, windowAround(segment, middle, window));
    return {
      id: -(2 ** 52) + at,
      device: segment.device,
      firstMs,
      lastMs: firstMs + (1000 * window) / rate,
      label,
      values,
    };
  });
}
