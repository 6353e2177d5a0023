// A worker in a partition's seat: it windows and predicts for those devices, and hands what they teach to the learner.
import { isDeepStrictEqual } from 'node:util';
import { filter, merge, type Observable, Subject } from 'rxjs';
import type { Handover } from '../../pipeline/repartition.ts';
import { type DeviceOutput, foldPartition } from '../../pipeline/pipeline.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { countersOf } from '../../pipeline/ingest/counters.ts';
import type { Task } from '../../pipeline/task.ts';
import { Lookout } from '../api/recent-activity.ts';
import { trackWanted } from '../service/requests.ts';
import { type Announcement, answerDevices } from '../service/service.ts';
import { loadTask } from '../state/plans.ts';
import { type Progress, progressKey, snapshotFollower } from './broadcast.ts';
import { every } from './every.ts';
import { sendOver } from './link.ts';
import { answerSignals } from './relay.ts';
import { appendTo } from './stream.ts';
import { StreamJournal, type Tenure } from './stream-log.ts';

const TICK_MS = 100;
const PROGRESS_MS = 200;
const SNAPSHOT_MS = 500;
const HANDOVER_BYTES_MAX = 512 * 1024;
const REFUSALS_TOLD = 10;

export async function servePartition(
  tenure: Tenure,
  plan: TaskPlan,
  announce: (news: Announcement) => void,
): Promise<void> {
  const { cluster, seat, checkpoints } = tenure;
  const unlabelled = { ...plan.unlabelled, megabytes: plan.unlabelled.megabytes / cluster.partitions };
  const task = loadTask(checkpoints.store, { ...plan, unlabelled });
  const journal = new StreamJournal(tenure);
  const followSnapshot = snapshotFollower(cluster, task);
  await followSnapshot();
  // The last holder has answered the devices up to here.
  const answered = (await cluster.records.get<Progress>(progressKey(seat))).value?.position ?? 0;

  const outputs$ = new Subject<DeviceOutput>();
  const outbox: Handover[] = [];
  journal.entries$.pipe(foldPartition(task)).subscribe({
    next(event) {
      if (event.type === 'lesson' || event.type === 'span') outbox.push(event);
      else outputs$.next(event);
      if (event.type === 'reported' && event.report.route !== 'up/prediction') {
        outbox.push({
          type: 'report',
          device: event.device.name,
          encoding: event.device.encoding,
          report: event.report,
        });
      }
    },
    error: (error) => journal.fail(error),
  });

  const lookout = new Lookout({ task, outputs$ });
  const progress = progressTeller(tenure, task, lookout);
  const around = { address: cluster.names.address(plan.name), link: { send: sendOver(cluster) } };
  const running = merge(
    answerDevices(outputs$.pipe(filter(() => task.position > answered)), around),
    lookout.watch(),
    answerSignals(cluster, task, lookout),
    every(
      TICK_MS,
      async () => task.devices.waiting.size > 0 && journal.folded(await journal.append(plan.name, { type: 'tick' })),
    ),
    every(SNAPSHOT_MS, followSnapshot),
    progress.telling$,
  ).subscribe({ next: announce, error: (error) => tenure.abandon(error) });
  try {
    await journal.follow(task, async (position) => {
      await handOver(tenure, task, outbox.splice(0));
      if (position >= answered) progress.note(position);
    });
  } finally {
    running.unsubscribe();
  }
}

/** One message at a time, so that the learner's log has them in order. */
async function handOver({ cluster, seat, lost }: Tenure, { tally, plan }: Task, handovers: Handover[]): Promise<void> {
  const partition = seat.partition as number;
  const countMax = Math.min(256, Math.ceil(HANDOVER_BYTES_MAX / (4 * plan.space.names.length)));
  for (let at = 0; at < handovers.length; at += countMax) {
    const [first, items] = [tally.handovers[partition] ?? 0, handovers.slice(at, at + countMax)];
    await appendTo(cluster, { ...seat, partition: 'learner' }, { type: 'handovers', partition, first, items }, lost);
    tally.handovers[partition] = first + items.length;
  }
}

/** `note` is called between two batches, when the counters and the position belong together. */
function progressTeller(
  { cluster, seat }: Tenure,
  task: Task,
  lookout: Lookout,
): { note(position: number): void; telling$: Observable<never> } {
  const wanted = trackWanted(task);
  let noted: Omit<Progress, 'wanted' | 'refusals'> | undefined;
  let told: Progress | undefined;
  return {
    note(position) {
      noted = { position, counters: countersOf(task.tally), held: task.devices.held };
    },
    telling$: every(PROGRESS_MS, async () => {
      const progress = noted && {
        ...noted,
        wanted: wanted().windows,
        refusals: lookout.refusals.slice(-REFUSALS_TOLD),
      };
      if (!isDeepStrictEqual(progress, told)) await cluster.records.put(progressKey(seat), progress);
      told = progress;
    }),
  };
}
