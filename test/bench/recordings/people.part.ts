// Unseen people, by a live release, after a change of the window and back, and by `train` on the original and the export.
import { join } from 'node:path';
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { createRandom } from '../../../src/learn/random.ts';
import { whittle } from '../../support/command.ts';
import { turned } from '../../support/turns.ts';
import { motionFlags, recallOf, trainKilobyte } from '../people/command.ts';
import { haptPeople, haptSet, inScratchFolder, SEEDS, specAt, windowsIn } from '../people/data.ts';
import { checkTarget, mean, printTable } from '../report.ts';
import { releaseAfterChange, teachLive } from './live.ts';

const { rate, channels } = BODY_SIGNAL;
const PARTS = 5;

export default () =>
  inScratchFolder(async (scratch) => {
    const set = await haptSet(scratch);
    if (!set) return;
    const segments = (await haptPeople()).taught.flat();
    const worn = await windowsIn(set.tested, specAt(rate));
    const random = createRandom('any angle');
    const anyAngle = worn.map((window) => ({ ...window, channels: turned(window.channels, random) }));
    const runs = [];
    for (const seed of SEEDS) {
      const [state, out] = ['state', 'export'].map((name) => join(scratch, `${name}-${seed}`));
      const train = async (paths, ...flags) =>
        (await trainKilobyte(scratch, paths, [...motionFlags(rate, seed), '--format', 2, ...flags])).model;
      const live = await teachLive(segments, { seed, parts: PARTS, state });
      await releaseAfterChange(state, { window: 100, hop: 50 }, seed);
      const back = await releaseAfterChange(state, {}, seed);
      await whittle('recordings', 'export', '--state', state, '--out', out);
      const [trained, exported] = await Promise.all([train(set.taught), train([out])]);
      if (`${exported.classes.toSorted()}` !== `${live.classes.toSorted()}`)
        throw new Error('the export has other classes');
      const any = await Promise.all([
        teachLive(segments, { seed, parts: PARTS, signal: { orientation: 'any' } }),
        train(set.taught, '--orientation', 'any'),
      ]);
      runs.push([
        ...[live, back, trained, exported].map((model) => recallOf(model, worn, channels)),
        ...any.map((model) => recallOf(model, anyAngle, channels)),
      ]);
    }
    const names = [
      'Live',
      'After window 100 and back',
      '`train`',
      '`train` on the export',
      'Any angle, live',
      'Any angle, `train`',
    ];
    const means = names.map((_, at) => mean(runs.map((run) => run[at])));
    printTable(
      ['HAPT, unseen people', 'Mean recall', 'By seed'],
      names.map((name, at) => [name, means[at].toFixed(3), runs.map((run) => run[at].toFixed(3)).join(', ')]),
    );
    const [live, back, trained, exported, anyLive, anyTrained] = means.map((recall) => 100 * recall);
    checkTarget('points lost to a change of window and back', live - back, { atMost: 1 });
    checkTarget('points behind `train`, live', trained - live, { atMost: 1 });
    checkTarget('points behind `train`, live at any angle', anyTrained - anyLive, { atMost: 1 });
    checkTarget('points behind the live release, trained on the export', live - exported, { atMost: 1 });
  });
