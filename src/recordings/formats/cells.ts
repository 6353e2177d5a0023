// RFC 4180, with the liberties that real files take. General CSV parsers walk byte by byte and take four times as long.

/** A space stands for any run of spaces and tabs. */
export type Separator = string;

/** The engine's own split is slower to start than the loop below, and faster after that. */
const SHORT_LINE_LENGTH = 200;

/** The cells of one row, or undefined if a quote is still open and the row goes on in the next line. */
export function splitCells(line: string, separator: Separator): string[] | undefined {
  const text = separator === ' ' ? line.trim().replace(/[ \t]{2,}|\t/g, ' ') : line;
  let quoteAt = text.indexOf('"');
  if (quoteAt === -1 && text.length > SHORT_LINE_LENGTH) return text.split(separator);
  const cells: string[] = [];
  for (let start = 0; start <= text.length; ) {
    let end = endOfCell(text, separator, start);
    if (quoteAt === -1 || quoteAt > end) cells.push(text.slice(start, end));
    else {
      // A quote in the middle of a cell, as in 5" pipe, is only a character.
      if (text.slice(start, quoteAt).trim() !== '') cells.push(text.slice(start, end));
      else {
        const closeAt = closingQuote(text, quoteAt);
        if (closeAt === -1) return undefined;
        end = endOfCell(text, separator, closeAt);
        cells.push(text.slice(quoteAt + 1, closeAt).replaceAll('""', '"') + text.slice(closeAt + 1, end).trimEnd());
      }
      quoteAt = text.indexOf('"', end);
    }
    start = end + 1;
  }
  return cells;
}

function endOfCell(text: string, separator: Separator, from: number): number {
  const end = text.indexOf(separator, from);
  return end === -1 ? text.length : end;
}

function closingQuote(text: string, openAt: number): number {
  let at = text.indexOf('"', openAt + 1);
  while (at !== -1 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}

/** Turns lines into rows. */
export class RowSplitter {
  /** The start of a row whose quote has not closed yet. */
  open: string | undefined;
  readonly #separator: Separator;

  constructor(separator: Separator) {
    this.#separator = separator;
  }

  /** The row that ends with this line, if one does. A row without content has no cells. */
  take(line: string): string[] | undefined {
    const text = this.open === undefined ? line : `${this.open}\n${line}`;
    const cells = this.open === undefined || line.includes('"') ? splitCells(text, this.#separator) : undefined;
    this.open = cells ? undefined : text;
    return cells && (cells.some(isFilled) && !isRemark(cells[0]) ? cells : []);
  }
}

/** The rows that have content. */
export function splitRows(lines: readonly string[], separator: Separator): string[][] {
  const splitter = new RowSplitter(separator);
  return lines.map((line) => splitter.take(line) ?? []).filter(({ length }) => length > 0);
}

export function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

/** Excel's hint at the separator, the fence around a table copied from a chat, or the end-of-file mark of DOS. */
function isRemark(firstCell: string): boolean {
  return firstCell.startsWith('sep=') || firstCell.startsWith('```') || firstCell === '\x1a';
}
