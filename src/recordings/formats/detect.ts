import { RecordingError } from '../errors.ts';
import type { DataFile } from '../files.ts';
import type { ReadOptions } from '../options.ts';
import { openDelimited } from './delimited.ts';
import { isEdgeImpulse, openEdgeImpulse } from './edge-impulse.ts';
import { readHead } from './head.ts';
import { isJson, openJson } from './json.ts';
import { holdsJson } from './json-values.ts';
import { isLibsvm, openLibsvm } from './libsvm.ts';
import { openNamedValues } from './named-values.ts';
import type { Table } from './table.ts';
import { unreadByContent } from './unread.ts';
import { isWav, openWav } from './wav.ts';

/** The tables in a file, whose format is told from its first lines. An empty file has none. */
export async function openTables(file: DataFile, options: ReadOptions): Promise<Table[]> {
  if (isWav(file)) return openWav(file, options);
  const head = await readHead(file);
  const { lines } = head;
  if (lines.length === 0) return [];
  const unread = unreadByContent(file.path, lines);
  if (unread) throw new RecordingError(file.path, `this is ${unread}`);
  if (isEdgeImpulse(lines)) return [await openEdgeImpulse(file)];
  const jsonLines = lines.filter(holdsJson);
  if (isJson(jsonLines)) return openJson(file, jsonLines);
  if (isLibsvm(lines)) return [await openLibsvm(file)];
  return openNamedValues(file, head) ?? openDelimited(file, head, options);
}
