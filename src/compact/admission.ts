// Which of a running task's classes and examples may go into a release. What may not is named, and stays in the learner.
import { group, mean, rollups } from 'd3-array';
import type { Example, LearnerSnapshot } from '../learn/learner.ts';
import { createRandom } from '../learn/random.ts';
import { type ClassSample, recordedCount } from '../learn/reservoir.ts';
import { nearestClass } from './lookalikes.ts';
import { outlyingExamples } from './outliers.ts';

/** What an operator has let in. Plain data, and part of the stored format. */
export interface Admitted {
  classes: string[];
  devices: string[];
}

/** What was kept out. Plain data, and part of the stored format. */
export interface Withheld {
  classes: { label: string; like: string }[];
  devices: { device: string; examples: number }[];
}

interface Applicants {
  learner: LearnerSnapshot;
  heldOut: Example[];
  /** The classes of the current release. */
  released: readonly string[];
  admitted?: Admitted;
  seed: number;
}

/** A class joins releases once it has this many examples. */
export const CLASS_EXAMPLES_MIN = 5;
/** Before its first release, a class counts as established beside one that has this many times fewer examples. */
const ESTABLISHED_FACTOR = 8;

/** Real classes mostly come one or two at a time. */
const MANY_NEWCOMERS = 3;
/** A class with at most this many examples is short, as one from a slip of the hand is. */
const SHORT_CLASS_EXAMPLES = 10;

export function hasEnough(label: string, exampleCount: number, released: readonly string[]): boolean {
  return exampleCount >= (released.includes(label) ? 1 : CLASS_EXAMPLES_MIN);
}

export function admitExamples({ learner, heldOut, released, admitted, seed }: Applicants): {
  learner: LearnerSnapshot;
  classes: ClassSample[];
  heldOut: Example[];
  withheld: Withheld;
  /** Of the examples of a class, the share that is no outlier, as a mean over the classes. */
  usualShare: number;
} {
  const grown = learner.reservoir.classes.filter((sample) => hasEnough(sample.label, recordedCount(sample), released));
  // Both tests go by means, which say little of data that needs a mixture's dissimilarities.
  const isSparse = learner.kind === 'sparse';
  const held = group(heldOut, ({ label }) => label);
  const outlying = new Set(
    outlyingExamples(
      isSparse ? grown.map(({ label, examples }) => [...examples, ...(held.get(label) ?? [])]) : [],
    ).filter(({ device }) => !admitted?.devices.includes(device)),
  );
  const isUsual = (example: Example): boolean => !outlying.has(example);
  const usual = grown
    .map((sample) => ({ ...sample, examples: sample.examples.filter(isUsual) }))
    .filter(({ examples }) => examples.length > 0);

  const isAmongMany =
    learner.reservoir.classes.filter(({ label }) => !released.includes(label)).length >= MANY_NEWCOMERS;
  const twins = new Map(
    twinNames(
      usual.map(({ label }) => label),
      released,
    ),
  );
  const newcomers = usual.flatMap((sample) => {
    const { label } = sample;
    if (released.includes(label) || admitted?.classes.includes(label)) return [];
    const established = usual.filter(
      (other) => released.includes(other.label) || recordedCount(other) >= ESTABLISHED_FACTOR * recordedCount(sample),
    );
    const [twin, random] = [twins.get(label), createRandom(seed, 'lookalike', label)];
    const isShort = recordedCount(sample) <= SHORT_CLASS_EXAMPLES;
    if (twin !== undefined) return { label, like: twin, isDistinct: false, isShort };
    const nearest = isSparse && nearestClass(sample, established, { random, isAmongMany });
    return nearest ? { label, like: nearest.label, isDistinct: nearest.isDistinct, isShort } : [];
  });
  // In a burst of slips a few stand out by chance, so all short classes then wait for more examples.
  const isBurst = newcomers.filter(({ isShort, isDistinct }) => isShort && !isDistinct).length >= MANY_NEWCOMERS;
  const lookalikes = newcomers
    .filter(({ isShort, isDistinct }) => !isDistinct || (isBurst && isShort))
    .map(({ label, like }) => ({ label, like }));
  const devices = rollups(
    [...outlying].filter(({ isCopy }) => !isCopy),
    ({ length }) => length,
    ({ device }) => device,
  );
  return {
    // The learner's running moments have the outliers in them.
    learner: isSparse && outlying.size > 0 ? { ...learner, discriminant: null } : learner,
    classes: usual.filter(({ label }) => lookalikes.every((lookalike) => lookalike.label !== label)),
    heldOut: heldOut.filter(isUsual),
    usualShare: mean(grown, ({ examples }) => examples.filter(isUsual).length / examples.length) ?? 1,
    withheld: { classes: lookalikes, devices: devices.map(([device, examples]) => ({ device, examples })) },
  };
}

/** Each name that differs from an earlier or a released one only in case, spacing or Unicode form, with that one. */
export function twinNames(labels: readonly string[], released: readonly string[]): [label: string, like: string][] {
  const plain = (label: string): string =>
    label
      .normalize('NFKC')
      .toUpperCase()
      .replace(/[\s\p{Cf}]/gu, '');
  return [...group(labels, plain).values()].flatMap((names) => {
    const like = names.find((name) => released.includes(name)) ?? names[0];
    return names.filter((name) => name !== like).map((name): [string, string] => [name, like]);
  });
}
