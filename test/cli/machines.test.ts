import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkNodeVersion } from '../../src/cli/node-version.ts';
import { exportFiles } from '../../src/recordings/write.ts';
import { hasCrashed } from '../../src/store/examine.ts';
import { explainLoadFailure } from '../../src/store/lmdb.ts';
import { csv, folderOf, wave } from '../recordings/support.ts';
import { COMMAND, run } from '../support/command.ts';
import { ROOT } from '../support/needs.ts';

const TRAIN = ['train', 'a.csv', '--label', 'label', '--out', 'a.model'];
const SERVE = ['serve', '--state', 'state', '--mqtt-port', '0', '--http-port', '0'];
const folder = () => folderOf({ 'a.csv': csv('x,label', 20, (row) => [wave(row) + 20 * (row % 2), row % 2]) });

test('the command takes exactly the versions of Node that the package declares', () => {
  expect(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).engines.node).toBe('^20.19.0 || >=22.12.0');
  for (const version of ['18.20.0', '20.9.0', '20.18.3', '21.7.0', '22.11.0'])
    expect(() => checkNodeVersion(version)).toThrow(`this is Node ${version}, and Whittle needs 20.19`);
  for (const version of ['20.19.0', '22.12.0', '23.0.0', '26.1.0'])
    expect(() => checkNodeVersion(version)).not.toThrow();
});

test.for([[TRAIN], [SERVE]])('without SIMD, %j blames the processor', async ([args], context) => {
  context.skip(process.arch !== 'x64', 'only on x86 can Node be told to do without SIMD');
  const { code, stderr } = await run(process.execPath, ['--no-enable-sse4-1', COMMAND, ...args], { cwd: folder() });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^whittle: this processor.* cannot run WebAssembly SIMD/)]);
});

test('a limit on addresses is named, with a cure that works', async (context) => {
  context.skip(process.platform !== 'linux', 'ulimit -v works only on Linux');
  const limited = (script, args) =>
    run('bash', ['-c', `ulimit -v 8000000; ${script} "$@"`, '-', process.execPath, COMMAND, ...args], {
      cwd: folder(),
    });
  for (const args of [TRAIN, SERVE]) {
    // Newer versions of Node do without the reservation where they cannot have it.
    if (args === SERVE && (await limited('exec', TRAIN)).code === 0) continue;
    const { code, stderr } = await limited('exec', args);
    expect(code === 0 || /^whittle: WebAssembly could not get its memory.*ulimit -v/m.test(stderr), stderr).toBe(true);
  }
  expect(await limited('NODE_OPTIONS=--disable-wasm-trap-handler exec', TRAIN)).toMatchObject({ code: 0 });
});

test('an old glibc is named, and files are read and learned without the database', async () => {
  const message = "/lib/libc.so.6: version `GLIBC_2.33' not found (required by node.abi115.glibc.node)";
  expect(explainLoadFailure(message)).toMatch(/needs glibc 2\.34.*Bookworm.*--build-from-source/);
  const withoutAddons = (args) => run(process.execPath, ['--no-addons', COMMAND, ...args], { cwd: folder() });
  for (const args of [TRAIN, ['recordings', 'check', 'a.csv'], ['--help']])
    expect(await withoutAddons(args)).toMatchObject({ code: 0 });
  expect((await withoutAddons(SERVE)).stderr).toMatch("the gateway's database, lmdb, does not load here");
});

test('on Windows a crash is known by its exit code, and a device is not exported under a reserved name', () => {
  const crashed = (code) => hasCrashed({ code, signal: undefined }, 'win32');
  expect([0xc0000005, 0xc0000006, 0xc0000409, 134, 1, 0xc000013a, 'ENOENT'].map(crashed)).toEqual([
    true,
    true,
    true,
    true,
    false,
    false,
    false,
  ]);
  const files = exportFiles(
    ['AUX', 'auxiliary'].map((device) => ({ device, clock: 0, fromMs: 0 })),
    () => undefined,
  );
  expect(files.map(({ name }) => name)).toEqual(['_AUX.csv', 'auxiliary.csv']);
});
