import { type Example, type Learner, readVector } from './learner.ts';
import { createRandom, hash, type Random } from './random.ts';
import { createReservoir, offer, type Reservoir, withdraw } from './reservoir.ts';
import { inOrder, type Revision, revised } from './revision.ts';

/**
 * Examples that are kept from the learner, to validate releases. Neighbouring windows overlap and resemble each
 * other, so whole blocks of one device's time are held out. Plain data, so that a checkpoint can hold it.
 */
export interface HoldOut {
  seed: number;
  /** Null for vectors, whose blocks are runs of ids. */
  blockMs: number | null;
  random: Random;
  reservoir: Reservoir;
  beginnings: Beginning[];
}

/** A class's first examples, which all train so that a few seconds of it are enough to release. */
interface Beginning {
  label: string;
  trained: number;
  /** Blocks that were due to be held out, but that these examples have spoiled for it. */
  spentBlocks: number[];
}

const BLOCK_WINDOWS = 6;
const BLOCK_VECTORS = 16;
const ONE_BLOCK_IN = 8;
const BEGINNING_EXAMPLES = 32;
const HELD_PER_CLASS = 400;

export function createHoldOut({ seed, windowMs }: { seed: number; windowMs?: number }): HoldOut {
  return {
    seed,
    blockMs: windowMs ? BLOCK_WINDOWS * windowMs : null,
    random: createRandom(seed, 'hold-out'),
    reservoir: createReservoir(HELD_PER_CLASS),
    beginnings: [],
  };
}

/**
 * Trains on the example or holds it out, and tells whether it trained. One that straddles both kinds of block would leak,
 * and is dropped.
 */
export function trainOrHoldOut(learner: Learner, holdOut: HoldOut, example: Example): boolean {
  const { label, values, ...origin } = example;
  const known = holdOut.beginnings.find((beginning) => beginning.label === label);
  const beginning = known ?? { label, trained: 0, spentBlocks: [] };
  const blocks = blocksOf(holdOut, example);
  const held = blocks.filter((block) => block % ONE_BLOCK_IN === 0 && !beginning.spentBlocks.includes(block));

  if (beginning.trained < BEGINNING_EXAMPLES) {
    learner.learn(values, label, origin);
    beginning.trained++;
    beginning.spentBlocks.push(...held);
    if (!known) holdOut.beginnings.push(beginning);
    return true;
  }
  if (held.length === 0) {
    learner.learn(values, label, origin);
  } else if (held.length === blocks.length) {
    offer(holdOut.reservoir, { ...example, values: readVector(values, learner.features) }, holdOut.random);
  }
  return held.length === 0;
}

/**
 * Takes the chosen examples from the learner and from those held out, and gives them in order. When a class has no others
 * to train on, it begins again with those that were held out.
 */
export function withdrawExamples(learner: Learner, holdOut: HoldOut, chosen: (example: Example) => boolean): Example[] {
  const withdrawn = [...learner.forget(chosen), ...withdraw(holdOut.reservoir, chosen)];
  if (withdrawn.length === 0) return [];
  const isOrphan = ({ label }: { label: string }): boolean => !learner.classes.includes(label);
  holdOut.beginnings = holdOut.beginnings.filter((beginning) => !isOrphan(beginning));
  for (const example of inOrder(withdraw(holdOut.reservoir, isOrphan))) trainOrHoldOut(learner, holdOut, example);
  return inOrder(withdrawn);
}

/** Gives each held-out example the label that `revise` says, or drops it for null. `classes` are those that remain. */
export function reviseHoldOut(holdOut: HoldOut, revise: Revision, classes: readonly string[]): void {
  const examples = revised(heldExamples(holdOut), revise).filter(({ label }) => classes.includes(label));
  holdOut.reservoir = createReservoir(HELD_PER_CLASS);
  for (const example of examples) offer(holdOut.reservoir, example, holdOut.random);
  const spentBlocks = [...new Set(holdOut.beginnings.flatMap((beginning) => beginning.spentBlocks))];
  holdOut.beginnings = classes.map((label) => {
    const known = holdOut.beginnings.find((beginning) => beginning.label === label);
    return known ?? { label, trained: BEGINNING_EXAMPLES, spentBlocks: [...spentBlocks] };
  });
}

export function heldExamples({ reservoir }: HoldOut): Example[] {
  return reservoir.classes.flatMap(({ examples }) => examples);
}

/** The hashes of the one or two blocks that an example touches. */
function blocksOf({ seed, blockMs }: HoldOut, { id, device, firstMs, lastMs }: Example): number[] {
  const positions = blockMs === null ? [id / BLOCK_VECTORS] : [firstMs / blockMs, lastMs / blockMs];
  return [...new Set(positions.map(Math.floor))].map((block) => hash(seed, device, block));
}
