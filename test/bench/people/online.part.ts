// One pass of the online learner, in recorded order, beside discriminant analysis of the whole table.
import { createLearner } from '../../../src/index.ts';
import { taught } from '../../learn/clusters.ts';
import { loadHar, numbered, unseenSubjects } from '../paper/data.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';
import { allSets, examplesIn, inScratchFolder, meanRecall, SEEDS } from './data.ts';
import { fitLda } from './lda.ts';

function compare(name, train, test, scoreOf = meanRecall) {
  const features = numbered('feature', train[0].values.length);
  const learners = SEEDS.map((seed) => taught(createLearner({ features, seed }), train));
  const lda = fitLda(train);
  return {
    name,
    online: mean(learners.map((learner) => scoreOf(test, ({ values }) => learner.predict(values).label))),
    lda: scoreOf(test, ({ values }) => lda(values)),
  };
}

export default () =>
  inScratchFolder(async (scratch) => {
    const results = [];
    for (const { name, rate, taught, tested } of await allSets(scratch)) {
      results.push(compare(name, await examplesIn(taught, rate), await examplesIn(tested, rate)));
    }
    const folder = findData('uci-har');
    const accuracy = (test, answer) => mean(test.map((example) => Number(answer(example) === example.label)));
    const table = folder
      ? unseenSubjects(await loadHar(folder)).map(({ train, test }) =>
          compare('UCI HAR, accuracy', train, test, accuracy),
        )
      : [];
    printTable(
      ['Unseen people, all features of bank 1', 'One pass', 'LDA with 5% shrinkage'],
      [...results, ...table].map(({ name, online, lda }) => [name, online.toFixed(3), lda.toFixed(3)]),
    );
    for (const { name, online, lda } of results)
      checkTarget(`points behind LDA on ${name}`, 100 * (lda - online), { atMost: 0.5 });
    for (const { online } of table) checkTarget('one pass over UCI HAR', online, { atLeast: 0.955 });
  });
