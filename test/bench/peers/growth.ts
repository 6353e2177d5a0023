// How the cost of learning, of a compaction and of the bank grows with ten times the work, on simulated data.
import { compact } from '../../../src/compact/compact.ts';
import { createLearner } from '../../../src/learn/create.ts';
import type { Learner } from '../../../src/learn/learner.ts';
import { normals } from '../../kernel/fixtures.ts';
import { numbered } from '../paper/data.ts';
import { checkTarget, printTable } from '../report.ts';
import { cpuSeconds, interleave, ratios, spread, type Trial } from '../rounds.ts';
import { bankOf, bankTrial, timeOf } from './bank.ts';

const [FEATURES, CLASSES, EXAMPLES] = [236, 6, 6000];
const BUDGET = { features: 16, maxBytes: 16_384 };
/** Ten times the work falls out of the processor's caches, which is allowed to cost half as much again. */
const GROWTH_MAX = 15;

/** Classes that overlap, each in a cloud about its own centre. They take turns. */
function taskOf(featureCount: number, classCount: number): Record<'learn' | 'predict' | 'compact', Trial> {
  const draw = normals(1);
  const centres = Array.from({ length: classCount }, () => draw(featureCount, 4 / Math.sqrt(featureCount)));
  const vectors = Array.from({ length: EXAMPLES }, (_, row) =>
    draw(featureCount).map((value, at) => value + centres[row % classCount][at]),
  );
  let learner: Learner;
  return {
    learn() {
      learner = createLearner({ features: numbered('feature', featureCount) });
      return cpuSeconds(() => vectors.map((values, row) => learner.learn(values, `${row % classCount}`))) / EXAMPLES;
    },
    predict: () => cpuSeconds(() => vectors.map((values) => learner.predict(values))) / EXAMPLES,
    compact: () => cpuSeconds(() => compact(learner, BUDGET)),
  };
}

export default async function measureGrowth(): Promise<void> {
  const [base, wide, many] = [
    taskOf(FEATURES, CLASSES),
    taskOf(10 * FEATURES, CLASSES),
    taskOf(FEATURES, 10 * CLASSES),
  ];
  const growths: [string, number[]][] = [];
  const rowOf = async (name: string, rounds: number, trials: Record<string, Trial>): Promise<string[]> => {
    const { base, ...larger } = await interleave(rounds, trials);
    return [
      name,
      timeOf(base),
      ...Object.entries(larger).map(([what, seconds]) => {
        growths.push([`${name.toLowerCase()}, ten times the ${what}`, ratios(seconds, base)]);
        return spread(ratios(seconds, base), '×');
      }),
    ];
  };
  const trialsOf = (job: keyof typeof base) => ({ base: base[job], features: wide[job], classes: many[job] });
  printTable(
    ['Work', `${FEATURES} features, ${CLASSES} classes`, 'Ten times the features', 'Ten times the classes'],
    [
      await rowOf('Learning an example', 3, trialsOf('learn')),
      await rowOf('A prediction', 3, trialsOf('predict')),
      await rowOf('A compaction', 3, trialsOf('compact')),
    ],
  );
  // Correlations grow with the square of the channels, so twelve sensors are what gives ten times the features.
  const [small, wider, longer] = [bankOf(2, 128), bankOf(12, 128), bankOf(2, 1280)];
  printTable(
    ['Work', `${small.features.length} features, 128 samples`, `${wider.features.length} features`, '1,280 samples'],
    [await rowOf('The bank', 5, { base: bankTrial(small), features: bankTrial(wider), samples: bankTrial(longer) })],
  );
  for (const [what, growth] of growths) checkTarget(what, growth, { atMost: GROWTH_MAX });
}
