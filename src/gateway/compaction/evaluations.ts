import { ignoreElements, type Observable, type SchedulerLike } from 'rxjs';
import type { Verdict } from '../../compact/gate.ts';
import type { LogEvent } from '../../pipeline/entries.ts';
import type { Profile } from '../../pipeline/plan.ts';
import { decide, lagOf } from '../../pipeline/release/candidates.ts';
import { type Assessed, assessmentJob, dueOccasion } from '../../pipeline/release/history.ts';
import type { ReleaseManager } from '../../pipeline/release/manager.ts';
import { decidePersonally, dueWearer, type Wearer } from '../../pipeline/release/personal.ts';
import { evaluateWhenDue, isDue } from '../../pipeline/release/schedule.ts';
import type { Logger } from '../link.ts';
import type { JobThread } from './job-thread.ts';

/** Something that may need evaluating. */
interface Evaluation {
  isDue(): boolean;
  run(): Promise<LogEvent>;
}

/**
 * Evaluates a candidate for each profile that is due, then for one wearer, and then assesses what has changed. Each
 * decision is logged and folded before the next evaluation starts, so that it is compared with the newest release.
 */
export function runEvaluations(
  manager: ReleaseManager,
  { compactor, logger, clock }: { compactor: JobThread; logger: Logger; clock: SchedulerLike },
  record: (event: LogEvent) => Promise<unknown>,
): Observable<never> {
  /** A compaction that fails costs a release, not the gateway. */
  function failed({ name, message }: Error): Verdict & { release: null } {
    if (name !== 'AbortError') logger.error({ task: manager.plan.name, cause: message }, 'compaction failed');
    return { release: null, reason: `compaction failed: ${message}`, score: null, currentScore: null, unvalidated: [] };
  }

  const releasing = (profile: Profile): Evaluation => ({
    isDue: () => isDue(lagOf(manager, profile, clock.now()), manager.plan.releases.intervalSeconds * 1000),
    run: () => decide(manager, profile, (job) => compactor.run('evaluate', job).catch(failed)),
  });
  const assessing = ({ name }: Profile): Evaluation => ({
    isDue: () => dueOccasion(manager, name) !== undefined,
    async run() {
      const occasion = dueOccasion(manager, name) as Assessed['occasion'];
      const assessment = await compactor
        .run('assess', assessmentJob(manager, name))
        .catch((error) => failed(error).release);
      return { type: 'assessment', occasion, assessment };
    },
  });
  let wearer: Wearer | undefined;
  const personalising: Evaluation = {
    isDue() {
      wearer = dueWearer(manager, clock.now());
      return wearer !== undefined;
    },
    async run() {
      const decided = await decidePersonally(manager, wearer as Wearer, (job) =>
        compactor.run('personalise', job).catch(failed),
      );
      const { device, release, reason } = decided.decision;
      logger.info({ task: manager.plan.name, device, number: release?.number, reason }, 'evaluated a personal release');
      return decided;
    },
  };
  return evaluateWhenDue(
    [...manager.plan.profiles.map(releasing), personalising, ...manager.plan.profiles.map(assessing)],
    (evaluation) => evaluation.isDue(),
    (evaluation) => evaluation.run().then(record),
    clock,
  ).pipe(ignoreElements());
}
