// Real bearings with a damaged ball, inner race or outer race, tested under a load or with a fault size that was never taught.
import { join } from 'node:path';
import { trainKilobyte } from './people/command.ts';
import { inScratchFolder, windowsIn } from './people/data.ts';
import { checkTarget, findData, mean, printTable } from './report.ts';

const RATE = 12_000;
const FAULTS = ['ball', 'inner', 'outer'];
/** Each size is another physical bearing. */
const SIZES = ['007', '014', '021'];
const LOADS = [0, 1, 2, 3];

/** Around the impact rates that the bearing's geometry gives at 1,730 to 1,797 rpm: outer race, ball, inner race. */
const IMPACT_BANDS = ['--envelope-bands', '98,112,132,146,152,168'];
const ENVELOPE_ONLY = ['spectrum', 'moments', 'differences', 'correlations'].flatMap((family) => [
  '--cost',
  `${family}=1`,
]);
const RECIPES = {
  Defaults: { window: 2048, flags: [] },
  'Format 2': { window: 2048, flags: ['--format', 2] },
  'Bands at the impact rates': { window: 2048, flags: IMPACT_BANDS },
  'Only those bands': { window: 2048, flags: [...IMPACT_BANDS, ...ENVELOPE_ONLY, '--max-cost', 0.5] },
  'Only those bands, window 8,192': { window: 8192, flags: [...IMPACT_BANDS, ...ENVELOPE_ONLY, '--max-cost', 0.5] },
};

export default () =>
  inScratchFolder(async (scratch) => {
    const folder = findData('bearings');
    if (!folder) return;
    const filesOf = (sizes, loads) =>
      FAULTS.flatMap((fault) =>
        sizes.flatMap((size) => loads.map((load) => join(folder, fault, `size${size}-load${load}.csv.gz`))),
      );

    async function accuracyOf({ window, flags }, taught, tested) {
      const signal = { rate: RATE, window, hop: 2048, channels: [{ name: 'vibration' }] };
      const cutting = ['--label-from', 'folder', '--rate', RATE, '--window', window, '--hop', signal.hop];
      const { model } = await trainKilobyte(scratch, taught, [...cutting, ...flags]);
      const windows = await windowsIn(tested, signal, { labelFrom: 'folder' });
      return (
        windows.filter(({ channels, label }) => model.predictWindow(channels).label === label).length / windows.length
      );
    }

    const results = [];
    for (const [name, recipe] of Object.entries(RECIPES)) {
      const others = (size) => SIZES.filter((other) => other !== size);
      const [load, ...sizes] = await Promise.all([
        accuracyOf(recipe, filesOf(SIZES, [0, 1]), filesOf(SIZES, [3])),
        ...SIZES.map((size) => accuracyOf(recipe, filesOf(others(size), LOADS), filesOf([size], LOADS))),
      ]);
      results.push({ name, load, sizes });
    }
    printTable(
      ['Accuracy', 'Unseen load', ...SIZES.map((size) => `Unseen size ${size}`), 'Mean of the sizes'],
      results.map(({ name, load, sizes }) => [name, ...[load, ...sizes, mean(sizes)].map((share) => share.toFixed(3))]),
    );
    checkTarget('an unseen load, with the defaults', results[0].load, { atLeast: 0.99 });
  });
