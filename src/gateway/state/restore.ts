import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Entry } from '../../pipeline/entries.ts';
import { nextNumber } from '../../pipeline/release/candidates.ts';
import { LOCK_FILE, lockFolder } from '../../store/lock.ts';
import { Store } from '../../store/store.ts';
import type { Logger } from '../link.ts';
import { unpackBackup } from './backup.ts';
import { checkDatabase } from './check.ts';
import { moveDurably } from './files.ts';
import { loadTask, storedPlans } from './plans.ts';
import { recover } from './recover.ts';

export interface Restored {
  takenAtMs: number;
  /** By task, where its release numbers go on from. */
  numbers: Map<string, number>;
}

export interface RestoreOptions {
  /** In place of the jump that the clock gives. */
  numberFrom?: number;
  logger: Logger;
}

const SCRATCH = '.restoring';
/** What a folder may hold, and still be restored into. */
const HARMLESS = [LOCK_FILE, SCRATCH, 'lost+found'];

/**
 * Nobody knows what was released after a backup was taken, by its gateway or by an earlier restore of it. So the counter
 * jumps to where it would be if it had run at this pace ever since, which no gateway keeps up.
 */
const NUMBERS_PER_SECOND = 20;
const JUMP_MIN = 1000;
/** Release numbers have 32 bits, and this leaves room for 290 million more. */
export const NUMBER_FROM_MAX = 4e9;

/** Makes a state folder from a backup, never over another. One that fails leaves no state behind. */
export async function restoreBackup(file: string, folder: string, options: RestoreOptions): Promise<Restored> {
  await checkEmpty(folder);
  const unlock = await lockFolder(folder);
  const scratch = join(folder, SCRATCH);
  try {
    await checkEmpty(folder);
    await rm(scratch, { recursive: true, force: true });
    await mkdir(scratch, { mode: 0o700 });
    const { takenAtMs, names } = await unpackBackup(file, scratch);
    await checkDatabase(scratch);
    const store = new Store<Entry>(scratch);
    const numbers = await renumber(store, folder, takenAtMs, options).finally(() => store.close());
    for (const name of names) await moveDurably(join(scratch, name), join(folder, name));
    return { takenAtMs, numbers };
  } finally {
    await rm(scratch, { recursive: true, force: true });
    await unlock();
  }
}

async function checkEmpty(folder: string): Promise<void> {
  const other = (await readdir(folder).catch(() => [])).find((name) => !HARMLESS.includes(name));
  if (other) throw new Error(`${folder} is not empty, and a restore replaces nothing: move it away, or give a new one`);
}

async function renumber(
  store: Store<Entry>,
  folder: string,
  takenAtMs: number,
  { numberFrom, logger }: RestoreOptions,
): Promise<Restored['numbers']> {
  const plans = storedPlans(store);
  await recover(store, folder, plans, logger);
  const numbers: Restored['numbers'] = new Map();
  for (const plan of plans) {
    const next = nextNumber(loadTask(store, plan).manager);
    const from = numberFrom === undefined ? jumpFrom(next, takenAtMs) : Math.max(next, numberFrom);
    const command = { command: 'renumber', from } as const;
    await store.log.append({ type: 'command', command, task: plan.name, atMs: Date.now() });
    numbers.set(plan.name, from);
  }
  return numbers;
}

function jumpFrom(next: number, takenAtMs: number): number {
  const cure = 'give --number-from, above every release that devices run';
  const seconds = (Date.now() - takenAtMs) / 1000;
  if (seconds < 0) throw new Error(`this machine's clock is behind the time of the backup: set it, or ${cure}`);
  const from = next + JUMP_MIN + Math.ceil(seconds * NUMBERS_PER_SECOND);
  if (from > NUMBER_FROM_MAX) throw new Error(`the backup is too old for release numbers to jump by its age: ${cure}`);
  return from;
}
