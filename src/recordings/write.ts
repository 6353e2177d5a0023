// A task's recordings as CSV files, which `whittle train --label label` reads.
import { groups } from 'd3-array';
import type { RecordingReport, SamplePage, Stretch } from '../protocol/recordings.ts';

export interface ExportedFile {
  name: string;
  lines: AsyncIterable<string>;
}

/** One file for each clock of each device. `read` gives the first page of a stretch's samples. */
export function exportFiles(
  recordings: readonly RecordingReport[],
  read: (stretch: Stretch) => Promise<SamplePage | undefined>,
): ExportedFile[] {
  const taken = new Set<string>();
  const inOrder = recordings.toSorted((a, b) => a.clock - b.clock || a.fromMs - b.fromMs);
  return groups(inOrder, ({ device, clock }) => `${device}/${clock}`).map(([, own]) => {
    // Some file systems have no colons, and some no difference of case. On Windows, aux.csv is a device.
    const stem = own[0].device.replace(/^\.|:|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/gi, '_');
    let name = `${stem}.csv`;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${stem}.${number}.csv`;
    taken.add(name.toLowerCase());
    return { name, lines: linesOf(own, read) };
  });
}

/** A cell that CSV readers get back whole, and that no spreadsheet runs as a formula. */
export function csvCell(text: string): string {
  const isFormula = /^(\s*[=+\-@]|[\t\r])/.test(text) && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

async function* linesOf(
  recordings: RecordingReport[],
  read: (stretch: Stretch) => Promise<SamplePage | undefined>,
): AsyncGenerator<string> {
  let channels: string[] | undefined;
  for (const { device, clock, fromMs, toMs } of recordings) {
    for (let next: number | null = fromMs; next !== null; ) {
      const page: SamplePage | undefined = await read({ device, clock, fromMs: next, toMs });
      // It has given way, or was deleted, since it was listed.
      if (!page) break;
      if (!channels) yield `${['time_ms', ...page.channels, 'label'].map(csvCell).join()}\n`;
      channels ??= page.channels;
      const places = channels.map((name) => page.channels.indexOf(name));
      yield page.rows
        .map(
          ({ t, values, label }) =>
            `${Math.round(1000 * t) / 1000},${places.map((at) => values[at]).join()},${csvCell(label ?? '')}\n`,
        )
        .join('');
      next = page.next;
    }
  }
}
