import type { Example } from './learner.ts';
import { below, type Random } from './random.ts';
import { replaceFairly } from './shares.ts';

/** An even sample of each class's past, so that a long run of one class pushes no other out. Plain data. */
export interface Reservoir {
  examplesPerClass: number;
  /** In the order of their first examples. */
  classes: ClassSample[];
}

export interface ClassSample {
  label: string;
  /** How many examples were offered, kept or not. */
  seen: number;
  /** How many of those were varied copies, if any were. */
  copies?: number;
  examples: Example[];
}

/** 64 MB. Classes share it evenly, so each keeps fewer examples when there are many classes or features. */
export const RESERVOIR_VALUES_MAX = 2 ** 24;

export function createReservoir(examplesPerClass: number): Reservoir {
  return { examplesPerClass, classes: [] };
}

export function copyReservoir({ examplesPerClass, classes }: Reservoir): Reservoir {
  return { examplesPerClass, classes: classes.map((sample) => ({ ...sample, examples: [...sample.examples] })) };
}

/** Vitter's algorithm R, within the example's class and its device's share. Gives the index of that class. */
export function offer(reservoir: Reservoir, example: Example, random: Random): number {
  const { classes, examplesPerClass } = reservoir;
  const known = classes.findIndex(({ label }) => label === example.label);
  const classIndex = known >= 0 ? known : classes.push({ label: example.label, seen: 0, examples: [] }) - 1;
  const share = Math.floor(RESERVOIR_VALUES_MAX / example.values.length / classes.length);
  const capacity = Math.min(examplesPerClass, share);
  if (known < 0) for (const each of classes) each.examples = thinned(each.examples, capacity, random);

  const sample = classes[classIndex];
  sample.seen++;
  if (example.isCopy) sample.copies = (sample.copies ?? 0) + 1;
  if (sample.examples.length < capacity) sample.examples.push(example);
  else replaceFairly(sample.examples, example, below(random, sample.seen), random);
  return classIndex;
}

/** Takes out the chosen examples and gives them. A class that has none left goes too. */
export function withdraw(reservoir: Reservoir, chosen: (example: Example) => boolean): Example[] {
  const withdrawn = reservoir.classes.flatMap((sample) => {
    const leaving = new Set(sample.examples.filter(chosen));
    if (leaving.size === 0) return [];
    const staying = sample.examples.filter((example) => !leaving.has(example));
    // Each kept example stands for an equal part of those that were seen.
    const remainderOf = (count: number): number => Math.round((count * staying.length) / sample.examples.length);
    sample.seen = remainderOf(sample.seen);
    if (sample.copies) sample.copies = remainderOf(sample.copies);
    sample.examples = staying;
    return [...leaving];
  });
  reservoir.classes = reservoir.classes.filter(({ examples }) => examples.length > 0);
  return withdrawn;
}

function thinned(examples: readonly Example[], capacity: number, random: Random): Example[] {
  const kept = [...examples];
  while (kept.length > capacity) kept.splice(below(random, kept.length), 1);
  return kept;
}

/** How many examples of a class were really recorded. */
export function recordedCount({ seen, copies = 0 }: ClassSample): number {
  return seen - copies;
}

export function vectorsOf({ examples }: Pick<ClassSample, 'examples'>): Float32Array[] {
  return examples.map(({ values }) => values);
}

/** The vectors of some examples, sorted into these classes. */
export function vectorsByClass(classes: readonly ClassSample[], examples: readonly Example[]): Float32Array[][] {
  return classes.map(({ label }) => examples.filter((example) => example.label === label).map(({ values }) => values));
}
