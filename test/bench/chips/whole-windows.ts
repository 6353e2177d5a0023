// What a whole window of HAPT costs, from its pushes to its class, in floating point and with integer features.
import { max } from 'd3-array';
import type { Segment } from '../../../simulator/recording.ts';
import { compareOnHapt, pushHaptCounts, trainOnHapt } from '../../c/hapt.ts';
import { buildProbe, type Chip, EMULATED_CHIPS, INTEGER_LIMITS, type Probe } from '../../c/probe.ts';
import { motionFlags, trainKilobyte } from '../people/command.ts';
import { haptSet, SEEDS } from '../people/data.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';

export const whole = (figure: number) => Math.round(figure).toLocaleString('en');

/** An AVR is slow to emulate, and runs every twentieth segment. */
export const affordable = (chip: Chip, segments: Segment[]) =>
  segments.filter((_, at) => chip !== 'avr' || at % 20 === 0);

const WIDEST_SPREAD = 13;

/** The last are the models whose accuracy the README gives. */
async function trainModels(scratch: string) {
  const { taught, rate } = await haptSet(scratch);
  const train = async (seed: number, ...flags) =>
    (await trainKilobyte(scratch, taught, [...motionFlags(rate, seed), '--format', 2, ...flags])).model.bytes;
  const models = [
    { name: 'Format 1, 16 features', seed: 1, isSmall: true, bytes: await trainOnHapt(findData('hapt')) },
  ];
  for (const seed of SEEDS)
    models.push({ name: 'Format 2, 16 features', seed, isSmall: true, bytes: await train(seed, '--features', 16) });
  for (const seed of SEEDS)
    models.push({ name: 'Format 2, 1,024 bytes', seed, isSmall: false, bytes: await train(seed) });
  return models;
}

const instructionsOf = (works) => works.map(({ instructions }) => instructions);
const longestPushOf = (works) => max(works, ({ longestPush }) => longestPush);

export async function reportWholeWindows(scratch: string, floats: Record<Chip, Probe>, segments: Segment[]) {
  const models = await trainModels(scratch);
  const integers = {};
  for (const chip of EMULATED_CHIPS) integers[chip] = await buildProbe(scratch, chip, INTEGER_LIMITS);

  const results = [];
  for (const model of models) {
    const { labels: expected, truths } = await compareOnHapt(floats.host, model.bytes, segments);
    const { labels, works, sizes } = await pushHaptCounts(integers.m0, model.bytes, segments);
    const percent = (some, others) => (100 * some.filter((label, at) => label === others[at]).length) / truths.length;
    const [same, before, after] = [percent(labels, expected), percent(expected, truths), percent(labels, truths)];
    results.push({
      ...model,
      same,
      before,
      after,
      sizes,
      works,
      most: max(instructionsOf(works)),
      push: longestPushOf(works),
    });
  }
  printTable(
    [
      'Integer features on the M0',
      'Seed',
      'Bytes',
      'A window',
      'At most',
      'Longest push',
      "The float build's class, %",
      'Right in float, %',
      'In integers',
    ],
    results.map(({ name, seed, bytes, works, most, push, same, before, after }) => [
      ...[name, seed, bytes.length, ...[mean(instructionsOf(works)), most, push].map(whole)],
      ...[same, before, after].map((share) => share.toFixed(2)),
    ]),
  );

  const rows = [];
  const some = affordable('avr', segments);
  for (const { name, bytes } of models.filter(({ seed }) => seed === 1)) {
    for (const chip of EMULATED_CHIPS) {
      const runs = [await pushHaptCounts(floats[chip], bytes, some), await pushHaptCounts(integers[chip], bytes, some)];
      const costs = runs.map(({ works }) => mean(instructionsOf(works)));
      const { works, sizes } = runs[1];
      const bytesUsed = [
        sizes.stateBytes,
        max(works, ({ stackBytes }) => stackBytes),
        ...runs.map((run) => run.sizes.windowBytes),
      ];
      rows.push([name, chip, ...[...costs, longestPushOf(works), ...bytesUsed].map(whole)]);
    }
  }
  printTable(
    [
      'A window, on every twentieth segment',
      'Chip',
      'Float',
      'Integer',
      'Its longest push',
      'State',
      'Stack',
      'Samples, bytes in float',
      'In integers',
    ],
    rows,
  );

  const spread = await buildProbe(scratch, 'm0', `${INTEGER_LIMITS} -DWHITTLE_SPREAD=${WIDEST_SPREAD}`);
  for (const { name, seed, bytes } of models.filter(({ isSmall }) => !isSmall)) {
    const { works } = await pushHaptCounts(spread, bytes, some);
    console.log(
      `${name}, seed ${seed}, over ${WIDEST_SPREAD} pushes: the longest on the M0 takes ${whole(longestPushOf(works))}`,
    );
  }

  const small = results.filter(({ isSmall }) => isSmall);
  checkTarget(
    'instructions for a window of 16 features on the M0',
    max(small, ({ most }) => most),
    { atMost: 300_000 },
  );
  checkTarget(
    'instructions for one push of those',
    max(small, ({ push }) => push),
    { atMost: 150_000 },
  );
  checkTarget("% of windows with the float build's class", Math.min(...results.map(({ same }) => same)), {
    atLeast: 99.5,
  });
  checkTarget(
    'points of accuracy lost',
    max(results, ({ before, after }) => before - after),
    { atMost: 0.2 },
  );
  console.log();
}
