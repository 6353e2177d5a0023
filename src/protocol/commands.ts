// What an operator can tell a task to do, described in docs/protocol.md.
import { z } from 'zod';
import { validate } from './parse.ts';
import { label, nameSchema } from './schemas.ts';

export interface Size {
  features?: number;
  maxBytes?: number;
}

export const APPROVAL_STAGES = ['waiting', 'canary'] as const;

/** Where a release is when an operator can move it on. */
export type ApprovalStage = (typeof APPROVAL_STAGES)[number];

/** `profile` may be left out in a task that has only one. */
export type CommandMessage =
  | { command: 'rename'; class: string; to: string }
  | { command: 'merge'; classes: string[]; into: string }
  | { command: 'delete'; class: string }
  | { command: 'forget'; device: string }
  | { command: 'erase'; device: string; clock: number; from: number; to: number }
  | { command: 'admit'; class?: string; device?: string }
  | { command: 'approve'; profile?: string; release?: number; stage?: ApprovalStage }
  | { command: 'pin'; profile?: string; release?: number }
  | { command: 'rollback'; profile?: string; to?: number; from?: number }
  | { command: 'resume'; profile?: string }
  | { command: 'budget'; profile?: string; budget: Size | null }
  | { command: 'renumber'; from: number };

/** One step of a release. */
export interface Move {
  profile: string;
  number: number;
  stage: 'waiting' | 'canary' | 'current' | 'rolledBack';
  reason: string;
}

export interface Outcome {
  /** For an edit: how many remembered examples it changed. */
  examples?: number;
  /** For any other command: what it did to releases. */
  moves?: Move[];
}

export type ReplyMessage = Outcome | { error: string };

/** Leaves room for a hundred million releases under the largest number that a model holds. */
const RENUMBER_MAX = 2 ** 32 - 1e8;

const className = label.pipe(z.string('expected the name of a class'));
const profile = nameSchema.optional();
const count = z.int().min(1);
const size = z
  .strictObject({ features: count.optional(), maxBytes: count.optional() })
  .refine(({ features, maxBytes }) => features ?? maxBytes, 'expected "features" or "maxBytes", or null');

// Strict, because a misspelt "release" or "to" would otherwise act on another release.
const commandSchema = z.discriminatedUnion(
  'command',
  [
    z.strictObject({ command: z.literal('rename'), class: className, to: className }),
    z.strictObject({ command: z.literal('merge'), classes: z.array(className).min(1).max(255), into: className }),
    z.strictObject({ command: z.literal('delete'), class: className }),
    // Examples from a warm start have a file or a group for a device, so any text will do.
    z.strictObject({ command: z.literal('forget'), device: z.string().min(1).max(4096) }),
    z
      .strictObject({
        command: z.literal('erase'),
        device: nameSchema,
        clock: z.int(),
        from: z.number(),
        to: z.number(),
      })
      .refine(({ from, to }) => from < to, '"from" must be before "to"'),
    z.strictObject({
      command: z.literal('approve'),
      profile,
      release: count.optional(),
      stage: z.enum(APPROVAL_STAGES).optional(),
    }),
    z
      .strictObject({
        command: z.literal('admit'),
        class: className.optional(),
        device: z.string().max(4096).optional(),
      })
      .refine((given) => (given.class === undefined) !== (given.device === undefined), 'expected "class" or "device"'),
    z.strictObject({ command: z.literal('pin'), profile, release: count.optional() }),
    z.strictObject({ command: z.literal('rollback'), profile, to: count.optional(), from: count.optional() }),
    z.strictObject({ command: z.literal('resume'), profile }),
    z.strictObject({ command: z.literal('budget'), profile, budget: size.nullable() }),
    z.strictObject({ command: z.literal('renumber'), from: count.max(RENUMBER_MAX) }),
  ],
  'expected rename, merge, delete, forget, erase, admit, approve, pin, rollback, resume, budget or renumber',
);

/** Throws a `MessageError`. */
export function parseCommand(body: unknown): CommandMessage {
  return validate(commandSchema, body);
}
