import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { checkTarget, mean, printTable } from '../report.ts';
import { motionFlags, recallOf, trainKilobyte } from './command.ts';
import { allSets, inScratchFolder, SEEDS, specAt, windowsIn } from './data.ts';

/** For formats 1 and 2. */
const TARGETS = { HAPT: [0.96, 0.97], 'WISDM watch': [0.68, 0.71], Sports: [0.64, 0.71] };

export default () =>
  inScratchFolder(async (scratch) => {
    const results = [];
    for (const { name, rate, taught, tested } of await allSets(scratch)) {
      const windows = await windowsIn(tested, specAt(rate));
      for (const format of [1, 2]) {
        const runs = await Promise.all(
          SEEDS.map((seed) => trainKilobyte(scratch, taught, [...motionFlags(rate, seed), '--format', format])),
        );
        results.push({
          name,
          format,
          runs,
          recalls: runs.map(({ model }) => recallOf(model, windows, BODY_SIGNAL.channels)),
        });
      }
    }
    printTable(
      ['Unseen people, in 1,024 bytes', 'Format', 'Mean recall', 'By seed', 'Expected by `train`', 'Features'],
      results.map(({ name, format, runs, recalls }) => [
        name,
        format,
        mean(recalls).toFixed(3),
        recalls.map((recall) => recall.toFixed(3)).join(', '),
        mean(runs.map(({ expected }) => expected)).toFixed(3),
        runs.map(({ model }) => model.features.length).join(', '),
      ]),
    );
    for (const { name, format, recalls } of results) {
      checkTarget(`${name} in format ${format}`, mean(recalls), { atLeast: TARGETS[name][format - 1] });
    }
  });
