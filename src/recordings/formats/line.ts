// One line as a microcontroller prints it, or as a serial monitor saves it.
import { isUnit } from '../names.ts';
import { parseNumber } from '../numbers.ts';

/**
 * One line cannot show whether it belongs: "Rate: 119 Hz" is a sample with one name, and "Sensor found" could be a
 * header. The caller knows which names, and how many values, to expect.
 */
export type PrintedLine =
  /** NaN is a missing value. Bare numbers have no names. */
  | { kind: 'sample'; values: number[]; names: string[] | undefined }
  /** A header or chatter. A blank line has no words. */
  | { kind: 'text'; words: string[] };

export interface NamedCells {
  names: string[];
  cells: string[];
}

/** "09:00:00.000 -> " from the Arduino IDE, "09:00:00.000 > " from PlatformIO, and "[09:00:00.000] " from terminals. */
const MONITOR_TIME = /^(?:(\d\d:\d\d:\d\d[.:]\d+) -?>|\[((?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:[.:]\d+)?)\]) ?/;
/** Python prints its tuples and lists so. */
const BRACKETED = /^\((.*)\)$|^\[(.*)\]$/;
/** What stands between two colons: a value, perhaps its unit, and the next name. */
const VALUE_AND_REST = /^\s*([^\s,;|]+)(?: +([^\s,;|]+))?/;

export function readLine(line: string): PrintedLine {
  const { text } = splitMonitorTime(line);
  const named = splitNamed(text);
  const cells = named?.cells ?? splitBare(text);
  const values = cells.map((cell) => parseNumber(cell, '.'));
  // A rule of dashes is no sample whose values are all missing.
  const isSample = values.every((value) => value !== undefined) && cells.some((cell) => /[\p{L}\d]/u.test(cell));
  return isSample ? { kind: 'sample', values, names: named?.names } : { kind: 'text', words: splitBare(text) };
}

/** The time at which a serial monitor received the line, if it wrote that down, and what the device printed. */
export function splitMonitorTime(line: string): { time: string | undefined; text: string } {
  const match = MONITOR_TIME.exec(line);
  return { time: match?.[1] ?? match?.[2], text: line.slice(match?.[0].length) };
}

/** Reads "ax:0.1,ay:0.2" and "X = 0.1 g  Y = 0.2 g". Undefined unless the whole line is such pairs, one a number. */
export function splitNamed(text: string): NamedCells | undefined {
  const [first, ...parts] = text.split(/[:=]/);
  const names = [first];
  const cells: string[] = [];
  for (const part of parts) {
    const [, cell, word] = VALUE_AND_REST.exec(part) ?? [];
    if (cell === undefined) return undefined;
    let rest = part.trimStart().slice(cell.length);
    // In "a: 1 g: 2" the g is the next name.
    const isNextName = cells.length < parts.length - 1 && rest.trim() === word;
    if (word !== undefined && isUnit(word) && !isNextName) rest = rest.trimStart().slice(word.length);
    cells.push(cell);
    names.push(rest);
  }
  const tidy = names.map((name) => name.replace(/^[\s,;|>]+/, '').trim());
  const isWhole = tidy.pop() === '' && tidy.every((name) => /^[\p{L}_][^,;|\t"]*$/u.test(name));
  return isWhole && cells.some(isReading) ? { names: tidy, cells } : undefined;
}

/** Boot messages are full of registers, such as "rst:0x1". */
function isReading(cell: string): boolean {
  return parseNumber(cell, '.') !== undefined && !cell.startsWith('0x');
}

function splitBare(line: string): string[] {
  const text = line.trim().replace(BRACKETED, '$1$2');
  const separator = [';', '|', '\t'].find((mark) => text.replace(/[;|]$/, '').includes(mark));
  // With another separator between the values, a comma is a decimal one.
  const cells = separator
    ? text.split(separator).map((cell) => cell.replace(/(?<=\d),(?=\d)/, '.').replace(/,\s*$/, ''))
    : text.replace(/[;|]$/, '').split(/\s*,\s*|\s+/);
  if (cells.at(-1) === '') cells.pop();
  return cells.map((cell) => cell.trim());
}
