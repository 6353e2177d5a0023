// Segments as the files that a logger would leave: one for the fast channels, one for each slow one, and labels.
import { join } from 'node:path';
import { GAP_MS, rowsOf, type Segment } from './recording.ts';

const DIGITS = 5;

/** The pieces of each file for one subject's segments. The paths are in a folder of its name, which is one recording. */
export function filesOf(segments: Iterable<Segment>): Map<string, Uint8Array[]> {
  const files = new Map<string, Uint8Array[]>();
  let startMs = 0;
  for (const segment of segments) {
    for (const { name, columns, lines } of tablesOf(segment, startMs)) {
      const path = join(segment.subject, `${name}.csv`);
      const pieces = files.get(path) ?? [Buffer.from(`${['time_ms', ...columns].join()}\n`)];
      pieces.push(Buffer.from([...lines, ''].join('\n')));
      files.set(path, pieces);
    }
    const { samples, sensor } = segment;
    startMs += Math.ceil((1000 * samples.length) / sensor.channels.length / sensor.rate) + GAP_MS;
  }
  return files;
}

function tablesOf(segment: Segment, startMs: number): { name: string; columns: string[]; lines: string[] }[] {
  const { sensor, label, subject } = segment;
  const linesOf = (indexes: number[]): string[] =>
    [...rowsOf(segment)].flatMap((row, at) => {
      if (Number.isNaN(row[indexes[0]])) return [];
      return [startMs + (1000 * at) / sensor.rate, ...indexes.map((index) => +row[index].toPrecision(DIGITS))].join();
    });
  const fast = sensor.channels.filter((channel) => typeof channel === 'string');
  const slow = sensor.channels.filter((channel) => typeof channel !== 'string');
  return [
    { name: 'samples', columns: fast, lines: linesOf(fast.map((name) => sensor.channels.indexOf(name))) },
    ...slow.map((channel) => ({
      name: channel.name,
      columns: [channel.name],
      lines: linesOf([sensor.channels.indexOf(channel)]),
    })),
    { name: 'labels', columns: ['label', 'subject'], lines: [[startMs, label, subject].join()] },
  ];
}
