// Where an observation becomes an example, or waits for its label.
import type { Shadow } from '../../fleet/shadow.ts';
import type { Example } from '../../learn/learner.ts';
import type { Bank } from '../../signal/bank.ts';
import type { Unlabelled } from '../../store/backlog.ts';
import { isPartial, makesCopies } from '../plan.ts';
import type { Ingest } from './ingest.ts';
import { labelCovering } from './labels.ts';
import type { Observation } from './observe.ts';
import { trackOf } from './recordings/chunk.ts';
import { windowAt } from './recordings/cut.ts';
import { noteExample } from './troubles.ts';

export type NewExample = Omit<Example, 'id'>;

export interface Labelled {
  type: 'labelled';
  example: NewExample;
  /** To vary copies from: its window's samples, after the hop before it where that has the same label. */
  samples?: Float32Array[];
  /** It was learned before, under another label or as another window. */
  isRecut?: true;
}

/** The same, with what the later stages need to know of its device. */
export interface Attributed extends Labelled {
  sender: Readonly<Shadow> | undefined;
  /** Whether the device's example before had the same label. */
  repeatsLabel: boolean;
}

/** An example when one label covers the observation. Otherwise it goes to the backlog. */
export function joinLabel(ingest: Ingest, { device, clock, firstMs, lastMs, values, label }: Observation): Labelled[] {
  const window = { device: device.name, clock, firstMs, lastMs, values };
  if (label !== undefined) noteExample(ingest, device, label);
  if (label !== undefined) return [labelledOf(ingest, { label, ...window })];
  keepUnlabelled(ingest, window);
  return [];
}

export function labelledOf({ plan, recordings }: Ingest, example: NewExample & { clock: number }): Labelled {
  if (!makesCopies(plan) || isPartial(plan, example)) return { type: 'labelled', example };
  const { hop, rate } = (plan.space.bank as Bank).spec;
  const { device, clock, firstMs, lastMs, label } = example;
  const fromMs = firstMs - (1000 * hop) / rate;
  const track = trackOf(recordings.within({ device, clock, fromMs, toMs: lastMs }), clock);
  const withHop =
    labelCovering(track, fromMs, firstMs) === label ? windowAt(plan, recordings, example, true) : undefined;
  return { type: 'labelled', example, samples: withHop ?? windowAt(plan, recordings, example) };
}

export function keepUnlabelled(
  ingest: Ingest,
  { device, clock, firstMs, lastMs, values }: Omit<Unlabelled, 'serial' | 'keptAtMs'>,
  keptAtMs = ingest.steadyMs(),
): void {
  ingest.backlog.keep({
    serial: ingest.counters.kept++,
    device,
    clock,
    firstMs,
    lastMs,
    keptAtMs,
    values,
  });
}

export function attribute({ plan, devices, time }: Ingest, labelled: Labelled): Attributed[] {
  const { example } = labelled;
  const device = devices.get(example.device);
  const repeatsLabel = device?.shadow.taught?.label === example.label;
  if (device && !labelled.isRecut && !isPartial(plan, example)) {
    device.shadow.taught = { label: example.label, atMs: time.nowMs };
    devices.changed(device);
  }
  return [{ ...labelled, sender: device?.shadow, repeatsLabel }];
}
