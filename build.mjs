// Installs and builds whatever is missing or stale, so that every npm script works on a fresh clone.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';

const KERNEL_SOURCE = 'src/kernel/assembly';
const KERNEL_BINARY = 'src/kernel/binary.generated.ts';
const COMMAND = 'dist/src/cli/main.js';
const HELPER_PROGRAMS = ['dist/src/gateway/compaction/worker.js', 'dist/src/store/examiner.js'];
const PAGES = { dashboard: 'src/dashboard', phone: 'devices/phone' };
const PAGES_FOLDER = 'dist/web';
const BUILD_STAMP = 'node_modules/.whittle-built';

function run(command) {
  const PATH = resolve('node_modules/.bin') + delimiter + process.env.PATH;
  // Standard output belongs to whatever runs next, such as `npm pack --json`.
  execSync(command, { stdio: ['ignore', 2, 2], env: { ...process.env, PATH } });
}

function modifiedAt(path) {
  if (!existsSync(path)) return 0;
  const entry = statSync(path);
  if (!entry.isDirectory()) return entry.mtimeMs;
  return Math.max(entry.mtimeMs, ...readdirSync(path).map((name) => modifiedAt(join(path, name))));
}

function isStale(target, ...sources) {
  return sources.some((source) => modifiedAt(source) > modifiedAt(target));
}

function install() {
  // The dependencies ship prebuilt, and running scripts would start this file a second time.
  run('npm ci --ignore-scripts --include=dev --global=false --dry-run=false --loglevel=error');
}

/** The binary is embedded in a module, so that the library reads no file and survives bundling. */
function compileKernel() {
  const wasm = 'node_modules/.whittle-kernel.wasm';
  run(`asc ${KERNEL_SOURCE}/index.ts -O3 --enable simd --runtime stub --noAssert --use abort= -o ${wasm}`);
  writeFileSync(KERNEL_BINARY, `export const KERNEL_BASE64: string = '${readFileSync(wasm, 'base64')}';\n`);
}

async function compileTypeScript() {
  rmSync('dist', { recursive: true, force: true });
  run('tsc');
  await bundlePrograms();
  chmodSync(COMMAND, 0o755);
  writeFileSync(BUILD_STAMP, '');
}

/** Node takes over a millisecond to load a module, and a gateway has hundreds. Dependencies stay outside. */
async function bundlePrograms() {
  const { build } = await import('esbuild');
  const inPlace = { outbase: 'dist', outdir: 'dist', allowOverwrite: true };
  const options = { ...inPlace, bundle: true, packages: 'external', platform: 'node', format: 'esm' };
  await build({ ...options, entryPoints: [COMMAND], splitting: true, chunkNames: 'chunks/[name]-[hash]' });
  await build({ ...options, entryPoints: HELPER_PROGRAMS });
}

/** The gateway serves these compressed, so that is how they are kept. */
async function bundlePages() {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: [
      ...Object.entries(PAGES).flatMap(([out, folder]) => [
        { in: `${folder}/main.tsx`, out },
        { in: `${folder}/${out}.html`, out },
      ]),
      { in: 'src/dashboard/icon.svg', out: 'icon' },
    ],
    loader: { '.html': 'copy', '.svg': 'copy' },
    tsconfig: 'tsconfig.web.json',
    target: ['chrome111', 'firefox121', 'safari16.4'],
    format: 'esm',
    bundle: true,
    minify: true,
    outdir: PAGES_FOLDER,
    write: false,
  });
  rmSync(PAGES_FOLDER, { recursive: true, force: true });
  mkdirSync(PAGES_FOLDER, { recursive: true });
  for (const { path, contents } of outputFiles) {
    writeFileSync(join(PAGES_FOLDER, `${basename(path)}.gz`), gzipSync(contents, { level: 9 }));
  }
}

const npmIsInstalling = process.env.npm_lifecycle_event === 'prepare' && existsSync('node_modules/typescript');
if (!npmIsInstalling && isStale('node_modules/.package-lock.json', 'package-lock.json')) install();
if (isStale(KERNEL_BINARY, KERNEL_SOURCE)) compileKernel();
if (!existsSync(COMMAND) || isStale(BUILD_STAMP, 'src', 'devices/js', 'simulator', 'tsconfig.json'))
  await compileTypeScript();
if (isStale(PAGES_FOLDER, 'src', 'devices/js', ...Object.values(PAGES))) await bundlePages();
