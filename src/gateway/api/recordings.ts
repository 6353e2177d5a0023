import { Readable } from 'node:stream';
import { flatRollup, sum } from 'd3-array';
import { type Context, Hono } from 'hono';
import { ZipFile } from 'yazl';
import { z } from 'zod';
import type { RecordingPage, RecordingReport, SamplePage, Stretch } from '../../protocol/recordings.ts';
import { quote } from '../../protocol/refusal.ts';
import { exportFiles } from '../../recordings/write.ts';
import { type InTask, notFound, queryOf } from './requests.ts';

const PAGE_MAX = 1000;
const POINTS_MAX = 10_000;

const filterSchema = z.object({
  device: z.string().optional(),
  label: z.string().optional(),
  unlabelled: z.stringbool().optional(),
});
const pageSchema = z.object({
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(PAGE_MAX).default(100),
});
const spanSchema = z.object({
  from: z.coerce.number().default(-Number.MAX_VALUE),
  to: z.coerce.number().default(Number.MAX_VALUE),
  points: z.coerce.number().int().min(2).max(POINTS_MAX).default(1000),
});

export function recordingRoutes(): Hono<InTask> {
  return new Hono<InTask>()
    .get('/', async (context) => {
      const { offset, limit } = queryOf(context, pageSchema);
      return context.json(pageOf(await listed(context), offset, limit));
    })
    .get('/export', async (context) => {
      const { served } = context.var;
      const read = async (stretch: Stretch): Promise<SamplePage | undefined> =>
        (await served.view('samples', stretch))[0];
      const zip = new ZipFile();
      const output = zip.outputStream as Readable;
      zip.on('error', (error) => output.destroy(error));
      for (const { name, lines } of exportFiles(await listed(context), read)) {
        zip.addReadStream(
          Readable.from(lines, { objectMode: false }).on('error', (error) => output.destroy(error)),
          name,
        );
      }
      zip.end();
      return context.body(Readable.toWeb(output) as ReadableStream, 200, {
        'content-type': 'application/zip',
        'content-disposition': `attachment; filename="${served.name}-recordings.zip"`,
      });
    })
    .get('/:device/:clock{[0-9]+}/:view', async (context) => {
      const { device, clock, view } = context.req.param();
      if (view !== 'plot' && view !== 'samples') return context.notFound();
      const { from: fromMs, to: toMs, points } = queryOf(context, spanSchema);
      const [answer] = await context.var.served.view(view, { device, clock: Number(clock), fromMs, toMs, points });
      if (!answer) throw notFound(`the task keeps no recording of ${quote(device)} on clock ${clock}`);
      return context.json(answer);
    });
}

export function pageOf(all: RecordingReport[], offset = 0, limit = Infinity): RecordingPage {
  const totals = flatRollup(
    all,
    (some) => ({
      recordings: some.length,
      seconds: sum(some, ({ fromMs, toMs }) => toMs - fromMs) / 1000,
      windows: sum(some, ({ windows }) => windows),
    }),
    ({ label }) => label,
    ({ device }) => device,
  );
  return {
    total: all.length,
    groups: totals.map(([label, device, figures]) => ({ label, device, ...figures })),
    recordings: all
      .toReversed()
      .sort((a, b) => b.atMs - a.atMs)
      .slice(offset, offset + limit),
  };
}

async function listed(context: Context<InTask>): Promise<RecordingReport[]> {
  return (await context.var.served.view('list', queryOf(context, filterSchema))).flat();
}
