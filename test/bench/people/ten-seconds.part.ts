// One wearer teaches ten seconds of each activity, and is tested on the later half of their own spans.
import { join } from 'node:path';
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { checkTarget, mean, printTable } from '../report.ts';
import { motionFlags, recallOf, trainKilobyte } from './command.ts';
import { haptPeople, inScratchFolder, SEEDS, specAt, tenSecondsOf, windowsIn, writeSegments } from './data.ts';

const { rate, channels } = BODY_SIGNAL;
const TARGETS = { 1: 0.82, 2: 0.88 };

async function recallsOf(scratch, segments) {
  const { taught: firsts, tested: later } = tenSecondsOf(segments);
  const taught = writeSegments(join(scratch, 'taught.csv'), firsts);
  const windows = await windowsIn([writeSegments(join(scratch, 'tested.csv'), later)], specAt(rate));
  const recalls = {};
  for (const format of Object.keys(TARGETS)) {
    const runs = await Promise.all(
      SEEDS.map((seed) => trainKilobyte(scratch, [taught], [...motionFlags(rate, seed), '--format', format])),
    );
    recalls[format] = mean(runs.map(({ model }) => recallOf(model, windows, channels)));
  }
  return recalls;
}

export default () =>
  inScratchFolder(async (scratch) => {
    const people = await haptPeople();
    if (!people) return;
    const all = [];
    for (const segments of [...people.taught, ...people.tested]) all.push(await recallsOf(scratch, segments));
    const recallIn = (format, some = all) => mean(some.map((recalls) => recalls[format]));
    printTable(
      [
        'Ten seconds of each, HAPT',
        `All ${all.length} wearers`,
        `The ${people.tested.length} that no default was chosen on`,
      ],
      Object.keys(TARGETS).map((format) => [
        `Format ${format}`,
        recallIn(format).toFixed(3),
        recallIn(format, all.slice(people.taught.length)).toFixed(3),
      ]),
    );
    for (const [format, atLeast] of Object.entries(TARGETS))
      checkTarget(`ten seconds in format ${format}`, recallIn(format), { atLeast });
  });
