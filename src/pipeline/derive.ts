// Cuts a task's examples from its recordings again, after its inputs or its learner have changed.

import { sum } from 'd3-array';
import { computeBank } from '../kernel/bank.ts';
import type { Example } from '../learn/learner.ts';
import { type Cutter, createCutter } from '../signal/windows.ts';
import type { Unlabelled } from '../store/blocks.ts';
import { keepUnlabelled, labelledOf } from './ingest/join.ts';
import { labelCovering, SLACK_MS } from './ingest/labels.ts';
import { trackOf } from './ingest/recordings/chunk.ts';
import { cutRecorded, framesFor } from './ingest/recordings/cut.ts';
import { recordedIn, recordedTest } from './ingest/recordings/relabel.ts';
import { isPartial } from './plan.ts';
import type { Task } from './task.ts';
import { editExamples, keepPersonal } from './training/train.ts';

/** Takes out of a task, still under its old plan, all that its recordings will give again. */
export function dropDerived({ ingest, trainer }: Task): void {
  const { recordings, backlog } = ingest;
  const chunks = recordings.all();
  if (chunks.length === 0) return;
  const recorded = recordedIn(chunks);
  const isRecorded = recordedTest(recorded);
  const isDerived = (example: Example): boolean => !isPartial(ingest.plan, example) && isRecorded(example);
  editExamples(trainer, (example) => (isDerived(example) ? null : example.label), recorded);
  trainer.learned = Math.max(0, trainer.learned - sum(recorded.counts, ([, count]) => count));
  for (const chunk of chunks) {
    const starts = new Set(chunk.windowStarts);
    const reach = { ...chunk, fromMs: chunk.fromMs - ingest.windowMs };
    backlog.take(reach, ingest.backlogHorizon(), ({ firstMs }) => starts.has(firstMs));
  }
  recordings.catalogue.isStale = true;
}

/** In the order that the samples came. It pauses after each chunk. */
export function* deriveExamples({ plan, ingest, trainer }: Task): Generator<void> {
  const { recordings, devices } = ingest;
  const { bank } = plan.space;
  const cutters = new Map<string, { clock: number; cutter: Cutter }>();
  const { isEmptied, learnedAtMs } = trainer;
  let count = 0;
  for (const chunk of recordings.all()) {
    const { device, clock } = chunk;
    const track = trackOf(recordings.within({ ...chunk, fromMs: chunk.fromMs - ingest.windowMs }), clock);
    const windows: Omit<Unlabelled, 'serial' | 'keptAtMs'>[] = [];
    for (const frame of framesFor(plan, recordings, chunk)) {
      const add = (firstMs: number, lastMs: number, values: Float32Array): void =>
        void windows.push({ device, clock, firstMs, lastMs, values });
      if (!bank) {
        add(frame.startMs, frame.startMs, frame.channels[0] as Float32Array);
        continue;
      }
      if (cutters.get(device)?.clock !== clock) cutters.set(device, { clock, cutter: createCutter(bank.spec) });
      cutRecorded(bank.spec, cutters.get(device)?.cutter as Cutter, frame, (window) =>
        add(window.firstMs, window.lastMs, computeBank(bank, window.channels)),
      );
    }
    const { windowLabels, layout } = chunk;
    chunk.isUnused = windows.length === 0 && recordings.catalogue.layouts[layout].isVector;
    if (!chunk.isUnused) recordings.keepWindows(chunk, () => false);
    for (const [at, window] of windows.entries()) {
      const label = bank ? (labelCovering(track, window.firstMs, window.lastMs) ?? null) : windowLabels[at];
      recordings.addWindow(chunk, window.firstMs, label);
      if (label === null) keepUnlabelled(ingest, window, chunk.atMs);
      else {
        const labelled = labelledOf(ingest, { ...window, label });
        trainer.learn(labelled.example, { ...labelled, isRecut: true });
        keepPersonal(trainer, { ...labelled, sender: devices.get(device)?.shadow });
        count++;
      }
    }
    recordings.changed(chunk);
    yield;
  }
  // A device goes on from its recording's last window, as if the task had always had these inputs.
  for (const [name, { clock, cutter }] of cutters) {
    const device = devices.get(name);
    if (device?.timeline.clock !== clock) continue;
    const isUpToDate =
      Math.abs(
        (recordings.latest({ device: name, clock })?.runs.at(-1)?.[1] ?? 0) - (device.timeline.endMs ?? Infinity),
      ) < SLACK_MS;
    devices.changed(Object.assign(device, { cutter: isUpToDate ? cutter : null }));
  }
  Object.assign(trainer, { isEmptied, learnedAtMs, learned: trainer.learned + count });
  recordings.catalogue.isStale = false;
}
