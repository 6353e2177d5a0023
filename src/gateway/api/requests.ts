// What the API's routes share: finding the task, and reading what was asked.
import { type Context, type Env, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { BlankEnv } from 'hono/types';
import type { z } from 'zod';
import { readPayload, validate } from '../../protocol/parse.ts';
import { MessageError } from '../../protocol/refusal.ts';
import type { Logger } from '../link.ts';
import type { ServedTask } from '../service/served-task.ts';
import type { RecentActivity } from './recent-activity.ts';
import type { Sizes } from './sizes.ts';

/** Every route under `/api/tasks/:task` has its task. */
export interface InTask {
  Variables: { served: ServedTask; recent: RecentActivity; sizes: Sizes };
}

/** Routes whose every failure is answered as JSON, with its cause. */
export function explainingFailures<E extends Env = BlankEnv>(logger: Logger): Hono<E> {
  return new Hono<E>()
    .notFound((context) => context.json({ error: 'there is no such route' }, 404))
    .onError((error, context) => {
      const answer = { error: error.message };
      if (error instanceof HTTPException) return context.json(answer, error.status);
      if (error instanceof MessageError) return context.json(answer, 400);
      if (error.name === 'AbortError') return context.json(answer, 503);
      logger.error({ path: context.req.path, cause: error.message }, 'a request failed');
      return context.json(answer, 500);
    });
}

export function notFound(message: string): HTTPException {
  return new HTTPException(404, { message });
}

export async function bodyOf({ req }: Context): Promise<unknown> {
  return readPayload(new Uint8Array(await req.arrayBuffer()));
}

export function queryOf<T>({ req }: Context, schema: z.ZodType<T>): T {
  return validate(schema, req.query());
}
