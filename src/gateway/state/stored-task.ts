import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Entry } from '../../pipeline/entries.ts';
import type { Task } from '../../pipeline/task.ts';
import { quote } from '../../protocol/refusal.ts';
import { DATABASE_FILE, Store } from '../../store/store.ts';
import type { Logger } from '../link.ts';
import { checkDatabase } from './check.ts';
import { loadTask, storedPlans } from './plans.ts';
import { recover } from './recover.ts';

const SILENT: Logger = { info() {}, warn() {}, error() {} };

/**
 * Lends a task as a state folder has it, with the rest of its log folded. That happens in a copy, so the folder stays as it
 * is, and a gateway without an HTTP port may be running on it.
 */
export async function withStoredTask(
  folder: string,
  name: string | undefined,
  use: (task: Task) => Promise<void>,
): Promise<void> {
  const scratch = await mkdtemp(join(tmpdir(), 'whittle-'));
  let store: Store<Entry> | undefined;
  try {
    if (!(await checkDatabase(folder, join(scratch, DATABASE_FILE))))
      throw new Error(`${folder} holds no gateway's state: give --state`);
    store = new Store<Entry>(scratch);
    const plans = storedPlans(store);
    const plan = plans.find((each) => each.name === (name ?? (plans.length === 1 ? each.name : undefined)));
    const names = plans.map((each) => each.name).join(', ');
    if (!plan)
      throw new Error(
        name === undefined ? `give --task: ${folder} has ${names}` : `there is no task ${quote(name)}, only ${names}`,
      );
    await recover(store, scratch, plans, SILENT);
    await use(loadTask(store, plan));
  } finally {
    await store?.close();
    await rm(scratch, { recursive: true, force: true });
  }
}
