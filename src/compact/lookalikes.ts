// Tells whether a new class is an established one under another name, by a permutation test.
//
// A few seconds from one device always differ a little from a class, since so do any few seconds of that class itself. So
// the new class is compared with imitations of it: runs of the same lengths, drawn from the established class.
import { mean as meanOf, quantile, sum } from 'd3-array';
import { distance as editDistance } from 'fastest-levenshtein';
import type { Example } from '../learn/learner.ts';
import { below, type Random } from '../learn/random.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { inOrder } from '../learn/revision.ts';
import { spaced } from '../learn/scaling.ts';
import { meanAndDeviation } from '../learn/vectors.ts';
import { byDevice } from './fleet.ts';

const IMITATIONS = 60;
/**
 * A new class has to stand out by this many standard errors, and from most imitations. A few seconds of a real class often
 * stand out no more than that. So only a suspect has to stand out from every imitation, by a factor.
 */
const DISTINCT = { errorsMin: 4.5, quantile: 0.6, suspectFactor: 1.2 };
/** A name that differs from another in at most this many letters, or this share of them, is suspect. */
const MISSPELT = { letters: 2, share: 0.25 };
/** How far a sample stands out is the mean over its clearest features. */
const CLEAREST_SHARE = 1 / 64;
const EXAMPLES_MEASURED = 128;

/** Of one sample: its mean, and the logarithm of its spread, in each feature. */
type Summary = Float64Array;

/**
 * The nearest established class that the new one cannot be told from or, where it is distinct, the nearest of all.
 * One of many newcomers is suspect.
 */
export function nearestClass(
  newcomer: ClassSample,
  established: readonly ClassSample[],
  { random, isAmongMany }: { random: Random; isAmongMany: boolean },
): { label: string; isDistinct: boolean } | undefined {
  const own = runsOf(newcomer);
  if (own.length === 0) return undefined;
  const rivals = established
    .map((sample) => ({ label: sample.label, runs: runsOf(sample) }))
    .filter(({ runs }) => runs.length > 0);
  const tests = rivals.map(({ label, runs }) => {
    const { errors, distance, imitated } = compare(own, runs, random);
    const isSuspect = isAmongMany || looksMisspelt(newcomer.label, label);
    const bar = isSuspect
      ? DISTINCT.suspectFactor * Math.max(...imitated)
      : (quantile(imitated, DISTINCT.quantile) as number);
    return { label, distance, isDistinct: errors > DISTINCT.errorsMin && distance > bar };
  });
  return tests.sort((a, b) => Number(a.isDistinct) - Number(b.isDistinct) || a.distance - b.distance)[0];
}

/** Names with nothing in common, such as "a" and "b", are no misspellings of each other however short they are. */
function looksMisspelt(name: string, original: string): boolean {
  const edits = editDistance(name, original);
  return edits < original.length && edits <= Math.max(MISSPELT.letters, MISSPELT.share * original.length);
}

/** Each device's recorded windows, in order. */
function runsOf({ examples }: ClassSample): Example[][] {
  return byDevice(inOrder(examples.filter(({ isCopy }) => !isCopy)));
}

function compare(
  own: Example[][],
  rival: Example[][],
  random: Random,
): { errors: number; distance: number; imitated: number[] } {
  const [ownCount, rivalCount] = [own, rival].map((runs) =>
    Math.min(
      EXAMPLES_MEASURED,
      sum(runs, ({ length }) => length),
    ),
  );
  const [mine, theirs] = [own, rival].map(momentsOfRuns);
  const units = theirs.deviation.map((deviation, at) => Math.hypot(deviation, mine.deviation[at]) / Math.SQRT2);
  const summarise = ({ mean, deviation }: typeof mine): Summary =>
    Float64Array.from([
      ...mean.map((value, at) => value / units[at]),
      ...deviation.map((value, at) => Math.log(0.5 + value / units[at])),
    ]);
  const centre = summarise(theirs);
  const offsetOf = (moments: typeof mine): Summary => summarise(moments).map((value, at) => value - centre[at]);
  const chance = Math.sqrt(1 / ownCount + 1 / rivalCount);
  const offset = offsetOf(mine);

  const imitations = Array.from({ length: IMITATIONS }, () =>
    offsetOf(
      momentsOfRuns(
        own.map(({ length }) => {
          const run = rival[below(random, rival.length)];
          const first = below(random, Math.max(1, run.length - length + 1));
          return run.slice(first, first + length);
        }),
      ),
    ),
  );
  const spreads = offset.map((_, at) => Math.max(chance, Math.sqrt(meanOf(imitations, (each) => each[at] ** 2) ?? 0)));
  const distanceOf = (offsets: Summary): number => clearestOf(offsets.map((value, at) => value / spreads[at]));
  return { errors: clearestOf(offset) / chance, distance: distanceOf(offset), imitated: imitations.map(distanceOf) };
}

function clearestOf(offsets: Summary): number {
  const sizes = offsets.map((value) => Math.abs(value) || 0).sort();
  return meanOf(sizes.subarray(-Math.ceil(CLEAREST_SHARE * sizes.length))) as number;
}

function momentsOfRuns(runs: Example[][]): ReturnType<typeof meanAndDeviation> {
  return meanAndDeviation(spaced(runs.flat(), EXAMPLES_MEASURED).map(({ values }) => values));
}
