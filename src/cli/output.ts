import { randomUUID } from 'node:crypto';
import { access, constants, lstat, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type WholeFile, writeTogether } from '../gateway/state/files.ts';

/** Writes to standard output as fast as it is read. A reader that leaves early, as `head` does, is no error. */
export async function writeOutput(texts: Iterable<string> | AsyncIterable<string>): Promise<void> {
  try {
    await pipeline(texts, process.stdout, { end: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

export function writeLines(lines: string[]): Promise<void> {
  return writeOutput(lines.map((line) => `${line}\n`));
}

export function warn(message: string): void {
  // A progress bar may be on the line.
  console.error(`${process.stderr.isTTY ? '\r\x1b[K' : ''}warning: ${message}`);
}

/** Finds out before the work, not after it, that its result has nowhere to go or would overwrite its input. */
export async function checkOutputPath(path: string, inputs: readonly string[] = []): Promise<void> {
  const isFolder = (candidate: string): Promise<boolean> =>
    stat(candidate).then(
      (status) => status.isDirectory(),
      () => false,
    );
  if (inputs.some((input) => resolve(input) === resolve(path)))
    throw new Error(`${path} is an input. Write to another file`);
  if (await isFolder(path)) throw new Error(`${path} is a folder. Name a file in it`);
  if (!(await isFolder(dirname(path)))) throw new Error(`cannot write ${path}: there is no folder ${dirname(path)}`);
}

export type OutputFile = Pick<WholeFile, 'path' | 'content'>;

/** How every command writes files: all of them whole, or none. One that is replaced keeps its mode, and a link its place. */
export async function saveFiles(outputs: readonly OutputFile[]): Promise<void> {
  const files: WholeFile[] = [];
  for (const { path: given, content } of outputs) {
    const fail = (error: Error): never => {
      throw new Error(`cannot write ${given}: ${error.message}`);
    };
    const before = await stat(given).catch(() => undefined);
    if (before && !before.isFile()) {
      // A pipe or a device, such as /dev/stdout, has nothing to lose and must not be replaced.
      await writeFile(given, content).catch(fail);
      continue;
    }
    if (before) await access(given, constants.W_OK).catch(fail);
    const path = before ? await realpath(given) : given;
    const draft = join(dirname(path), `.whittle-${randomUUID()}`);
    files.push({ path, content, draft, mode: before && before.mode & 0o777 });
  }
  await writeTogether(files);
}

/** The same for a command that replaces nothing. `cure` says what to do about a file that exists. */
export async function saveNewFiles(outputs: readonly OutputFile[], cure: string): Promise<void> {
  for (const { path } of outputs)
    if (await lstat(path).catch(() => undefined)) throw new Error(`${path} exists already: ${cure}`);
  await saveFiles(outputs);
}
