// One learning update at the size of the UCI HAR table: the kernel, its plain twin, native C and Vowpal Wabbit.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Lvq } from '../../../src/kernel/lvq.ts';
import { vectorBytes, Workspace } from '../../../src/kernel/workspace.ts';
import { concatenate } from '../../../src/learn/start.ts';
import { DESCENT, largestGap, normals, randomParameters } from '../../kernel/fixtures.ts';
import { Twin } from '../../kernel/twin.ts';
import { findProgram } from '../../support/needs.ts';
import { checkTarget, printTable } from '../report.ts';
import { cpuSeconds, interleave, ratios, spread, type Trial } from '../rounds.ts';
import { wabbitOn } from './python.ts';

const DIMENSIONS = { featureCount: 561, classCount: 6, rank: 5, prototypesPerClass: 1, metric: 'class' } as const;
const RATES = { ...DESCENT, sparsity: 0.0005 };
const ROWS = 6000;
/** Few enough that rounding has not yet sent the two to different rivals. */
const CHECKED_ROWS = 200;
const ROUNDS = 9;

const { featureCount, classCount, rank } = DIMENSIONS;
const draw = normals(1);
const start = randomParameters(DIMENSIONS, draw);
// The labels say nothing, so samples stay near a border and pay for the whole update.
const vectors = Array.from({ length: ROWS }, () => draw(featureCount));

export default async function compareUpdates(scratch: string): Promise<void> {
  const workspace = new Workspace();
  const rows = workspace.store(concatenate(vectors), featureCount);
  const learn = (count: number, kernel = new Lvq(workspace, start, RATES)): Lvq => {
    for (let row = 0; row < count; row++) kernel.step(rows + row * vectorBytes(featureCount), row % classCount);
    return kernel;
  };
  const twin = new Twin(start, RATES);
  const examples = vectors.map((values, row) => ({ label: `${1 + (row % classCount)}`, values }));
  const wabbit = wabbitOn(scratch, examples, []);
  const seconds = await interleave(ROUNDS, {
    // As in C, loading the parameters is not timed.
    kernel() {
      const loaded = learn(0);
      return cpuSeconds(() => learn(ROWS, loaded));
    },
    native: nativeTwin(scratch, learn(CHECKED_ROWS)),
    twin: () => cpuSeconds(() => vectors.map((values, row) => twin.step(values, row % classCount))),
    wabbit: wabbit && (() => wabbit().seconds),
  });

  const rateOf = (costs?: number[]): string => spread(costs?.map((cost) => ROWS / cost));
  printTable(
    [`One update, ${featureCount} features, ${classCount} classes`, 'Updates a CPU second'],
    [
      [`Whittle's kernel, rank ${rank}`, rateOf(seconds.kernel)],
      ['The same in C, `-O3 -march=native`', rateOf(seconds.native)],
      ['The same in plain TypeScript', rateOf(seconds.twin)],
      ['Vowpal Wabbit `--oaa`, cached input', rateOf(seconds.wabbit)],
    ],
  );
  checkTarget('share of samples that paid for a whole update', learn(ROWS).pace().updates / ROWS, { atLeast: 0.95 });
  checkTarget('times the plain twin', ratios(seconds.twin, seconds.kernel), { atLeast: 6 });
  if (seconds.wabbit) checkTarget('times Vowpal Wabbit', ratios(seconds.wabbit, seconds.kernel), { atLeast: 10 });
  if (seconds.native) checkTarget('share of native C', ratios(seconds.native, seconds.kernel), { atLeast: 0.5 });
}

/** Builds update.c, and checks that it learns what the kernel has. */
function nativeTwin(scratch: string, checked: Lvq): Trial | undefined {
  const compiler = findProgram('cc');
  if (!compiler) return void console.log('Not measured: native C, since cc is not installed.\n');
  const {
    prototypeRate: PROTOTYPE_RATE,
    matrixRate: MATRIX_RATE,
    sparsity: SPARSITY,
    slope: SLOPE,
    noise: NOISE,
  } = RATES;
  const sizes = { FEATURES: featureCount, CLASSES: classCount, RANK: rank, ROWS, CHECKED_ROWS };
  const macros = Object.entries({ ...sizes, PROTOTYPE_RATE, MATRIX_RATE, SPARSITY, SLOPE, NOISE });
  const [source, program] = [fileURLToPath(new URL('update.c', import.meta.url)), join(scratch, 'update')];
  const flags = ['-O3', '-march=native', '-fno-math-errno', ...macros.map(([name, value]) => `-D${name}=${value}`)];
  execFileSync(compiler, [...flags, source, '-lm', '-o', program]);

  const input = concatenate([start.prototypes, start.matrices, ...vectors]);
  const run = (): Float32Array => new Float32Array(Uint8Array.from(execFileSync(program, { input })).buffer);
  const { prototypes, matrices } = checked.parameters();
  const gap = largestGap(run().subarray(0, -1), concatenate([prototypes, matrices]));
  if (!(gap < 1e-5)) throw new Error(`the C twin differs from the kernel by ${gap}`);
  return () => run().at(-1);
}
