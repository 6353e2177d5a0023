import { createReadStream, existsSync } from 'node:fs';
import { unreadable } from './errors.ts';
import { decodeText, splitLines } from './text.ts';

/** A file on disk or in an archive. It can be read any number of times. */
export interface DataFile {
  path: string;
  /** How much `bytes` gives. */
  size: number;
  bytes(): AsyncIterable<Buffer>;
}

export function fileOnDisk(path: string, size = 0): DataFile {
  return { path, size, bytes: () => createReadStream(path) };
}

export async function* readText(file: DataFile): AsyncGenerator<string> {
  try {
    yield* decodeText(file.bytes());
  } catch (error) {
    throw unreadable(file.path, error);
  }
}

export async function* readLineBatches(file: DataFile): AsyncGenerator<string[]> {
  try {
    yield* splitLines(readText(file));
  } catch (error) {
    throw unreadable(file.path, error);
  }
}

/** The lines of a text file, plain or gzipped, without their line ends. */
export async function* readLines(path: string): AsyncIterable<string> {
  for await (const lines of readLineBatches(fileOnDisk(path))) yield* lines;
}

export function findPlainOrGzipped(path: string): string | undefined {
  return [path, `${path}.gz`].find((candidate) => existsSync(candidate));
}
