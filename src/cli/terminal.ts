import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** Calls `stop` when a write finds that the terminal has closed, and lets the process then exit as usual. */
export function onTerminalClosed(stop: () => void): void {
  const terminals = [0, 1, 2].filter(isatty);
  for (const stream of [process.stdout, process.stderr]) if (stream.isTTY) stream.on('error', stop);
  // Node aborts at exit when it cannot restore a terminal's settings, but passes over one that is closed.
  process.once('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
