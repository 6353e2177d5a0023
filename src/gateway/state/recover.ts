// Brings the checkpoint up to the end of the log, before anything else happens to a state folder.
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Entry } from '../../pipeline/entries.ts';
import { foldTask } from '../../pipeline/pipeline.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import type { Store } from '../../store/store.ts';
import type { Logger } from '../link.ts';
import { LocalLog } from '../runtime/local-log.ts';
import { placeholderFor } from '../runtime/log.ts';
import { FoldError, Runner } from '../runtime/runner.ts';
import { writeWhole } from './files.ts';
import { loadTask } from './plans.ts';

const SET_ASIDE_FOLDER = 'set-aside';
/** So many failures are no fault of single entries, and going on would set aside all that comes. */
const SET_ASIDE_MAX = 100;

/** Folds the rest of the log under the plans that it was written under. An entry that the fold throws on is set aside. */
export async function recover(store: Store<Entry>, folder: string, plans: TaskPlan[], logger: Logger): Promise<void> {
  while (store.checkpointed < store.log.end) {
    try {
      await foldRest(store, plans);
    } catch (error) {
      if (!(error instanceof FoldError)) throw error;
      const file = await setAside(store, join(folder, SET_ASIDE_FOLDER), error);
      logger.error({ cause: error.account, file }, 'set an entry of the log aside, and went on without it');
    }
  }
}

function foldRest(store: Store<Entry>, plans: TaskPlan[]): Promise<void> {
  const log = new LocalLog(store);
  const runner = new Runner(log);
  for (const task of plans.map((plan) => loadTask(store, plan))) runner.start(task.plan.name, task, foldTask(task));
  log.stop();
  return runner.run();
}

async function setAside(store: Store<Entry>, folder: string, { logged, account, cause }: FoldError): Promise<string> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length >= SET_ASIDE_MAX) {
    throw new Error(
      `${account}. ${SET_ASIDE_MAX} entries were set aside before it, which points to a bug in Whittle: ` +
        `please report it, and move ${folder} elsewhere to go on`,
    );
  }
  const { position, entry } = logged;
  const file = join(folder, `${position}.json`);
  const payload = entry.type === 'received' ? Buffer.from(entry.payload).toString('base64') : undefined;
  await writeWhole(file, JSON.stringify({ position, ...entry, payload, error: (cause as Error)?.stack }), 0o600);
  await store.log.replace(position, placeholderFor(entry));
  return file;
}
