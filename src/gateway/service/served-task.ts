import { filter, type Observable, Subject } from 'rxjs';
import { type Release, recordOf } from '../../fleet/releases.ts';
import type { Answered } from '../../pipeline/commands.ts';
import type { Happening } from '../../pipeline/entries.ts';
import type { Ledger } from '../runtime/local-log.ts';
import { foldTask, type Output } from '../../pipeline/pipeline.ts';
import { statusOf } from '../../pipeline/status.ts';
import type { Task } from '../../pipeline/task.ts';
import { type Outcome, parseCommand } from '../../protocol/commands.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import { MessageError } from '../../protocol/refusal.ts';
import type { StatusMessage } from '../../protocol/status.ts';
import { type Signer, toHex } from '../state/keys.ts';
import { trackWanted } from './requests.ts';

/** A task whose pipeline runs over the journal, as the broker's side and the HTTP API both see it. */
export class ServedTask {
  readonly task: Task;
  /** What the fold says. It goes on whether or not anyone listens. */
  readonly outputs$: Observable<Output>;
  readonly signer: Signer;
  /** The release that the broker is known to retain for each profile. */
  readonly retained = new Map<string, number>();
  readonly #journal: Ledger;
  readonly #wanted: () => WantedMessage;
  readonly #signedBytes = new WeakMap<Uint8Array, Uint8Array>();

  constructor(task: Task, journal: Ledger, signer: Signer) {
    this.task = task;
    this.signer = signer;
    this.#journal = journal;
    this.#wanted = trackWanted(task);
    const outputs$ = new Subject<Output>();
    journal.entries$
      .pipe(
        filter(({ entry }) => entry.task === task.plan.name),
        foldTask(task),
      )
      .subscribe({ next: (output) => outputs$.next(output), error: (error) => journal.fail(error) });
    this.outputs$ = outputs$;
  }

  get name(): string {
    return this.task.plan.name;
  }

  /** Logs something, and resolves with its position once the fold has seen it. */
  async record(happening: Happening): Promise<number> {
    const position = await this.#journal.append(this.name, happening);
    await this.#journal.folded(position);
    return position;
  }

  /** Checks a command, logs it, and gives what the fold made of it. A refusal is a `MessageError`. */
  async command(unchecked: unknown): Promise<Outcome> {
    const command = parseCommand(unchecked);
    const answer = (await this.#outputsFor({ type: 'command', command })).find(({ type }) => type === 'answered');
    const { reply } = answer as Answered;
    if ('error' in reply) throw new MessageError('value', reply.error);
    return reply;
  }

  /** Logs a label as if it had come on the device's topic. A refusal is a `MessageError`. */
  async label(device: string, payload: Uint8Array): Promise<void> {
    const outputs = await this.#outputsFor({ type: 'received', route: 'labels', device, payload });
    const refused = outputs.find((output) => output.type === 'refused');
    if (refused) throw new MessageError(refused.error.reason, refused.error.error);
  }

  wanted(): WantedMessage {
    return this.#wanted();
  }

  status(): StatusMessage {
    const { plan, releases } = this.task;
    const unpublished = plan.profiles.filter(({ name }) => {
      const release = recordOf(releases, name)?.release;
      return release && release.number !== this.retained.get(name);
    });
    const counts = statusOf(this.task, this.#journal.unfolded(plan.name) + unpublished.length);
    return { online: true, ...counts, publicKey: toHex(this.signer.publicKey) };
  }

  /** Releases are stored unsigned and signed on their way out, so a new key covers the current ones too. */
  signed({ bytes }: Release): Uint8Array {
    const signed = this.#signedBytes.get(bytes) ?? this.signer.sign(bytes);
    this.#signedBytes.set(bytes, signed);
    return signed;
  }

  /** Logs something, and gives the fold's answers to it and its refusals of it. */
  async #outputsFor(happening: Happening): Promise<Output[]> {
    const heard: [position: number, output: Output][] = [];
    const listening = this.outputs$
      .pipe(filter(({ type }) => type === 'answered' || type === 'refused'))
      .subscribe((output) => heard.push([this.task.position, output]));
    try {
      const position = await this.record(happening);
      return heard.flatMap(([at, output]) => (at === position ? [output] : []));
    } finally {
      listening.unsubscribe();
    }
  }
}
