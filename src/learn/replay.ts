// Online descent on the GLVQ cost. Each new example is followed by remembered ones, so that no class is forgotten.
import type { Lvq } from '../kernel/lvq.ts';
import type { Example } from './learner.ts';
import { below, type Random } from './random.ts';
import type { ClassSample, Reservoir } from './reservoir.ts';

/** What a step of descent reads and moves. */
export interface Descender {
  lvq: Lvq;
  standardise: (values: Float32Array) => number;
  reservoir: Reservoir;
  random: Random;
  /** Whether it leaves out the examples by which it is compared with the discriminant. */
  sparesReserved: boolean;
}

/** For each new example: its replays as a multiple of the setting, the length of all steps, and where replays come from. */
export const REPLAYS = {
  usual: { share: 1, stride: 1, isOwnClassLeftOut: false },
  /** A varied stream does most of the replay's work itself. */
  brief: { share: 3 / 8, stride: 2, isOwnClassLeftOut: true },
  insistent: { share: 8, stride: 1, isOwnClassLeftOut: false },
};

export type Replay = (typeof REPLAYS)['usual'];

/** Steps start long, and shorten as 1/√n until a task has this many examples. */
const SETTLING_EXAMPLES = 4096;
const LONGEST_STEP = 16;
/** Descent that starts late makes up for the examples so far with this many steps for each, and at most `stepsMax`. */
const CATCHING_UP = { stepsPerExample: 8, stepsMax: 4096 };

/** One run of eight examples in eight. Descent overfits its own examples, so it is validated on these. */
export function isReserved({ id }: Pick<Example, 'id'>): boolean {
  return ((id >> 3) & 7) === 7;
}

export function exampleCountOf(classes: readonly ClassSample[]): number {
  return classes.reduce((sum, { seen }) => sum + seen, 0);
}

/** One step for the example, and one for each of `count` times the replay's share of remembered ones. */
export function stepAndReplay(
  descender: Descender,
  example: Pick<Example, 'id' | 'values'>,
  classIndex: number,
  replay: Replay,
  count: number,
): void {
  const { reservoir, random } = descender;
  const { classes } = reservoir;
  const length = replay.stride * stepLengthAt(exampleCountOf(classes));
  step(descender, example, classIndex, length);
  for (let turn = 0; turn < replay.share * count; turn++) {
    const drawn = replay.isOwnClassLeftOut
      ? (classIndex + 1 + below(random, classes.length - 1)) % classes.length
      : below(random, classes.length);
    replayOne(descender, drawn, length);
  }
}

export function catchUp(descender: Descender): void {
  const { classes } = descender.reservoir;
  const { stepsPerExample, stepsMax } = CATCHING_UP;
  const steps = Math.min(stepsMax, stepsPerExample * exampleCountOf(classes));
  for (let turn = 0; turn < steps; turn++)
    replayOne(descender, turn % classes.length, stepLengthAt(turn / stepsPerExample));
}

function replayOne(descender: Descender, classIndex: number, length: number): void {
  const { examples } = descender.reservoir.classes[classIndex];
  step(descender, examples[below(descender.random, examples.length)], classIndex, length);
}

function step(
  { lvq, standardise, sparesReserved }: Descender,
  example: Pick<Example, 'id' | 'values'>,
  classIndex: number,
  length: number,
): void {
  if (!(sparesReserved && isReserved(example))) lvq.step(standardise(example.values), classIndex, length);
}

function stepLengthAt(exampleCount: number): number {
  return Math.sqrt(Math.max(1, SETTLING_EXAMPLES / (exampleCount + SETTLING_EXAMPLES / LONGEST_STEP ** 2)));
}
