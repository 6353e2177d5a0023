import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { median } from 'd3-array';
import { findPlainOrGzipped, readLines } from '../../src/recordings/files.ts';
import { COMMAND, run } from '../support/command.ts';
import { findProgram } from '../support/needs.ts';
import { checkTarget, findData, printTable } from './report.ts';
import { interleave, ratios, spread } from './rounds.ts';

const FEATURES = '11';
const ROUNDS = 3;
/** Makes a Node process end its output with the CPU time of all its threads, so that waiting for the core does not count. */
const STOPWATCH = `data:text/javascript,process.on('exit', () => console.log(JSON.stringify(process.cpuUsage())))`;

export default async function () {
  const folder = findData('uci-har');
  if (!folder) return;
  const scratch = mkdtempSync(join(tmpdir(), 'whittle-bench-'));
  try {
    const { header, rows } = await readAsCsv(folder);
    const [once, tenfold] = [1, 10].map((copies) => {
      const path = join(scratch, `har-${copies}.csv`);
      writeFileSync(path, header);
      for (let copy = 0; copy < copies; copy++) appendFileSync(path, rows);
      return path;
    });
    const hasForest = (await timeForest(once)) !== undefined;
    const { own, forest } = await interleave(ROUNDS, {
      own: () => timeTraining(once),
      forest: hasForest ? () => timeForest(once) : undefined,
    });
    const tenfoldSeconds = await timeTraining(tenfold);
    printTable(
      [`UCI HAR down to ${FEATURES} features, on one core`, 'CPU seconds'],
      [
        ['whittle train, start-up and reading the CSV file included', spread(own)],
        ['The same on ten times the rows', tenfoldSeconds.toFixed(1)],
        ['A 100-tree forest that selects and refits, reading not included', spread(forest)],
      ],
    );
    if (forest) checkTarget('times as fast as the forest', ratios(forest, own), { atLeast: 3 });
    checkTarget('times as long for ten times the rows', tenfoldSeconds / median(own), { atMost: 10 });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

async function readAsCsv(folder) {
  const lines = async (name) => {
    const all = [];
    for await (const line of readLines(findPlainOrGzipped(join(folder, name))))
      if (line.trim()) all.push(line.trim().split(/\s+/));
    return all;
  };
  let rows = '';
  for (const part of ['train', 'test']) {
    const labels = await lines(`${part}/y_${part}.txt`);
    rows += (await lines(`${part}/X_${part}.txt`)).map((cells, row) => `${cells},${labels[row]}\n`).join('');
  }
  return { header: `${(await lines('features.txt')).map(([, name]) => `"${name}"`)},activity\n`, rows };
}

function onOneCore(program, ...args) {
  return findProgram('taskset') ? run('taskset', ['-c', '0', program, ...args]) : run(program, args);
}

async function timeTraining(path) {
  const flags = ['--label', 'activity', '--features', FEATURES, '--out', `${path}.model`];
  const command = [process.execPath, '--import', STOPWATCH, COMMAND, 'train', path, ...flags];
  const { code, stdout, stderr } = await onOneCore(...command);
  if (code !== 0) throw new Error(stderr);
  const { user, system } = JSON.parse(stdout.trim().split('\n').at(-1));
  return (user + system) / 1e6;
}

async function timeForest(path) {
  const script = fileURLToPath(new URL('forest.py', import.meta.url));
  const { code, stdout } = await onOneCore(process.env.WHITTLE_PYTHON ?? 'python3', script, path, FEATURES);
  if (code !== 0) console.log('scikit-learn is not installed (WHITTLE_PYTHON names a Python that has it).\n');
  return code === 0 ? Number(stdout) : undefined;
}
