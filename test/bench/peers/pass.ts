// One pass over the training subjects of UCI HAR in recorded order, scored on the nine others.
import { createLearner } from '../../../src/learn/create.ts';
import type { Example } from '../../../src/learn/learner.ts';
import { loadHar, type Split, unseenSubjects } from '../paper/data.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';
import { cpuSeconds, interleave, ratios, spread } from '../rounds.ts';
import { type Peer, riverOn, wabbitOn } from './python.ts';

const ROUNDS = 7;
/** One pass of River takes as long as all other rounds together. */
const RIVER_ROUNDS = 2;

const NAMES = {
  whittle: 'Whittle with its defaults: scaling and replay',
  logistic: 'Vowpal Wabbit `--oaa --loss_function logistic`',
  squared: 'Vowpal Wabbit `--oaa` with its default, squared loss',
  river: 'River, scaler and softmax regression',
};

export default async function comparePasses(scratch: string): Promise<void> {
  const folder = findData('uci-har');
  if (!folder) return;
  const [split] = unseenSubjects(await loadHar(folder));
  const { train, test } = split;
  // Vowpal Wabbit gets its input standardised beforehand and for free. On the raw table it stays at about 81%.
  const [scaledTrain, scaledTest] = [train, test].map(standardiserOf(train));
  const accuracies: Record<string, number[]> = {};
  const trialsOf = (peers: Record<string, Peer | undefined>) =>
    Object.fromEntries(
      Object.entries(peers).map(([name, peer]) => {
        const trial = (): number => {
          const { seconds, answers } = peer();
          accuracies[name] ??= [];
          accuracies[name].push(100 * mean(test.map(({ label }, at) => Number(answers[at] === label))));
          return seconds;
        };
        return [name, peer && trial];
      }),
    );
  const quick = trialsOf({
    whittle: whittleOn(split),
    logistic: wabbitOn(scratch, scaledTrain, scaledTest, '--loss_function logistic'),
    squared: wabbitOn(scratch, scaledTrain, scaledTest),
  });
  const river = riverOn(scratch, train, test);
  const seconds = await interleave(ROUNDS, quick);
  const slow = river && (await interleave(RIVER_ROUNDS, { whittle: quick.whittle, ...trialsOf({ river }) }));
  seconds.river = slow?.river;

  printTable(
    [`One pass over ${train.length} rows`, 'CPU time', 'Accuracy on unseen subjects'],
    Object.entries(NAMES).map(([key, name]) => [name, spread(seconds[key], ' s'), spread(accuracies[key], '%')]),
  );
  checkTarget('% right on unseen subjects', accuracies.whittle, { atLeast: 95.5 });
  if (seconds.logistic)
    checkTarget('times Vowpal Wabbit at its best accuracy', ratios(seconds.logistic, seconds.whittle), {
      atLeast: 1.5,
    });
  if (slow) checkTarget('times River', ratios(slow.river, slow.whittle), { atLeast: 50 });
}

/** Each run has the next seed. */
function whittleOn({ features, train, test }: Split): Peer {
  let seed = 0;
  return () => {
    const learner = createLearner({ features, seed: ++seed });
    const seconds = cpuSeconds(() => {
      for (const { values, label } of train) learner.learn(values, label);
    });
    return { seconds, answers: test.map(({ values }) => learner.predict(values).label) };
  };
}

function standardiserOf(train: Example[]): (examples: Example[]) => Example[] {
  const columns = Array.from(train[0].values, (_, at) => train.map(({ values }) => values[at]));
  const means = columns.map(mean);
  const deviations = columns.map((column, at) => Math.sqrt(mean(column.map((value) => (value - means[at]) ** 2))));
  const standardise = (values: Float32Array) => values.map((value, at) => (value - means[at]) / deviations[at]);
  return (examples) => examples.map((example) => ({ ...example, values: standardise(example.values) }));
}
