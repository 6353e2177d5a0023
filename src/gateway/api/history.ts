import { Hono } from 'hono';
import { z } from 'zod';
import { reportHistory } from '../../pipeline/ingest/history/report.ts';
import { type InTask, queryOf } from './requests.ts';

const time = z
  .union(
    [z.iso.datetime({ offset: true }).transform(Date.parse), z.coerce.number()],
    'expected milliseconds, or an ISO time with its zone',
  )
  .optional();
const querySchema = z.object({ device: z.string().optional(), from: time, to: time });

export function historyRoutes(): Hono<InTask> {
  return new Hono<InTask>().get('/', (context) =>
    context.json(reportHistory(context.var.served.task.ingest, queryOf(context, querySchema))),
  );
}
