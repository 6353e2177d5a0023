import { Hono } from 'hono';
import { z } from 'zod';
import type { RefusalReport } from '../../protocol/api.ts';
import { type InTask, queryOf } from './requests.ts';

const PAGE_MAX = 2000;

const querySchema = z.object({
  search: z.string().default(''),
  limit: z.coerce.number().int().min(1).max(PAGE_MAX).default(100),
});

export function refusalRoutes(): Hono<InTask> {
  return new Hono<InTask>().get('/', (context) => {
    const { search, limit } = queryOf(context, querySchema);
    const wanted = search.toLowerCase();
    const matches = context.var.served
      .refusals()
      .filter(({ device, reason, error }) =>
        [device, reason, error].some((text) => text.toLowerCase().includes(wanted)),
      )
      .sort((a, b) => b.atMs - a.atMs)
      .slice(0, limit)
      .map(({ atMs, device, reason, error, count, by, address }) => ({
        atMs,
        device,
        reason,
        error,
        count,
        by,
        address,
      }));
    return context.json<RefusalReport[]>(matches);
  });
}
