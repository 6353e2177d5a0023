// The part of the HTTP API that is about one task.
import type { Hono } from 'hono';
import type { JobThread } from '../compaction/job-thread.ts';
import type { Logger } from '../link.ts';
import type { ServedTask } from '../service/served-task.ts';
import { deviceRoutes } from './devices.ts';
import { insightRoutes } from './insight.ts';
import { Lookout } from './recent-activity.ts';
import { releaseRoutes } from './releases.ts';
import { bodyOf, explainingFailures, type InTask, type TaskDesk } from './requests.ts';
import { Sizes } from './sizes.ts';

export function deskOf(served: ServedTask, sweeper: JobThread): TaskDesk {
  return { served, lookout: new Lookout(served), sizes: new Sizes(served.task, (job) => sweeper.run('trySize', job)) };
}

export function taskRoutes({ served, lookout, sizes }: TaskDesk, logger: Logger): Hono<InTask> {
  return explainingFailures<InTask>(logger)
    .basePath('/api/tasks/:task')
    .use((context, next) => {
      context.set('served', served);
      context.set('lookout', lookout);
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
    .get('/wanted', (context) => context.json(served.wanted()))
    .get('/refusals', (context) => context.json(lookout.refusals.toReversed()))
    .route('/profiles/:profile', insightRoutes())
    .route('/releases', releaseRoutes())
    .route('/devices', deviceRoutes());
}
