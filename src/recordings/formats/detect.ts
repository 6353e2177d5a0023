import { RecordingError } from '../errors.ts';
import { type DataFile, readText } from '../files.ts';
import type { ReadOptions } from '../options.ts';
import { openDelimited } from './delimited.ts';
import { isEdgeImpulse, openEdgeImpulse } from './edge-impulse.ts';
import { isJson, openJson } from './json.ts';
import { holdsJson } from './json-values.ts';
import { isLibsvm, openLibsvm } from './libsvm.ts';
import type { Table } from './table.ts';

const HEAD_LINES = 120;
const HEAD_LENGTH_MAX = 4 * 1024 * 1024;

/** The tables in a file, whose format is told from its first lines. An empty file has none. */
export async function openTables(file: DataFile, options: ReadOptions): Promise<Table[]> {
  const lines = await readHead(file);
  if (lines.length === 0) return [];
  refuseOtherFormats(file.path, lines[0]);
  if (isEdgeImpulse(lines)) return [await openEdgeImpulse(file)];
  const jsonLines = lines.filter(holdsJson);
  if (isJson(jsonLines)) return openJson(file, jsonLines);
  if (isLibsvm(lines)) return [await openLibsvm(file)];
  return openDelimited(file, lines, options);
}

/** The first lines that are not blank. The last is whole, unless it is the only one. */
async function readHead(file: DataFile): Promise<string[]> {
  let text = '';
  let lineCount = 0;
  for await (const chunk of readText(file)) {
    text += chunk;
    lineCount += chunk.match(/[^\n]\n/g)?.length ?? 0;
    if (lineCount > HEAD_LINES || text.length > HEAD_LENGTH_MAX) {
      text = text.slice(0, text.trimStart().includes('\n') ? text.lastIndexOf('\n') : undefined);
      break;
    }
  }
  return text
    .split('\n')
    .filter((line) => line.trim() !== '')
    .slice(0, HEAD_LINES);
}

function refuseOtherFormats(path: string, firstLine: string): void {
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(path) && /\p{Cc}(?<!\t)/u.test(firstLine)) {
    throw new RecordingError(path, 'this is a workbook. Save its sheet as CSV');
  }
  if (/^\s*<[?!a-z]/i.test(firstLine) && !/[,;\t]/.test(firstLine)) {
    throw new RecordingError(path, 'this is XML or a web page. Export the data as CSV');
  }
  if (/\p{Cc}(?<!\t).*\p{Cc}(?<!\t)/u.test(firstLine.slice(0, 200).replace(/\0+(?=[,;\t]|$)/g, ''))) {
    throw new RecordingError(path, 'this is not text. Export the data as CSV, JSON Lines or LIBSVM');
  }
}
