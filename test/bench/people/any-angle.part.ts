// HAPT's unseen people, with the phone turned another way in every window.
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { createRandom } from '../../../src/learn/random.ts';
import { turned } from '../../support/turns.ts';
import { checkTarget, mean, printTable } from '../report.ts';
import { motionFlags, recallOf, trainKilobyte } from './command.ts';
import { haptSet, inScratchFolder, SEEDS, specAt, windowsIn } from './data.ts';

const TESTS = { 'As worn': 0, 'Turned by 20°': 20, 'At any angle': undefined };

export default () =>
  inScratchFolder(async (scratch) => {
    const set = await haptSet(scratch);
    if (!set) return;
    const worn = await windowsIn(set.tested, specAt(set.rate));
    const random = createRandom('any angle');
    const tests = Object.values(TESTS).map((degrees) =>
      worn.map((window) => ({ ...window, channels: turned(window.channels, random, degrees) })),
    );
    const recalls = {};
    for (const orientation of ['fixed', 'any']) {
      const flags = ['--format', 2, '--orientation', orientation];
      const runs = await Promise.all(
        SEEDS.map((seed) => trainKilobyte(scratch, set.taught, [...motionFlags(set.rate, seed), ...flags])),
      );
      recalls[orientation] = tests.map((windows) =>
        mean(runs.map(({ model }) => recallOf(model, windows, BODY_SIGNAL.channels))),
      );
    }
    printTable(
      ['HAPT in format 2', ...Object.keys(TESTS)],
      Object.entries(recalls).map(([name, row]) => [
        `\`--orientation ${name}\``,
        ...row.map((recall) => recall.toFixed(3)),
      ]),
    );
    checkTarget('at any angle, with --orientation any', recalls.any.at(-1), { atLeast: 0.94 });
  });
