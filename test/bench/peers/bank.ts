// The full feature bank on one window, in the kernel and in the plain twin that devices run.
import { computeBank } from '../../../src/kernel/bank.ts';
import { type Bank, buildBank } from '../../../src/signal/bank.ts';
import { computeFeatures } from '../../../src/signal/features.ts';
import { normals } from '../../kernel/fixtures.ts';
import { checkTarget, printTable } from '../report.ts';
import { cpuSeconds, interleave, ratios, spread, type Trial } from '../rounds.ts';

const ROUNDS = 9;
const SAMPLES_A_ROUND = 2 ** 20;
const DISTINCT_WINDOWS = 16;

/** Of three-axis sensors. */
export function bankOf(sensorCount: number, window: number, rate = 50): Bank {
  const channels = Array.from({ length: 3 * sensorCount }, (_, at) => ({
    name: `s${Math.floor(at / 3)}${'xyz'[at % 3]}`,
  }));
  return buildBank({ rate, window, hop: window, channels });
}

/** Gives the seconds for one window. */
export function bankTrial(bank: Bank, compute = computeBank): Trial {
  const { channels, window } = bank.spec;
  const draw = normals(1);
  const windows = Array.from({ length: DISTINCT_WINDOWS }, () => channels.map(() => draw(window)));
  const count = Math.ceil(SAMPLES_A_ROUND / channels.length / window);
  return () =>
    cpuSeconds(() => {
      for (let turn = 0; turn < count; turn++) compute(bank, windows[turn % windows.length]);
    }) / count;
}

export default async function compareBanks(): Promise<void> {
  const results = [];
  for (const bank of [bankOf(2, 128), bankOf(2, 100), bankOf(1, 4096, 3200)]) {
    results.push({
      name: `${bank.spec.channels.length} channels of ${bank.spec.window} samples`,
      featureCount: bank.features.length,
      ...(await interleave(ROUNDS, { kernel: bankTrial(bank), twin: bankTrial(bank, computeFeatures) })),
    });
  }
  printTable(
    ['The full bank on one window', 'Features', 'Kernel', 'Plain TypeScript'],
    results.map(({ name, featureCount, kernel, twin }) => [name, featureCount, timeOf(kernel), timeOf(twin)]),
  );
  for (const { name, kernel, twin } of results)
    checkTarget(`times the twin, ${name}`, ratios(twin, kernel), { atLeast: 3 });
}

export function timeOf(seconds: number[]): string {
  return seconds[0] < 0.01
    ? spread(
        seconds.map((each) => 1e6 * each),
        ' µs',
      )
    : spread(seconds, ' s');
}
