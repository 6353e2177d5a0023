// Finds the few devices whose examples are unlike everyone else's: a wrong unit, swapped axes, a stuck sensor.
import { groups, median, sum } from 'd3-array';
import type { Example } from '../learn/learner.ts';
import { inOrder } from '../learn/revision.ts';
import { spaced } from '../learn/scaling.ts';
import { meanAndDeviation } from '../learn/vectors.ts';
import { byDevice } from './fleet.ts';

interface Run {
  examples: Example[];
  mean: Float64Array;
  deviation: Float64Array;
}

interface ScoredRun {
  examples: Example[];
  scores: number[];
}

const RUN_EXAMPLES = 16;
/** A class says what is usual once so many devices have sent it, and the centre is measured on at most so many runs. */
const [DEVICES_MIN, RUNS_MEASURED] = [4, 96];
/**
 * Two ways for a run to lie out, in deviations from its class's centre: in all features, as a root mean square to which
 * none adds more than `CLIP`, or in a few, as swapped axes do. Anyone has an odd run, so each names the share of a device's
 * examples that makes it an outlier.
 */
const CRITERIA = [
  {
    shareMin: 0.2,
    holds: (scores: number[]) => sum(scores, (score) => Math.min(CLIP, score) ** 2) > 2.5 ** 2 * scores.length,
  },
  { shareMin: 0.5, holds: (scores: number[]) => scores.filter((score) => score > 7).length >= 4 },
];
const [CLIP, OUTLYING_EXAMPLES_MIN] = [10, 16];
/** When more of the devices than this share lie out, the world has changed, and the learner is to follow. */
const DEVICE_SHARE_MAX = 1 / 3;
/** The median absolute deviation of a normal distribution, in standard deviations. */
const MAD = 0.6745;

/** Takes the examples of each class. Gives the outlying runs of the devices that have many. */
export function outlyingExamples(classes: readonly Example[][]): Example[] {
  const scored = classes.flatMap((examples) => {
    const runs = byDevice(examples).map(runsOf);
    return runs.length < DEVICES_MIN ? [] : scoreRuns(runs);
  });
  const devices = groups(scored, ({ examples }) => examples[0].device).map(([, runs]) => runs);
  const countOf = (runs: ScoredRun[]): number => sum(runs, ({ examples }) => examples.length);
  const outliers = devices.flatMap((runs) => {
    const isOutlier = CRITERIA.some(({ shareMin, holds }) => {
      const count = countOf(runs.filter(({ scores }) => holds(scores)));
      return count >= Math.max(OUTLYING_EXAMPLES_MIN, shareMin * countOf(runs));
    });
    if (!isOutlier) return [];
    const outlying = runs.filter(({ scores }) => CRITERIA.some(({ holds }) => holds(scores)));
    // Where a fault shows in most runs, the rest have it too.
    return [2 * countOf(outlying) > countOf(runs) ? runs : outlying];
  });
  return outliers.length > DEVICE_SHARE_MAX * devices.length ? [] : outliers.flat().flatMap(({ examples }) => examples);
}

/** Takes each device's runs of one class. Every device has the same say in the centre, however much it has sent. */
function scoreRuns(devices: Run[][]): ScoredRun[] {
  const some = spaced(devices, RUNS_MEASURED);
  const each = Math.floor(RUNS_MEASURED / some.length);
  const measured = some.flatMap((runs) =>
    Array.from({ length: each }, (_, at) => runs[Math.floor((at * runs.length) / each)]),
  );
  const axes = Array.from(measured[0].mean, (_, feature) => {
    const centre = median(measured, ({ mean }) => mean[feature]) ?? Number.NaN;
    const between = median(measured, ({ mean }) => Math.abs(mean[feature] - centre)) ?? 0;
    return {
      feature,
      centre,
      unit: Math.hypot(between / MAD, median(measured, ({ deviation }) => deviation[feature]) ?? 0),
    };
  }).filter(({ unit }) => unit > 0);
  return devices.flat().map(({ examples, mean }) => ({
    examples,
    scores: axes.map(({ feature, centre, unit }) => Math.abs(mean[feature] - centre) / unit || 0),
  }));
}

/** A copy goes with its window, and only windows are measured. */
function runsOf(own: Example[]): Run[] {
  const windows = groups(inOrder(own), ({ id }) => id).map(([, examples]) => examples);
  const count = Math.ceil(windows.length / RUN_EXAMPLES);
  return Array.from({ length: count }, (_, at) => {
    const some = windows.slice((at * windows.length) / count, ((at + 1) * windows.length) / count);
    return { examples: some.flat(), ...meanAndDeviation(some.map((examples) => examples[examples.length - 1].values)) };
  });
}
