import type { CommandMessage, Outcome, ReplyMessage } from '../protocol/commands.ts';
import { MessageError, quote } from '../protocol/refusal.ts';
import { setBudget } from './release/budgets.ts';
import { forgetDevice, renameClass, replaceClasses } from './edits.ts';
import type { Commanded } from './entries.ts';
import type { Profile } from './plan.ts';
import { type Moved, renumber, steer } from './release/rollouts.ts';
import type { Task } from './task.ts';

export interface Answered {
  type: 'answered';
  reply: ReplyMessage;
  /** What was carried out, if anything. */
  done?: CommandMessage;
}

/** Carries out an operator's command. One that is refused changes nothing. */
export function obey(task: Task, { command }: Commanded): (Moved | Answered)[] {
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
  switch (message.command) {
    case 'rename':
      return { examples: renameClass(task, message.class, message.to) };
    case 'merge':
      return { examples: replaceClasses(task, message.classes, message.into) };
    case 'delete':
      return { examples: replaceClasses(task, [message.class], null) };
    case 'forget':
      return { examples: forgetDevice(task, message.device) };
    case 'renumber':
      return { moves: renumber(task, message.from) };
  }
  const profile = findProfile(task, message.profile);
  switch (message.command) {
    case 'approve':
      return { moves: steer(task, profile, (rollout) => rollout.approve(message.release)) };
    case 'pin':
      return { moves: steer(task, profile, (rollout) => rollout.pin(message.release)) };
    case 'rollback':
      return { moves: steer(task, profile, (rollout) => rollout.rollBack(message, 'an operator said so')) };
    case 'resume':
      return { moves: steer(task, profile, (rollout) => rollout.resume()) };
    case 'budget':
      setBudget(task, profile, message.budget);
      return {};
  }
}

/** A task with one profile needs no name for it. */
function findProfile({ plan: { profiles } }: Task, wanted: string | undefined): Profile {
  const found = profiles.find(({ name }) => name === (wanted ?? (profiles.length === 1 ? name : undefined)));
  if (found) return found;
  const problem = wanted === undefined ? 'name a profile' : `there is no profile ${quote(wanted)}`;
  throw new MessageError('value', `${problem}: the task has ${profiles.map(({ name }) => name).join(', ')}`);
}
