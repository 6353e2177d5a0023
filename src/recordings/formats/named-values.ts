// Lines such as "ax:0.1,ay:0.2", as sketches print them for a serial plotter. A row may take several lines.
import { groups, sum } from 'd3-array';
import { type DataFile, readLineBatches } from '../files.ts';
import { distinctNames } from '../names.ts';
import type { Head } from './head.ts';
import { splitMonitorTime, splitNamed } from './line.ts';
import { LineCounter } from './line-counter.ts';
import { type Entry, MONITOR_COLUMN, type Table } from './table.ts';

/** Lines with the same names that come less often are settings, or were cut. */
const RECURRING = { count: 3, shareOfUsual: 0.1 };
/** A table has colons in its times, and need not be split at them all to show that it is one. */
const LINES_TRIED_FIRST = 20;

/** Undefined unless most of the first lines are of this kind. */
export function openNamedValues(file: DataFile, { lines, hasBlankLines }: Head): Table[] | undefined {
  const namesIn = (line: string): string[] | undefined => splitNamed(splitMonitorTime(line).text)?.names;
  const middle = lines.slice(lines.length >> 1).slice(0, LINES_TRIED_FIRST);
  if (!middle.some(namesIn)) return undefined;
  const forms = recurringForms(lines.map(namesIn).filter((names) => names !== undefined));
  if (sum(forms, ({ count }) => count) <= lines.length / 2) return undefined;

  const { columns, places } = placeColumns(forms.map(({ names }) => names));
  const isMonitored = middle.some((line) => splitMonitorTime(line).time);

  async function* entries(): AsyncGenerator<Entry[]> {
    const counter = new LineCounter();
    let open: Entry | undefined;
    for await (const batch of readLineBatches(file)) {
      const whole: Entry[] = [];
      for (const line of batch) {
        const { time = '', text } = splitMonitorTime(line);
        const named = splitNamed(text);
        const own = named && places.get(named.names.join());
        if (text.trim() === '') counter.blank();
        else if (!own) counter.stray(text);
        else {
          if (!open || own.some((place) => open?.cells[place] !== '')) {
            if (open) whole.push(open);
            open = counter.row([...columns.map(() => ''), ...(isMonitored ? [time] : [])]);
          }
          for (const [at, place] of own.entries()) open.cells[place] = named.cells[at];
        }
      }
      yield whole;
    }
    if (open) yield [open];
    table.lines = counter.lines;
  }
  const names = [...columns, ...(isMonitored ? [MONITOR_COLUMN] : [])];
  const table: Table = { path: file.path, names, decimal: '.', hasBlankLines, entries };
  return [table];
}

/** Lines that start with different names are of different sensors, so the Y of one is not the Y of the other. */
function placeColumns(forms: readonly string[][]): { columns: string[]; places: Map<string, number[]> } {
  const keysOf = (names: string[]): string[] => distinctNames(names).map((name) => `${names[0]}\n${name}`);
  const keys = [...new Set(forms.flatMap(keysOf))];
  return {
    columns: distinctNames(keys.map((key) => key.split('\n')[1])),
    places: new Map(forms.map((names) => [names.join(), keysOf(names).map((key) => keys.indexOf(key))])),
  };
}

/** A slow sensor's names stand on a line of their own or after the usual ones. A cut line has only some of those. */
function recurringForms(lines: readonly string[][]): { names: string[]; count: number }[] {
  const forms = groups(lines, (names) => names.join()).map(([, same]) => ({ names: same[0], count: same.length }));
  const [usual] = forms.toSorted((a, b) => b.count - a.count);
  return forms.filter(({ names, count }) => {
    const shared = usual.names.filter((name) => names.includes(name)).length;
    const isCut = shared > 0 && shared < usual.names.length && count < RECURRING.shareOfUsual * usual.count;
    return count >= RECURRING.count && !isCut;
  });
}
