import { open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const RENAME = { tries: 40, pauseMs: 50 };

export function readIfThere(path: string): Promise<string | undefined> {
  return readFile(path, 'utf8').catch((error) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(new Error(`cannot read ${path}: ${error.message}`)),
  );
}

type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

export interface WholeFile {
  path: string;
  content: Content;
  /** By default that of any new file. */
  mode?: number;
  /** Where it is written first, in the same folder. Whatever is there is lost. */
  draft: string;
}

/** A power cut leaves the whole file or none. */
export function writeWhole(path: string, content: Content, mode: number): Promise<void> {
  return writeTogether([{ path, content, mode, draft: `${path}.new` }]);
}

/** Writes each beside its target, and renames them once all are on disk. So a write that fails changes no target. */
export async function writeTogether(files: readonly WholeFile[]): Promise<void> {
  const failing =
    (path: string) =>
    (error: Error): never => {
      throw new Error(`cannot write ${path}: ${error.message}`);
    };
  try {
    for (const { path, content, mode, draft } of files) {
      // A draft that was left behind would keep its own mode.
      await rm(draft, { force: true }).catch(failing(path));
      await writeFile(draft, content, { mode, flush: true }).catch(failing(path));
    }
    for (const { path, draft } of files) await moveDurably(draft, path).catch(failing(path));
  } catch (error) {
    await Promise.allSettled(files.map(({ draft }) => rm(draft, { force: true })));
    throw error;
  }
}

/** A new name is on disk only once its folder is. Windows can open no folder, and needs none. */
export async function moveDurably(from: string, to: string): Promise<void> {
  if (process.platform === 'win32') return renameWhenFree(from, to);
  await rename(from, to);
  const folder = await open(dirname(to));
  await folder.sync().finally(() => folder.close());
}

/** Windows replaces no file that is open, as one is for a moment while a gateway or a virus scanner reads it. */
async function renameWhenFree(from: string, to: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await rename(from, to);
    } catch (error) {
      const isBusy = ['EPERM', 'EACCES', 'EBUSY'].includes((error as NodeJS.ErrnoException).code ?? '');
      if (!isBusy || tries === RENAME.tries) throw error;
      await sleep(RENAME.pauseMs);
    }
  }
}
