import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { Device } from '../../pipeline/ingest/devices.ts';
import type { DevicePage, DeviceReport } from '../../protocol/api.ts';
import { quote } from '../../protocol/refusal.ts';
import { reportDevice } from './reports.ts';
import { type InTask, notFound, queryOf } from './requests.ts';

const PAGE_MAX = 1000;

const FILTERS = {
  all: () => true,
  online: ({ online }) => online === true,
  offline: ({ online }) => online === false,
  behind: ({ online, running, due }) => online === true && (running ?? 0) < (due ?? 0),
  refusing: ({ refusal }) => refusal !== null,
  canaries: ({ canary }) => canary,
} satisfies Record<string, (device: DeviceReport) => boolean>;

const pageSchema = z.object({
  search: z.string().default(''),
  only: z.enum(Object.keys(FILTERS) as (keyof typeof FILTERS)[]).default('all'),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(PAGE_MAX).default(100),
});

const signalSchema = z.object({ after: z.coerce.number().int().min(0).default(0) });

export function deviceRoutes(): Hono<InTask> {
  return new Hono<InTask>()
    .get('/', (context) => {
      const { served, recent } = context.var;
      const { search, only, offset, limit } = queryOf(context, pageSchema);
      const matches = served.task.devices
        .all()
        .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
        .map((device) => reportDevice(served.task, device, recent.predictions.get(device)))
        .filter(FILTERS[only])
        // The shorter name first puts "pump-2" before "pump-10", at a fraction of a collator's cost.
        .sort((a, b) => a.name.length - b.name.length || (a.name < b.name ? -1 : 1));
      return context.json<DevicePage>({ total: matches.length, devices: matches.slice(offset, offset + limit) });
    })
    .get('/:device/signal', (context) =>
      context.json(context.var.recent.signals.read(deviceOf(context), queryOf(context, signalSchema).after)),
    )
    .post('/:device/labels', async (context) => {
      const { served } = context.var;
      const payload = new Uint8Array(await context.req.arrayBuffer());
      return context.json(await served.label(context.req.param('device'), payload));
    });
}

function deviceOf({ req, var: { served } }: Context<InTask>): Device {
  const name = req.param('device') ?? '';
  const device = served.task.devices.get(name);
  if (!device) throw notFound(`the task knows no device ${quote(name)}`);
  return device;
}
