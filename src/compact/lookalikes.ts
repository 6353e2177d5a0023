// Tells whether a new class is an established one under another name, by a permutation test.
//
// A few seconds from one device always differ a little from a class, since so do any few seconds of that class itself. So
// the new class is compared with imitations of it: runs of the same lengths, drawn from the established class.
import { max, mean as meanOf, sum } from 'd3-array';
import type { Example } from '../learn/learner.ts';
import { below, type Random } from '../learn/random.ts';
import type { ClassSample } from '../learn/reservoir.ts';
import { inOrder } from '../learn/revision.ts';
import { spaced } from '../learn/scaling.ts';
import { meanAndDeviation } from '../learn/vectors.ts';
import { byDevice } from './fleet.ts';

const IMITATIONS = 60;
/** A new class has to stand out by this factor from every imitation, and by this many standard errors. */
const DISTINCT = { factor: 1.2, errorsMin: 4.5 };
/** How far a sample stands out is the mean over its clearest features. */
const CLEAREST_SHARE = 1 / 64;
const EXAMPLES_MEASURED = 128;

/** Of one sample: its mean, and the logarithm of its spread, in each feature. */
type Summary = Float64Array;

/** The nearest of the established classes, unless the new one can be told from it. */
export function lookalikeOf(
  newcomer: ClassSample,
  established: readonly ClassSample[],
  random: Random,
): string | undefined {
  const own = runsOf(newcomer);
  if (own.length === 0) return undefined;
  const rivals = established
    .map((sample) => ({ label: sample.label, runs: runsOf(sample) }))
    .filter(({ runs }) => runs.length > 0);
  const tests = rivals.map(({ label, runs }) => ({ label, ...compare(own, runs, random) }));
  return tests.filter(({ isDistinct }) => !isDistinct).sort((a, b) => a.distance - b.distance)[0]?.label;
}

/** Each device's recorded windows, in order. */
function runsOf({ examples }: ClassSample): Example[][] {
  return byDevice(inOrder(examples.filter(({ isCopy }) => !isCopy)));
}

function compare(own: Example[][], rival: Example[][], random: Random): { distance: number; isDistinct: boolean } {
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
  const errors = offset.map((_, at) => Math.max(chance, Math.sqrt(meanOf(imitations, (each) => each[at] ** 2) ?? 0)));
  const distanceOf = (offsets: Summary): number => {
    const scores = offsets.map((value, at) => Math.abs(value) / errors[at] || 0).sort();
    return meanOf(scores.subarray(-Math.ceil(CLEAREST_SHARE * scores.length))) as number;
  };
  const distance = distanceOf(offset);
  return {
    distance,
    isDistinct: distance > Math.max(DISTINCT.errorsMin, DISTINCT.factor * (max(imitations, distanceOf) as number)),
  };
}

function momentsOfRuns(runs: Example[][]): ReturnType<typeof meanAndDeviation> {
  return meanAndDeviation(spaced(runs.flat(), EXAMPLES_MEASURED).map(({ values }) => values));
}
