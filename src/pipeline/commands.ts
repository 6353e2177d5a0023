import { sum } from 'd3-array';
import type { Example } from '../learn/learner.ts';
import type { CommandMessage, Outcome, ReplyMessage } from '../protocol/commands.ts';
import { MessageError, quote } from '../protocol/refusal.ts';
import { dropDevice, type Edit, eraseStretch, isEdit, relabellingOf, relabelSpans } from './ingest/edits.ts';
import { attribute } from './ingest/join.ts';
import { overlaps } from './ingest/recordings/relabel.ts';
import { countSpans } from './ingest/recordings/segments.ts';
import type { Profile } from './plan.ts';
import { letIn, strayClasses } from './release/admission.ts';
import { setBudget } from './release/budgets.ts';
import { dropOrphanedReleases } from './release/personal.ts';
import { type Moved, renumber, steer } from './release/rollouts.ts';
import type { Task } from './task.ts';
import type { Corrected } from './training/train.ts';
import { editExamples, train } from './training/train.ts';

export interface Answered {
  type: 'answered';
  reply: ReplyMessage;
  /** What was carried out, if anything. */
  done?: CommandMessage;
}

/** The newest classes may still be growing. */
const [NEWEST_SPARED, EVICTED_AT_ONCE] = [32, 32];

/** Carries out an operator's command. One that is refused changes nothing. */
export function applyCommand(task: Task, command: CommandMessage): (Moved | Answered)[] {
  try {
    const { examples, moves = [] } = carryOut(task, command);
    const moved = moves.map(({ type, ...move }) => move);
    const reply: Outcome = examples === undefined ? { moves: moved } : { examples };
    return [...moves, { type: 'answered', reply, done: command }];
  } catch (error) {
    if (!(error instanceof MessageError)) throw error;
    return [{ type: 'answered', reply: { error: error.message } }];
  }
}

function carryOut(task: Task, message: CommandMessage): { examples?: number; moves?: Moved[] } {
  const { manager } = task;
  if (isEdit(message)) {
    const examples = task.plan.events ? editEvents(task, message) : edit(task, message);
    dropOrphanedReleases(manager);
    return { examples };
  }
  if (message.command === 'admit') {
    letIn(manager, message);
    task.trainer.outdateReleases();
    return {};
  }
  if (message.command === 'renumber') return { moves: renumber(manager, message.from) };
  const profile = findProfile(task, message.profile);
  switch (message.command) {
    case 'approve':
      return { moves: steer(manager, profile, (rollout) => rollout.approve(message)) };
    case 'pin':
      return { moves: steer(manager, profile, (rollout) => rollout.pin(message.release)) };
    case 'rollback':
      return { moves: steer(manager, profile, (rollout) => rollout.rollBack(message, 'an operator said so')) };
    case 'resume':
      return { moves: steer(manager, profile, (rollout) => rollout.resume()) };
    case 'budget':
      setBudget(manager, profile, message.budget);
      return {};
  }
}

/** Checks an edit and makes it. Gives how many remembered examples it changed. */
function edit({ ingest, trainer }: Task, message: Edit): number {
  if (message.command === 'forget') {
    const { device: name } = message;
    const recorded = dropDevice(ingest, name);
    if (!recorded && !trainer.remembers(name))
      throw new MessageError('value', `the task knows no device ${quote(name)}`);
    return editExamples(trainer, ({ device, label }) => (device === name ? null : label), recorded);
  }
  if (message.command === 'erase') {
    const { device, clock, from: fromMs, to: toMs } = message;
    const isErased = (example: Example): boolean =>
      example.device === device && example.clock === clock && overlaps(example, { fromMs, toMs });
    return editExamples(
      trainer,
      (example) => (isErased(example) ? null : example.label),
      eraseStretch(ingest, message),
    );
  }
  if (message.command === 'rename' && trainer.classCounts.has(message.to)) {
    throw new MessageError('value', `there is a class ${quote(message.to)} already: merge the two instead`);
  }
  const { labels, by } = relabellingOf(message);
  const unknown = labels.find((label) => !ingest.counters.labels.includes(label));
  if (unknown !== undefined) throw new MessageError('value', `the task has no class ${quote(unknown)}`);
  const changed = editExamples(trainer, ({ label }) => (labels.includes(label) ? by : label));
  for (const labelled of relabelSpans(ingest, labels, by)) train(trainer, attribute(ingest, labelled)[0]);
  return changed;
}

/** Gives how many labelled events it changed. */
function editEvents(task: Task, message: Edit): number {
  const { trainer } = task;
  const before = new Map(trainer.classCounts);
  edit(task, message);
  trainer.countEvents(before);
  const { removed } = recountEvents(task);
  trainer.outdateReleases(task.time.nowMs);
  return removed;
}

/** Counts the labelled events anew, and gives how many more and fewer there are. */
export function recountEvents({ ingest, trainer }: Task): Corrected {
  const [before, after] = [new Map(trainer.classCounts), countSpans(ingest.recordings)];
  trainer.countEvents(after);
  const surplus = (these: Map<string, number>, those: Map<string, number>): number =>
    sum(these, ([label, count]) => Math.max(0, count - (those.get(label) ?? 0)));
  return { type: 'corrected', added: surplus(after, before), removed: surplus(before, after) };
}

/** When the places for classes are full, strays give up theirs. Their samples stay, without a label. */
export function evictStrayClasses({ ingest, trainer, manager }: Task): void {
  const { counters } = ingest;
  if (counters.labels.length < trainer.learner.classesMax) return;
  const strays = strayClasses(manager, counters.labels.slice(0, -NEWEST_SPARED)).slice(0, EVICTED_AT_ONCE);
  if (strays.length === 0) return;
  relabelSpans(ingest, strays, null);
  trainer.dropClasses(strays);
  counters.evicted = {
    count: (counters.evicted?.count ?? 0) + strays.length,
    latest: strays[0],
    atMs: ingest.time.nowMs,
  };
}

/** A task with one profile needs no name for it. */
function findProfile({ plan: { profiles } }: Task, wanted: string | undefined): Profile {
  const found = profiles.find(({ name }) => name === (wanted ?? (profiles.length === 1 ? name : undefined)));
  if (found) return found;
  const problem = wanted === undefined ? 'name a profile' : `there is no profile ${quote(wanted)}`;
  throw new MessageError('value', `${problem}: the task has ${profiles.map(({ name }) => name).join(', ')}`);
}
