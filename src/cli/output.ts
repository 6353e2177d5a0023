import { stat, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';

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

export async function saveFile(path: string, content: Uint8Array | string): Promise<void> {
  await writeFile(path, content).catch((error) => Promise.reject(new Error(`cannot write ${path}: ${error.message}`)));
}
