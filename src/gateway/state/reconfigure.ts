// Takes a state folder from the configuration that it last ran under to the present one, and says what that costs.
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { adaptTask, type Change, changeBetween, differs, lossesUnder } from '../../pipeline/adapt.ts';
import { deriveExamples } from '../../pipeline/derive.ts';
import type { Entry } from '../../pipeline/entries.ts';
import { isStale } from '../../pipeline/ingest/recordings/recordings.ts';
import { STRAGGLER_WAIT_MS } from '../../pipeline/ingest/timeline.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import type { Store } from '../../store/store.ts';
import type { Logger } from '../link.ts';
import { writeBackup } from './backup.ts';
import { loadTask, savePlan, storedPlans } from './plans.ts';
import { recover } from './recover.ts';

const BACKUPS_FOLDER = 'before-changes';
const BACKUPS_KEPT = 3;
const NAMES_SHOWN = 8;
const STRETCH_MS = 100;
/** The log of a released gateway is folded as that would have done it. */
const AS_IN_STATE_1 = { format: undefined, recordings: undefined, copies: false, events: undefined, states: undefined };

interface Changed {
  before: TaskPlan;
  plan: TaskPlan;
  change: Change | undefined;
}

/** Leaves the log empty, and the state of each of `plans` fit for it. */
export async function reconfigure(
  store: Store<Entry>,
  folder: string,
  plans: TaskPlan[],
  logger: Logger,
): Promise<void> {
  // A later Whittle may know settings that the stored plans lack.
  const stored = storedPlans(store).map((before) => ({ ...named(plans, before.name), ...AS_IN_STATE_1, ...before }));
  const changed = stored.flatMap((before): Changed[] => {
    const plan = named(plans, before.name);
    if (!plan) logger.warn({ task: before.name }, 'the task is no longer configured: its state is kept for its return');
    return plan && differs(before, plan) ? [{ before, plan, change: changeBetween(before.space, plan.space) }] : [];
  });

  for (const { before, change } of changed) if (change) await endWaits(store, before);
  await recover(store, folder, stored, logger);
  let backup: string | undefined;
  for (const { before, plan, change } of changed) {
    const task = loadTask(store, before);
    const losses = lossesUnder(plan, task);
    if (losses.length > 0 || change?.dropped.length) backup ??= await keepBackup(folder, logger);
    const hasRecordings = task.ingest.recordings.status.labelledBytes > 0;
    await store.checkpoint(store.checkpointed, () => {
      adaptTask(task, plan, change);
      savePlan(store, plan);
    });
    for (const loss of losses)
      logger.warn({ task: plan.name, backup }, `the new limits drop ${loss}: the backup has everything`);
    if (change) report(plan.name, change, { backup, hasRecordings }, logger);
  }
  for (const plan of plans) if (isStale(store.stateOf(plan.name))) await derive(store, plan, logger);
}

/** It counts only with its checkpoint, so one that is cut short starts again. */
async function derive(store: Store<Entry>, plan: TaskPlan, logger: Logger): Promise<void> {
  const task = loadTask(store, plan);
  let restedAtMs = performance.now();
  for (const _ of deriveExamples(task)) {
    if (performance.now() - restedAtMs > STRETCH_MS) restedAtMs = await store.commit().then(() => performance.now());
  }
  await store.checkpoint(store.checkpointed, () => task.save());
  logger.info(
    { task: plan.name, classes: Object.fromEntries(task.trainer.classCounts) },
    'cut the examples from the recordings again',
  );
}

function named(plans: TaskPlan[], name: string): TaskPlan | undefined {
  return plans.find((plan) => plan.name === name);
}

/** What waits for stragglers is in the old layout, so it is let through first: once from sources, and once as frames. */
async function endWaits(store: Store<Entry>, { name, sources }: TaskPlan): Promise<void> {
  const waitMs = Math.max(STRAGGLER_WAIT_MS, ...sources.map((source) => source.waitMs));
  for (const round of [1, 2]) await store.log.append({ type: 'tick', task: name, atMs: Date.now() + round * waitMs });
}

async function keepBackup(state: string, logger: Logger): Promise<string> {
  const folder = join(state, BACKUPS_FOLDER);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const earlier = (await readdir(folder)).filter((name) => name.endsWith('.backup')).sort();
  const file = join(folder, `${new Date().toISOString().replaceAll(':', '-')}.backup`);
  await writeBackup(state, file);
  for (const name of earlier.slice(0, 1 - BACKUPS_KEPT)) {
    await rm(join(folder, name));
    logger.warn({ file: join(folder, name) }, `deleted a backup, to keep those of the last ${BACKUPS_KEPT} changes`);
  }
  return file;
}

function report(
  task: string,
  change: Change,
  { backup, hasRecordings }: { backup?: string; hasRecordings: boolean },
  logger: Logger,
): void {
  const { added, dropped, keepsExamples, keepsLayout } = change;
  const facts = { task, ...(added.length > 0 && { added: list(added) }) };
  const lost = { ...facts, dropped: list(dropped), backup };
  if (keepsLayout) logger.info(facts, 'the hop has changed: everything is kept, and a new release follows');
  else if (dropped.length === 0) logger.info(facts, 'the inputs have changed: every example is kept');
  else if (hasRecordings)
    logger.warn(lost, 'the inputs have changed: the recordings are cut again, and other examples keep what applies');
  else if (keepsExamples) logger.warn(lost, 'the inputs have changed: the examples are kept, without some features');
  else logger.warn(lost, 'the inputs have changed so that no example applies: they are now only in the backup');
}

function list(names: string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
