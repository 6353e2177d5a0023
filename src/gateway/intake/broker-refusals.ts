// Takes what the embedded broker turned away into the tasks' logs, in batches, so that a flood cannot fill them.
import { auditTime, type Observable, type Subscription, type TimestampProvider, tap } from 'rxjs';
import { Refusals } from '../../pipeline/ingest/refusals.ts';
import type { TurnedAway } from '../network/broker/turned-away.ts';
import type { EntryLog } from '../runtime/log.ts';

const BATCH_MS = 500;

/** `running` gives the tasks of the moment. One who named none of them is reported to all. */
export function logBrokerRefusals(
  turnedAway$: Observable<TurnedAway>,
  running: () => { log: Pick<EntryLog, 'append'>; settings: { tasks: { name: string }[] } },
  clock: TimestampProvider,
): Subscription {
  const batches = new Map<string, Refusals>();

  function gather({ task, ...refusal }: TurnedAway): void {
    const names = running().settings.tasks.map(({ name }) => name);
    for (const name of task !== undefined && names.includes(task) ? [task] : names) {
      const batch = batches.get(name) ?? new Refusals();
      batch.note({ ...refusal, by: 'broker', atMs: clock.now(), count: 1 });
      batches.set(name, batch);
    }
  }

  return turnedAway$.pipe(tap(gather), auditTime(BATCH_MS)).subscribe(() => {
    const { log } = running();
    // A log that has stopped takes none, and one that fails says so itself.
    for (const [name, batch] of batches)
      log.append(name, { type: 'turnedAway', refusals: batch.all() }).catch(() => {});
    batches.clear();
  });
}
