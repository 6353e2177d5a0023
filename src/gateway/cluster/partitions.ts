import type { Happening } from '../../pipeline/entries.ts';
import type { Task } from '../../pipeline/task.ts';
import { WANTED_MAX } from '../../pipeline/ingest/wanted.ts';
import type { RefusalReport } from '../../protocol/api.ts';
import { type Outcome, parseCommand } from '../../protocol/commands.ts';
import { type Counters, ERROR_REASONS, type WantedMessage } from '../../protocol/messages.ts';
import { parseMessage, readPayload } from '../../protocol/parse.ts';
import { MessageError } from '../../protocol/refusal.ts';
import type { StatusMessage } from '../../protocol/status.ts';
import { isName, NAME_RULE } from '../../protocol/topics.ts';
import { ServedTask } from '../service/served-task.ts';
import type { Signer } from '../state/keys.ts';
import { type Progress, progressKey } from './broadcast.ts';
import { persist } from './connection.ts';
import type { Seat } from './names.ts';
import { appendTo, endOf } from './stream.ts';
import type { StreamJournal, Tenure } from './stream-log.ts';

/** A task as its learner serves it, whose devices are spread over partitions elsewhere. */
export class SpreadTask extends ServedTask {
  readonly #tenure: Tenure;
  readonly #journal: StreamJournal;
  readonly #partitions: Seat[];
  #progress: Progress[] = [];
  /** Entries in the partitions' logs that have yet to be folded and handed over. */
  #behind = 0;

  constructor(task: Task, journal: StreamJournal, signer: Signer, tenure: Tenure) {
    super(task, journal, signer);
    this.#tenure = tenure;
    this.#journal = journal;
    this.#partitions = Array.from({ length: tenure.cluster.partitions }, (_, partition) => ({
      ...tenure.seat,
      partition,
    }));
  }

  /** Asks in the order that work flows, so that none of it is missed on its way from one log to the next. */
  async takeCensus(): Promise<void> {
    const { cluster, seat } = this.#tenure;
    const found = await Promise.all(
      this.#partitions.map(async (partition) => ({
        end: await endOf(cluster, partition),
        progress: (await cluster.records.get<Progress>(progressKey(partition))).value,
      })),
    );
    this.#journal.end = await endOf(cluster, seat);
    this.#progress = found.flatMap(({ progress }) => progress ?? []);
    this.#behind = found.reduce(
      (sum, { end, progress }) => sum + Math.max(0, end - (progress?.position ?? 0)) + (progress?.held ?? 0),
      0,
    );
  }

  get refusals(): RefusalReport[] {
    return this.#progress.flatMap(({ refusals }) => refusals).sort((a, b) => a.atMs - b.atMs);
  }

  override status(): StatusMessage {
    const own = super.status();
    const all = [own, ...this.#progress.map(({ counters }) => counters)];
    const sum = (read: (counters: Counters) => number): number => all.reduce((total, each) => total + read(each), 0);
    const counts = (['accepted', 'rejected', 'duplicates', 'gaps', 'shed'] as const).map((key) => [
      key,
      sum((each) => each[key]),
    ]);
    const refusals = ERROR_REASONS.map((reason) => [reason, sum((each) => each.refusals[reason])]);
    return {
      ...own,
      ...Object.fromEntries(counts),
      refusals: Object.fromEntries(refusals),
      pending: own.pending + this.#behind,
    };
  }

  /** Each partition's first, then each one's second, and so on. */
  override wanted(): WantedMessage {
    const ranks = Array.from({ length: WANTED_MAX }, (_, rank) =>
      this.#progress.flatMap(({ wanted }) => wanted[rank] ?? []),
    );
    return { windows: ranks.flat().slice(0, WANTED_MAX) };
  }

  /** The gate's releases take their numbers by compare-and-set, so they rise even if the learner's own state were lost. */
  override async record(happening: Happening): Promise<number> {
    const release = 'decision' in happening ? happening.decision.release : null;
    if (release) release.number = await this.claimNumber(release.number);
    return super.record(happening);
  }

  /** Edits reach the partitions' spans and windows too. Only a partition may know the device that is to be forgotten. */
  override async command(unchecked: unknown): Promise<Outcome> {
    const { cluster, lost } = this.#tenure;
    const command = parseCommand(unchecked);
    const spread = (): Promise<unknown> =>
      Promise.all(this.#partitions.map((seat) => appendTo(cluster, seat, { type: 'command', command }, lost)));
    if (command.command === 'forget') await spread();
    const outcome = await super.command(command);
    if (['rename', 'merge', 'delete'].includes(command.command)) await spread();
    return outcome;
  }

  /** It goes the way of the device's own labels, since only the servers know its partition. */
  override async label(device: string, payload: Uint8Array): Promise<void> {
    const { jetstream, names } = this.#tenure.cluster;
    if (!isName(device) || device.includes('.'))
      throw new MessageError('topic', `a device's name is ${NAME_RULE}, and here without "."`);
    parseMessage('labels', readPayload(payload), this.task.shape);
    await jetstream.publish(names.labels(this.name, device), payload);
  }

  /** Gives a number that nobody has had, of at least `atLeast`. */
  claimNumber(atLeast: number): Promise<number> {
    return this.#changeCounter((last) => Math.max(last + 1, atLeast));
  }

  /** The fold numbers roll-backs and pins by itself, and the shared counter follows. */
  noteNumber(): Promise<number> {
    return this.#changeCounter((last) => Math.max(last, this.task.releases.lastNumber));
  }

  #changeCounter(next: (last: number) => number): Promise<number> {
    const { cluster, lost } = this.#tenure;
    return persist(() => cluster.records.change<number>(`number.${this.name}`, (last = 0) => next(last)), lost);
  }
}
