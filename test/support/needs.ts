import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TestContext } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const DATA = process.env.WHITTLE_DATA ?? join(ROOT, '../shared/data');

function skip(context: TestContext, reason: string): never {
  if (process.env.WHITTLE_NO_SKIPS) throw new Error(`This run allows no skips: ${reason}`);
  console.warn(`Skipped "${context.task.name}": ${reason}`);
  return context.skip(reason);
}

/** The path of a public data set. Skips the test without it. */
export function needsData(context: TestContext, name: string): string {
  const path = join(DATA, name);
  return existsSync(path) ? path : skip(context, `${path} is missing (WHITTLE_DATA names the data folder)`);
}

export function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/usr/local/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** The path of a system program. Skips the test without it. */
export function needsProgram(context: TestContext, name: string): string {
  return findProgram(name) ?? skip(context, `${name} is not installed`);
}

/** A Python that has these modules. A version manager's may hide the system's, which has Debian's packages. */
export function needsPython(context: TestContext, modules: string[]): string {
  const check = `from importlib.util import find_spec; assert all(map(find_spec, ${JSON.stringify(modules)}))`;
  const hasThem = (python: string) => spawnSync(python, ['-c', check]).status === 0;
  return ['/usr/bin/python3', 'python3'].find(hasThem) ?? skip(context, `no python3 has ${modules.join(', ')}`);
}
