import { sum } from 'd3-array';
import { filter, Observable, type SchedulerLike } from 'rxjs';
import { type Release, recordOf } from '../../fleet/releases.ts';
import type { Answered } from '../../pipeline/commands.ts';
import type { LogEvent } from '../../pipeline/entries.ts';
import { type Edit, isEdit } from '../../pipeline/ingest/edits.ts';
import { RECORDING_VIEWS, type RecordingViews } from '../../pipeline/ingest/recordings/views.ts';
import { foldTask, type Output } from '../../pipeline/pipeline.ts';
import { type IngestStatus, statusOf } from '../../pipeline/status.ts';
import type { Task } from '../../pipeline/task.ts';
import type { RefusalReport } from '../../protocol/api.ts';
import { type Outcome, parseCommand } from '../../protocol/commands.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import type { LabelOutcome } from '../../protocol/recordings.ts';
import { MessageError } from '../../protocol/refusal.ts';
import type { StatusMessage, Warning } from '../../protocol/status.ts';
import type { Runner } from '../runtime/runner.ts';
import { type Signer, toHex } from '../state/keys.ts';
import { refusalWarnings } from './refusal-warnings.ts';
import { trackWanted } from './requests.ts';

/** On a cluster, the partitions that do a task's ingest. */
export interface Partitions {
  readonly statuses: IngestStatus[];
  readonly refusals: RefusalReport[];
  /** What they have yet to fold and pass on. */
  readonly lag: number;
  wanted(): WantedMessage;
  label(device: string, payload: Uint8Array): Promise<void>;
  /** Gives each partition's answer. */
  view(name: keyof RecordingViews, query: object): Promise<unknown[]>;
  edit(command: Edit): Promise<unknown>;
  /** Gives a release number that nobody has had. */
  claimNumber(atLeast: number): Promise<number>;
}

export interface ServingOptions {
  runner: Runner;
  signer: Signer;
  clock: SchedulerLike;
  partitions?: Partitions;
}

/** A task whose pipeline runs, as the broker's side and the HTTP API both see it. */
export class ServedTask {
  readonly task: Task;
  readonly outputs$: Observable<Output>;
  readonly signer: Signer;
  readonly partitions: Partitions | undefined;
  /** The release that the broker is known to retain for each profile. */
  readonly retained = new Map<string, number>();
  readonly wanted: () => Promise<WantedMessage>;
  readonly #runner: Runner;
  readonly #warningSources = new Set<() => Warning[]>();
  readonly #signedBytes = new WeakMap<Uint8Array, Uint8Array>();

  constructor(task: Task, { runner, signer, clock, partitions }: ServingOptions) {
    this.task = task;
    this.signer = signer;
    this.partitions = partitions;
    this.wanted = partitions ? async () => partitions.wanted() : trackWanted(task.ingest, clock);
    this.#runner = runner;
    this.#warningSources.add(() => refusalWarnings(this.refusals(), task.devices, clock.now()));
    this.outputs$ = runner.start(task.plan.name, task, foldTask(task));
  }

  get name(): string {
    return this.task.plan.name;
  }

  get batches$(): Observable<unknown> {
    return this.#runner.batches$;
  }

  /** Logs something, and resolves with its position once the fold has seen it. */
  async record(event: LogEvent): Promise<number> {
    const release = 'decision' in event ? event.decision.release : null;
    if (release && this.partitions) release.number = await this.partitions.claimNumber(release.number);
    return this.#runner.record(this.name, event);
  }

  /** Resolves once all that has been folded would survive a crash. */
  durable(): Promise<void> {
    return this.#runner.log.commit();
  }

  /** Checks a command, logs it, and gives what the fold made of it. A refusal is a `MessageError`. */
  async command(unchecked: unknown): Promise<Outcome> {
    const command = parseCommand(unchecked);
    // Only a partition may know the device that is to be forgotten.
    if (command.command === 'forget') await this.partitions?.edit(command);
    const answer = (await this.#outputsFor({ type: 'command', command })).find(({ type }) => type === 'answered');
    const { reply } = answer as Answered;
    if ('error' in reply) throw new MessageError('value', reply.error);
    if (isEdit(command) && command.command !== 'forget') await this.partitions?.edit(command);
    return reply;
  }

  /** Logs a label as if it had come on the device's topic. A refusal is a `MessageError`. */
  async label(device: string, payload: Uint8Array): Promise<LabelOutcome> {
    if (this.partitions) return this.partitions.label(device, payload).then(() => ({}));
    const outputs = await this.#outputsFor({ type: 'received', route: 'labels', device, payload });
    const refused = outputs.find((output) => output.type === 'refused');
    if (refused) throw new MessageError(refused.error.reason, refused.error.error);
    const corrections = outputs.filter((output) => output.type === 'corrected');
    return { added: sum(corrections, ({ added }) => added), removed: sum(corrections, ({ removed }) => removed) };
  }

  /** Asks the recordings, wherever they are, and gives the answers of those places that have one. */
  async view<Name extends keyof RecordingViews>(
    name: Name,
    query: Parameters<RecordingViews[Name]>[1],
  ): Promise<NonNullable<ReturnType<RecordingViews[Name]>>[]> {
    const answers = (await this.partitions?.view(name, query)) ?? [
      RECORDING_VIEWS[name](this.task.ingest, query as never),
    ];
    return answers.filter(Boolean) as never;
  }

  status(): StatusMessage {
    const { plan, releases } = this.task;
    const unpublished = plan.profiles.filter(({ name }) => {
      const release = recordOf(releases, name)?.release;
      return release && release.number !== this.retained.get(name);
    });
    const inFlight = this.#runner.log.unfolded(plan.name) + unpublished.length + (this.partitions?.lag ?? 0);
    const counts = statusOf(this.task, inFlight, this.partitions?.statuses);
    const warnings = [...[...this.#warningSources].flatMap((source) => source()), ...counts.warnings];
    return { online: true, ...counts, warnings, publicKey: toHex(this.signer.publicKey) };
  }

  /** While it is subscribed to, every status has what a service knows to be wrong: a bounded list. */
  warnOf(source: () => Warning[]): Observable<never> {
    return new Observable(() => {
      this.#warningSources.add(source);
      return () => void this.#warningSources.delete(source);
    });
  }

  /** The latest for each device, wherever its messages go. */
  refusals(): RefusalReport[] {
    return this.partitions?.refusals ?? this.task.ingest.refusals.all();
  }

  /** Releases are stored unsigned and signed on their way out, so a new key covers the current ones too. */
  signed({ bytes }: Release): Uint8Array {
    const signed = this.#signedBytes.get(bytes) ?? this.signer.sign(bytes);
    this.#signedBytes.set(bytes, signed);
    return signed;
  }

  /** Logs something, and gives the fold's answers to it and its refusals of it. */
  async #outputsFor(event: LogEvent): Promise<Output[]> {
    const heard: [position: number, output: Output][] = [];
    const listening = this.outputs$
      .pipe(filter(({ type }) => ['answered', 'corrected', 'refused'].includes(type)))
      .subscribe((output) => heard.push([this.task.time.position, output]));
    try {
      const position = await this.record(event);
      return heard.flatMap(([at, output]) => (at === position ? [output] : []));
    } finally {
      listening.unsubscribe();
    }
  }
}
