// From a prediction for each window to a steady state, as specified in docs/model-format.md.

/** By class, in whole milliseconds. A change takes the shorter of the old state's `leaveMs` and the new one's `enterMs`. */
export interface Waits {
  /** Longer than the state's pauses, in which it looks like another. */
  leaveMs: number[];
  /** Longer than other states look like it. */
  enterMs: number[];
}

/** Plain data, so that a checkpoint can hold it. It goes by names, and so carries on under a new model. */
export interface StateMachine {
  state: string | null;
  /** The latest prediction, which holds until the next. Null after a gap. */
  latest: { label: string; timeMs: number } | null;
  /** The class that may become the state. */
  candidate: { label: string; sinceMs: number; lastedMs: number } | null;
}

export interface StateChange {
  /** When the new state was first predicted. */
  t: number;
  label: string;
}

export const WAIT_MAX_MS = 86_400_000;
/** Time under another prediction counts this many times against a candidate, which so needs three quarters of the time. */
const DISSENT_WEIGHT = 3;

/** A window tells the state at this share of its length: late, for a prompt answer, but with enough of the state to go by. */
export const STATE_PLACE = 0.75;

export function stateTimeOf(firstMs: number, lastMs: number): number {
  return firstMs + STATE_PLACE * (lastMs - firstMs);
}

export function createStateMachine(): StateMachine {
  return { state: null, latest: null, candidate: null };
}

/** After a gap in the samples. The state stays. */
export function interrupt(machine: StateMachine): void {
  machine.latest = machine.candidate = null;
}

/** Takes a prediction, with the time that it tells of, and gives the change that has now lasted, if any. */
export function advanceState(
  machine: StateMachine,
  model: { classes: readonly string[]; waits: Waits },
  label: string,
  timeMs: number,
): StateChange | undefined {
  const { latest, candidate } = machine;
  if (latest && candidate) {
    const elapsedMs = Math.max(0, timeMs - latest.timeMs);
    const agrees = latest.label === candidate.label;
    candidate.lastedMs += agrees ? elapsedMs : -DISSENT_WEIGHT * elapsedMs;
    if (!agrees && candidate.lastedMs <= 0) machine.candidate = null;
  }
  const change = settle(machine, model);
  machine.latest = { label, timeMs };
  if (label !== machine.state) machine.candidate ??= { label, sinceMs: timeMs, lastedMs: 0 };
  return change ?? settle(machine, model);
}

function settle(
  machine: StateMachine,
  { classes, waits }: { classes: readonly string[]; waits: Waits },
): StateChange | undefined {
  const { state, candidate } = machine;
  if (!candidate) return undefined;
  // No state, `unknown` and a class of an earlier model have no waits of their own.
  const waitOf = (byClass: number[], label: string | null): number =>
    byClass[classes.indexOf(label as string)] ?? Math.max(...byClass);
  if (candidate.lastedMs < Math.min(waitOf(waits.leaveMs, state), waitOf(waits.enterMs, candidate.label)))
    return undefined;
  machine.state = candidate.label;
  machine.candidate = null;
  return { t: candidate.sinceMs, label: candidate.label };
}
