import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { COMMAND, scratchFolder } from '../support/command.ts';

export interface Running {
  /** The command's folder for temporary files. */
  temporary: string;
  stdout(): string;
  stderr(): string;
  /** Presses Ctrl-C, or sends another signal, and gives the exit code. */
  interrupt(signal?: NodeJS.Signals): Promise<number | null>;
}

/** Starts the built command, for a test that watches it run. */
export function start(...args: string[]): Running {
  const temporary = scratchFolder();
  const child = spawn(process.execPath, [COMMAND, ...args], { env: { ...process.env, TMPDIR: temporary } });
  const closed = once(child, 'close');
  onTestFinished(() => void child.kill('SIGKILL'));
  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
    const chunks: string[] = [];
    stream.setEncoding('utf8').on('data', (chunk: string) => chunks.push(chunk));
    return () => chunks.join('');
  });
  async function interrupt(signal: NodeJS.Signals = 'SIGINT'): Promise<number | null> {
    child.kill(signal);
    return (await closed)[0];
  }
  return { temporary, stdout, stderr, interrupt };
}
