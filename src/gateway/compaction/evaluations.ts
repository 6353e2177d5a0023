import { defer, EMPTY, filter, ignoreElements, merge, type Observable, type SchedulerLike, take, timer } from 'rxjs';
import type { Verdict } from '../../compact/gate.ts';
import type { LogEvent } from '../../pipeline/entries.ts';
import type { Profile } from '../../pipeline/plan.ts';
import { decide, lagOf, unevaluated } from '../../pipeline/release/candidates.ts';
import { type Assessed, assessmentJob, dueOccasion } from '../../pipeline/release/history.ts';
import { decidePersonally, dueWearer, type Wearer, wearersBehind } from '../../pipeline/release/personal.ts';
import { evaluateWhenDue, isDue } from '../../pipeline/release/schedule.ts';
import type { Logger } from '../link.ts';
import type { ServedTask } from '../service/served-task.ts';
import type { JobThread } from './job-thread.ts';

const REST_MS = 2000;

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
  served: ServedTask,
  { compactor, logger, clock }: { compactor: JobThread; logger: Logger; clock: SchedulerLike },
): Observable<never> {
  const { manager } = served.task;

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
    (evaluation) => evaluation.run().then((event) => served.record(event)),
    { clock, rest$: defer(() => restOf(served, clock)) },
  ).pipe(ignoreElements());
}

/** Where all has been evaluated there is no need to look ten times a second. It ends when there may be news. */
function restOf(
  { task: { manager, trainer }, batches$, outputs$ }: ServedTask,
  clock: SchedulerLike,
): Observable<unknown> {
  if (manager.plan.profiles.some((profile) => unevaluated(manager, profile) > 0) || wearersBehind(manager).length > 0)
    return EMPTY;
  const { progress } = trainer;
  return merge(
    batches$.pipe(filter(() => trainer.progress !== progress)),
    outputs$.pipe(filter(({ type }) => type === 'answered' || type === 'reported' || type === 'moved')),
    timer(REST_MS, clock),
  ).pipe(take(1));
}
