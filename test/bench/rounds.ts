// Rounds in which the contestants take turns, so that a change in the machine's speed reaches them all.
import { existsSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { median } from 'd3-array';

/** Does some work, and gives what it measured. */
export type Trial<Result = number> = () => Result | Promise<Result>;

/** A round is disturbed when a hypervisor has taken the cores away for more than this share of it. */
const STOLEN_SHARE_MAX = 0.02;
const TICK_MS = 10;

/**
 * Gives the results of each trial that there is, round by round. A disturbed round is repeated. Once there have been as
 * many repeats as rounds, it is kept. Either is printed.
 */
export async function interleave<Name extends string, Result>(
  rounds: number,
  trials: Record<Name, Trial<Result> | undefined>,
  stolenMs = readStolenMs,
): Promise<Partial<Record<Name, Result[]>>> {
  const names = (Object.keys(trials) as Name[]).filter((name) => trials[name]);
  const kept: Result[][] = [];
  for (let repeats = 0; kept.length < rounds; ) {
    const [startMs, stolenBeforeMs] = [performance.now(), stolenMs()];
    const results: Result[] = [];
    for (const name of names) results.push(await (trials[name] as Trial<Result>)());
    // One tick may have begun long before the round.
    const share = (stolenMs() - stolenBeforeMs - TICK_MS) / (performance.now() - startMs);
    const isRepeated = share > STOLEN_SHARE_MAX && repeats++ < rounds;
    if (share > STOLEN_SHARE_MAX) {
      const outcome = isRepeated ? 'is repeated' : 'is kept all the same';
      console.log(`The host took ${Math.round(100 * share)}% of round ${kept.length + 1}, which ${outcome}.`);
    }
    if (!isRepeated) kept.push(results);
  }
  return Object.fromEntries(names.map((name, at) => [name, kept.map((results) => results[at])])) as never;
}

/** Within each round, and so between two results that met the same machine. */
export function ratios(numerators: number[], denominators: number[]): number[] {
  return numerators.map((numerator, round) => numerator / denominators[round]);
}

/** The median, and in brackets the range. */
export function spread(values: number[] | undefined, unit = ''): string {
  if (!values) return 'not installed';
  const [middle, lowest, highest] = [median(values), Math.min(...values), Math.max(...values)].map(toThreeDigits);
  return `${middle}${unit}${lowest === highest ? '' : ` (${lowest} to ${highest})`}`;
}

/** The CPU time that `work` takes on all threads of this process, so the garbage collector's counts too. */
export function cpuSeconds(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function toThreeDigits(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

/** From each core, since the machine started. Only Linux tells. */
function readStolenMs(): number {
  if (!existsSync('/proc/stat')) return 0;
  return (TICK_MS * Number(readFileSync('/proc/stat', 'utf8').split(/\s+/)[8])) / cpus().length;
}
