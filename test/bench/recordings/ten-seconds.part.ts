// Each wearer teaches a gateway ten seconds of each activity, one after the other, and `train` gets the same.
import { join } from 'node:path';
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { motionFlags, recallOf, trainKilobyte } from '../people/command.ts';
import { haptPeople, inScratchFolder, specAt, tenSecondsOf, windowsIn, writeSegments } from '../people/data.ts';
import { checkTarget, mean, printTable } from '../report.ts';
import { teachLive } from './live.ts';

const { rate, channels } = BODY_SIGNAL;

export default () =>
  inScratchFolder(async (scratch) => {
    const people = await haptPeople();
    if (!people) return;
    const runs = [];
    for (const { taught, tested } of [...people.taught, ...people.tested].map(tenSecondsOf)) {
      const windows = await windowsIn([writeSegments(join(scratch, 'tested.csv'), tested)], specAt(rate));
      const file = writeSegments(join(scratch, 'taught.csv'), taught);
      const [live, { model }] = await Promise.all([
        teachLive(taught, { seed: 1, parts: taught.length }),
        trainKilobyte(scratch, [file], [...motionFlags(rate, 1), '--format', 2]),
      ]);
      runs.push([live, model].map((each) => recallOf(each, windows, channels)));
    }
    const [live, trained] = [0, 1].map((at) => mean(runs.map((run) => run[at])));
    printTable(
      [`Ten seconds of each, ${runs.length} wearers`, 'Live', '`train`'],
      [['Mean recall', live.toFixed(3), trained.toFixed(3)]],
    );
    checkTarget('points behind `train`, live from ten seconds', 100 * (trained - live), { atMost: 1 });
  });
