// Counts the messages that never came, from the `seq` of those that did.
import { add, createSeen, has, missingFrom, type Seen } from './seen.ts';

export type Kind = 'samples' | 'labels';

export interface Numbered {
  kind: Kind;
  seq: number;
  boot?: number | string;
}

/** The numbers that a device has used since it last started to count. Plain data, and part of the stored format. */
export interface Run extends Record<Kind, Seen | null> {
  boot: number | string | null;
  /** Numbers that both a sample and a label had, which shows that the two are counted apart. */
  clashes: number;
  /** Pairs of numbers that differ by 1: within each kind, and whatever their kinds. */
  neighbours: Record<Kind | 'any', number>;
}

/** Earlier runs are kept for their stragglers, and a labeller has a run of its own. */
const RUNS_MAX = 3;
/** A number that is further below a run's first, or above its last, starts a new run. */
const BEHIND_MAX = 64;
const AHEAD_MAX = 10_000_000;
/** A `seq` is taken for a counter if this share of its steps is 1. Any other, such as a timestamp, shows no loss. */
const NEIGHBOURS_SHARE_MIN = 0.25;

/** Takes a message that is no duplicate, and gives the change in the number of missing ones. The latest run is last. */
export function noteNumber(runs: Run[], message: Numbered): number {
  const run = findRun(runs, message) ?? createRun();
  if (run !== runs.at(-1)) runs.splice(0, RUNS_MAX, ...[...runs.filter((each) => each !== run), run].slice(-RUNS_MAX));

  const before = gapsIn(run);
  run.boot ??= message.boot ?? null;
  record(run, message);
  return gapsIn(run) - before;
}

/** A refused message is not missing. But its number may be as wrong as the rest of it, so it never opens a gap. */
export function noteRefusedNumber(runs: Run[], message: Numbered): number {
  return findExpecting(runs, message) ? noteNumber(runs, message) : 0;
}

function createRun(): Run {
  return { boot: null, samples: null, labels: null, clashes: 0, neighbours: { samples: 0, labels: 0, any: 0 } };
}

/** The latest run of the message's boot, unless an earlier one expects the number and ended nearer to it. */
function findRun(runs: Run[], message: Numbered): Run | undefined {
  const { kind, seq } = message;
  const latest = runs.findLast((run) => isOfBoot(run, message));
  const expecting = findExpecting(runs, message);
  if (!latest || !fits(latest[kind], seq)) return expecting;
  const distanceTo = (run: Run): number => Math.abs(seq - ((run[kind] ?? run.samples ?? run.labels)?.highest ?? 0));
  return expecting && distanceTo(expecting) < distanceTo(latest) ? expecting : latest;
}

function isOfBoot(run: Run, { boot }: Numbered): boolean {
  return boot === undefined || run.boot === null || run.boot === boot;
}

/** The run in which this number is the next, or a straggler. */
function findExpecting(runs: Run[], message: Numbered): Run | undefined {
  const { kind, seq } = message;
  return runs.findLast((run) => {
    const own = run[kind];
    if (!isOfBoot(run, message) || !fits(own, seq)) return false;
    return hasAny(run, seq - 1) || (own !== null && seq < own.highest && seq >= own.highest - BEHIND_MAX);
  });
}

function fits(seen: Seen | null, seq: number): boolean {
  return seen === null || (seq >= seen.lowest - BEHIND_MAX && seq <= seen.highest + AHEAD_MAX && !has(seen, seq));
}

function hasAny({ samples, labels }: Run, seq: number): boolean {
  return has(samples, seq) || has(labels, seq);
}

function record(run: Run, { kind, seq }: Numbered): void {
  const own = run[kind];
  if (hasAny(run, seq)) run.clashes++;
  else run.neighbours.any += Number(hasAny(run, seq - 1)) + Number(hasAny(run, seq + 1));
  run.neighbours[kind] += Number(has(own, seq - 1)) + Number(has(own, seq + 1));
  if (own) add(own, seq);
  else run[kind] = createSeen(seq);
}

function gapsIn({ samples, labels, clashes, neighbours }: Run): number {
  if (samples && labels) {
    const interleave = samples.lowest < labels.highest && labels.lowest < samples.highest;
    const shareACounter = interleave && 2 * clashes <= Math.min(samples.count, labels.count);
    if (shareACounter) {
      const [lowest, highest] = [Math.min(samples.lowest, labels.lowest), Math.max(samples.highest, labels.highest)];
      return lostFrom({ lowest, highest, count: samples.count + labels.count - clashes }, neighbours.any);
    }
  }
  return lostFrom(samples, neighbours.samples) + lostFrom(labels, neighbours.labels);
}

function lostFrom(numbers: Omit<Seen, 'holes'> | null, neighbours: number): number {
  return numbers && neighbours >= NEIGHBOURS_SHARE_MIN * (numbers.count - 1) ? missingFrom(numbers) : 0;
}
