import { ignoreElements, type Observable } from 'rxjs';
import { type Assessed, assessmentJob, dueOccasion } from '../../pipeline/release/history.ts';
import type { Happening } from '../../pipeline/entries.ts';
import { decidePersonally, dueWearer, type Wearer } from '../../pipeline/release/personal.ts';
import type { Profile } from '../../pipeline/plan.ts';
import { isDue, weighWhenDue } from '../../pipeline/release/schedule.ts';
import type { Task } from '../../pipeline/task.ts';
import { decide, lagOf } from '../../pipeline/release/candidates.ts';
import type { Logger } from '../link.ts';
import type { JobThread } from './job-thread.ts';

/** Something that may need weighing. */
interface Chore {
  isDue(): boolean;
  weigh(): Promise<Happening>;
}

/**
 * Weighs each profile when it is due, then one wearer, and then assesses what has changed. Each decision is logged and folded before the next weighing
 * starts, so that it is compared with the newest release.
 */
export function runWeighings(
  task: Task,
  { compactor, logger }: { compactor: JobThread; logger: Logger },
  record: (happening: Happening) => Promise<unknown>,
): Observable<never> {
  /** A compaction that fails costs a release, not the gateway. */
  function excuse({ name, message }: Error): {
    release: null;
    reason: string;
    score: null;
    currentScore: null;
    unvalidated: [];
  } {
    if (name !== 'AbortError') logger.error({ task: task.plan.name, cause: message }, 'compaction failed');
    return { release: null, reason: `compaction failed: ${message}`, score: null, currentScore: null, unvalidated: [] };
  }

  const profileChore = (profile: Profile): Chore => ({
    isDue: () => isDue(lagOf(task, profile, Date.now()), task.plan.releases.intervalSeconds * 1000),
    weigh: () => decide(task, profile, (job) => compactor.run('weigh', job).catch(excuse)),
  });
  const assessmentChore = ({ name }: Profile): Chore => ({
    isDue: () => dueOccasion(task, name) !== undefined,
    async weigh() {
      const occasion = dueOccasion(task, name) as Assessed['occasion'];
      const assessment = await compactor
        .run('assess', assessmentJob(task, name))
        .catch((error) => excuse(error).release);
      return { type: 'assessment', occasion, assessment };
    },
  });
  let wearer: Wearer | undefined;
  const wearerChore: Chore = {
    isDue() {
      wearer = dueWearer(task, Date.now());
      return wearer !== undefined;
    },
    async weigh() {
      const decided = await decidePersonally(task, wearer as Wearer, (job) =>
        compactor.run('personalise', job).catch(excuse),
      );
      const { device, release, reason } = decided.decision;
      logger.info({ task: task.plan.name, device, number: release?.number, reason }, 'weighed a personal release');
      return decided;
    },
  };
  return weighWhenDue(
    [...task.plan.profiles.map(profileChore), wearerChore, ...task.plan.profiles.map(assessmentChore)],
    (chore) => chore.isDue(),
    (chore) => chore.weigh().then(record),
  ).pipe(ignoreElements());
}
