import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SchedulerLike } from 'rxjs';
import type { Entry } from '../../pipeline/entries.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import type { Task } from '../../pipeline/task.ts';
import { lockFolder } from '../../store/lock.ts';
import { DATABASE_FILE, Store } from '../../store/store.ts';
import type { Settings } from '../config/config.ts';
import { Lifetime } from '../lifetime.ts';
import type { Logger } from '../link.ts';
import { LocalLog } from '../runtime/local-log.ts';
import { checkDatabase } from './check.ts';
import { hasKey, openSigner, type Signer } from './keys.ts';
import { loadTask, savePlan, storedPlans } from './plans.ts';
import { reconfigure } from './reconfigure.ts';
import { warmStart } from './warm-start.ts';

export interface LoadedTasks {
  tasks: Task[];
  log: LocalLog;
}

export interface State extends LoadedTasks {
  folder: string;
  /** Names this gateway's sessions on an outside broker. */
  id: string;
  signer: Signer;
  store: Store<Entry>;
}

const WARNING_INTERVAL_MS = 10_000;

/** Opens a state folder for as long as the gateway lives. Without a folder it makes a temporary one. */
export async function openState(
  settings: Settings,
  given: string | undefined,
  { lifetime, logger, clock }: { lifetime: Lifetime; logger: Logger; clock?: SchedulerLike },
): Promise<State> {
  const folder = given ?? (await temporaryFolder(lifetime));
  const store = await openStore(folder, lifetime);
  if (storedPlans(store).length > 0 && !hasKey(folder) && !settings.signingKey) {
    logger.warn(
      { folder },
      'the signing key is gone, so a new one is made: devices that trust the old one will refuse it',
    );
  }
  const signer = await openSigner(folder, settings.signingKey, logger);
  const loaded = await loadTasks({ store, folder }, settings.tasks, { logger, clock });
  return { folder, id: store.id, signer, store, ...loaded };
}

/** Brings the state into line with these plans, at a start or a reload. Nothing else may be using the log. */
export async function loadTasks(
  { store, folder }: Pick<State, 'store' | 'folder'>,
  plans: Settings['tasks'],
  { logger, clock }: { logger: Logger; clock?: SchedulerLike },
): Promise<LoadedTasks> {
  await reconfigure(store, folder, plans, logger);

  const tasks: Task[] = [];
  for (const plan of plans) {
    const task = loadTask(store, plan);
    if (plan.start && isUntaught(task)) await warmStart(task, plan.start, logger);
    tasks.push(task);
  }
  // Whatever is logged from here on is folded over this state and under these plans, however they change later.
  await store.checkpoint(store.checkpointed, () => {
    for (const task of tasks) {
      task.save();
      savePlan(store, task.plan);
    }
  });
  return { tasks, log: new LocalLog(store, { clock, onOverflow: warnOfOverflow(logger) }) };
}

export function isUntaught(task: Task): boolean {
  return task.learned === 0 || task.trainer.isEmptied;
}

/** The plans that a folder last ran under, before any gateway has it. A new folder has none. */
export async function readStoredPlans(folder: string): Promise<TaskPlan[]> {
  if (!existsSync(join(folder, DATABASE_FILE))) return [];
  const lifetime = new Lifetime();
  try {
    return storedPlans(await openStore(folder, lifetime));
  } finally {
    await lifetime.end();
  }
}

export async function openStore(folder: string, lifetime: Lifetime): Promise<Store<Entry>> {
  lifetime.onEnd(await lockFolder(folder));
  await checkDatabase(folder);
  const store = new Store<Entry>(folder);
  lifetime.onEnd(() => store.close());
  return store;
}

function warnOfOverflow(logger: Logger): () => void {
  let [turnedAway, warnedAtMs] = [0, -Infinity];
  return () => {
    turnedAway++;
    if (performance.now() - warnedAtMs < WARNING_INTERVAL_MS) return;
    warnedAtMs = performance.now();
    logger.warn({ turnedAway }, 'the log is full: messages are neither stored nor acknowledged until it has room');
  };
}

export async function temporaryFolder(lifetime: Lifetime): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'whittle-'));
  lifetime.onEnd(() => rm(folder, { recursive: true, force: true }));
  return folder;
}
