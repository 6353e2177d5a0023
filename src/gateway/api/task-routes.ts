// The part of the HTTP API that is about one task.
import type { Hono } from 'hono';
import type { JobThread } from '../compaction/job-thread.ts';
import type { Logger } from '../link.ts';
import type { ServedTask } from '../service/served-task.ts';
import { deviceRoutes } from './devices.ts';
import { historyRoutes } from './history.ts';
import { insightRoutes } from './insight.ts';
import { RecentActivity } from './recent-activity.ts';
import { recordingRoutes } from './recordings.ts';
import { refusalRoutes } from './refusals.ts';
import { releaseRoutes } from './releases.ts';
import { bodyOf, explainingFailures, type InTask } from './requests.ts';
import { Sizes } from './sizes.ts';

export function taskRoutes(
  served: ServedTask,
  { sweeper, logger }: { sweeper: JobThread; logger: Logger },
): Hono<InTask> {
  const recent = new RecentActivity(served.task.ingest, served.outputs$);
  const sizes = new Sizes(served.task, (job) => sweeper.run('trySize', job));
  return explainingFailures<InTask>(logger)
    .basePath('/api/tasks/:task')
    .use((context, next) => {
      context.set('served', served);
      context.set('recent', recent);
      context.set('sizes', sizes);
      return next();
    })
    .get('/', (context) => context.json(served.status()))
    .post('/commands', async (context) => {
      const command = await bodyOf(context);
      const outcome = await served.command(command);
      logger.info({ task: served.name, ...(command as object) }, 'an operator gave a command');
      return context.json(outcome);
    })
    .get('/wanted', async (context) => context.json(await served.wanted()))
    .route('/refusals', refusalRoutes())
    .route('/profiles/:profile', insightRoutes())
    .route('/releases', releaseRoutes())
    .route('/history', historyRoutes())
    .route('/recordings', recordingRoutes())
    .route('/devices', deviceRoutes());
}
