// The start of a file, from which its format and its layout are told.
import { type DataFile, readText } from '../files.ts';

export interface Head {
  /** None is blank. The last is whole, unless it is the only one. */
  lines: string[];
  /** Whether a blank line follows the first digit. */
  hasBlankLines: boolean;
}

const LINES = { min: 120, enough: 1000 };
const LENGTH = { enough: 256 * 1024, max: 4 * 1024 * 1024 };

export async function readHead(file: DataFile): Promise<Head> {
  let text = '';
  let lineCount = 0;
  for await (const chunk of readText(file)) {
    text += chunk;
    if (lineCount <= LINES.min) lineCount += chunk.match(/[^\n]\n/g)?.length ?? 0;
    if (text.length > (lineCount > LINES.min ? LENGTH.enough : LENGTH.max)) {
      text = text.slice(0, text.trimStart().includes('\n') ? text.lastIndexOf('\n') : undefined);
      break;
    }
  }
  const lines: string[] = [];
  const lastWidth = widthOf(text.trimEnd().slice(text.trimEnd().lastIndexOf('\n') + 1));
  for (const [line] of text.matchAll(/[^\n]+/g)) {
    // As long as the lines are unlike the last, the table may be yet to begin.
    if (line.trim() !== '' && lines.push(line) >= LINES.enough && widthOf(lines[lines.length >> 2]) === lastWidth)
      break;
  }
  const firstDigit = text.search(/\d/);
  return { lines, hasBlankLines: firstDigit >= 0 && /\n[ \t,;]*\n/.test(text.slice(firstDigit)) };
}

function widthOf(line: string): number {
  return line.split(/[,;\t]/).length;
}
