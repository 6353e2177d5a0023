// Follows a device's steady state, in a task with states.
import { advanceState, createStateMachine, interrupt, type StateMachine, stateTimeOf } from '../../model/states.ts';
import { modelOf, runRelease } from '../running.ts';
import { noteChange, type Occurred } from './history/occurrences.ts';
import type { Ingest } from './ingest.ts';
import type { Observation } from './observe.ts';

/** Plain data, and part of the stored format. */
export interface Steadiness {
  machine: StateMachine;
  /** Of the latest observation. */
  clock: number;
  lastMs: number;
}

/** It runs the device's release, whose waits were measured on that release's own predictions. */
export function followState(ingest: Ingest, { device, clock, firstMs, lastMs, values }: Observation): Occurred[] {
  const { plan, predictor, history, windowMs } = ingest;
  const release = plan.states && predictor.releaseFor(device);
  if (!release) return [];
  const { classes, waits } = modelOf(release);
  const prediction = runRelease(release, plan.space, values);
  if (!waits || !prediction) return [];

  const { machine = createStateMachine(), ...before } = device.steadiness ?? { clock, lastMs };
  // Vectors have no length, so only a new clock breaks their run.
  if (before.clock !== clock || firstMs - before.lastMs > (windowMs || Infinity)) interrupt(machine);
  // The device may have reported a change itself.
  machine.state = history.summaryOf(device.name)?.state?.label ?? null;
  device.steadiness = { machine, clock, lastMs };
  const change = advanceState(machine, { classes, waits }, prediction.label, stateTimeOf(firstMs, lastMs));
  return change ? noteChange(ingest, device, change) : [];
}
