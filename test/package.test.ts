import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { run, scratchFolder } from './support/command.ts';
import { ROOT } from './support/needs.ts';

const PROGRAM = `
import { createLearner, compact } from 'whittle-edge';
import { loadModel } from 'whittle-edge/device';

const learner = createLearner({ features: ['level', 'noise'], seed: 1 });
for (let i = 0; i < 60; i++) learner.learn([(i % 2) + Math.sin(i) / 10, Math.cos(i)], i % 2 ? 'full' : 'empty');
const label: string = loadModel(compact(learner, { features: 1 })).predict([1, 0]).label;
console.log(label);
`;

test('the packed package installs elsewhere, and its types, its library and its demo work there', {
  timeout: 300_000,
}, async () => {
  const cwd = scratchFolder();
  const succeed = async (program, ...args) => {
    const { code, stdout, stderr } = await run(program, args, { cwd });
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  };
  await succeed('npm', 'pack', ROOT, '--ignore-scripts');
  const [tarball] = readdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  await succeed('npm', 'install', `./${tarball}`, '--prefer-offline', '--no-audit');

  writeFileSync(join(cwd, 'program.ts'), PROGRAM);
  await succeed(
    join(ROOT, 'node_modules/.bin/tsc'),
    'program.ts',
    '--strict',
    '--module',
    'nodenext',
    '--skipLibCheck',
  );
  expect(await succeed(process.execPath, 'program.js')).toBe('full\n');
  const demo = spawn(join(cwd, 'node_modules/.bin/whittle'), ['demo'], { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void demo.kill('SIGKILL'));
  const [exited, lines] = [once(demo, 'exit'), []];
  createInterface(demo.stdout).on('line', (line) => lines.push(line));
  await expect.poll(() => lines).toContainEqual(expect.stringMatching(/release \d/i));
  demo.kill('SIGINT');
  expect((await exited)[0]).toBe(0);
});

test('the entry points export what they promise, and no more', async () => {
  expect(Object.keys(await import('../src/index.ts')).sort()).toEqual([
    'CompactionError',
    'compact',
    'createGateway',
    'createLearner',
    'cutWindows',
    'extractFeatures',
    'featureNames',
    'fromMatrices',
    'learnWith',
    'predictWith',
    'restoreLearner',
  ]);
  expect(Object.keys(await import('../devices/js/index.ts')).sort()).toEqual([
    'ModelError',
    'connectDevice',
    'loadModel',
  ]);
});
