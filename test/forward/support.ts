import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { COMMAND, scratchFolder } from '../support/command.ts';
import { needsProgram } from '../support/needs.ts';

/** A pseudo-terminal that appears at `path`. What is written to `input` comes out of it, and the reverse. */
export async function plugIn(context: TestContext, path = join(scratchFolder(), 'ttyACM0')) {
  const child = spawn(needsProgram(context, 'socat'), ['-', `PTY,link=${path},rawer`], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const unplug = async () => {
    child.kill();
    await exited;
  };
  onTestFinished(unplug);
  child.stdin.on('error', () => {});
  await expect.poll(() => existsSync(path)).toBe(true);
  return { path, input: child.stdin, output: child.stdout, unplug };
}

/** The built `whittle forward`, with a keyboard. */
export function startForward(...args: string[]) {
  const child = spawn(process.execPath, [COMMAND, 'forward', ...args]);
  const closed = once(child, 'close');
  onTestFinished(() => void child.kill('SIGKILL'));
  const shown = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (chunk) => {
      shown[name] += chunk;
    });
  }
  let readUpTo = 0;
  /** Waits for this text, after what was waited for before. */
  async function says(text: string) {
    await expect.poll(() => shown.stderr.slice(readUpTo)).toContain(text);
    readUpTo = shown.stderr.indexOf(text, readUpTo) + text.length;
  }
  return {
    shown,
    says,
    exitCode: async () => (await closed)[0],
    async teach(label: string) {
      child.stdin.write(`${label}\n`);
      await says(label ? `Teaching "${label}"` : 'Not teaching');
    },
    async stop() {
      child.kill('SIGINT');
      return (await closed)[0];
    },
  };
}
