// Finds the few devices whose examples are unlike everyone else's: a wrong unit, swapped axes, a stuck sensor.
import { groups, median, rollup, sum } from 'd3-array';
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

const RUN_EXAMPLES = 16;
/** A class says what is usual once so many devices have sent it, and the centre is measured on at most so many runs. */
const [DEVICES_MIN, RUNS_MEASURED] = [4, 96];
/** A run lies out when its features are this many deviations from their centres, as a root mean square. No feature counts for more than `clip`. */
const OUTLYING = { deviations: 2.5, clip: 10 };
/** Anyone has an odd run. A device has to have this many outlying examples, and this share of its own. */
const OUTLIER = { examplesMin: 16, shareMin: 0.2 };
/** When more of the devices than this share lie out, the world has changed, and the learner is to follow. */
const DEVICE_SHARE_MAX = 1 / 3;
/** The median absolute deviation of a normal distribution, in standard deviations. */
const MAD = 0.6745;

/** Takes the examples of each class. Gives the outlying runs of the devices that have many. */
export function outlyingExamples(classes: readonly Example[][]): Example[] {
  const outlying = classes.flatMap((examples) => {
    const runs = byDevice(examples).map(runsOf);
    return runs.length < DEVICES_MIN ? [] : outlyingAmong(runs);
  });
  const totals = rollup(
    classes.flat(),
    ({ length }) => length,
    ({ device }) => device,
  );
  const outliers = groups(outlying, ({ device }) => device).filter(
    ([device, { length }]) =>
      length >= Math.max(OUTLIER.examplesMin, OUTLIER.shareMin * (totals.get(device) as number)),
  );
  return outliers.length > DEVICE_SHARE_MAX * totals.size ? [] : outliers.flatMap(([, examples]) => examples);
}

/** Takes each device's runs. Every device has the same say in the centre, however much it has sent. */
function outlyingAmong(devices: Run[][]): Example[] {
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
  const squareOf = ({ mean }: Run): number =>
    sum(axes, ({ feature, centre, unit }) => Math.min(OUTLYING.clip, Math.abs(mean[feature] - centre) / unit) ** 2);
  return devices.flat().flatMap((run) => (squareOf(run) > OUTLYING.deviations ** 2 * axes.length ? run.examples : []));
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
