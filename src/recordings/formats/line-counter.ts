import { quote, RecordingError } from '../errors.ts';
import type { Warn } from '../options.ts';
import type { Entry, LineCounts, Table } from './table.ts';

/** More stray lines than this, and than there are rows, mean that the wrong table was found. */
const STRAY_LINES_TOLERATED = 1000;

/** Numbers the rows of a text file, and counts the lines around them. */
export class LineCounter {
  readonly lines: LineCounts = { rowCount: 0, expected: 0, stray: 0, blankRuns: 0 };
  #isAfterRow = false;

  row(cells: string[]): Entry {
    this.#isAfterRow = true;
    return { number: ++this.lines.rowCount, cells, block: this.lines.blankRuns };
  }

  blank(): void {
    if (this.#isAfterRow) this.lines.blankRuns++;
    this.#isAfterRow = false;
  }

  /** Before the first row, any line is expected. */
  stray(text: string): void {
    if (this.lines.rowCount === 0) this.lines.expected++;
    else if (this.lines.stray++ === 0) this.lines.firstStray = { text, afterRow: this.lines.rowCount };
  }
}

/** For a table that has been read to its end. */
export function reportOddLines({ path, names, lines }: Table, warn: Warn): void {
  if (lines?.firstShort) {
    const { row, cellCount } = lines.firstShort;
    warn(
      `${path}, row ${row}: only ${cellCount} of ${names.length} cells. In rows like this, the last columns count as missing`,
    );
  }
  if (!lines?.firstStray) return;
  const { stray, firstStray, rowCount } = lines;
  const example = `${quote(firstStray.text.trim())} after row ${firstStray.afterRow}`;
  if (stray > Math.max(rowCount, STRAY_LINES_TOLERATED)) {
    const problem = `only ${rowCount} lines are rows of the table that it begins with, and ${stray} are not, such as ${example}`;
    throw new RecordingError(path, `${problem}. Save the table that you want in a file of its own`);
  }
  warn(
    `${path}: skipped ${stray === 1 ? '1 line that is no row' : `${stray} lines that are no rows`} of its table: ${example}${stray > 1 ? ', and so on' : ''}`,
  );
}
