// What a release gets from the online state: the same remembered examples, compacted with that state and without it.
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { compact, createLearner, featureNames, restoreLearner } from '../../../src/index.ts';
import { loadModel } from '../../../src/model/model.ts';
import { checkTarget, mean, printTable } from '../report.ts';
import { cpuSeconds } from '../rounds.ts';
import { allSets, examplesIn, inScratchFolder, meanRecall, SEEDS } from './data.ts';

/** The default, at which these sets fit whole, and one at which the stream is many times longer than the memory. */
const REMEMBERED = [1500, 20];

function erased(snapshot) {
  const zeros = (values) => values.map(() => 0);
  return {
    ...snapshot,
    mode: 'discriminant',
    discriminant: null,
    prototypes: zeros(snapshot.prototypes),
    matrices: zeros(snapshot.matrices),
  };
}

function release(snapshot, signal, test, seed) {
  let bytes = new Uint8Array();
  const seconds = cpuSeconds(() => {
    bytes = compact(restoreLearner(snapshot), { maxBytes: 1024 }, { signal, seed });
  });
  const model = loadModel(bytes);
  const places = model.features.map(({ name }) => snapshot.features.indexOf(name));
  return { seconds, recall: meanRecall(test, ({ values }) => model.predict(places.map((at) => values[at])).label) };
}

export default () =>
  inScratchFolder(async (scratch) => {
    const results = [];
    for (const { name, rate, taught, tested } of await allSets(scratch)) {
      const signal = { ...BODY_SIGNAL, rate };
      const [train, test] = [await examplesIn(taught, rate), await examplesIn(tested, rate)];
      for (const examplesPerClass of REMEMBERED) {
        const runs = SEEDS.map((seed) => {
          const learner = createLearner({ features: featureNames(signal), examplesPerClass, seed });
          for (const { values, label, ...origin } of train) learner.learn(values, label, origin);
          return [learner.snapshot(), erased(learner.snapshot())].map((snapshot) =>
            release(snapshot, signal, test, seed),
          );
        });
        const [recalls, seconds] = ['recall', 'seconds'].map((key) =>
          [0, 1].map((side) => mean(runs.map((run) => run[side][key]))),
        );
        results.push({ name, examplesPerClass, recalls, seconds });
      }
    }
    printTable(
      [
        'A release of 1,024 bytes',
        'Examples remembered a class',
        'With the online state',
        'Without',
        'CPU, with over without',
      ],
      results.map(({ name, examplesPerClass, recalls, seconds }) => [
        name,
        examplesPerClass,
        ...recalls.map((recall) => recall.toFixed(3)),
        (seconds[0] / seconds[1]).toFixed(2),
      ]),
    );
    const gains = results
      .filter(({ examplesPerClass }) => examplesPerClass === REMEMBERED[1])
      .map(({ recalls }) => recalls[0] - recalls[1]);
    if (gains.length > 0)
      checkTarget('mean points that the online state adds to a short memory', 100 * mean(gains), { atLeast: 1 });
  });
