// Flags: --seed=N, --kills=N, and --only=TEXT for the runs whose name holds that text. SIGHUP goes on to the audit at once.
import { parseArgs } from 'node:util';
import { type FaultRun, runFaults } from '../support/faults/run.ts';
import { findProgram } from '../support/needs.ts';
import { checkTarget, printTable } from './report.ts';

const PROMISES = [
  'lost',
  'learnedTwice',
  'learnersThatDiffer',
  'recordingsThatDiffer',
  'damagedModels',
  'olderModels',
  'repeatedNumbers',
  'devicesBehind',
];

/** `kept` are the counts that must be 0, and `broken` the one that must not be. */
type Trial = Omit<FaultRun, 'seed'> & { kept?: string[]; broken?: string };

export default async function (): Promise<void> {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { seed: text, kills: text, only: text }, strict: false });
  const [seed, kills] = [Number(values.seed ?? 1), Number(values.kills ?? 200)];
  const few = Math.ceil(kills / 10);
  const trials: Record<string, Trial> = {
    'promise, embedded': { kills, kept: PROMISES },
    'promise, Mosquitto': { kills, mosquitto: 'SIGTERM', kept: PROMISES },
    // A killed broker goes back to its last save: it loses messages that the gateway never had, and repeats old ones.
    'Mosquitto killed': { kills: few, mosquitto: 'SIGKILL', killsPerRestart: 2, kept: PROMISES.slice(2) },
    'sabotage: acknowledges before storing': { kills: few, sabotage: 'acknowledges before storing', broken: 'lost' },
    'sabotage: forgets what it has seen': { kills: few, sabotage: 'forgets what it has seen', broken: 'learnedTwice' },
  };
  const chosen = Object.entries(trials).filter(([name, { mosquitto }]) => {
    const canRun = !mosquitto || findProgram('mosquitto');
    if (!canRun) console.log(`Not measured: "${name}" needs mosquitto.`);
    return canRun && name.includes(`${values.only ?? ''}`);
  });

  const hungUp = new AbortController();
  process.once('SIGHUP', () => hungUp.abort());
  // A run spends most of its time waiting, so they go side by side.
  const outcomes = await Promise.all(
    chosen.map(([name, trial]) =>
      runFaults({
        ...trial,
        seed,
        signal: hungUp.signal,
        onKill: (count) => count % 10 === 0 && console.error(`${name}: ${count} kills`),
      }),
    ),
  );
  const counts = Object.keys(outcomes[0]).filter((key) => typeof outcomes[0][key] === 'number');
  printTable(
    [`Seed ${seed}`, ...chosen.map(([name]) => name)],
    counts.map((key) => [key, ...outcomes.map((outcome) => outcome[key])]),
  );
  for (const [index, [name, { kills, kept = [], broken }]] of chosen.entries()) {
    const outcome = outcomes[index];
    checkTarget(`${name}: kills`, outcome.kills, { atLeast: kills });
    for (const key of kept) checkTarget(`${name}: ${key}`, outcome[key], { atMost: 0 });
    if (broken) checkTarget(`${name}: ${broken}`, outcome[broken], { atLeast: 1 });
    else for (const line of [...outcome.culprits, ...outcome.errors]) console.log(`       ${line}`);
  }
}
