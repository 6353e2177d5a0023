// From the paths that a user names to the files that hold data.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import yauzl from 'yauzl';
import { quoteAll, RecordingError, unreadable } from './errors.ts';
import { type DataFile, fileOnDisk } from './files.ts';
import { unreadByName } from './formats/unread.ts';
import type { Warn } from './options.ts';

const DATA_FILE = /\.(csv|tsv|tab|txt|dat|data|json|jsonl|ndjson|svm|libsvm)(\.gz)?$|\.wave?$/i;
const FORMATS = 'CSV, TSV, JSON, LIBSVM';
const ARCHIVE = /\.zip$/i;
/** What systems and apps put beside the data. phyphox describes the phone in meta/, Sensor Logger in Metadata.csv. */
const CLUTTER = /^(\.|~\$|__MACOSX$|meta$|(study)?metadata\.csv|(readme|licen[cs]e)\b|thumbs\.db$|desktop\.ini$)/i;

const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Paths keep their order. Inside a folder or an archive, run2 comes before run10. */
export async function discoverFiles(paths: readonly string[], warn: Warn, except?: string): Promise<DataFile[]> {
  const files: DataFile[] = [];
  const visited = new Set(except === undefined ? [] : [await realpath(except)]);
  const skipped: string[] = [];

  async function visit(path: string, named: boolean): Promise<void> {
    const fail = (error: unknown): Promise<never> => Promise.reject(unreadable(path, error));
    const status = await stat(path).catch(fail);
    if (named && !status.isDirectory() && !status.isFile()) {
      throw new RecordingError(path, 'a pipe or a device cannot be read twice. Save the data to a file first');
    }
    // A link can lead in a circle, and a file named twice would be learned twice.
    const real = await realpath(path);
    if (visited.has(real)) return;
    visited.add(real);

    if (status.isDirectory()) {
      const names = (await readdir(path).catch(fail)).filter((name) => !CLUTTER.test(name));
      for (const name of names.sort(naturalOrder)) await visit(join(path, name), false);
    } else {
      for (const file of ARCHIVE.test(path) ? await listArchive(path) : [fileOnDisk(path, status.size)]) {
        if (DATA_FILE.test(file.path) || (named && file.path === path)) files.push(file);
        else skipped.push(file.path);
      }
    }
  }

  for (const path of paths) await visit(path, true);
  const known = skipped.find(unreadByName);
  if (files.length === 0 && known) throw new RecordingError(known, `by its name, this is ${unreadByName(known)}`);
  if (files.length === 0) {
    const others = skipped.length > 0 ? `, only ${quoteAll(skipped)}` : '';
    const cure = skipped.length > 0 ? '. Export those as CSV or, if they are text, name them one by one' : '';
    throw new RecordingError(
      paths.join(', '),
      `no data files here${others}. Whittle reads ${FORMATS} and WAV files${cure}`,
    );
  }
  if (skipped.length > 0) warn(`skipped ${quoteAll(skipped)}: not ${FORMATS} or WAV by name`);
  return files;
}

async function listArchive(path: string): Promise<DataFile[]> {
  const files: DataFile[] = [];
  try {
    for await (const entry of (await yauzl.openPromise(path)).eachEntry()) {
      const name = entry.fileName;
      if (name.endsWith('/') || name.split('/').some((part) => CLUTTER.test(part))) continue;
      files.push({ path: join(path, name), size: entry.uncompressedSize, bytes: () => readEntry(path, entry) });
    }
  } catch {
    throw new RecordingError(path, 'it is not a whole zip archive. Copy or export it again');
  }
  return files.sort((a, b) => naturalOrder(a.path, b.path));
}

/** Opens the archive anew, so that nothing stays open between two readings. */
async function* readEntry(path: string, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted()) throw new RecordingError(path, 'the archive has a password. Unpack it first');
  const archive = await yauzl.openPromise(path, { autoClose: false });
  try {
    yield* await archive.openReadStreamPromise(entry);
  } finally {
    archive.close();
  }
}
