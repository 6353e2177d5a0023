// What differs between the configuration that runs and the next one, and whether that can change without a restart.
import { isDeepStrictEqual } from 'node:util';
import type { ChangedTask, ReloadReport } from '../protocol/reload.ts';
import type { Settings } from './config/config.ts';

type TaskSettings = Settings['tasks'][number];

/** Throws when a key differs that only a restart can change. It names no value, since some are secrets. */
export function compareSettings(running: Settings, next: Settings): ReloadReport {
  const keys = pathsThatDiffer({ ...running, tasks: null }, { ...next, tasks: null });
  const fixed = keys.filter((key) => !key.startsWith('limits.'));
  if (fixed.length > 0) {
    const names = fixed.map((key) => `"${key}"`).join(', ');
    throw new Error(`${names} cannot change while the gateway runs: undo that, or restart it`);
  }
  const { added, removed, pairs } = matchByName(running.tasks, next.tasks);
  return {
    added,
    changed: pairs.flatMap(([before, after]) => compareTask(before, after) ?? []),
    removed,
    settings: keys,
  };
}

function compareTask(before: TaskSettings, after: TaskSettings): ChangedTask | undefined {
  const paths = pathsThatDiffer(asWritten(before), asWritten(after));
  const keys = [...new Set(paths.map((path) => path.split('.')[0]))];
  const { added, removed, pairs } = matchByName(before.profiles, after.profiles);
  const changed = pairs.filter(([a, b]) => pathsThatDiffer(a, b).length > 0).map(([{ name }]) => name);
  if (keys.length + added.length + changed.length + removed.length === 0) return undefined;
  return { task: after.name, keys, profiles: { added, changed, removed } };
}

/** Under the keys of the file, without the profiles. */
function asWritten({ space, profiles: _, ...rest }: TaskSettings): object {
  return { ...(space.bank ? { signal: space.bank.spec } : { vector: space.names }), ...rest };
}

function matchByName<T extends { name: string }>(
  before: T[],
  after: T[],
): { added: string[]; removed: string[]; pairs: [T, T][] } {
  const missingFrom = (items: T[], others: T[]): string[] =>
    others.map(({ name }) => name).filter((name) => !items.some((item) => item.name === name));
  const pairs = after.flatMap((next) =>
    before.filter(({ name }) => name === next.name).map((earlier): [T, T] => [earlier, next]),
  );
  return { added: missingFrom(before, after), removed: missingFrom(after, before), pairs };
}

function pathsThatDiffer(a: unknown, b: unknown, path: string[] = []): string[] {
  if (!isSection(a) || !isSection(b)) return isDeepStrictEqual(a, b) ? [] : [path.join('.')];
  return Object.keys({ ...a, ...b }).flatMap((key) => pathsThatDiffer(a[key], b[key], [...path, key]));
}

function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}
