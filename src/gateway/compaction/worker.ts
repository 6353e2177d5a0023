import { constants, getPriority, setPriority } from 'node:os';
import { parentPort } from 'node:worker_threads';
import { JOBS, type Jobs } from './jobs.ts';

/** Where this thread and the main one share a core, it gets a tenth. */
const NICENESS = 10;

try {
  // Predictions come first. Only Linux has a priority for each thread.
  if (process.platform === 'linux') setPriority(Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW));
} catch {
  // A sandbox may forbid it, and the jobs are no worse for that.
}

parentPort?.on('message', ({ kind, job }: { kind: keyof Jobs; job: never }) =>
  parentPort?.postMessage(JOBS[kind](job)),
);
