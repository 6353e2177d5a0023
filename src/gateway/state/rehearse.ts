// Tries the warm starts of a configuration on a scratch database, so that a bad file shows before anything has changed.
import { changeBetween } from '../../pipeline/adapt.ts';
import type { Entry } from '../../pipeline/entries.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import type { Task } from '../../pipeline/task.ts';
import { Store } from '../../store/store.ts';
import type { Settings } from '../config/config.ts';
import { Lifetime } from '../lifetime.ts';
import { SILENT } from '../link.ts';
import { isUntaught, temporaryFolder } from './open.ts';
import { loadTask, storedPlans } from './plans.ts';
import { warmStart } from './warm-start.ts';

/** Only reads `store`. A task that keeps what it has learned needs no files, so they may be gone. */
export async function rehearseWarmStarts(
  store: Store<Entry>,
  running: Task[],
  plans: Settings['tasks'],
): Promise<void> {
  function startsAfresh({ name, space }: TaskPlan): boolean {
    const before = storedPlans(store).find((plan) => plan.name === name);
    if (!before || changeBetween(before.space, space)?.keepsExamples === false) return true;
    return isUntaught(running.find(({ plan }) => plan.name === name) ?? loadTask(store, before));
  }

  for (const plan of plans) {
    if (!plan.start || !startsAfresh(plan)) continue;
    const lifetime = new Lifetime();
    try {
      const scratch = new Store<Entry>(await temporaryFolder(lifetime));
      lifetime.onEnd(() => scratch.close());
      await warmStart(loadTask(scratch, plan), plan.start, SILENT);
    } catch (cause) {
      throw new Error(`tasks.${plan.name}.start: ${(cause as Error).message}`, { cause });
    } finally {
      await lifetime.end();
    }
  }
}
