import { onTerminalClosed } from './terminal.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'] as const;

/**
 * Runs `work` with a promise that resolves on Ctrl-C, on a request to terminate, or after `seconds`. A second Ctrl-C
 * ends the process as usual.
 */
export async function withStop<T>(seconds: number | undefined, work: (stop: Promise<void>) => Promise<T>): Promise<T> {
  let requestStop = (): void => {};
  const stop = new Promise<void>((resolve) => {
    requestStop = resolve;
  });
  const timer = seconds === undefined ? undefined : setTimeout(requestStop, Math.min(seconds * 1000, 2 ** 31 - 1));
  for (const signal of SIGNALS) process.once(signal, requestStop);
  onTerminalClosed(requestStop);
  // A reader such as `head` has left.
  process.stdout.on('error', requestStop);
  try {
    return await work(stop);
  } finally {
    clearTimeout(timer);
    for (const signal of SIGNALS) process.off(signal, requestStop);
  }
}
