import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'd3-array';
import { DATA } from '../support/needs.ts';
import { spread } from './rounds.ts';

export function printTable(header: string[], rows: (string | number)[][]): void {
  for (const cells of [header, header.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
  console.log();
}

/** Prints a figure beside its target. Of several rounds, the median counts. A miss makes the run exit with 1. */
export function checkTarget(
  what: string,
  measured: number | number[],
  target: { atLeast: number } | { atMost: number },
): void {
  const figure = Array.isArray(measured) ? median(measured) : measured;
  const shown = Array.isArray(measured) ? spread(measured) : Number(figure.toPrecision(4));
  const [met, bound] =
    'atLeast' in target
      ? [figure >= target.atLeast, `at least ${target.atLeast}`]
      : [figure <= target.atMost, `at most ${target.atMost}`];
  console.log(`${met ? 'met   ' : 'MISSED'} ${what}: ${shown} (target: ${bound})`);
  if (!met) process.exitCode = 1;
}

/** The path of a public data set, or nothing, with the reason printed. */
export function findData(name: string): string | undefined {
  const path = join(DATA, name);
  if (existsSync(path)) return path;
  console.log(`Not measured: ${path} is missing (WHITTLE_DATA names the data folder).`);
  return undefined;
}

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Runs each NAME.part.ts of a folder, or those that `--only=NAME,NAME` lists. */
export async function runParts(folder: URL): Promise<void> {
  const suffix = '.part.ts';
  const known = readdirSync(folder).flatMap((file) => (file.endsWith(suffix) ? file.slice(0, -suffix.length) : []));
  const only = process.argv
    .find((word) => word.startsWith('--only='))
    ?.slice('--only='.length)
    .split(',');
  const unknown = only?.find((name) => !known.includes(name));
  if (unknown) throw new Error(`there is no part "${unknown}": choose from ${known.join(', ')}`);
  for (const name of only ?? known) {
    console.log(`\n### ${name}\n`);
    await (await import(new URL(name + suffix, folder).href)).default();
  }
}
