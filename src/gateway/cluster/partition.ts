// A worker as a partition: it does the ingest for those devices, and sends what they teach to the learner.
import { isDeepStrictEqual } from 'node:util';
import { max } from 'd3-array';
import { filter, from, merge, type Observable, switchMap } from 'rxjs';
import { createReleases } from '../../fleet/releases.ts';
import { Ingest } from '../../pipeline/ingest/ingest.ts';
import { foldPartition } from '../../pipeline/pipeline.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { Predictor } from '../../pipeline/predictor.ts';
import { bytesOfRecord, type RepartitionRecord } from '../../pipeline/repartition.ts';
import { ingestStatusOf } from '../../pipeline/status.ts';
import { blankLearnerFor } from '../../pipeline/training/trainer.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import { RecentActivity } from '../api/recent-activity.ts';
import type { GatewayContext } from '../assembly.ts';
import { Runner } from '../runtime/runner.ts';
import { publishOccurrences } from '../service/occurrences.ts';
import { trackWanted } from '../service/requests.ts';
import { answerDevices } from '../service/service.ts';
import { type Progress, progressKey, snapshotFollower } from './broadcast.ts';
import { every } from './every.ts';
import { sendOver } from './link.ts';
import { answerSignals, answerViews, askToPublish } from './relay.ts';
import { appendTo } from './stream.ts';
import type { Lease, StreamLog } from './stream-log.ts';

const TICK_MS = 100;
const PROGRESS_MS = 200;
const SNAPSHOT_MS = 500;
const BATCH_BYTES_MAX = 512 * 1024;
const REFUSALS_TOLD = 100;

export async function servePartition(
  lease: Lease,
  log: StreamLog,
  whole: TaskPlan,
  context: GatewayContext,
): Promise<void> {
  const {
    cluster,
    assignment,
    checkpoints: { store },
  } = lease;
  const { name, space, unlabelled, recordings } = whole;
  const shareOf = <Limit extends { megabytes: number }>(limit: Limit): Limit => ({
    ...limit,
    megabytes: limit.megabytes / cluster.partitions,
  });
  const plan = { ...whole, unlabelled: shareOf(unlabelled), recordings: recordings && shareOf(recordings) };
  const models = { learner: blankLearnerFor(plan), learned: 0, releases: createReleases() };
  const time = { position: 0, nowMs: 0 };
  const ingest = new Ingest(
    { plan, time, store: store.stateOf(name) },
    store.backlog(name),
    new Predictor(space, models),
  );
  const followSnapshot = snapshotFollower(cluster, name, models);
  await followSnapshot();
  // The last holder has answered the devices up to here.
  const answered = (await cluster.records.get<Progress>(progressKey(assignment))).value?.position ?? 0;

  const runner = new Runner(log);
  const outbox: RepartitionRecord[] = [];
  const outputs$ = runner.start(name, ingest, foldPartition(ingest, time, outbox));
  const recent = new RecentActivity(ingest, outputs$);
  const progress = progressReporter(lease, ingest, trackWanted(ingest, context.clock));
  const serving = { address: cluster.names.address(name), link: { send: sendOver(cluster) } };
  const running = merge(
    answerDevices(outputs$.pipe(filter(() => time.position > answered)), serving),
    // The rest of the log may say that they have been published.
    from(runner.folded().catch(() => {})).pipe(
      switchMap(() =>
        publishOccurrences(ingest.history.outbox, outputs$, {
          publish: (publication) => askToPublish(cluster, name, publication),
          record: (published) => runner.record(name, published),
        }),
      ),
    ),
    answerSignals(cluster, ingest, recent),
    answerViews(cluster, assignment, ingest),
    every(TICK_MS, async () => ingest.devices.waiting.size > 0 && runner.record(name, { type: 'tick' })),
    every(SNAPSHOT_MS, followSnapshot),
    progress.reporting$,
  ).subscribe({ next: context.announce, error: (error) => lease.abandon(error) });
  try {
    await runner.run(async (position) => {
      await sendToLearner(lease, ingest, outbox.splice(0));
      if (position >= answered) progress.note(position);
    });
  } finally {
    running.unsubscribe();
  }
}

/** One message at a time, so that the learner's log has them in order. */
async function sendToLearner(
  { cluster, assignment, lost }: Lease,
  { counters }: Ingest,
  records: RepartitionRecord[],
): Promise<void> {
  const partition = assignment.partition as number;
  const countMax = Math.min(256, Math.ceil(BATCH_BYTES_MAX / (max(records, bytesOfRecord) ?? 1)));
  for (let at = 0; at < records.length; at += countMax) {
    const [first, items] = [counters.handovers[partition] ?? 0, records.slice(at, at + countMax)];
    await appendTo(
      cluster,
      { ...assignment, partition: 'learner' },
      { type: 'handovers', partition, first, items },
      lost,
    );
    counters.handovers[partition] = first + items.length;
  }
}

/** `note` is called between two batches, when the counters and the position belong together. */
function progressReporter(
  { cluster, assignment }: Lease,
  ingest: Ingest,
  wanted: () => Promise<WantedMessage>,
): { note(position: number): void; reporting$: Observable<never> } {
  let noted: Omit<Progress, 'wanted' | 'refusals'> | undefined;
  let told: Progress | undefined;
  return {
    note(position) {
      noted = { ...ingestStatusOf(ingest), position, held: ingest.devices.held };
    },
    reporting$: every(PROGRESS_MS, async () => {
      const { windows } = await wanted();
      const progress = noted && {
        ...noted,
        wanted: windows,
        refusals: ingest.refusals
          .all()
          .sort((a, b) => a.atMs - b.atMs)
          .slice(-REFUSALS_TOLD),
      };
      if (!isDeepStrictEqual(progress, told)) await cluster.records.put(progressKey(assignment), progress);
      told = progress;
    }),
  };
}
