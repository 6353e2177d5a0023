// The formats that are known and not read, each with its cure.
import { extname } from 'node:path';
import { sum } from 'd3-array';

const ARFF = 'ARFF, which Whittle does not read. Save it as CSV, with a header of its attributes';
const UEA =
  'the .ts format of the UEA and UCR archives, which Whittle does not read. Save it as CSV, with a row for each sample, ' +
  'a column for each series, one for the class, and one for the case to give to --group';
const WORKBOOK = 'a workbook. Save its sheet as CSV';

const BY_NAME: [RegExp, string][] = [
  [/\.arff(\.gz)?$/i, ARFF],
  [/\.ts(\.gz)?$/i, UEA],
  [/\.(xls[xmb]?|ods|numbers)$/i, WORKBOOK],
  [/\.(mp3|m4a|flac|ogg|opus|aiff?|caf)$/i, 'audio in another format than WAV. Convert it to WAV'],
];

/** What a file seems to be by its name, and what to do about it. */
export function unreadByName(path: string): string | undefined {
  return BY_NAME.find(([pattern]) => pattern.test(path))?.[1];
}

/** The same by its first lines. */
export function unreadByContent(path: string, lines: readonly string[]): string | undefined {
  if (isBinary(lines)) {
    const kind = /^\.\w+$/.test(extname(path)) ? `binary ${extname(path)} file` : 'binary file';
    return unreadByName(path) ?? `not text but a ${kind}. Export it as CSV with the program of whatever wrote it`;
  }
  if (lines.some((line) => /^@relation\s/i.test(line))) return ARFF;
  if (lines.some((line) => /^@(problemName|classLabel|univariate)\s/i.test(line))) return UEA;
  if (/^\s*<[?!a-z]/i.test(lines[0]) && !/[,;\t]/.test(lines[0])) return 'XML or a web page. Export the data as CSV';
  return undefined;
}

/** A log may begin with a line of noise, or end in the zeros of a file that was made in advance, and still be text. */
function isBinary(lines: readonly string[]): boolean {
  const texts = lines.map((line) => (line.includes('\0') ? line.replace(/(?<!\0)\0+(?=[,;\t]|$)/g, '') : line));
  const hasControls = (line: string): boolean => /[^\P{Cc}\t].*[^\P{Cc}\t]/su.test(line);
  return sum(texts.filter(hasControls), ({ length }) => length) > sum(texts, ({ length }) => length) / 2;
}
