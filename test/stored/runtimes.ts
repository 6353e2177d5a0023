// Today's device library and the two released runtimes, behind one interface.
import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterAll, onTestFinished, type TestContext } from 'vitest';
import { connectDevice } from '../../devices/js/index.ts';
import { runOrThrow } from '../support/c.ts';
import { scratchFolder } from '../support/command.ts';
import { MOTION_CHANNELS } from '../support/motion.ts';
import { needsProgram, ROOT } from '../support/needs.ts';
import { writeFile } from '../support/recordings.ts';
import { fixture, unpack } from './support.ts';

export interface RunningDevice {
  predictions: { release: number; label: string; confidence: number }[];
  /** Takes a run of samples, with a gap before the next. */
  measure(rows: number[][], label?: string): void;
}

export type Runtime = (options: { url: string; task: string; device: string; publicKey: string }) => RunningDevice;

const RATE = 50;

function runtimeOf(connect: typeof connectDevice): Runtime {
  return (options) => {
    const device = connect({ ...options, channels: MOTION_CHANNELS, rate: RATE });
    onTestFinished(() => device.close());
    const predictions: RunningDevice['predictions'] = [];
    device.on('prediction', ({ label, confidence }) =>
      predictions.push({ release: device.model.release.number, label, confidence }),
    );
    let runs = 0;
    return {
      predictions,
      measure(rows, label) {
        const startMs = 3_600_000 * runs++;
        device.label(label ?? null);
        for (const [at, row] of rows.entries()) device.push(row, startMs + (1000 * at) / RATE);
        void device.flush();
      },
    };
  };
}

export const todaysLibrary: Runtime = runtimeOf(connectDevice);

export async function releasedLibrary(): Promise<Runtime> {
  const folder = scratchFolder();
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const path = writeFile(folder, 'device.mjs', gunzipSync(readFileSync(fixture('95b56a9/device.mjs.gz'))));
  return runtimeOf((await import(pathToFileURL(path).href)).connectDevice);
}

/** The Linux example of the released C runtime, built once for all the tests of a file. */
export function releasedCRuntime(): (context: TestContext) => Promise<Runtime> {
  let folder: string | undefined;
  let built: Promise<string> | undefined;
  afterAll(() => folder && rmSync(folder, { recursive: true, force: true }));

  async function build(context: TestContext): Promise<string> {
    folder = mkdtempSync(join(tmpdir(), 'whittle-test-'));
    await unpack(context, '95b56a9/c-runtime.tar.gz', folder);
    // These sources cannot be mended when a later compiler finds something to warn of.
    await runOrThrow('make', ['--silent', '-C', folder, 'CFLAGS=-O0 -Wno-error', 'linux']);
    return join(folder, 'build/whittle-device');
  }

  return async (context) => {
    for (const program of ['cc', 'make', 'tar']) needsProgram(context, program);
    built ??= build(context);
    return runtimeOfProgram(await built);
  };
}

function runtimeOfProgram(program: string): Runtime {
  return ({ url, task, device, publicKey }) => {
    const { port } = new URL(url);
    const slots = scratchFolder();
    const flags = { port, task, device, slots, 'public-key': publicKey, channels: MOTION_CHANNELS, rate: RATE };
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    const predictions: RunningDevice['predictions'] = [];
    createInterface(child.stdout).on('line', (line) => {
      const [release, confidence, label] = line.split(',');
      predictions.push({ release: Number(release), label, confidence: Number(confidence) });
    });
    return {
      predictions,
      measure: (rows, label = '') => void child.stdin.write(`${rows.map((row) => `${row},${label}\n`).join('')}\n`),
    };
  };
}
