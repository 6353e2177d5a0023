import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openRecordings, type ReadOptions, type RecordedWindow } from '../../src/recordings/open.ts';
import { scratchFolder } from '../support/command.ts';

export type Files = Record<string, string | Uint8Array>;
export type Options = Omit<ReadOptions, 'warn'>;

/** A scratch folder that holds these files. */
export function folderOf(files: Files): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A header, and a line for each index. */
export function csv(header: string, count: number, row: (index: number) => unknown[]): string {
  return `${[header, ...Array.from({ length: count }, (_, index) => row(index).join(','))].join('\n')}\n`;
}

export async function collect<T>(batches: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const batch of batches) all.push(batch);
  return all.flat();
}

export async function readPath(path: string, options: Options = {}) {
  const warnings: string[] = [];
  const data = await openRecordings([path], { ...options, warn: (message) => warnings.push(message) });
  const rows = await collect(data.rows());
  const windows = data.signal ? await collect(data.windows()) : [];
  return {
    ...data,
    rows,
    values: rows.map(({ values }) => values),
    labels: rows.map(({ label }) => label),
    windows,
    account: data.account(),
    warnings,
  };
}

export function readFiles(files: Files, options?: Options): ReturnType<typeof readPath> {
  return readPath(folderOf(files), options);
}

export function read(content: string | Uint8Array, options?: Options): ReturnType<typeof readPath> {
  return readFiles({ 'data.csv': content }, options);
}

/** Values that neither rise nor repeat soon. */
export function wave(row: number): number {
  return (row * 7) % 11;
}

/** The first and the last row of each window. */
export function rowsOf(windows: RecordedWindow[]): string {
  return windows.map(({ firstRow, lastRow }) => `${firstRow}-${lastRow}`).join(' ');
}
