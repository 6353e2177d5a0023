import { loadModel } from '../../devices/js/index.ts';
import { runHaptLoop } from '../support/hapt-loop.ts';
import { checkTarget, findData, mean, printTable } from './report.ts';

const SEEDS = [1, 2, 3, 4, 5];
const TARGETS = { recorded: 0.94, activity: 0.93 };

export default async function () {
  const folder = findData('hapt');
  if (!folder) return;
  for (const [order, target] of Object.entries(TARGETS)) {
    const runs = [];
    for (const seed of SEEDS) {
      const run = await runHaptLoop(folder, { seed, order });
      runs.push({ ...run, seed, features: loadModel(run.bytes).features.length });
    }
    console.log(
      order === 'recorded' ? 'HAPT over MQTT, in recorded order\n' : '\nHAPT over MQTT, sorted by activity\n',
    );
    printTable(
      ['Seed', 'Releases', 'Features', 'Bytes', 'Last release', 'Online learner'],
      runs.map((run) => [
        run.seed,
        run.releases.length,
        run.features,
        run.bytes.length,
        run.accuracy.toFixed(4),
        run.online.toFixed(4),
      ]),
    );
    checkTarget('release on unseen subjects', mean(runs.map(({ accuracy }) => accuracy)), { atLeast: target });
    checkTarget('online learner on unseen subjects', mean(runs.map(({ online }) => online)), { atLeast: 0.96 });
    checkTarget('largest release, bytes', Math.max(...runs.map(({ bytes }) => bytes.length)), { atMost: 1024 });
    checkTarget('most features', Math.max(...runs.map(({ features }) => features)), { atMost: 16 });
  }
}
