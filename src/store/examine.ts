import { type ExecFileException, execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { loadLmdb } from './lmdb.ts';
import { checkAccess } from './lock.ts';

/** A database is `blank` when it is missing, or nothing was ever committed to it. */
export type Findings = { is: 'sound' | 'blank' } | { is: 'damaged' | 'uncopied'; cause: string };

/** How lmdb ends a process that follows a damaged page. */
const CRASHES = ['SIGSEGV', 'SIGBUS', 'SIGABRT', 'SIGFPE', 'SIGILL', 'SIGTRAP'];
/**
 * Windows has no such signals. There the exit code is the fault's own, from 0xC0000000 up, or Node's 134 or the C library's
 * 3 for an abort. Ctrl-C has a code in that range too.
 */
const WINDOWS = { faultsFrom: 0xc000_0000, aborts: [3, 134], interrupted: 0xc000_013a };
/** Damaged pages may also lead round in a circle. */
const TIMEOUT_MINUTES = 10;

/**
 * Checks every record of a database, and with `copy` writes a consistent copy of a sound one there. It changes nothing,
 * and runs in a process of its own, because lmdb trusts its file and crashes on a damaged one.
 */
export async function examineDatabase(path: string, copy?: string): Promise<Findings> {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return { is: 'blank' };
  for (const file of [path, `${path}-lock`]) checkAccess(file);
  // If the other process failed at that, it would take the file for damaged.
  loadLmdb();
  const root = dirname(createRequire(import.meta.url).resolve('whittle-edge/package.json'));
  const args = [join(root, 'dist/src/store/examiner.js'), path, ...(copy ? [copy] : [])];
  // The caller's Node flags, such as a loader or a debugger's port, are not meant for this program.
  const options = { env: { ...process.env, NODE_OPTIONS: '' }, timeout: TIMEOUT_MINUTES * 60_000 };
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, options, (error, stdout) => {
      if (!error) resolve(JSON.parse(stdout));
      else if (error.killed) resolve({ is: 'damaged', cause: `reading it took over ${TIMEOUT_MINUTES} minutes` });
      else if (hasCrashed(error, process.platform)) resolve({ is: 'damaged', cause: 'it is cut short or overwritten' });
      else reject(new Error(`cannot check ${path}: ${error.signal ?? error.message}`));
    });
  });
}

export function hasCrashed(
  { signal, code }: Pick<ExecFileException, 'signal' | 'code'>,
  platform: NodeJS.Platform,
): boolean {
  if (platform !== 'win32') return CRASHES.includes(signal ?? '');
  return (
    typeof code === 'number' &&
    code !== WINDOWS.interrupted &&
    (code >= WINDOWS.faultsFrom || WINDOWS.aborts.includes(code))
  );
}
